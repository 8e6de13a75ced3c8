/* weft run where it matters that the device is the cpu plugin's. */
#include "tests/cli/shell.h"

#define RUN "weft run --device cpu "

TestSuite(run_cpu, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(run_cpu, a_short_buffer_is_noticed_and_the_first_element_past_it_faults)
{
    expect_command(RUN "saxpy.cl a=1 x=iota:99 y=zeros:100 n=99", 0, "y: 100 float*",
                   "weft: notice: 'x' has 99 elements, fewer than the 100 work-items*--global\n");
    expect_command(RUN "saxpy.cl a=1 x=iota:99 y=zeros:100 n=100", 1, "",
                   "*notice*kernel 'saxpy' crashed*outside the buffer 'x'*--device reference*");
}

Test(run_cpu, a_crash_on_any_thread_is_a_failure_that_leaves_no_file)
{
    expect_command("WEFT_THREADS=4 " RUN "vector_add.cl a=null b=zeros:4000000 c=like:b "
                   "--out c=new.npy; status=$?; ls -A | grep -e '^[.]' -e new; exit $status",
                   1, "", "weft: error: kernel 'vector_add' crashed\n*--device reference*");
}

Test(run_cpu, opt_says_when_it_leaves_out_vectorization)
{
    expect_command(RUN "saxpy.cl a=2 x=1,2 y=1,1 n=2 --opt Aggressive", 0, "*?3, 5?*",
                   "weft: notice: --opt Aggressive leaves out Vectorization*");
    expect_command(RUN "saxpy.cl a=2 x=1,2 y=1,1 n=2 --opt -KernelFusion", 0, "*?3, 5?*", "");
}

Test(run_cpu, verify_fails_on_a_difference_and_saves_nothing)
{
    /* A buffer's address is not the same on the two devices. */
    expect_command("echo 'kernel void k(global ulong *x) { x[1] = (ulong)x; }' >k.cl", 0, "", "");
    expect_command(
        RUN "k.cl x=zeros:3 --global 1 --verify --out x=x.npy; status=$?; ls *.npy; exit $status",
        1, "",
        "*1 of 3 values of 'x' differ*tolerance of 0; the first is at ?1?*on cpu:0*No such file*");
    expect_command(RUN "k.cl x=zeros:3 --global 1 --verify --tolerance 1e30", 0, "*verified*1e+30*",
                   "");
}
