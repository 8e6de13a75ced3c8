/* The program's commands other than run, and what all commands share. */
#include "tests/cli/shell.h"

#include <string.h>

TestSuite(commands, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(commands, help_and_version)
{
    expect_command("weft --version", 0, "weft " PACKAGE_VERSION "\n", "");
    expect_command("weft --help", 0, "Usage: weft COMMAND*devices*plugins*check*emit*run*", "");
    expect_command("for c in devices plugins check emit run; do weft $c --help || exit; done", 0,
                   "Usage: weft devices*weft plugins*weft check*weft emit*weft run*--verify*", "");
}

Test(commands, wrong_calls)
{
    expect_command("weft", 2, "", "Usage: *");
    expect_command("weft fly", 2, "", "*unknown command 'fly'*");
    expect_command("weft devices --jsno", 2, "", "*unknown option '--jsno'*");
    expect_command("weft devices extra", 2, "", "*unexpected 'extra'*");
    expect_command("weft check", 2, "", "*check needs a FILE.cl*");
    expect_command("weft check saxpy.cl --kernel --json", 2, "", "*--kernel needs a value*");
    expect_command("weft check saxpy.cl --kernel a --kernel=b", 2, "", "*--kernel is given twice*");
    expect_command("weft check saxpy.cl --opt Fastest", 2, "", "*Fastest*");
}

Test(commands, a_full_standard_output_is_a_failure)
{
    expect_command("weft devices >/dev/full", 1, "", "*cannot write to standard output*");
}

Test(commands, devices)
{
    expect_command("weft devices", 0, "*reference:0*GiB*native*emulated*", "");
    json_t *document = command_json("weft devices --json");
    size_t index;
    json_t *device;
    size_t references = 0;
    json_array_foreach(json_object_get(document, "devices"), index, device)
    {
        const char *id, *backend, *name, *kind;
        int software;
        json_int_t memory, bits;
        json_t *features, *emulated;
        cr_assert_eq(json_unpack(device, "{ss ss ss ss sb sI so sI so}", "id", &id, "backend",
                                 &backend, "name", &name, "kind", &kind, "software", &software,
                                 "memory_bytes", &memory, "features", &features, "feature_bits",
                                 &bits, "emulated_features", &emulated),
                     0);
        cr_expect(memory > 0 && json_is_array(emulated));
        cr_expect_eq(json_array_size(features), (size_t)__builtin_popcountll(bits));
        json_t *best = json_array_get(json_object_get(device, "routes"), 0);
        cr_expect_str_eq(json_string_value(json_object_get(best, "id")), id);
        references += software && strcmp(id, "reference:0") == 0;
    }
    cr_expect_eq(references, 1);
    json_decref(document);
}

Test(commands, plugins_lists_a_junk_file_even_if_its_name_is_not_utf8)
{
    SKIP_ON_WINDOWS("its names are UTF-16");
    expect_command("mkdir more && echo junk >more/j\xff.so", 0, "", "");
    expect_command("WEFT_PLUGIN_PATH=$PWD/more weft plugins", 0, "* failed */more/j*", "");
    expect_command("WEFT_PLUGIN_PATH=$PWD/more weft plugins --json | tr -d ' \\n'", 0,
                   "*/more/j\\?.so\",\"status\":\"failed\",\"reason\":\"[!\"]*", "");
    expect_command("weft plugins | grep ^reference", 0, "reference * ready *", "");
}

Test(commands, check)
{
    expect_command("weft check saxpy.cl", 0,
                   "kernel saxpy\n*a * float\n*x *(access: read)\n*y *(access: read_write)\n*", "");
    expect_command("weft check kernels.cl --kernel weigh --json | tr -d ' \\n'", 0,
                   "{\"kernels\":?{\"name\":\"weigh\",\"arguments\":?{\"name\":\"in\",*"
                   "\"kind\":\"buffer\",*\"element_bytes\":16,*",
                   "");
    expect_command("echo 'kernel void k(global double *x) { *x += 1; }' >k.cl; weft check k.cl", 0,
                   "*needs features: DoublePrecision*", "");
    expect_command("echo 'kernel void k() { oops; }' >k.cl; weft check k.cl", 1, "",
                   "k.cl:1:19: *oops*^*");
    expect_command("weft check absent.cl", 1, "", "*absent.cl*");
}

Test(commands, emit)
{
    expect_command("weft emit kernels.cl --target ir", 0, "*add_amount*places*", "");
    expect_command("weft emit kernels.cl --target=ir --kernel places | grep -c add_amount", 1,
                   "0\n", "");
    expect_command("weft emit saxpy.cl --device reference --json", 0,
                   "*\"name\": \"saxpy\",*\"source\": \"*saxpy*", "");
    expect_command("weft emit saxpy.cl --target ir --device reference", 0, "*saxpy*", "*notice*");
    expect_command("for t in hip hlsl msl; do weft emit saxpy.cl --target $t || exit; done", 0,
                   "*__global__ void *saxpy(*numthreads(*kernel void weft_saxpy(*", "");
    expect_command("weft emit saxpy.cl", 2, "", "*--target*--device*");
    expect_command("weft emit chain.json --target c", 2, "", "*a file of kernels, not chain.json*");
    expect_command("weft compile chain.json -o k", 2, "", "*a file of kernels, not chain.json*");
    expect_command("weft emit saxpy.cl --target cobol", 2, "", "*cobol*");
}
