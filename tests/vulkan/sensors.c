/* The memory budget. The sources that the plugins share are tested in tests/sensors. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

TestSuite(sensors, .timeout = TIMEOUT_SECONDS);

static double used, total;
static char reason[512];

static void take_known(weft_sensor_sink *sink, weft_sensor sensor, double value, const char *source)
{
    (void)sink, (void)source;
    cr_assert(sensor == WEFT_SENSOR_MEMORY_USED || sensor == WEFT_SENSOR_MEMORY_TOTAL);
    *(sensor == WEFT_SENSOR_MEMORY_USED ? &used : &total) = value;
}

static void take_unknown(weft_sensor_sink *sink, weft_sensor sensor, const char *why)
{
    (void)sink, (void)sensor, (void)why;
}

static void end_processes(weft_sensor_sink *sink, const char *why)
{
    (void)sink;
    (void)snprintf(reason, sizeof reason, "%s", why);
}

static void sense(uint64_t budget, uint64_t usage)
{
    weft_sensor_sink sink = {sizeof sink, .known = take_known, .unknown = take_unknown,
                             .processes_end = end_processes};
    setenv("WEFT_SENSOR_ROOT", "/nowhere", 1);
    used = total = NAN;
    stand_in->budget = budget;
    stand_in->usage = usage;
    OK(plugin->device_sense(driver, 0, &sink, &error));
}

Test(sensors, what_is_outside_the_budget_is_other_processes)
{
    prepare(STAND_IN_DISCRETE, "");
    OK(open_driver());
    sense(200 << 20, 10 << 20);
    cr_expect(total == STAND_IN_OWN_BYTES && used == 66 << 20);
    cr_expect(strstr(reason, "/nowhere/sys/bus/pci/devices/0000:c1:1f.2"), "%s", reason);
    sense(100 << 20, 120 << 20);
    cr_expect_eq(used, STAND_IN_OWN_BYTES);
    sense(0, 0);
    cr_expect(isnan(used));
    cr_expect_eq(stand_in->objects, 1, "only the instance may exist");
    finish();
}

Test(sensors, an_integrated_gpu_has_no_memory_of_its_own_to_report)
{
    prepare(STAND_IN_INTEGRATED, "");
    OK(open_driver());
    sense(200 << 20, 10 << 20);
    cr_expect(isnan(used) && isnan(total));
    finish();
}
