/* The list of formats, what they share, and the simplest one: raw bytes. */
#include "api/formats/format.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool encoded_append(encoded *file, const void *data, size_t bytes, report *outcome)
{
    if (bytes == 0)
        return true;
    if (bytes > file->head_capacity - file->head_bytes) {
        size_t capacity = 2 * (file->head_bytes + bytes);
        unsigned char *grown = realloc(file->head, capacity);
        if (!grown)
            return REPORT_FAILURE(outcome, "not enough memory for %zu bytes", capacity);
        file->head = grown;
        file->head_capacity = capacity;
    }
    memcpy(file->head + file->head_bytes, data, bytes);
    file->head_bytes += bytes;
    return true;
}

void encoded_free(encoded *file)
{
    free(file->head);
    *file = (encoded){0};
}

const format *format_for_path(const char *path, report *outcome)
{
    static const format *const formats[] = {&format_npy, &format_png, &format_csv, &format_bin};
    const char *extension = strrchr(path, '.');
    for (size_t index = 0; extension && index < sizeof formats / sizeof *formats; index++)
        if (strcasecmp(extension, formats[index]->extension) == 0)
            return formats[index];
    report_error(outcome, "the file's name must end in .npy, .png, .csv or .bin");
    return NULL;
}

bool format_accepts_all(const array *values, report *outcome)
{
    (void)values;
    (void)outcome;
    return true;
}

bool format_check_numbers(element kind, report *outcome)
{
    return kind.type != WEFT_TYPE_BYTES ||
           REPORT_FAILURE(outcome, "this format holds only numbers; use .bin or .npy for a struct");
}

bool format_accepts_numbers(const array *values, report *outcome)
{
    return format_check_numbers(values->element, outcome);
}

static bool bin_decode(block *file, element kind, array *values, report *outcome)
{
    if (file->bytes % kind.bytes != 0)
        report_notice(outcome, "its %zu bytes are not a whole number of %zu-byte elements",
                      file->bytes, kind.bytes);
    *values = (array){.element = kind, .shape = {1, {file->bytes / kind.bytes}}};
    values->memory = block_take(file);
    return true;
}

static bool bin_encode(const array *values, encoded *file, report *outcome)
{
    (void)outcome;
    file->tail = values->memory.data;
    file->tail_bytes = values->memory.bytes;
    return true;
}

const format format_bin = {".bin", bin_decode, format_accepts_all, bin_encode};
