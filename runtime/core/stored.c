/* A stored record is a header, then its bytes as they lie in memory. */
#include "core/stored.h"

#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct header {
    char magic[4];
    uint32_t version;
    uint64_t checksum; /* Of the rest of the file. */
} header;

static header make_header(uint32_t version, const void *record, size_t bytes)
{
    return (header){{'W', 'E', 'F', 'R'}, version, XXH3_64bits(record, bytes)};
}

bool stored_read(const char *path, uint32_t version, void *record, size_t bytes)
{
    char *data = NULL;
    size_t length = 0;
    bool is_sound = platform_read_private_file(path, sizeof(header) + bytes, &data, &length) == 0 &&
                    length == sizeof(header) + bytes;
    if (is_sound) {
        header expected = make_header(version, data + sizeof expected, bytes);
        is_sound = memcmp(data, &expected, sizeof expected) == 0;
    }
    if (is_sound)
        memcpy(record, data + sizeof(header), bytes);
    free(data);
    return is_sound;
}

int stored_write(const char *path, uint32_t version, const void *record, size_t bytes)
{
    char *folder = strndup(path, (size_t)(strrchr(path, '/') - path));
    int cause = folder ? platform_make_folder(folder) : ENOMEM;
    free(folder);
    header head = make_header(version, record, bytes);
    return cause ? cause : platform_replace_file(path, &head, sizeof head, record, bytes);
}

uint64_t stored_hash(uint64_t so_far, const void *data, size_t bytes)
{
    uint64_t pair[] = {so_far, XXH3_64bits(data, bytes)};
    return XXH3_64bits(pair, sizeof pair);
}

uint64_t stored_hash_text(uint64_t so_far, const char *string)
{
    return stored_hash(so_far, string, strlen(string));
}
