/* Stored profiles: what finds them, and what makes them a miss. */
#include "tuning/profile.h"

#include "tests/tuning/machine.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

MACHINE_SUITE(profile);

static profile load(void)
{
    return profile_load(context, device_from_info(find_device("gpu"))).measured;
}

Test(profile, saving_keeps_the_figures_that_were_not_measured)
{
    profile more = {.bandwidth = 5, .launch_seconds = NAN, .upload_rate = -1};
    cr_assert_eq(profile_save(context, device_from_info(find_device("gpu")), &more), 0);
    new_context();
    profile loaded = load();
    cr_assert(loaded.bandwidth == 5 && loaded.launch_seconds == gpu->speeds.launch_seconds &&
              loaded.upload_rate == gpu->speeds.transfer_rate && loaded.cache_bytes == 0);
}

Test(profile, other_hardware_or_another_driver_is_a_miss)
{
    weft_device_description usual = gpu->description;
    for (int change = 0; change < 5; change++) {
        gpu->description = usual;
        gpu->description.driver = change == 0 ? "2" : usual.driver;
        gpu->description.name = change == 1 ? "Another" : usual.name;
        gpu->description.pci_address = change == 2 ? "0000:01:00.0" : NULL;
        gpu->description.compute_units += change == 3;
        new_context();
        cr_assert_eq(load().bandwidth > 0, change == 4);
    }
}

Test(profile, any_damage_is_a_miss)
{
    glob_t found;
    cr_assert(glob(scratch("cache/profiles/gpu.*"), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    char name[64], sound[1024];
    (void)snprintf(name, sizeof name, "%s", found.gl_pathv[0] + strlen(scratch("")));
    globfree(&found);
    FILE *file = fopen(scratch(name), "rb");
    cr_assert(file);
    size_t bytes = fread(sound, 1, sizeof sound, file);
    cr_assert(fclose(file) == 0 && bytes > sizeof(profile) && bytes < sizeof sound);
    for (size_t i = 0; i < bytes; i++) {
        sound[i] ^= 1;
        write_file(name, sound, bytes);
        cr_assert_eq(load().bandwidth, 0, "byte %zu", i);
        sound[i] ^= 1;
        write_file(name, sound, i);
        cr_assert_eq(load().bandwidth, 0, "%zu bytes", i);
    }
    write_file(name, sound, bytes);
    cr_assert_gt(load().bandwidth, 0);
    cr_assert_eq(LET_OTHERS_WRITE(scratch(name)), 0);
    cr_assert_eq(load().bandwidth, 0);
    CONTAINS(describe(make_churn(make_ints(4, 0), 1))->explanation, "from its description");
}

Test(profile, a_cache_that_cannot_be_written_stops_no_work)
{
    write_text("file", "");
    setenv("WEFT_CACHE_DIR", scratch("file/cache"), 1);
    new_context();
    cr_assert_neq(profile_save(context, device_from_info(find_device("gpu")), &(profile){0}), 0);
    churn = make_kernel(churn_source);
    automatic = make_queue("auto");
    RUNS_ON(make_churn(make_ints(4, 0), 1), "cpu:0");
    end_context();
    CONTAINS(logged, "run times were not saved");
}
