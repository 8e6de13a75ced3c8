/* Signal handlers. They take no context, hence the global variables. */
#include "api/cli/signals.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static outputs *_Atomic watched_outputs;
static const arguments *_Atomic watched_arguments;

static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
enum { FAULT_COUNT = sizeof faults / sizeof *faults };

static void say(const char *text)
{
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

static void abandon_outputs(void)
{
    outputs *staged = watched_outputs;
    if (staged)
        outputs_abandon(staged);
}

static void on_ending(int signal_number)
{
    abandon_outputs();
    raise(signal_number);
}

static void on_fault(int signal_number, siginfo_t *facts, void *machine_state)
{
    (void)signal_number;
    (void)machine_state;
    /* Several threads may fault at once. The first speaks, and ends them all. */
    const arguments *running = atomic_exchange(&watched_arguments, NULL);
    while (!running)
        pause();
    say("weft: error: ");
    say(arguments_owner(running));
    say(" '");
    say(running->kernel->name);
    say("' crashed");
    for (const argument *item = running->items; item < running->items + running->count; item++) {
        if (block_surrounds(&item->values.memory, facts->si_addr)) {
            say(", most likely by reaching outside the buffer '");
            say(item->parameter->name);
            say("'");
        }
    }
    say("\n  run it with --device reference, which checks every access and names the line\n");
    abandon_outputs();
    _exit(EXIT_FAILED);
}

void signals_watch_outputs(outputs *staged)
{
    watched_outputs = staged;
    if (!staged || staged->count == 0)
        return;
    /* A file past the size limit is then an ordinary write error. */
    signal(SIGXFSZ, SIG_IGN);
    struct sigaction action = {.sa_handler = on_ending, .sa_flags = SA_RESETHAND};
    for (size_t index = 0; index < sizeof endings / sizeof *endings; index++) {
        struct sigaction old;
        if (sigaction(endings[index], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(endings[index], &action, NULL);
    }
}

void signals_watch_kernel(const arguments *running)
{
    struct sigaction action = {.sa_handler = SIG_DFL};
    if (running) {
        watched_arguments = running;
        action = (struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    }
    for (size_t index = 0; index < FAULT_COUNT; index++)
        sigaction(faults[index], &action, NULL);
}
