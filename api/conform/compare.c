/* Runs a kernel twice. On `reference`, without optimisations, it also describes each result that it
 * records: type, tolerance and expression. The device's results are then compared with those, and
 * with C's where C knows them. */
#include "api/conform/compare.h"

#include "api/conform/known.h"
#include "api/conform/operands.h"
#include "api/conform/region.h"
#include "api/formats/scalar.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RESULT_BYTES = 2048 * ITEMS,
    SCRATCH_BYTES = 64 * ITEMS,
    NOTE_BYTES = 1 << 16,
    UNWRITTEN = 0xa5,
};

/* One result of every work-item. */
typedef struct column {
    const char *type_name, *expression;
    weft_type type;
    size_t lanes; /* With the padding of a 3-vector, which must stay unwritten. */
    uint64_t ulps;
    bool is_stated;
    size_t offset;
} column;

typedef struct comparison {
    const uint8_t *operands;
    uint8_t *expected, *expected_scratch, *actual;
    column *columns;
    size_t column_count, known_count, wrong_count, result_bytes;
    char failure[3072];
} comparison;

static void read_type(check *self, column *described)
{
    size_t length = strlen(described->type_name);
    for (weft_type type = WEFT_TYPE_CHAR; type <= WEFT_TYPE_DOUBLE; type++) {
        size_t prefix = strlen(scalar_name(type));
        if (prefix > length || memcmp(described->type_name, scalar_name(type), prefix) != 0)
            continue;
        size_t lanes = prefix < length ? strtoul(described->type_name + prefix, NULL, 10) : 1;
        described->type = type;
        described->lanes = lanes == 3 ? 4 : lanes;
        return;
    }
    check_fail(self, "a result has the unknown type '%s'", described->type_name);
}

/* Each line is "TYPE ULPS EXPRESSION", with "=" for the ulps of a stated result. */
static void read_notes(check *self, char *notes, comparison *all)
{
    all->columns = check_allocate(self, strlen(notes) * sizeof(column) / 6);
    for (char *line; (line = strsep(&notes, "\n")) && *line;) {
        column *next = &all->columns[all->column_count++];
        next->type_name = strsep(&line, " ");
        next->is_stated = *line == '=';
        next->ulps = strtoull(strsep(&line, " "), NULL, 10);
        next->expression = line;
        read_type(self, next);
        next->offset = all->result_bytes;
        all->result_bytes += ITEMS * next->lanes * scalar_bytes(next->type);
    }
    EXPECT(all->column_count > 0, "the kernel records no result");
}

static weft_arg wrapped(check *self, void *memory, size_t bytes)
{
    weft_buffer *buffer;
    MUST(weft_buffer_wrap(self->context, memory, bytes, &buffer));
    return weft_arg_buffer(buffer);
}

static void run_reference(check *self, const char *file, const char *name, comparison *all)
{
    check reference = check_on(self, "reference");
    weft_program *program = check_program(self, file, "-DDESCRIBE", "None");
    all->expected = memset(check_allocate(self, MOST_RESULT_BYTES), UNWRITTEN, MOST_RESULT_BYTES);
    all->expected_scratch = check_allocate(self, SCRATCH_BYTES);
    char *notes = check_allocate(self, NOTE_BYTES + 1);
    arg_list args =
        ARGS(wrapped(self, (void *)all->operands, OPERAND_BYTES),
             wrapped(self, all->expected, MOST_RESULT_BYTES),
             wrapped(self, all->expected_scratch, SCRATCH_BYTES), wrapped(self, notes, NOTE_BYTES));
    check_run(&reference, check_find_kernel(self, program, name), weft_range_1d(ITEMS), args);
    for (size_t index = 0; index < args.count; index++)
        weft_buffer_destroy(args.args[index].buffer);
    read_notes(self, notes, all);
}

static uint64_t bits_of(weft_type type, const uint8_t *scalar)
{
    uint64_t bits = 0;
    return *(uint64_t *)memcpy(&bits, scalar, scalar_bytes(type));
}

/* Any NaN is as good as another. OpenCL lets a device flush subnormals, except in double. */
static bool is_close(weft_type type, const uint8_t *actual, const uint8_t *expected, uint64_t ulps)
{
    uint64_t found = bits_of(type, actual);
    uint64_t wanted = bits_of(type, expected);
    if (found == wanted || !scalar_is_float(type))
        return found == wanted;
    double real = scalar_load(type, actual).real;
    double wanted_real = scalar_load(type, expected).real;
    if (isnan(real) || isnan(wanted_real))
        return isnan(real) && isnan(wanted_real);
    double normal = type == WEFT_TYPE_HALF ? 0x1p-14 : type == WEFT_TYPE_DOUBLE ? 0 : FLT_MIN;
    if (real == 0 && wanted_real != 0 && fabs(wanted_real) < normal)
        return true;
    return !signbit(real) == !signbit(wanted_real) &&
           (found > wanted ? found - wanted : wanted - found) <= ulps;
}

typedef struct phrase {
    char text[512];
} phrase;

static phrase describe_value(weft_type type, const uint8_t *scalar)
{
    phrase made;
    snprintf(made.text, sizeof made.text, "%s (0x%" PRIx64 ")", scalar_print(type, scalar).text,
             bits_of(type, scalar));
    return made;
}

static phrase describe_operands(const comparison *all, weft_type type, size_t item)
{
    const weft_type types[] = {type, WEFT_TYPE_INT, WEFT_TYPE_FLOAT};
    phrase made;
    char *end = made.text;
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        if (index > 0 && types[index] == type)
            continue;
        end += sprintf(end, "%s%s", index ? "; " : "", scalar_name(types[index]));
        for (size_t which = 0; which < 3; which++) {
            const uint8_t *operand = all->operands + operand_offset(types[index], which, item);
            end += sprintf(end, " %s", scalar_print(types[index], operand).text);
        }
    }
    return made;
}

