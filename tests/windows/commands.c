/* What is particular to Windows, as a user of the command line meets it. */
#include "tests/cli/shell.h"

#include <string.h>

TestSuite(windows, .init = enter_scratch_folder, .fini = leave_scratch_folder);

#define ADD "weft run kernels.cl --kernel add_amount "
#define LIAR "\"$BUILD/tests/conform/.libs/liar.dll\""

/* No one code page has all of these letters. */
#define FOLDER "données-日本語-ключ-🧵"

Test(windows, sources_includes_and_data_have_any_names)
{
    expect_command("mkdir -p " FOLDER "/头 && cd " FOLDER " && echo '#define AMOUNT 7' >头/é.h && "
                   "(echo '#include <é.h>'; cat ../kernels.cl) >ядро.cl && echo 1,2 >入.csv",
                   0, "", "");
    expect_command("weft run " FOLDER "/ядро.cl --kernel add_amount -I" FOLDER "/头 x=@" FOLDER
                   "/入.csv --out x=" FOLDER "/出.csv >/dev/null && cat " FOLDER "/出.csv",
                   0, "8\n9\n", "");
    expect_command("cd " FOLDER " && weft check ядро.cl", 1, "", "ядро.cl:1:*é.h*");
}

Test(windows, plugins_and_the_cache_have_any_folders)
{
    expect_command("mkdir " FOLDER " && cp " LIAR " " FOLDER, 0, "", "");
    expect_command("export WEFT_PLUGIN_PATH=\"Z:$PWD/data;Z:$PWD/" FOLDER "\" "
                   "WEFT_CACHE_DIR=$PWD/" FOLDER "/кэш; weft plugins | grep ^liar && "
                   "for i in 1 2; do " ADD "x=1, --device liar; done",
                   0, "liar * ready *" FOLDER "/liar.dll*[[]2]*[[]2]*(cached)*", "");
    expect_command("find " FOLDER "/кэш -name '*.kernel' | wc -l", 0, "1\n", "");
}

Test(windows, paths_have_drives_backslashes_and_any_length)
{
    expect_command("mkdir sub && echo '#define AMOUNT 3' >sub/a.h && "
                   "(echo '#include \"a.h\"'; cat kernels.cl) >sub/k.cl && "
                   "weft run \"Z:$(echo \"$PWD\" | tr / '\\\\')\\\\sub\\\\k.cl\" "
                   "--kernel add_amount x=1, --out 'x=sub\\x.csv' >/dev/null && cat sub/x.csv",
                   0, "4\n", "");
    expect_command("deep=$(printf '%0150d/%0150d' 1 2); mkdir -p $deep && cp kernels.cl $deep && "
                   "weft run $deep/kernels.cl --kernel add_amount x=1, --out x=$deep/x.csv "
                   ">/dev/null && cat $deep/x.csv",
                   0, "2\n", "");
}

Test(windows, processes_share_the_cache)
{
    expect_command("mkdir more && cp " LIAR " more && "
                   "export WEFT_PLUGIN_PATH=$PWD/more WEFT_CACHE_DIR=$PWD/cache && "
                   "for i in 1 2 3 4; do " ADD "x=$i, --device liar --out x=$i.csv >/dev/null & "
                   "done; wait; cat ?.csv; find cache -name '*.kernel*' | wc -l",
                   0, "2\n3\n4\n5\n1\n", "");
}

Test(windows, an_installation_can_be_moved)
{
    expect_command("\"$SOURCE/tests/windows/unpack.sh\" " FOLDER " && cd " FOLDER
                   " && export WINEPATH= && wine bin/weft.exe plugins | grep ^reference && "
                   "wine bin/weft.exe run ../kernels.cl --kernel add_amount x=1,",
                   0, "reference * ready *" FOLDER "/bin/weft/reference.dll*[[]2]*", "");
}

/* The decoy leaves a file when it is loaded, as the last command shows. */
Test(windows, no_library_comes_from_the_working_directory)
{
    expect_command("for name in plugin OpenCL vulkan-1 nvcuda nvml amdhip64 amdhip64_6 d3d11 dxgi "
                   "d3dcompiler_47; do cp \"$BUILD/tests/windows/.libs/decoy.dll\" $name.dll; done;"
                   "WEFT_PLUGIN_PATH='.;;' weft plugins >/dev/null && test ! -e decoy.loaded",
                   0, "", "*'.' is ignored*");
    expect_command("WEFT_PLUGIN_PATH=$PWD weft plugins >/dev/null && test -e decoy.loaded", 0, "",
                   "");
}

Test(windows, reference_serves_where_cpu_cannot_compile)
{
    if (strcmp(TEST_DEVICE, "cpu") == 0)
        cr_skip_test("this build has LLVM");
    expect_command(ADD "x=1, --device cpu", 1, "", "*LLVM*");
    expect_command(ADD "x=1, --device auto", 0, "*[[]2]*ran on reference:0*", "*");
}

Test(windows, standard_streams_are_binary)
{
    expect_command("echo 'kernel void k(global int *x) { printf(\"a\\\\n\\\\032é\\\\n\"); }' >k.cl;"
                   "weft run k.cl x=1, | head -n 2",
                   0, "a\n\032é\n", "");
    expect_command("{ weft --help; weft é; } 2>&1 | tr -d -c '\\r'", 0, "", "");
}
