#include "tests/library/support.h"
#include "tests/system.h"

#include "platform/memory.h"

#include "api/formats/scalar.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 256, GUARD = 0x5a };

rig rig_open(const char *device)
{
    rig r = {.device = device, .seed = 1};
    if (rig_is(&r, "cpu") && strcmp(TEST_DEVICE, "cpu") != 0)
        cr_skip_test("built without LLVM");
    bool is_optional = rig_is(&r, "opencl") || rig_is(&r, "vulkan");
    if (BY_BUILD(false, is_optional))
        cr_skip_test("left to the build without sanitizers");
    r.is_thorough = rig_is(&r, "cpu") || rig_is(&r, "reference") || getenv("WEFT_TEST_SWEEP");
    MUST(weft_context_create(NULL, &r.context));
    const weft_device *found = NULL;
    if (is_optional && weft_context_find_device(r.context, device, &found) != WEFT_OK) {
        weft_context_destroy(r.context);
        cr_skip_test("%s", weft_error_message());
    }
    MUST(weft_queue_create(r.context, device, &r.queue));
    MUST(weft_library_create(r.context, NULL, &r.library));
    return r;
}

void rig_close(rig *r)
{
    weft_context_destroy(r->context);
    for (array *each = r->arrays, *next; each; each = next) {
        next = each->next;
        free(each->values);
        platform_free_aligned(each->memory);
        free(each);
    }
}

bool rig_is(const rig *r, const char *device)
{
    return strcmp(r->device, device) == 0;
}

const weft_kernel *rig_find(const rig *r, const char *routine)
{
    const weft_kernel *found = NULL;
    MUST(weft_program_find_kernel(r->library, routine, &found));
    return found;
}

bool rig_can_run(const rig *r, const char *routine)
{
    const weft_device *device = NULL;
    MUST(weft_context_find_device(r->context, r->device, &device));
    return !(rig_find(r, routine)->features & ~device->features);
}

double rig_random(rig *r, double low, double high)
{
    r->seed = r->seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(r->seed >> 11) * 0x1p-53;
}

weft_status rig_call(rig *r, const char *routine, const weft_arg *args, size_t count)
{
    weft_status status = weft_queue_launch(r->queue, rig_find(r, routine), NULL, args, count, NULL);
    return status == WEFT_OK ? weft_queue_finish(r->queue) : status;
}

/* ---- Numbers ---- */

static void store(weft_type type, void *to, double value)
{
    if (scalar_is_float(type)) {
        scalar_store(type, to, number_from_real(value));
        return;
    }
    uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy(to, &bits, scalar_bytes(type));
}

double round_to(weft_type type, double value)
{
    uint64_t held = 0;
    store(type, &held, value);
    return scalar_load(type, &held).real;
}

double epsilon_of(weft_type type)
{
    static const double epsilons[] = {[WEFT_TYPE_HALF] = 0x1p-10,
                                      [WEFT_TYPE_BFLOAT16] = 0x1p-7,
                                      [WEFT_TYPE_FLOAT] = 0x1p-23,
                                      [WEFT_TYPE_DOUBLE] = 0x1p-52};
    return epsilons[type];
}

/* ---- Arrays ---- */

static unsigned char *scalar_at(const array *whole, size_t index)
{
    return whole->memory + GUARD_BYTES + index * scalar_bytes(whole->type);
}

static array *allocate(rig *r, weft_type type, size_t length)
{
    size_t bytes = (length * scalar_bytes(type) / GUARD_BYTES + 3) * GUARD_BYTES;
    array *made = malloc(sizeof *made);
    cr_assert(made);
    *made = (array){r->arrays,
                    NULL,
                    type,
                    length,
                    calloc(length + 1, sizeof(double)),
                    platform_allocate_aligned(GUARD_BYTES, bytes)};
    r->arrays = made;
    cr_assert(made->values && made->memory);
    memset(made->memory, GUARD, bytes);
    return made;
}

static void load_values(array *whole)
{
    for (size_t i = 0; i < whole->length; i++)
        whole->values[i] = scalar_load(whole->type, scalar_at(whole, i)).real;
}

static array *wrap(const rig *r, array *made)
{
    load_values(made);
    MUST(weft_buffer_wrap(r->context, scalar_at(made, 0), made->length * scalar_bytes(made->type),
                          &made->buffer));
    return made;
}

array *array_of(rig *r, weft_type type, const double *values, size_t length)
{
    array *made = allocate(r, type, length);
    for (size_t i = 0; i < length; i++)
        store(type, scalar_at(made, i), values[i]);
    return wrap(r, made);
}

array *array_random(rig *r, weft_type type, size_t length, double low, double high)
{
    array *made = allocate(r, type, length);
    for (size_t i = 0; i < length; i++)
        store(type, scalar_at(made, i), rig_random(r, low, high));
    return wrap(r, made);
}

array *array_unset(rig *r, weft_type type, size_t length)
{
    array *made = allocate(r, type, length);
    memset(scalar_at(made, 0), 0xff, length * scalar_bytes(type));
    return wrap(r, made);
}

const double *array_read(array *fetched)
{
    void *memory = NULL;
    MUST(weft_buffer_map(fetched->buffer, WEFT_ACCESS_READ, &memory));
    load_values(fetched);
    MUST(weft_buffer_unmap(fetched->buffer));
    bool is_intact = true;
    for (size_t i = 0; i < GUARD_BYTES; i++)
        is_intact &= fetched->memory[i] == GUARD && scalar_at(fetched, fetched->length)[i] == GUARD;
    cr_assert(is_intact, "memory outside a buffer of %zu elements was written", fetched->length);
    return fetched->values;
}

/* ---- Expectations ---- */

void expect_refusal(weft_status status, const char *part)
{
    const char *message = weft_error_message();
    cr_assert_eq(status, WEFT_ERROR_ARGUMENT, "the status is %d (%s), not a refusal with \"%s\"",
                 status, message, part);
    cr_assert(strstr(message, part), "\"%s\" lacks \"%s\"", message, part);
}

static bool is_close(double got, double expected, double tolerance)
{
    return got == expected || (isnan(got) && isnan(expected)) || fabs(got - expected) <= tolerance;
}

void expect_values(array *got, const double *expected, double tolerance, const char *what, ...)
{
    const double *values = array_read(got);
    size_t i = 0;
    while (i < got->length && is_close(values[i], expected[i], tolerance))
        i++;
    if (i == got->length)
        return;
    char name[256];
    va_list arguments;
    va_start(arguments, what);
    (void)vsnprintf(name, sizeof name, what, arguments);
    va_end(arguments);
    cr_assert_fail("%s: element %zu of %zu is %.17g, not %.17g within %g", name, i, got->length,
                   values[i], expected[i], tolerance);
}
