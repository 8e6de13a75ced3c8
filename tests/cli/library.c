/* The library from the command line and from pipeline files, and the examples that use it. */
#include "tests/cli/shell.h"

/* Starts a command: writes p.json, with the input x, the output y of a shape, and one stage. */
#define STAGE(shape, stage)                                                                        \
    "echo \"{'version': 1, 'scalars': {'n': {'type': 'int', 'default': 3}}, "                      \
    "'buffers': {'x': {'type': 'float', 'role': 'input'}, "                                        \
    "'y': {'type': 'float', 'role': 'output', 'shape': " shape "}}, "                              \
    "'stages': [{" stage "}]}\" | tr \\' '\"' >p.json; "

#define EXPECT_WRONG(command, message) expect_command(command, 2, "", "weft: error: " message)

TestSuite(library, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(library, results_and_sizes_come_from_hints)
{
    expect_command("weft run lib:add a=1,2,3 b=iota:3" SHOW("out"), 0, "1\n3\n5\n", "");
    expect_command("weft run lib:transpose x=iota:2x3" SHOW("out"), 0, "0,3\n1,4\n2,5\n", "");
    expect_command("weft run lib:transpose x=iota:6 rows=3 columns=2" SHOW("out"), 0,
                   "0,2,4\n1,3,5\n", "");
    expect_command("weft run lib:transpose x=iota:4x2x3", 0, "out: 4x3x2 float*", "");
    expect_command("weft run lib:gemm a=iota:2x3 b=iota:3x2" SHOW("c"), 0, "10,13\n28,40\n", "");
    expect_command("weft run lib:gemm a=iota:3x2 b=iota:3x1 transpose_a=yes" SHOW("c"), 0,
                   "10\n13\n", "");
    expect_command("weft run lib:histogram_uchar x=1,1,2,9 bins=3" SHOW("out"), 0, "0\n2\n1\n", "");
}

Test(library, options_work_as_for_a_kernel)
{
    expect_command("weft run lib:sum x=iota:70000 --verify --explain --repeat 2", 0,
                   "out: 1 float, min 2.4499*e+09*Launch 2: reduce, from reduce.cl*verified: 'out'*"
                   "sum ran on *:0 in 2 launches: *of 2 repeats\n",
                   "");
    json_t *document = command_json("weft run lib:sum x=iota:70000 --json");
    int launches = 0;
    const char *vendor;
    cr_assert_eq(json_unpack(document, "{si sn ss}", "launches", &launches, "global",
                             "vendor_library", &vendor),
                 0);
    cr_assert_str_empty(vendor);
    cr_assert_eq(launches, 2);
    json_decref(document);
    expect_command("weft emit lib:sum --target cuda", 0, "// Launch 1 of 2: reduce*__global__*",
                   "");
}

Test(library, check_lists_routines)
{
    expect_command("weft check lib:", 0, "add * out = a + b\n    also add_double, *\nfft *", "");
    expect_command("weft check lib:prefix_sum", 0,
                   "routine prefix_sum: *(default: like:x)\n*(no or yes)  (default: no)\n*", "");
}

Test(library, wrong_calls)
{
    EXPECT_WRONG("weft run lib:summ", "*did you mean 'sum'?\n  'weft check lib:' lists*");
    EXPECT_WRONG("weft run lib:", "the library has many routines, so name one\n*");
    EXPECT_WRONG("weft run lib:add a=1,2", "argument 'b' (global const float *) is missing\n*");
    EXPECT_WRONG("weft run lib:add a=1,2 b=1,2,3", "add: 'b' has 3 elements, but *");
    EXPECT_WRONG("weft run lib:gemm a=iota:2x3 b=iota:4x2", "gemm: 'b' has 8 elements, but *");
    EXPECT_WRONG("weft run lib:transpose x=null", "argument 'x' cannot be null\n*");
    EXPECT_WRONG("weft run lib:transpose x=like:out", "*a cycle*");
    EXPECT_WRONG("weft run lib:sum x=1,2 --local 2", "*so it takes no --local\n*");
    EXPECT_WRONG("weft run lib:sum x=1,2 -DT=int",
                 "-D is for a file of kernels, not for lib:sum\n");
    EXPECT_WRONG("weft run lib:prefix_sum x=1,2 exclusive=maybe", "*expected no or yes\n*");
}

Test(library, a_stage_takes_hints_choices_and_scalars)
{
    expect_command(STAGE("['x.width', 'x.height']", "'kernel': 'lib:transpose', 'args': {'x': 'x', "
                                                    "'out': 'y'}") //
                   "weft check p.json >/dev/null && weft run p.json x=iota:2x3" SHOW("y"),
                   0, "0,3\n1,4\n2,5\n", "");
    expect_command(STAGE("6", "'kernel': 'lib:transpose', 'args': {'x': 'x', 'out': 'y', "
                              "'rows': 'n', 'columns': 2}") //
                   "weft check p.json >/dev/null && weft run p.json x=iota:6" SHOW("y"),
                   0, "0\n2\n4\n1\n3\n5\n", "");
    expect_command(STAGE("3", "'kernel': 'lib:prefix_sum', 'args': {'x': 'x', 'out': 'y', "
                              "'exclusive': 'yes'}") "weft run p.json x=1,2,3" SHOW("y"),
                   0, "0\n1\n3\n", "");
}

Test(library, faults_of_a_stage)
{
    expect_command(STAGE("1", "'kernel': 'sum'") "weft check p.json", 1, "",
                   "*stage 1 (sum): unknown kernel 'sum'; for the library's, write \"lib:sum\"\n");
    expect_command(STAGE("1", "'kernel': 'lib:sum', 'args': {'x': 'x'}") "weft check p.json", 1, "",
                   "*stage 1 (lib:sum): argument 'out' *missing*");
    expect_command(STAGE("1", "'kernel': 'lib:sum', 'global': 4, 'args': {'x': 'x', 'out': 'y'}") //
                   "weft check p.json",
                   1, "", "*so it takes no global\n");
    expect_command(STAGE("2", "'kernel': 'lib:sum', 'args': {'x': 'x', 'out': 'y'}") //
                   "weft run p.json x=1,2",
                   1, "", "*stage 1 (lib:sum): sum: 'out' has 2 elements, but *");
}

/* ---- Examples ---- */

Test(library, the_norm_example)
{
    expect_command(BY_SYSTEM("\"$BUILD/examples/norm\"",
                             "$TEST_LAUNCHER \"$BUILD/examples/norm.exe\" | tr -d '\\r'"),
                   0, "13\n", "");
}

Test(library, the_sharpen_example)
{
    /* A flat area stays as it is, and an edge overshoots on both sides. */
    expect_command("echo '100 100 100 100 100 100 200 200 200 200 200 200' >edge.csv; "
                   "weft run sharpen.json in=@edge.csv sigma=1" SHOW("out"),
                   0, "100\n100\n100\n99\n91\n31\n221\n204\n200\n200\n200\n200\n", "");
    expect_command("weft run sharpen.json in=rgb:@data/rgb.png --verify --out out=sharp.png", 0,
                   "verified: 'out'*in 3 launches*", "");
}

Test(library, the_network_example)
{
    /* These weights make it an exclusive or. */
    expect_command("echo '0 0\n0 1\n1 0\n1 1' >x.csv; echo '1 1\n1 1' >w1.csv; "
                   "echo '0 400\n0 -800' >w2.csv; "
                   "weft run network.json x=@x.csv w1=@w1.csv b1=0,-1 w2=@w2.csv b2=200,0 "
                   "--out y=y.csv && cat y.csv",
                   0, "* in 3 launches, *\n1,0\n0,1\n0,1\n1,0\n", "");
}

Test(library, the_spectrum_example)
{
    expect_command("awk 'BEGIN { for (i = 0; i < 100; i++) print 3 * sin(i * 0.4398229715) }' "
                   ">tone.csv; weft run spectrum.json signal=@tone.csv --verify",
                   0, "amplitudes: 100 float, min 0, max [23]*peak: 1 uint, min 7,*verified*", "");
}
