/* A device's sensors must make sense. No plugin need have any, and nothing here can know the true
 * values, so the ranges are wide: they catch a wrong unit, or an error code taken for a reading. */
#include "api/conform/region.h"

#include <math.h>

static const struct {
    double least, most;
    bool is_whole, only_grows;
} sensible[] = {
    [WEFT_SENSOR_UTILIZATION] = {.least = 0, .most = 1},
    [WEFT_SENSOR_MEMORY_USED] = {0, 0x1p50, .is_whole = true},
    [WEFT_SENSOR_MEMORY_TOTAL] = {0x1p20, 0x1p50, .is_whole = true},
    [WEFT_SENSOR_TEMPERATURE] = {.least = -200, .most = 200},
    [WEFT_SENSOR_POWER] = {.least = 0, .most = 1e4},
    [WEFT_SENSOR_POWER_LIMIT] = {.least = 0.1, .most = 1e5},
    [WEFT_SENSOR_ENERGY] = {0, 1e13, .only_grows = true},
    [WEFT_SENSOR_CORE_CLOCK] = {.least = 0, .most = 1e11},
    [WEFT_SENSOR_MEMORY_CLOCK] = {.least = 0, .most = 1e11},
    /* Full speed may be a limit on noise, which heat overrides. */
    [WEFT_SENSOR_FAN] = {.least = 0, .most = 2},
    [WEFT_SENSOR_THROTTLED] = {0, 1, .is_whole = true},
    [WEFT_SENSOR_ECC_CORRECTED] = {0, 0x1p53, .is_whole = true, .only_grows = true},
    [WEFT_SENSOR_ECC_UNCORRECTED] = {0, 0x1p53, .is_whole = true, .only_grows = true},
};

static void judge_reading(check *self, const weft_reading *reading)
{
    const double value = reading->value;
    if (isnan(value))
        return;
    EXPECT(*reading->source, "%s has a value, but no source", reading->name);
    EXPECT(value >= sensible[reading->sensor].least && value <= sensible[reading->sensor].most &&
               (!sensible[reading->sensor].is_whole || value == trunc(value)),
           "%s cannot be %g, as %s says", reading->name, value, reading->source);
    /* A clock may stop, but does not crawl. */
    bool is_clock =
        reading->sensor == WEFT_SENSOR_CORE_CLOCK || reading->sensor == WEFT_SENSOR_MEMORY_CLOCK;
    EXPECT(!is_clock || value == 0 || value >= 1e5, "%s is %g, which cannot be in hertz",
           reading->name, value);
}

static void judge_processes(check *self, const weft_sample *sample)
{
    for (size_t index = 0; index < sample->process_count; index++) {
        const weft_process *process = sample->processes[index];
        const unsigned long long id = process->id;
        EXPECT(!(process->memory_bytes < 0 || process->memory_bytes > 0x1p50),
               "process %llu cannot use %g bytes", id, process->memory_bytes);
        for (size_t other = 0; other < index; other++)
            EXPECT(sample->processes[other]->id != id, "process %llu is listed twice", id);
    }
}

static const weft_sample *take_sample(check *self)
{
    const weft_sample *sample;
    MUST(weft_sample_create(self->context, self->device->id, &sample));
    EXPECT(!*sample->fault, "the device is said to be lost: %s", sample->fault);
    for (size_t index = 0; index < COUNT_OF(sensible); index++)
        judge_reading(self, sample->readings[index]);
    double used = sample->readings[WEFT_SENSOR_MEMORY_USED]->value;
    double total = sample->readings[WEFT_SENSOR_MEMORY_TOTAL]->value;
    EXPECT(!(used > total), "%.0f bytes of memory are used, out of %.0f", used, total);
    judge_processes(self, sample);
    return sample;
}

/* The second sample is taken with work in flight, which it must not disturb. */
static void readings(check *self)
{
    const weft_sample *before = take_sample(self);
    region to = region_create(self, 5001), from = region_create(self, 5001);
    region_mix(self, to, from, 1);
    const weft_sample *after = take_sample(self);
    region_verify(self, to, "after a sample was taken during a kernel");
    size_t known = 0;
    for (size_t index = 0; index < COUNT_OF(sensible); index++) {
        double first = before->readings[index]->value, second = after->readings[index]->value;
        EXPECT(!sensible[index].only_grows || !(second < first), "%s fell from %.15g to %.15g",
               after->readings[index]->name, first, second);
        known += !isnan(second);
    }
    if (known)
        check_note(self, "%zu of %zu are known", known, COUNT_OF(sensible));
    else
        check_not_applicable(self, "%s", after->readings[0]->reason);
}

const suite_entry sensor_checks[] = {
    {"sensors/readings", readings},
    {"", NULL},
};
