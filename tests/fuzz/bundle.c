/* Bundles. The input is read once as a whole bundle, and once as an index behind a sound header. */
#include "tests/fuzz/runtime.h"

#include "core/bundle.h"

#include <stdlib.h>
#include <string.h>

/* Reads all that an application may, so that a sanitizer sees it. A record may be reached in very
 * many ways, so only so many fields are followed. */
static size_t visit_record(const weft_record *record, size_t *budget)
{
    size_t sum = record ? strlen(record->name) : 0;
    for (size_t index = 0; record && index < record->field_count && *budget; index++) {
        const weft_field *field = record->fields[index];
        --*budget;
        sum += strlen(field->name) + visit_record(field->record, budget);
        for (size_t axis = 0; axis < field->length_count; axis++)
            sum += field->lengths[axis];
    }
    return sum;
}

static void visit_kernel(const weft_kernel *shown)
{
    size_t budget = 1000;
    volatile size_t sum = strlen(shown->name) + strlen(shown->refusal);
    for (size_t index = 0; index < shown->parameter_count; index++) {
        const weft_parameter *parameter = shown->parameters[index];
        sum += strlen(parameter->name) + strlen(parameter->type_name) +
               visit_record(parameter->record, &budget);
    }
    (void)sum;
}

static void unbundle(const void *data, size_t bytes, bool compiles)
{
    weft_program *program;
    const weft_kernel *const *kernels;
    size_t count;
    if (!fuzz_accepted(weft_program_unbundle(fuzz_context(), data, bytes, &program)))
        return;
    PROMISE(weft_program_kernels(program, &kernels, &count) == WEFT_OK, weft_error_message());
    for (size_t index = 0; index < count; index++)
        visit_kernel(kernels[index]);
    const bundle *all = program->bundle;
    for (size_t index = 0; index < all->codes.count; index++) {
        const bundle_code *code = &all->codes.items[index];
        PROMISE(code->offset + code->bytes <= all->binary_bytes, "code is outside the bundle");
        (void)bundle_shape_serves(&all->unit.kernels[code->kernel], &code->shape, &code->shape);
    }
    char *translation = NULL;
    if (compiles && count)
        fuzz_accepted(weft_kernel_emit(kernels[0], "ir", NULL, &translation));
    weft_text_destroy(translation);
    weft_program_destroy(program);
}

void fuzz_bundle(const uint8_t *data, size_t bytes)
{
    unbundle(data, bytes, false);

    /* The header claims binaries that are not there. Nothing is launched, so none may be read. */
    enum { BINARY_BYTES = 1 << 24 };
    uint64_t checksum = bundle_checksum(data, bytes);
    uint64_t header[] = {0, 1, bytes, BINARY_BYTES, checksum};
    memcpy(header, "WEFTBNDL", sizeof *header);
    char *whole = malloc(sizeof header + bytes);
    PROMISE(whole, "out of memory");
    memcpy(whole, header, sizeof header);
    memcpy(whole + sizeof header, data, bytes);
    unbundle(whole, sizeof header + bytes + BINARY_BYTES, checksum % 256 == 0);
    free(whole);
}
