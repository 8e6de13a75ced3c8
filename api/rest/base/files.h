/* The daemon's own files. */
#ifndef API_REST_BASE_FILES_H
#define API_REST_BASE_FILES_H

#include "api/formats/format.h"
#include "api/rest/base/fault.h"
#include "platform/files.h"
#include "platform/text.h"

/* Makes a private folder if need be, and keeps other daemons out of it until this one ends. */
bool folder_claim(const char *path, fault *why);

/* Reads a whole regular file of at most `most` bytes into `head`, with a zero byte after it. Free
 * `contents` in any case. */
bool file_read(const char *path, size_t most, encoded *contents, fault *why);

/* Writes a file that only its owner may read: all of it, or nothing, even in a power cut. */
bool file_write_secret(const char *path, const char *text, fault *why);

#endif
