/* Turns a record of launch_kernel into a launch.
 *
 * A child is given the whole of its parent's buffer, and the kernel adds the pointer's offset. So
 * it may look before the pointer, and no offset is too odd for a device. */
#include "core/bundle.h"
#include "core/sequence.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

static weft_status read_range(const record_site *site, const uint64_t *values, weft_range *range)
{
    *range = (weft_range){.size = sizeof *range, .dimensions = site->dimensions};
    for (uint32_t axis = 0; axis < site->dimensions; axis++) {
        uint64_t global = values[axis], local = values[site->dimensions + axis];
        if (global > INT64_MAX)
            return FAIL(WEFT_ERROR_KERNEL, "the global size is %" PRId64, (int64_t)global);
        if (local > UINT32_MAX)
            return FAIL(WEFT_ERROR_KERNEL, "the local size is %" PRId64, (int64_t)local);
        range->global[axis] = global;
        range->local[axis] = (uint32_t)local;
    }
    return WEFT_OK;
}

static weft_status read_pointer(const parent *owner, const char *name, uint64_t slot, setting *set)
{
    const variant *code = owner->launch->variant;
    const front_kernel *signature = &code->build.facts->signature;
    record_pointer pointer = record_read_pointer(slot);
    uint64_t index = pointer.origin - RECORD_FIRST_PARAMETER;
    bool is_buffer =
        index < signature->parameter_count && signature->parameters[index].kind == WEFT_ARG_BUFFER;
    if (slot == RECORD_NULL || (is_buffer && code->shape.arguments[index] == COMPILER_BUFFER_NULL))
        return WEFT_OK;
    if (!is_buffer)
        return FAIL(WEFT_ERROR_KERNEL, "'%s' points into none of the buffers of '%s'", name,
                    signature->name);
    set->view = owner->launch->uses[code->places[index]].view;
    set->displacement =
        (uint64_t)pointer.offset + (owner->settings ? owner->settings[index].displacement : 0);
    if (set->displacement > set->view.bytes)
        return FAIL(WEFT_ERROR_KERNEL,
                    "'%s' points to offset %" PRId64 " of '%s', which has %zu bytes", name,
                    (int64_t)set->displacement, signature->parameters[index].name, set->view.bytes);
    return WEFT_OK;
}

static weft_status read_arguments(const parent *owner, const weft_kernel *child,
                                  const uint64_t *values, setting *settings)
{
    for (size_t i = 0; i < child->parameter_count; i++) {
        const weft_parameter *parameter = child->parameters[i];
        if (parameter->kind == WEFT_ARG_VALUE) {
            settings[i].value = (char *)values;
            values += record_slots_for(parameter->bytes);
        } else if (parameter->kind == WEFT_ARG_BUFFER) {
            TRY(read_pointer(owner, parameter->name, *values++, &settings[i]));
        } else if (*values < parameter->bytes) {
            return FAIL(WEFT_ERROR_KERNEL,
                        "'%s' needs at least %zu bytes of local memory, but got %" PRIu64,
                        parameter->name, parameter->bytes, *values);
        } else {
            settings[i].local_bytes = *values++;
        }
    }
    return WEFT_OK;
}

static weft_status prepare(const parent *owner, const record_site *site, const uint64_t *values,
                           parent *child)
{
    if (child->depth > MAX_DEPTH)
        return FAIL(WEFT_ERROR_KERNEL, "launches are nested more than %d deep", MAX_DEPTH);
    weft_queue *queue = owner->launch->queue;
    const device *where = queue->choice.device;
    const weft_kernel *info = NULL;
    kernel *wanted = NULL;
    kernel_build build;
    weft_range range;
    TRY(weft_program_find_kernel(owner->launch->variant->program, site->child, &info));
    TRY(kernel_from_info(info, &wanted));
    TRY(kernel_build_to_launch(wanted, where, &build));
    TRY(read_range(site, values, &range));
    setting *settings = calloc(info->parameter_count + 1, sizeof *settings);
    if (!settings)
        return FAIL_MEMORY();
    child->settings = settings;
    TRY(read_arguments(owner, info, values + 2 * (size_t)site->dimensions, settings));
    return launch_create_child(queue, wanted, &build, &range, settings, &child->launch);
}

weft_status child_begin(const parent *owner, const record_site *site, const uint64_t *values,
                        parent *child)
{
    *child = (parent){.depth = owner->depth + 1};
    weft_status status = prepare(owner, site, values, child);
    if (status == WEFT_OK)
        return WEFT_OK;
    record_blame(owner->launch->variant->build.unit, site);
    /* The call that was wrong is the kernel's, not the application's. */
    return status == WEFT_ERROR_ARGUMENT ? WEFT_ERROR_KERNEL : status;
}

void child_end(parent *child)
{
    launch_destroy_child(child->launch);
    free((void *)child->settings);
}
