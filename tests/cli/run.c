/* weft run. Unless a test names a device, cpu does the work where it can compile. */
#include "tests/cli/shell.h"

#include <unistd.h>

#define SAXPY "weft run saxpy.cl "
#define KERNEL "weft run kernels.cl --kernel "
#define SIGNATURE "*saxpy(float a, global const float \\*x, global float \\*y, int n)\n"

TestSuite(run, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(run, prints_a_summary_of_each_written_buffer)
{
    expect_command(SAXPY "a=2 x=iota:100 y=zeros:100 n=100", 0,
                   "y: 100 float, min 0, max 198, mean 99\n"
                   "  ?0, 2, 4, 6, ..., 192, 194, 196, 198?\nsaxpy ran on *:0 over 100 work-items*",
                   "");
    expect_command(SAXPY "a=2 x=zeros:0 y=like:x n=0", 0, "y: 0 float\n*", "");
}

Test(run, takes_words_in_any_order)
{
    expect_command(
        "weft run n=y.length --device reference 2=like:x saxpy.cl x=1,2,3 0=.5" SHOW("2"), 0,
        "0.5\n1\n1.5\n", "");
}

Test(run, reads_and_writes_files)
{
    expect_command(SAXPY "a=2.5 x=@data/float32.npy y=@data/big_endian.npy n=x.length "
                         "--out y=result.npy >/dev/null && " SAXPY
                         "a=0 x=like:y y=@result.npy n=0" SHOW("y"),
                   0, "-2,1.5,5\n8.5,12,15.5\n", "");
    expect_command(SAXPY "a=1 x=@data/float64.npy y=like:x n=2" SHOW("y"), 0, "0.5\n0.1\n0\n0\n",
                   "weft: notice: argument 'x': data/float64.npy: converted from float64*");
    expect_command("printf '1;2,5' >x.CSV; " SAXPY
                   "a=@data/scalar.npy x=@x.CSV y=like:x n=2" SHOW("y"),
                   0, "7\n17.5\n", "");
    expect_command(KERNEL "copy_half in=0.1,2 out=like:in" SHOW("out"), 0, "0.099975586\n2\n", "");
    expect_command(SAXPY "a=1 x=@absent.npy y=like:x n=1", 1, "",
                   "*argument 'x': absent.npy: cannot open it: No such file*");
}

Test(run, takes_paths_that_are_not_ascii)
{
    expect_command("mkdir 'é 字' && cp saxpy.cl 'é 字/头.h' && cd 'é 字' && "
                   "printf '\\357\\273\\277#include \"头.h\" // größe\\r\\n' >ядро.cl && "
                   "echo '1;2,5' >入.csv && cd .. && weft run 'é 字/ядро.cl' --device " TEST_DEVICE
                   " a=2 'x=@é 字/入.csv' y=like:x n=2 --out 'y=é 字/出.csv' >/dev/null && "
                   "cat 'é 字/出.csv'",
                   0, "2\n5\n", "");
}

Test(run, a_locale_with_decimal_commas_changes_no_number)
{
    SKIP_ON_WINDOWS("the program there takes no locale from the environment");
    if (access("/usr/share/i18n/charmaps", F_OK) != 0)
        cr_skip_test("localedef cannot build a locale (Debian: locales)");
    expect_command(
        "printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \".\"\\ngrouping 3\\n"
        "END LC_NUMERIC\\n' | localedef -c ./comma >/dev/null 2>&1; echo 1234.5 >x.csv; "
        "unset LC_ALL; export LOCPATH=$PWD LANG=C LC_NUMERIC=comma; env printf '%.1f\\n' 1; " SAXPY
        "a=0.5 x=@x.csv y=0.25, n=1 | sed 1q; " SAXPY
        "a=0.5 x=@x.csv y=0.25, n=1 --json | grep mean; "
        "weft run chain.json --device " TEST_DEVICE " x=0.25," SHOW("y"),
        0, "1,0\n*mean 617.5\n*\"mean\": 617.5,\n0.25\n", "");
}

Test(run, reads_a_pipe)
{
    SKIP_ON_WINDOWS("there is no /dev/stdin");
    expect_command("ln -s /dev/stdin in.csv; seq 20000 | " KERNEL "add_amount x=@in.csv", 0,
                   "x: 20000 int, min 2, max 20001, *", "");
}

Test(run, structs_come_from_raw_bytes_or_records)
{
    expect_command("tail -c 32 data/records.npy >two.bin; tail -c 16 two.bin >one.bin", 0, "", "");
    expect_command(KERNEL "weigh in=@two.bin extra=@one.bin out=like:in" SHOW("out"), 0, "12\n16\n",
                   "");
    expect_command(KERNEL "weigh in=@data/records.npy extra=@one.bin out=like:in" SHOW("out"), 0,
                   "12\n16\n", "");
    expect_command(KERNEL "weigh in=@two.bin extra=@two.bin out=like:in", 1, "",
                   "*'extra': two.bin gives 32 bytes, but one * has 16*");
    expect_command(KERNEL "weigh in=iota:2 extra=@one.bin out=like:in", 2, "", "*expected @FILE*");
}

Test(run, vectors)
{
    expect_command(KERNEL "shift in=iota:2x3 out=like:in by=10,20,in.length" SHOW("out"), 0,
                   "10,21,4\n13,24,7\n", "");
    expect_command(KERNEL "lengths in=zeros:3x2 out=like:in count=in.length small=0x10" SHOW("out"),
                   0, "19\n19\n19\n", "");
    expect_command(KERNEL "shift in=iota:2 out=like:in by=1,2", 2, "", "*'by'*each lane*");
    expect_command(KERNEL "shift in=1,2,3,4 out=like:in by=1,2,3", 2, "", "*'in'*each lane*");
}

Test(run, local_memory_and_null)
{
    expect_command(KERNEL "reverse x=iota:4 scratch=local:8 bias=null --local 2" SHOW("x"), 0,
                   "1\n0\n3\n2\n", "");
    expect_command(KERNEL "reverse x=iota:2 scratch=local:8 bias=5, --local 2 --global 2" SHOW("x"),
                   0, "6\n5\n", "");
    expect_command(KERNEL "reverse x=iota:4 scratch=8 bias=null", 2, "", "*expected local:BYTES*");
}

Test(run, random_is_reproducible_and_differs_between_arguments_and_seeds)
{
    expect_command("r() { weft run vector_add.cl a=random:9 b=random:9 c=like:a \"$@\"; }; "
                   "r --out a=1.bin --out b=2.bin && r --out a=3.bin && r --seed 1 --out a=4.bin &&"
                   " cmp 1.bin 3.bin && ! cmp 1.bin 2.bin && ! cmp 1.bin 4.bin",
                   0, "*", "*does not write 'a'*");
}

Test(run, ranges)
{
    expect_command(KERNEL "places out=zeros:2x3" SHOW("out"), 0, "0,1,2\n10,11,12\n", "");
    expect_command(KERNEL "places out=zeros:2x2x1x2" SHOW("out"), 0,
                   "0,1\n100,101\n200,201\n300,301\n", "");
    expect_command(KERNEL "places out=zeros:1x4 --global 2,2 --offset 1,3" SHOW("out"), 0,
                   "31,32,41,42\n", "");
    expect_command(KERNEL "places out=zeros:1x3 --global out.height,out.width" SHOW("out"), 0,
                   "0,10,20\n", "");
    expect_command(KERNEL "places out=zeros:4 --global 1,2,3,4", 2, "", "*--global takes one to*");
    expect_command(KERNEL "places out=zeros:4 --global -4", 2, "", "*--global takes*");
    expect_command(KERNEL "places out=zeros:4 --local 2,2", 2, "", "*--local has more dimensions*");
    expect_command(KERNEL "places out=zeros:4 --local 3", 2, "", "*local size*");
    expect_command(KERNEL "places out=null", 2, "", "*give --global*");
}

Test(run, a_one_dimensional_kernel_covers_a_whole_matrix)
{
    expect_command(KERNEL "add_amount x=iota:2x3" SHOW("x"), 0, "1,2,3\n4,5,6\n", "");
}

Test(run, pictures)
{
    expect_command(
        "weft run blur.cl --kernel blur in=@data/grey2bit.png out=like:in width=in.width "
        "height=in.height --out out=blurred.png >/dev/null && " KERNEL
        "add_amount -DAMOUNT=0 x=@blurred.png" SHOW("x"),
        0, "32,90,165,223\n", "");
    expect_command(KERNEL "swap_red_and_blue in=rgb:@data/rgb.png out=zeros:1x2x3 width=out.width "
                          "--out out=swapped.png >/dev/null && " KERNEL
                          "swap_red_and_blue in=rgb:@swapped.png out=like:in width=2" SHOW("out"),
                   0, "255,0,0\n10,20,30\n", "");
    expect_command("weft run mandelbrot.cl out=zeros:9x16 width=out.width height=out.height "
                   "--out out=demo.png >/dev/null && " KERNEL "add_amount x=@demo.png",
                   0, "x: 9x16 int, min *, max [12]??, *", "*made grey*");
}

Test(run, compiler_options)
{
    expect_command(KERNEL "add_amount x=1, -D AMOUNT=4 -cl-mad-enable" SHOW("x"), 0, "5\n", "");
    expect_command("mkdir headers; echo '#define AMOUNT 7' >headers/amount.h; "
                   "(echo '#include <amount.h>'; cat kernels.cl) >k.cl; "
                   "weft run k.cl --kernel add_amount x=1, -Iheaders" SHOW("x"),
                   0, "8\n", "");
}

Test(run, a_wrong_argument_is_named_with_the_signature)
{
    expect_command(SAXPY "a=1 y=zeros:4", 2, "",
                   "*'x' (*) is missing*'n' (int) is missing" SIGNATURE);
    expect_command(SAXPY "a=1 0=2", 2, "", "*'a' is given twice" SIGNATURE);
    expect_command(SAXPY "b=1", 2, "", "*no argument 'b'" SIGNATURE);
    expect_command(SAXPY "4=1", 2, "", "*no argument '4'" SIGNATURE);
    expect_command(SAXPY "2.5", 2, "", "*'2.5' is not NAME=VALUE" SIGNATURE);
    expect_command(SAXPY "a=2,5 x=iota:4 y=like:x n=4", 2, "", "*'a'*expected a number" SIGNATURE);
    expect_command(SAXPY "a=zeros:4 x=iota:4 y=like:x n=4", 2, "", "*'a'*a number" SIGNATURE);
    expect_command(SAXPY "a=1 x=4 y=like:x n=4", 2, "", "*'x'*expected @FILE" SIGNATURE);
    expect_command(SAXPY "a=1 x=@x.txt y=like:x n=4", 2, "", "*'x'*.npy, .png" SIGNATURE);
    expect_command(SAXPY "a=1 x=iota:4x y=like:x n=4", 2, "", "*'x'*expected a shape" SIGNATURE);
    expect_command(SAXPY "a=1 x=iota:4 y=like:x n=2.5", 2, "", "*'n': 2.5 does not fit" SIGNATURE);
    expect_command(SAXPY "a=1 x=iota:4 y=like:x n=3e9", 2, "", "*'n'*to 2147483647" SIGNATURE);
    expect_command(SAXPY "a=1 x=like:y y=zeros:x.length n=4", 2, "", "*a cycle" SIGNATURE);
    expect_command(SAXPY "a=1 x=iota:4 y=like:a n=4", 2, "", "*'a', which is not a buf" SIGNATURE);
    expect_command(SAXPY "a=1 x=iota:4 y=like:x n=z.length", 2, "", "*'z', but there" SIGNATURE);
}

Test(run, an_unknown_kernel_or_device_lists_those_that_exist)
{
    expect_command(KERNEL "absent", 2, "", "*absent*add_amount*places*");
    expect_command("weft run kernels.cl", 2, "", "*add_amount*places*--kernel*");
    expect_command(KERNEL "places out=zeros:1 --device absent", 2, "", "*absent*reference*");
}

Test(run, outputs_are_checked_before_the_run)
{
    expect_command(KERNEL "places out=zeros:4 --out out=x.txt", 2, "", "*must end in .npy*");
    expect_command(KERNEL "places out=zeros:4 --out x.npy", 2, "", "*--out takes ARG=FILE*");
    expect_command(KERNEL "places out=zeros:4 --out in=x.npy", 2, "", "*'in' is not one of*");
    expect_command(KERNEL "places out=zeros:4 --out out=x.png", 2, "", "*needs the shape HEIGHT*");
    expect_command(KERNEL "places out=zeros:4 --out out=x.npy --out out=./x.npy", 2, "", "*twice*");
    expect_command(KERNEL "places out=zeros:4 --out out=no/x.npy", 1, "", "*no/x.npy*No such*");
    expect_command("mkdir x.npy; " KERNEL "places out=zeros:4 --out out=x.npy", 1, "",
                   "*not a regular file*");
}

Test(run, outputs_keep_modes_and_follow_links)
{
    SKIP_ON_WINDOWS("Wine does not show the host's modes and links");
    expect_command("echo 1 >x.csv; chmod 640 x.csv; ln -s x.csv link.csv; mkdir sub; "
                   "ln -s ../new.csv sub/dangling.csv; umask 022; " KERNEL
                   "add_amount x=@link.csv --out x=link.csv --out x=sub/dangling.csv >/dev/null && "
                   "cat x.csv new.csv && stat -c %A x.csv new.csv link.csv sub/dangling.csv",
                   0, "2\n2\n-rw-r-----\n-rw-r--r--\nl*\nl*", "");
}

/* Prints the old file and any temporaries, and keeps the status. */
#define AFTERMATH "; status=$?; cat old.csv; ls -A | grep -e '^[.]' -e new; exit $status"

Test(run, a_failure_changes_no_file)
{
    expect_command("echo old >old.csv", 0, "", "");
    expect_command(KERNEL "places out=zeros:4 --global 5 --device reference "
                          "--out out=old.csv" AFTERMATH,
                   1, "old\n", "*kernels.cl:*");
    expect_command(KERNEL "places out=zeros:4 --out out=old.csv >/dev/full" AFTERMATH, 1, "old\n",
                   "*standard output*");
}

/* The first output is within the limit on a file's size, and the second is not. */
Test(run, a_full_disk_changes_no_file)
{
    SKIP_ON_WINDOWS("a limit on the size of files kills a process of Wine");
    expect_command("echo old >old.csv; (ulimit -f 300; " KERNEL
                   "add_amount x=zeros:50000 --device reference "
                   "--out x=old.csv --out x=new.bin)" AFTERMATH,
                   1, "old\n", "*new.bin: cannot write it: File too large*");
}

Test(run, repeats_come_after_the_outputs)
{
    json_t *document = command_json(KERNEL "add_amount x=5, --repeat 3 --out x=x.csv --json "
                                           "--explain --device reference");
    const char *device, *explanation;
    int launches, repeats;
    double compile, transfer, min, median;
    cr_assert_eq(json_unpack(document, "{ss si si ss s{sf sf sf sf}}", "device", &device,
                             "launches", &launches, "repeats", &repeats, "explanation",
                             &explanation, "seconds", "compile", &compile, "transfer", &transfer,
                             "min", &min, "median", &median),
                 0);
    cr_expect_str_eq(device, "reference:0");
    cr_expect(launches == 1 && repeats == 3 && min > 0 && min <= median && explanation[0]);
    json_decref(document);
    expect_command("cat x.csv", 0, "6\n", "");
    expect_command(KERNEL "add_amount x=5,7 --repeat 2 --json | tr -d ' \\n'", 0,
                   "*\"shape\":?2?,\"min\":6,\"max\":8,\"mean\":7.0,*", "");
    expect_command(KERNEL "add_amount x=5, --repeat many", 2, "",
                   "*--repeat takes a whole number*");
}

Test(run, shows_what_a_kernel_prints_once)
{
    expect_command(KERNEL "chatty x=5, index=0 --repeat 2 --verify", 0, "x is \"5\"\nx: 1 int*",
                   "");
    expect_command(KERNEL "chatty x=5, index=0 --repeat 2 --verify | grep -c 'x is'", 0, "1\n", "");
    json_t *document = command_json(KERNEL "chatty x=5, index=0 --repeat 2 --verify --json");
    cr_expect_str_eq(json_string_value(json_object_get(document, "printed")), "x is \"5\"\n");
    json_decref(document);
    expect_command(KERNEL "chatty x=5, index=1 --device reference --json", 1, "",
                   "*out-of-bounds*x is \"5\"\n");
    expect_command(KERNEL "chatty x=5, index=1 --verify", 1, "", "*out-of-bounds*x is \"5\"\n");
}

Test(run, verify_starts_from_the_same_inputs)
{
    expect_command(SAXPY "a=2 x=random:99 y=random:99 n=99 --verify", 0,
                   "*verified: 'y' matches the reference device within a tolerance of 0.0001\n*",
                   "");
}
