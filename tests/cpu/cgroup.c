/* Control group limits, read from trees that stand for /proc and /sys. */
#include "plugins/cpu/cgroup.h"

#include "platform/machine.h"
#include "plugins/cpu/sensors.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char root[] = TEST_BUILD_DIR "/tests/cpu/cgroup-XXXXXX";

static void make_root(void)
{
    cr_assert(mkdtemp(root));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + sizeof root; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void mount_version2(const char *cgroup_file)
{
    put("proc/self/mountinfo", "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
                               "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("proc/self/cgroup", cgroup_file);
}

TestSuite(cgroup, .init = make_root, .fini = remove_root);

Test(cgroup, no_files_mean_no_limit)
{
    cr_assert_eq(cpu_cgroup_processors(root), UINT64_MAX);
    cr_assert_eq(cpu_cgroup_memory_bytes(root), UINT64_MAX);
}

Test(cgroup, version2_takes_the_tightest_ancestor)
{
    mount_version2("0::/pods/a:b/job\n");
    put("cg/pods/a:b/job/cpu.max", "max 100000\n");
    put("cg/pods/a:b/job/memory.max", "max\n");
    put("cg/other/cpu.max", "1000 100000\n");
    cr_assert_eq(cpu_cgroup_processors(root), UINT64_MAX);
    cr_assert_eq(cpu_cgroup_memory_bytes(root), UINT64_MAX);

    put("cg/pods/a:b/cpu.max", "800000 100000\n");
    put("cg/pods/cpu.max", "125000 50000\n");
    put("cg/pods/a:b/memory.max", "8589934592\n");
    put("cg/pods/memory.max", "17179869184\n");
    cr_assert_eq(cpu_cgroup_processors(root), 3);
    cr_assert_eq(cpu_cgroup_memory_bytes(root), 8589934592);
}

Test(cgroup, threads_are_the_fewer_of_quota_and_affinity)
{
    mount_version2("0::/\n");
    put("cg/cpu.max", "50000 100000\n");
    cr_assert_eq(cpu_usable_processors(root), 1);
    put("cg/cpu.max", "100000000 1000\n");
    cr_assert_eq(cpu_usable_processors(root), platform_allowed_processors());
}

Test(cgroup, version2_in_a_namespace)
{
    mount_version2("0::/\n");
    put("cg/cpu.max", "10000 100000\n");
    cr_assert_eq(cpu_cgroup_processors(root), 1);

    put("proc/self/cgroup", "0::/../outside\n");
    cr_assert_eq(cpu_cgroup_processors(root), UINT64_MAX);
}

Test(cgroup, version1_with_a_branch_mounted)
{
    put("proc/self/mountinfo", "31 22 0:27 /box /set rw - cgroup cgroup rw,cpuset\n"
                               "32 22 0:28 /box /c\\040g rw - cgroup cgroup rw,cpuacct,cpu\n"
                               "33 22 0:28 /bo /near rw - cgroup cgroup rw,cpuacct,cpu\n"
                               "34 22 0:29 / /mem rw - cgroup cgroup rw,memory\n"
                               "35 22 0:30 / /unified rw - cgroup2 cgroup2 rw\n");
    put("proc/self/cgroup", "5:cpuset:/box\n4:memory:/m\n3:cpu,cpuacct:/box/job\n0::/\n");
    put("set/cpu.cfs_quota_us", "1000\n");
    put("set/cpu.cfs_period_us", "100000\n");
    put("near/cpu.cfs_quota_us", "1000\n");
    put("near/cpu.cfs_period_us", "100000\n");
    put("c g/job/cpu.cfs_quota_us", "-1\n");
    put("c g/job/cpu.cfs_period_us", "100000\n");
    put("c g/cpu.cfs_quota_us", "400000\n");
    put("c g/cpu.cfs_period_us", "100000\n");
    put("mem/m/memory.limit_in_bytes", "1048576\n");
    put("mem/memory.limit_in_bytes", "9223372036854771712\n");
    cr_assert_eq(cpu_cgroup_processors(root), 4);
    cr_assert_eq(cpu_cgroup_memory_bytes(root), 1048576);
}

Test(cgroup, junk_means_no_limit)
{
    mount_version2("nonsense\n0::/\n");
    put("cg/cpu.max", "50000 0\n");
    put("cg/memory.max", "");
    cr_assert_eq(cpu_cgroup_processors(root), UINT64_MAX);
    cr_assert_eq(cpu_cgroup_memory_bytes(root), UINT64_MAX);

    put("proc/self/mountinfo", "1 - cgroup2 none rw\n\n - cgroup\n");
    cr_assert_eq(cpu_cgroup_processors(root), UINT64_MAX);
}
