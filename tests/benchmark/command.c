/* weft bench, as a user calls it. */
#include "tests/cli/shell.h"

#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BENCH "weft bench --device faulty --seconds 1e-9 "
#define LATENCY BENCH "--filter latency "

static void set_up(void)
{
    enter_scratch_folder();
    setenv("WEFT_PLUGIN_PATH", TEST_BUILD_DIR "/tests/benchmark/.libs", 1);
    char *folder = realpath("work", NULL);
    setenv("WEFT_CACHE_DIR", folder, 1);
    free(folder);
}

TestSuite(command, .init = set_up, .fini = leave_scratch_folder);

Test(command, prints_tables)
{
    expect_command(
        LATENCY, 0,
        "faulty:0: Faulty (software)\n\n  Ceiling *\n  launch_latency     16 bytes *s *%\n"
        "\n*  Took * s. The profile that auto uses was refreshed.\n",
        "");
    expect_command(BENCH "--filter vector_add --filter sum", 0,
                   "*\n  Workload *\n  vector_add         16 floats *B/s *% *s *% of bandwidth_*\n"
                   "  sum                skipped: the time was spent\n\n*Break-even *\n"
                   "  vector_add *x *x *s *s\n\n"
                   "  vector_add: scaled down from 1048576 floats, for lack of time.\n*  Took *",
                   "");
}

Test(command, prints_json)
{
    json_t *document = command_json(BENCH "--filter vector_add --json");
    const char *host, *time, *id, *name, *outcome;
    double value, scalar;
    int version, elements;
    cr_assert_eq(json_unpack(document, "{si ss s{ss} s[{ss s[{ss ss sf s[{si sf}!]}!]}!]}",
                             "version", &version, "time", &time, "machine", "host", &host,
                             "devices", "id", &id, "measurements", "name", &name, "outcome",
                             &outcome, "value", &value, "curve", "elements", &elements, "scalar",
                             &scalar),
                 0);
    char own_host[256] = "";
    gethostname(own_host, sizeof own_host - 1);
    cr_expect_str_eq(host, own_host);
    cr_expect(version == 1 && strlen(time) == 20 && value > 0 && elements == 16 && scalar > 0);
    cr_expect(!strcmp(id, "faulty:0") && !strcmp(name, "vector_add") &&
              !strcmp(outcome, "measured"));
    json_decref(document);
}

#define DEVICES_OF(call) call " --filter peak_bfloat16 --seconds 1e-9 | grep -o '^[a-z]*:[0-9]'"

Test(command, chooses_devices)
{
    expect_command(DEVICES_OF("weft bench --device reference --device cpu --device cpu:0"), 0,
                   "reference:0\ncpu:0\n", "");
    expect_command(DEVICES_OF("WEFT_DEVICE=reference weft bench"), 0, "reference:0\n", "");
    expect_command(DEVICES_OF("WEFT_DEVICE= weft bench") " | grep 'cpu\\|reference\\|faulty'", 0,
                   "cpu:0\n", "*");
    expect_command(DEVICES_OF("weft bench --all") " | grep -c 'cpu\\|reference\\|faulty'", 0, "3\n",
                   "*");
}

Test(command, reports_a_wrong_device_and_goes_on)
{
    expect_command("FAULT=wrong " LATENCY "--device reference", 1,
                   "*  launch_latency     FAILED: wrong output *left as it is.\n\nreference:0*",
                   "weft: error: launch_latency failed on faulty:0: wrong output from copy *\n");
    expect_command("FAULT=dead " LATENCY "--device reference", 1, "reference:0*launch_latency*",
                   "weft: error: *faulty:0*no answer\n");
}

#define EDIT(script) "sed '" script "' saved.json >edited.json && "

Test(command, saves_and_compares)
{
    expect_command(LATENCY "--save saved.json --json >printed && cmp printed saved.json", 0, "",
                   "");
    expect_command(
        EDIT("s/\"value\": .*/\"value\": 1e9,/; s/Faulty/Fa\\\\u001bulté/; s/$/\\r/; "
             "1s/^/\\xef\\xbb\\xbf/") LATENCY "--compare edited.json",
        0,
        "*\nCompared with the run of 2*Z on *\n\n  faulty:0 against faulty:0: Fa[?]ulté\n"
        "*  launch_latency * 1000000000 s *x faster\n",
        "");
    expect_command(EDIT("s/\"spread\": .*/\"spread\": 1e9,/") LATENCY "--compare edited.json", 0,
                   "*  launch_latency *tie, within *%\n", "");
    expect_command(EDIT("s/16 bytes/1 byte/") LATENCY
                   "--compare edited.json --save edited.json --json | grep -A99 '\"comparison\"' "
                   "&& ! grep 'comparison\\|1 byte' edited.json",
                   0, "*\"verdict\": \"incomparable\",*the problems differ*", "");
}

/* The device would report a failure if anything ran. */
static void expect_refusal(const char *options, int status, const char *message)
{
    char command[256], errors[256];
    snprintf(command, sizeof command, "FAULT=wrong weft bench --device faulty %s", options);
    snprintf(errors, sizeof errors, "weft: error: %s\n", message);
    expect_command(command, status, "", errors);
}

Test(command, refuses_before_it_runs)
{
    expect_refusal("--compare none.json", 1, "--compare none.json: cannot open it: No such *");
    expect_refusal("--compare chain.json", 1, "--compare chain.json: it is not a saved benchmark*");
    expect_refusal("--compare saxpy.cl", 1, "--compare saxpy.cl: it is not JSON: line 1, *");
    expect_refusal("--compare /dev/zero", 1, "--compare /dev/zero: it is larger than *, 16 MiB");
    expect_refusal("--save none/a.json", 1, "--save none/a.json: cannot write in its folder: *");
    expect_refusal("--seconds 0", 2, "--seconds takes a number above 0, not '0'");
    expect_refusal("--seconds 1,5", 2, "--seconds takes a number above 0, not '1,5'");
    expect_refusal("--seconds inf", 2, "--seconds takes a number above 0, not 'inf'");
    expect_refusal("--filter gemm", 2, "no measurement's name contains 'gemm'; *");
    expect_refusal("--device cpu:7", 2, "*cpu:7*");
    expect_refusal("--all", 2, "give --all or --device, not both");
}

static void read_until(int terminal, const char *wanted, char *text, size_t room)
{
    while (!strstr(text, wanted)) {
        size_t used = strlen(text);
        cr_assert_gt(read(terminal, text + used, room - used - 1), 0, "%s", text);
    }
}

/* The interpreter could not finish this run, so the interruption always comes in time. */
Test(command, shows_progress_on_a_terminal_and_stops_at_ctrl_c)
{
    expect_command("echo old >saved.json", 0, "", "");
    int terminal, status;
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    cr_assert_geq(child, 0);
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        execl(TEST_BUILD_DIR "/weft", "weft", "bench", "--device=reference", "--seconds=1e5",
              "--filter=latency,bandwidth", "--save=work/saved.json", NULL);
        _exit(1);
    }
    static char text[1 << 14];
    read_until(terminal, "% bandwidth_copy", text, sizeof text);
    cr_expect(strstr(text, "\rreference:0 [.........................]   0% launch_latency"));
    cr_assert_eq(write(terminal, "\3", 1), 1);
    read_until(terminal, "interrupted, so work/saved.json was not written", text, sizeof text);
    cr_expect(strstr(text, "launch_latency     16 bytes"), "%s", text);
    cr_expect(strstr(text, "bandwidth_read     skipped: cancelled"), "%s", text);
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    close(terminal);
    expect_command("cat saved.json", 0, "old\n", "");
}
