/* weft run and weft check on pipeline files. */
#include "tests/cli/shell.h"

/* Starts a command: writes p.json, with an output `y` of four ints after the other buffers. */
#define WRITE(buffers, scalars, stages)                                                            \
    "echo \"{'version': 1, 'sources': ['steps.cl'], 'scalars': {" scalars "}, "                    \
    "'buffers': {" buffers "'y': {'type': 'int', 'role': 'output', 'shape': 4}}, "                 \
    "'stages': [" stages "]}\" | tr \\' '\"' >p.json; "
#define RUN "weft run p.json "
#define CHECK "weft check p.json"
#define PUT(value) "{'kernel': 'put', 'args': {'out': 'y', 'value': " value "}}"
#define ADD(in, out) "{'kernel': 'add', 'args': {'in': " in ", 'out': '" out "'}}"
#define INPUT "'x': {'type': 'int', 'role': 'input'}, "

#define EXPECT_FAULT(start, message)                                                               \
    expect_command(start CHECK, 1, "", "weft: error: p.json: " message "\n")

/* Starts a command: writes chain.json to p.json, through a sed script. */
#define EDIT(script) "sed '" script "' chain.json >p.json; "

TestSuite(pipelines, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(pipelines, the_chain_example)
{
    expect_command("weft run chain.json x=1,2,3 --out y=y.npy >/dev/null && mkdir in && cd in && "
                   "weft run ../chain.json x=@../y.npy" SHOW("y"),
                   0, "64\n1024\n5184\n", "");
    expect_command("weft run chain.json x=iota:2x2 --verify --explain --repeat 2", 0,
                   "y: 2x2 float, min 0, max 36, mean 14\n*KernelFusion*verified: 'y'*"
                   "chain.json ran on *:0 in 1 launch, with 0 bytes of temporaries*of 2 repeats\n",
                   "");
}

static void expect_plan(const char *command, int launches, int temporary_bytes)
{
    json_t *document = command_json(command);
    int actual_launches, actual_bytes;
    double seconds;
    cr_assert_eq(json_unpack(document, "{si si s{sf}}", "launches", &actual_launches,
                             "temporary_bytes", &actual_bytes, "seconds", "median", &seconds),
                 0);
    cr_expect_eq(actual_launches, launches, "%s", command);
    cr_expect_eq(actual_bytes, temporary_bytes, "%s", command);
    json_decref(document);
}

Test(pipelines, json_counts_launches_and_temporaries)
{
    expect_plan("weft run chain.json x=iota:100 --json", 1, 0);
    expect_plan("weft run chain.json x=iota:100 --json --opt -KernelFusion", 2, 400);
    expect_plan("weft run heat.json plate=iota:2x3 steps=6 --json", 6, 24);
}

Test(pipelines, the_heat_example)
{
    expect_command(
        "echo '0 0 0\n0 64 0\n0 0 0' >p.csv; weft run heat.json plate=@p.csv steps=1" SHOW("plate"),
        0, "0,16,0\n16,0,16\n0,16,0\n", "");
    expect_command("weft run heat.json plate=0,64,0 steps=2 rate=0.125 --verify" SHOW("plate"), 0,
                   "13\n38\n13\n", "");
    expect_command("weft run heat.json plate=0,64,0 steps=0" SHOW("plate"), 0, "0\n64\n0\n", "");
    expect_command("weft run heat.json", 2, "",
                   "*buffer 'plate': its value is missing, and the file states no shape\n*");
}

Test(pipelines, every_form_of_argument)
{
    expect_command(WRITE(INPUT, "", PUT("'x.height'") "," ADD("null", "y")) RUN
                   "x=zeros:7x2 -DEXTRA=10" SHOW("y"),
                   0, "16\n16\n16\n16\n", "");
    expect_command(
        WRITE("'v': {'type': 'int3', 'role': 'output', 'shape': 'n'}, "
              "'w': {'type': 'ulong', 'role': 'output', 'shape': [1]}, ",
              "'n': {'type': 'int', 'default': 'y.length'}",
              "{'kernel': 'put_vector', 'args': {'out': 'v', 'value': [-1, 2.0, 'n']}},"
              "{'kernel': 'put_wide', 'args': {'out': 'w', 'value': '0xffffffffffffffff'}}," PUT(
                  "0")) RUN "n=2 --out w=w.csv" SHOW("v") " w.csv",
        0, "-1,2,2\n-1,2,2\n18446744073709551615\n", "");
    expect_command(WRITE("'t': {'type': 'struct:8', 'like': 'y'}, ", "",
                         "{'kernel': 'pack', 'args': {'out': 't'}},"
                         "{'kernel': 'unpack', 'args': {'in': 't', 'out': 'y'}}") RUN SHOW("y"),
                   0, "0\n11\n22\n33\n", "");
}

Test(pipelines, ranges_roles_and_pins)
{
    expect_command(WRITE("", "",
                         "{'kernel': 'flip', 'args': {'out': 'y', 'ids': 'local:8'}, "
                         "'global': 2, 'local': [2], 'offset': 2, 'device': 'reference'}") RUN
                   "y=9,9,9,9" SHOW("y"),
                   0, "9\n9\n3\n2\n", "");
    expect_command(WRITE(INPUT "'z': {'type': 'int', 'role': 'zeroed', 'like': 'x'}, ", "",
                         "{'repeat': 3, 'stages': [" ADD("'x'", "z") "]}," ADD("'z'", "y")) RUN
                   "x=1,2,3,4" SHOW("y"),
                   0, "3\n6\n9\n12\n", "");
    expect_command(RUN "x=1,2 --device reference", 1, "",
                   "*stage 2 (add): 'z' has 2 elements, fewer than the 4 work-items*");
    expect_command(EDIT("s/\"square\",/& \"device\": \"absent\",/") CHECK " >/dev/null && " RUN
                                                                          "x=1,",
                   2, "", "*stage 2 (square)*absent*");
}

Test(pipelines, check_needs_no_data)
{
    expect_command("weft check heat.json", 0, "pipeline heat.json\n*plate*steps*rate*stages: 1\n",
                   "");
    expect_command(WRITE(INPUT, "",
                         "{'kernel': 'flip', 'args': {'out': 'y', 'ids': 'local:x.length'}, "
                         "'global': 'x.width'}") CHECK " --json",
                   0, "{*\"stage_count\": 1\n}\n", "");
    expect_command("weft check heat.json --json | grep -e optional -e default | tr -d ' \\n'", 0,
                   "*false,*null,*true,*:100,*true,*:0.2*", "");
    EXPECT_FAULT(EDIT("s/\"in\": \"x\"/\"in\": \"y\"/; s/\"out\": \"t\"/\"out\": \"y\"/"),
                 "stage 2 (square), argument 'in', reads the temporary 't' before it is written*");
}

Test(pipelines, the_call_must_suit_the_file)
{
    expect_command("weft run chain.json", 2, "",
                   "*buffer 'x': its value is missing\n  the pipeline is chain.json(*");
    expect_command("weft run chain.json x=1,2 y=1,2,3", 2, "",
                   "*buffer 'y': its shape is 3, but the file asks for 2\n*");
    expect_command(EDIT("s/\"input\"/&, \"shape\": [2, 3]/") RUN "x=iota:3x2", 2, "",
                   "*buffer 'x': its shape is 3x2, but the file asks for 2x3\n*");
    expect_command("weft run chain.json x=1,2 y=null", 2, "", "*'y' cannot be null*");
    expect_command("weft run chain.json x=like:y", 2, "", "*'y', which the call does not give*");
    expect_command("weft run chain.json x=1,2 --out t=t.npy", 2, "",
                   "*not one of the pipeline's inputs and outputs*");
    expect_command("weft run chain.json x=1,2 --global 2", 2, "", "*--global is for one kernel*");
    expect_command("weft run heat.json plate=1,2 steps=-1", 2, "", "*-1 does not fit uint*");
}

Test(pipelines, misspelt_names_get_suggestions)
{
    EXPECT_FAULT(EDIT("s/buffers/bufers/"), "unknown key 'bufers'; did you mean 'buffers'?");
    EXPECT_FAULT(EDIT("s/like/liek/"), "buffer 't': unknown key 'liek'; did you mean 'like'?");
    EXPECT_FAULT(EDIT("s/float/flaot/"), "buffer 'x': unknown type 'flaot'; did you mean 'float'?");
    EXPECT_FAULT(
        EDIT("s/input/source/"),
        "buffer 'x': unknown role 'source'; the choices are temporary, input, output, zeroed");
    EXPECT_FAULT(EDIT("s/args/arg/"), "stage 1 (scale): unknown key 'arg'; did you mean 'args'?");
    EXPECT_FAULT(EDIT("s/square/sqare/"),
                 "stage 2 (sqare): unknown kernel 'sqare'; did you mean 'square'?");
    EXPECT_FAULT(EDIT("s/\"by\"/\"bye\"/"),
                 "stage 1 (scale): unknown argument 'bye'; did you mean 'by'?");
    EXPECT_FAULT(
        EDIT("s/\"in\": \"t\"/\"in\": \"T\"/"),
        "stage 2 (square): argument 'in' (*): unknown buffer or scalar 'T'; did you mean 't'?");
    EXPECT_FAULT(EDIT("s/square/lib:summ/"), "stage 2 (lib:summ): *did you mean 'sum'?*");
    EXPECT_FAULT(EDIT("s/\"stages.cl\"/&, &/"), "stage 1 (scale): both * have a kernel 'scale'");
}

Test(pipelines, wrong_values)
{
    EXPECT_FAULT(WRITE("", "", PUT("256")),
                 "stage 1 (put): argument 'value' (uchar): 256 does not fit uchar*");
    EXPECT_FAULT(WRITE("", "", PUT("1.5")), "*1.5 does not fit uchar*");
    EXPECT_FAULT(WRITE("", "", PUT("[1, 2]")), "*uchar takes 1 number, not 2");
    EXPECT_FAULT(WRITE("", "", PUT("true")), "*expected a number*");
    EXPECT_FAULT(WRITE("", "", PUT("'y.size'")), "*'y.size' is not a number*");
    EXPECT_FAULT(WRITE("", "'s': {'type': 'float', 'default': 1}", PUT("'s'")),
                 "stage 1 (put), argument 'value'*float*");
    EXPECT_FAULT(EDIT("s/, \"by\": 2.0//"),
                 "stage 1 (scale): argument 'by' (float): it is missing*");
    EXPECT_FAULT(EDIT("s/float/float4/"),
                 "stage 1 (scale): *the buffer 'x' holds float4, not float");
    EXPECT_FAULT(EDIT("s/\"like\": \"x\"/\"like\": \"t\"/"),
                 "buffer 't': 't' depends on itself: a cycle");
    EXPECT_FAULT(WRITE("", "'y': {'type': 'int'}", PUT("1")),
                 "'y' names both a buffer and a scalar");
}

Test(pipelines, wrong_repeats)
{
    EXPECT_FAULT(WRITE("", "", "{'repeat': -1, 'stages': [" PUT("1") "]}"),
                 "the repeat from stage 1: \"repeat\": -1 does not fit*");
    EXPECT_FAULT(WRITE("", "", "{'repeat': 2e9, 'stages': [" PUT("1") "]}"),
                 "*at most 1000000000 times*");
    EXPECT_FAULT(WRITE("", "", "{'repeat': 2, 'swap': ['y', 'y'], 'stages': [" PUT("1") "]}"),
                 "*must be a list of pairs*");
    EXPECT_FAULT(WRITE("", "", "{'repeat': 2, 'stages': [{'repeat': 2}]}"), "*repeats do not nest");
    EXPECT_FAULT(WRITE("", "", "{'repeat': 2}"), "a repeat needs \"stages\"*");
}

Test(pipelines, limits_on_counts)
{
    EXPECT_FAULT(WRITE("", "", "$(yes \"" PUT("1") ",\" | head -n 4096)" PUT("1")),
                 "a pipeline may have at most 4096 stages");
    EXPECT_FAULT(WRITE("$(seq -f \"'b%g': 0,\" 4096)", "", PUT("1")),
                 "*at most 4096 buffers and scalars");
}

Test(pipelines, the_text_of_the_file)
{
    expect_command("printf '\\357\\273\\277' >p.json; sed 's/$/\\r/' chain.json >>p.json; " RUN
                   "x=3," SHOW("y"),
                   0, "36\n", "");
    expect_command("mkdir 'é 字' && cp stages.cl 'é 字/ядро.cl' && sed 's/stages.cl/ядро.cl/; "
                   "s/^{/{\"comment\": \"größe\", /' chain.json >'é 字/p.json' && "
                   "weft run 'é 字/p.json' --device " TEST_DEVICE " x=3," SHOW("y"),
                   0, "36\n", "");
    EXPECT_FAULT(EDIT("s/2.0/&, /"), "line 6, *; remove the comma before it");
    EXPECT_FAULT(EDIT("s/\"stages.cl\"/&,/"), "line 2, *; remove the comma before it");
    EXPECT_FAULT(EDIT("2s|$| // Kernels|"), "line 2, *; JSON has no comments*");
    EXPECT_FAULT(EDIT("s/stages.cl/kernels\\\\&/"), "line 2, *; write a path with '/'*");
    EXPECT_FAULT("printf '{\"comment\": \"caf\\351\"}' >p.json; ", "*; save the file as UTF-8");
    EXPECT_FAULT(EDIT("s/2.0/Infinity/"), "line 6, *so write \"+nan\" or \"+inf\"");
    EXPECT_FAULT(EDIT("2s/,$//"), "line 3, column 10: *");
    EXPECT_FAULT(EDIT("s/\"by\": 2.0/&, &/"), "line 6, column *: duplicate object key*");
    EXPECT_FAULT(EDIT("s/\"version\": 1,//"), "\"version\" is missing*");
    EXPECT_FAULT(EDIT("s/\"version\": 1,/\"version\": 2, \"new\": 0,/"),
                 "version 2 needs a newer Weft*");
    EXPECT_FAULT("printf '\\377\\376{' >p.json; ", "it is UTF-16*");
    EXPECT_FAULT("truncate -s 5M p.json; ", "a pipeline file may have at most 4 MiB");
}