/* Describes the first difference of all, and after that only names the results that differ. */
static bool is_right(comparison *all, const column *judged, size_t index, const uint8_t *expected,
                     uint64_t ulps, const char *judge)
{
    weft_type type = judged->type;
    const uint8_t *actual = all->actual + judged->offset + index * scalar_bytes(type);
    if (is_close(type, actual, expected, ulps))
        return true;
    size_t used = strlen(all->failure);
    if (all->wrong_count++ > 0) {
        snprintf(all->failure + used, sizeof all->failure - used, "%s %s `%s`",
                 all->wrong_count == 2 ? ". Also wrong:" : ",", judged->type_name,
                 judged->expression);
        return false;
    }
    char lane[48] = "";
    if (judged->lanes > 1)
        snprintf(lane, sizeof lane, "lane %zu of ", index % judged->lanes);
    size_t item = index / judged->lanes;
    snprintf(all->failure, sizeof all->failure,
             "in work-item %zu, %sthe %s `%s` is %s, but %s %s. The tolerance is %" PRIu64
             " ulps. Its operands are: %s",
             item, lane, judged->type_name, judged->expression, describe_value(type, actual).text,
             judge, describe_value(type, expected).text, ulps,
             describe_operands(all, type, item).text);
    return false;
}

static void judge_column(comparison *all, const column *judged)
{
    const uint8_t *expected = all->expected + judged->offset;
    uint8_t known[sizeof(uint64_t)];
    bool is_known = judged->lanes == 1 &&
                    known_value(judged->expression, judged->type, all->operands, 0, known);
    all->known_count += is_known || judged->is_stated;
    for (size_t index = 0; index < ITEMS * judged->lanes; index++) {
        if (is_known &&
            known_value(judged->expression, judged->type, all->operands, index, known) &&
            !is_right(all, judged, index, known, judged->ulps, "C gives"))
            return;
        /* Each of the two may be as far from the truth as the bound allows. */
        if (!is_right(all, judged, index, expected + index * scalar_bytes(judged->type),
                      2 * judged->ulps, judged->is_stated ? "it must be" : "reference gives"))
            return;
    }
}

static void compare(check *self, const char *file, const weft_kernel *kernel)
{
    comparison all = {.operands = operands_create(self)};
    run_reference(self, file, kernel->name, &all);
    all.actual = memset(check_allocate(self, all.result_bytes), UNWRITTEN, all.result_bytes);
    region operands = region_from(self, all.operands, OPERAND_BYTES);
    region results = region_from(self, all.actual, all.result_bytes);
    region scratch = region_from(self, check_allocate(self, SCRATCH_BYTES), SCRATCH_BYTES);
    check_run(self, kernel, weft_range_1d(ITEMS),
              ARGS(region_arg(operands), region_arg(results), region_arg(scratch)));

    MUST(weft_buffer_read(results.buffer, 0, all.actual, all.result_bytes));
    for (size_t index = 0; index < all.column_count; index++)
        judge_column(&all, &all.columns[index]);
    EXPECT(all.wrong_count == 0, "%s", all.failure);
    memcpy(results.expected, all.actual, all.result_bytes);
    memcpy(scratch.expected, all.expected_scratch, SCRATCH_BYTES);
    region_verify(self, results, "in `out`");
    region_verify(self, scratch, "in `scratch`, by comparison with reference");
    region_verify(self, operands, "in `in`");
    check_note(self, "%zu result%s, %zu of them known apart from reference", all.column_count,
               all.column_count == 1 ? "" : "s", all.known_count);
}

bool compare_is_refused(check *self, const weft_kernel *kernel, weft_range range, arg_list args)
{
    weft_features lacking = kernel->features & ~self->device->features;
    if (!lacking)
        return false;
    weft_launch *launch;
    check_refused_flag(self, check_try_prepare(self, kernel, range, args, &launch),
                       lacking & -lacking);
    return true;
}

static weft_features feature_named(const char *name)
{
    weft_features feature = 1;
    while (weft_feature_name(feature) && strcmp(weft_feature_name(feature), name) != 0)
        feature <<= 1;
    return weft_feature_name(feature) ? feature : 0;
}

/* These are optional, and no flag says whether a device has them. */
static void need_long_atomics(check *self, const weft_kernel *kernel)
{
    char *source;
    if (weft_kernel_emit(kernel, NULL, self->device->id, &source) == WEFT_ERROR_UNSUPPORTED &&
        strstr(weft_error_message(), "AtomicOperations on 64-bit values"))
        check_not_applicable(self, "the device has no atomics on 64-bit values");
    weft_text_destroy(source);
}

void compare_named_kernel(check *self)
{
    size_t length = strlen(self->name);
    char *name = memcpy(check_allocate(self, length + 1), self->name, length + 1);
    const char *file = strsep(&name, "/");
    const weft_kernel *kernel = check_kernel(self, file, name);
    /* A kernel that is named for a flag is its probe. */
    weft_features probed = feature_named(name);
    weft_arg null = weft_arg_buffer(NULL);
    if ((probed & ~self->device->features) &&
        compare_is_refused(self, kernel, weft_range_1d(ITEMS), ARGS(null, null, null)))
        return;
    check_needs(self, kernel->features | probed);
    if (kernel->features & WEFT_FEATURE_ATOMIC_OPERATIONS)
        need_long_atomics(self, kernel);
    compare(self, file, kernel);
}
