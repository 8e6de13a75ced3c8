/* Shared steps of the tests of the formats. */
#include "tests/cli/decoding.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char text[4096];

element element_named(const char *name)
{
    for (weft_type type = WEFT_TYPE_CHAR; type <= WEFT_TYPE_DOUBLE; type++) {
        for (uint32_t lanes = 1; lanes <= 16; lanes++) {
            element kind = {type, lanes, scalar_bytes(type) * (lanes == 3 ? 4 : lanes)};
            if (strcmp(element_name(kind).text, name) == 0)
                return kind;
        }
    }
    return (element){WEFT_TYPE_BYTES, 1, strtoul(name, NULL, 10)};
}

static block block_of(const void *data, size_t bytes)
{
    block made;
    cr_assert(block_copy(&made, data, bytes, &(report){0}));
    return made;
}

block fixture(const char *name)
{
    char contents[1024];
    snprintf(text, sizeof text, "%s/tests/cli/data/%s", TEST_SOURCE_DIR, name);
    FILE *file = fopen(text, "rb");
    cr_assert_not_null(file, "%s", text);
    size_t bytes = fread(contents, 1, sizeof contents, file);
    fclose(file);
    return block_of(contents, bytes);
}

block block_of_text(const char *contents)
{
    return block_of(contents, strlen(contents));
}

const char *shown(const array *values)
{
    bool structs = values->element.type == WEFT_TYPE_BYTES;
    size_t count =
        structs ? values->memory.bytes / 4 : array_length(values) * values->element.lanes;
    cr_assert_leq(count, 100);
    char *at = text + sprintf(text, "%s:", shape_print(&values->shape).text);
    for (size_t index = 0; index < count; index++) {
        scalar_text one = structs ? scalar_print(WEFT_TYPE_UINT, values->memory.data + 4 * index)
                                  : scalar_print(values->element.type, array_scalar(values, index));
        at += sprintf(at, " %s", one.text);
    }
    return text;
}

const char *decoded(const format *type, block file, const char *name)
{
    array values = {0};
    report outcome = {0};
    if (type->decode(&file, element_named(name), &values, &outcome)) {
        cr_expect_eq((uintptr_t)values.memory.data % BLOCK_ALIGNMENT, 0);
        size_t used = strlen(shown(&values));
        if (outcome.notice[0])
            snprintf(text + used, sizeof text - used, " | %s", outcome.notice);
    } else {
        snprintf(text, sizeof text, "error: %s", outcome.error);
    }
    array_free(&values);
    block_free(&file);
    return text;
}

array decode(const format *type, block file, const char *name)
{
    array values = {0};
    report outcome = {0};
    bool succeeded = type->decode(&file, element_named(name), &values, &outcome);
    block_free(&file);
    cr_assert(succeeded, "%s", outcome.error);
    return values;
}

block encode(const format *type, const array *values)
{
    encoded file = {0};
    report outcome = {0};
    bool succeeded = type->accepts(values, &outcome) && type->encode(values, &file, &outcome) &&
                     encoded_append(&file, file.tail, file.tail_bytes, &outcome);
    cr_assert(succeeded, "%s", outcome.error);
    block whole = block_of(file.head, file.head_bytes);
    encoded_free(&file);
    return whole;
}

void expect_text(const char *actual, const char *expected, const char *context)
{
    cr_expect_eq(fnmatch(expected, actual, 0), 0, "%s\n     got: %s\nexpected: %s", context, actual,
                 expected);
}

void expect_fixtures(const format *type, const decoding *cases, size_t count)
{
    for (const decoding *one = cases; one < cases + count; one++)
        expect_text(decoded(type, fixture(one->file), one->element), one->expected, one->file);
}
