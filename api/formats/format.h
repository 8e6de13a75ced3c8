/* The file formats of arrays, decoded from memory and encoded to memory. docs/command-line.md has
 * their rules. */
#ifndef API_FORMATS_FORMAT_H
#define API_FORMATS_FORMAT_H

#include "api/formats/array.h"

/* A file's contents: `head`, and then `tail`, which saves a copy by pointing into the array. Start
 * it as {0}. */
typedef struct encoded {
    unsigned char *head;
    size_t head_bytes;
    size_t head_capacity;
    const unsigned char *tail;
    size_t tail_bytes;
} encoded;

/* Adds to the head. */
bool encoded_append(encoded *file, const void *data, size_t bytes, report *outcome);
void encoded_free(encoded *file);

typedef struct format {
    const char *extension; /* ".npy" */

    /* Reads a file as elements of `kind`. It may change `file` or take its memory. Whether or not
     * it succeeds, the caller frees `file` and `values`, which starts zeroed. */
    bool (*decode)(block *file, element kind, array *values, report *outcome);

    /* Says whether an array of this element and shape can be saved, whatever its values. */
    bool (*accepts)(const array *values, report *outcome);

    /* Takes an array that the format accepts. The caller frees `file` in any case. */
    bool (*encode)(const array *values, encoded *file, report *outcome);
} format;

extern const format format_npy, format_png, format_csv, format_bin;

/* Finds a format by the ending of a file's name, in any letter case; NULL if there is none. */
const format *format_for_path(const char *path, report *outcome);

/* `accepts` for a format that holds every array. */
bool format_accepts_all(const array *values, report *outcome);

/* `accepts` for a format that holds no structs, and the same test for decoding. */
bool format_accepts_numbers(const array *values, report *outcome);
bool format_check_numbers(element kind, report *outcome);

/* Decodes a PNG for a scalar element, as height x width x `channels`. */
bool png_decode_channels(block *file, element kind, uint32_t channels, array *values,
                         report *outcome);

#endif
