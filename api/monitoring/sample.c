/* Turns a sample into JSON. */
#include "api/monitoring/monitoring.h"

#include "api/views/views.h"

#include <math.h>

/* Counts and bytes read better without an exponent or a fraction. */
static json_t *view_number(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == trunc(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

static json_t *view_readings(const weft_sample *sample)
{
    json_t *readings = json_object();
    for (size_t index = 0; index < sample->reading_count; index++) {
        const weft_reading *each = sample->readings[index];
        json_t *reading = json_pack("{so so so}", "value", view_number(each->value), "source",
                                    view_text(each->source), "reason", view_text(each->reason));
        if (json_object_set_new(readings, each->name, reading) != 0) {
            json_decref(readings);
            return NULL;
        }
    }
    return readings;
}

static json_t *view_process(const weft_process *process)
{
    return json_pack("{sI so so}", "id", (json_int_t)process->id, "name", view_text(process->name),
                     "memory_bytes", view_number(process->memory_bytes));
}

json_t *view_sample(const weft_sample *sample)
{
    json_t *processes = json_array();
    for (size_t index = 0; index < sample->process_count; index++)
        processes = view_append(processes, view_process(sample->processes[index]));
    return json_pack("{so sb so sf so so so}", "device", view_text(sample->device->id), "up",
                     !*sample->fault, "reason", view_text(sample->fault), "time", sample->time,
                     "readings", view_readings(sample), "processes", processes, "process_reason",
                     view_text(sample->process_reason));
}
