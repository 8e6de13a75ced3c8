/* weft conform on the devices that every machine has, and its options. */
#include "tests/cli/shell.h"

#include <stdlib.h>
#include <string.h>

TestSuite(conform, .init = enter_scratch_folder, .fini = leave_scratch_folder);

/* Prints all that did not pass, and the exit status. */
#define CONFORM(device)                                                                            \
    "{ weft conform --device " device "; echo $?; } | grep -v ' passed\\($\\|:\\)' | "             \
    "grep -v '^\\(limits/oversized_buffer\\|memory/.*_between_devices\\) *n/a'"

Test(conform, passes_on_reference)
{
    expect_command(CONFORM("reference"), 0,
                   "teardown/saved_kernels * n/a: the plugin does not save kernels\n"
                   "sensors/readings * n/a: a software device has no sensors of its own\n"
                   "features/TensorCores * n/a: the device does not claim TensorCores\n"
                   "reference:0: * passed, 0 failed, ? not applicable\n0\n",
                   "");
}

Test(conform, passes_on_cpu)
{
    if (strcmp(TEST_DEVICE, "cpu") != 0)
        cr_skip_test("the cpu plugin's code generator is not built");
    expect_command(CONFORM("cpu"), 0,
                   "features/TensorCores * n/a: the device does not claim TensorCores\n"
                   "cpu:0: * passed, 0 failed, [12] not applicable\n0\n",
                   "");
}

Test(conform, lists_and_filters)
{
    expect_command("weft conform --list --filter fills/ --filter /swizzles", 0,
                   "fills/patterns\nfills/alignments\nfills/large\nvectors/swizzles\n", "");
    expect_command("weft conform --list | sort | uniq -d", 0, "", "");
    expect_command("weft conform --list --json --filter /null | tr -d ' \\n'", 0,
                   "{\"checks\":\\[{\"name\":\"memory/null\"}\\]}", "");
    expect_command("weft conform --list --filter /null,/swizzles | wc -l", 0, "2\n", "");
    expect_command("weft conform --filter /null,nothing", 2, "",
                   "*no check's name contains 'nothing'*");
    /* The message lists all devices, and lavapipe leaks when it is unloaded. */
    setenv("VK_ICD_FILENAMES", "none", 1);
    expect_command("weft conform --device nothing", 2, "", "*'nothing'*");
    expect_command("weft conform --device reference --peer nothing", 2, "", "*'nothing'*");
}

Test(conform, probes_every_flag)
{
    expect_command("weft conform --list --filter features/ | wc -l", 0, "11\n", "");
}

Test(conform, prints_json)
{
    json_t *document = command_json(
        "weft conform --device reference --json --filter memory/null --filter TensorCores");
    const char *device;
    const char *outcomes[2];
    int counts[3];
    cr_assert_eq(json_unpack(document, "{ss si si si s[{ss sn} {ss}!]!}", "device", &device,
                             "passed", &counts[0], "failed", &counts[1], "not_applicable",
                             &counts[2], "checks", "outcome", &outcomes[0], "source", "outcome",
                             &outcomes[1]),
                 0);
    cr_expect_str_eq(device, "reference:0");
    cr_expect(counts[0] == 1 && counts[1] == 0 && counts[2] == 1);
    cr_expect_str_eq(outcomes[0], "passed");
    cr_expect_str_eq(outcomes[1], "not_applicable");
    json_decref(document);
}

Test(conform, writes_sources_that_stand_alone)
{
    expect_command(
        "weft conform --sources all && for file in all/*.cl; do "
        "weft check $file || exit; done | grep -c -e 'kernel mix_bytes' -e 'kernel swizzles'",
        0, "2\n", "");
    expect_command("weft conform --sources no/such", 1, "", "*cannot make the folder no/such: *");
}

Test(conform, leaves_no_files)
{
    SKIP_ON_WINDOWS("Wine does not take its temporary folder from the host");
    expect_command("mkdir own && TMPDIR=$PWD/own WEFT_CACHE_DIR=$PWD/own/cache weft conform "
                   "--filter teardown/saved --filter memory/null >/dev/null && ls own",
                   0, "", "");
}
