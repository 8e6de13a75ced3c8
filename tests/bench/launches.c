/* Times launches. Each contender runs with each type of id in a child process, which verifies its
 * output and then times one round whenever it is asked. The children take turns, so a slow phase of
 * the machine falls on all of them. */
#include "contenders.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Before a round, time for the last child's threads to stop spinning. */
enum { PAUSE_MICROSECONDS = 30000 };
#define WARM_UP_SECONDS 0.01
#define ROUND_SECONDS 0.02
/* A launch this long gains nothing from warming up. */
#define LONG_LAUNCH_SECONDS 0.25
/* A child is given no more rounds once they have taken this long. */
#define BUDGET_SECONDS 2.0

static const char *const id_types[] = {"int", "size_t"};
enum { ID_TYPES = sizeof id_types / sizeof *id_types, MAX_LAUNCHES = 4096 };

typedef struct runner {
    pid_t process;
    int channel;
    bool failed;
    double spent, times[MAX_ROUNDS];
    size_t rounds;
} runner;

/* The median of as many launches as fit in `seconds`, and of at least one. */
static double time_launches(const runtime *engine, void *run, double seconds)
{
    double times[MAX_LAUNCHES], before = seconds_now(), deadline = before + seconds;
    size_t count = 0;
    do {
        engine->launch(run);
        double after = seconds_now();
        times[count++ % MAX_LAUNCHES] = after - before;
        before = after;
    } while (before < deadline);
    return summarise(times, count < MAX_LAUNCHES ? count : MAX_LAUNCHES).median;
}

static _Noreturn void serve(int channel, const runtime *engine, const workload *prepared,
                            const char *id_type)
{
    void *run = runtime_start(engine, prepared, id_type);
    double time = 0;
    char request;
    while (send(channel, &time, sizeof time, MSG_NOSIGNAL) > 0 && read(channel, &request, 1) == 1) {
        time = time_launches(engine, run, WARM_UP_SECONDS);
        if (time < LONG_LAUNCH_SECONDS)
            time = time_launches(engine, run, ROUND_SECONDS);
    }
    _exit(0);
}

static void start(runner *self, const contender *who, const workload *prepared, const char *id_type)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        err(1, "cannot make a channel to a child");
    *self = (runner){.process = fork_for(who), .channel = ends[0]};
    close(ends[self->process == 0 ? 0 : 1]);
    if (self->process == 0)
        serve(ends[1], who->runtime, prepared, id_type);
}

static double receive(runner *self)
{
    double time = INFINITY;
    self->failed |= recv(self->channel, &time, sizeof time, MSG_WAITALL) != sizeof time;
    return time;
}

static void run_round(runner *self)
{
    if (self->failed || self->spent > BUDGET_SECONDS)
        return;
    usleep(PAUSE_MICROSECONDS);
    double before = seconds_now();
    self->failed = send(self->channel, "", 1, MSG_NOSIGNAL) != 1;
    self->times[self->rounds++] = receive(self);
    self->spent += seconds_now() - before;
}

static result finish(runner *self)
{
    /* Later children hold copies of this end, so closing it would not be enough. */
    shutdown(self->channel, SHUT_RDWR);
    close(self->channel);
    if (!await_child(self->process, NULL) || self->failed)
        return (result){.time.median = INFINITY};
    return (result){summarise(self->times, self->rounds), self->rounds};
}

size_t read_rounds(const char *text)
{
    char *end;
    size_t rounds = strtoul(text, &end, 10);
    return *end || rounds > MAX_ROUNDS ? 0 : rounds;
}

void race_launches(const field *all, const workload *original, size_t rounds, result *results)
{
    workload prepared = workload_prepare(original);
    runner runners[MAX_CONTENDERS * ID_TYPES];
    size_t count = all->count * ID_TYPES;
    for (size_t i = 0; i < count; i++)
        start(&runners[i], &all->contenders[i / ID_TYPES], &prepared, id_types[i % ID_TYPES]);
    for (size_t i = 0; i < count; i++)
        receive(&runners[i]);
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            run_round(&runners[(i + round) % count]);

    /* A peer keeps its better time and Weft its worse. */
    for (size_t i = 0; i < count; i++) {
        result next = finish(&runners[i]), *kept = &results[i / ID_TYPES];
        if (isinf(next.time.median))
            warnx("%s: %s failed with %s ids", original->name, all->contenders[i / ID_TYPES].name,
                  id_types[i % ID_TYPES]);
        bool is_weft = i / ID_TYPES == 0;
        if (i % ID_TYPES == 0 ||
            (is_weft ? next.time.median > kept->time.median : next.time.median < kept->time.median))
            *kept = next;
    }
    workload_release(&prepared);
}
