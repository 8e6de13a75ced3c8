/* Between the layer's terms and those of Windows: UTF-8 and UTF-16, errno values and error codes.
 */
#ifndef PLATFORM_WINDOWS_WIN32_H
#define PLATFORM_WINDOWS_WIN32_H

#include "platform/paths.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* The errno value nearest to an error code, and to the thread's last one. */
int win32_cause(DWORD error);
int win32_last_cause(void);

/* The system's words for an error code. They last until the thread's next call. */
const char *win32_explain(DWORD error);

/* A FILETIME counts steps of 100 ns. */
static inline uint64_t win32_ticks(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

static inline uint64_t win32_nanoseconds_since_1970(FILETIME time)
{
    const uint64_t start = UINT64_C(116444736000000000);
    return win32_ticks(time) > start ? (win32_ticks(time) - start) * 100 : 0;
}

/* New strings to be freed with free(), or NULL with the thread's last error set. */
wchar_t *win32_widen(const char *text);
char *win32_narrow(const wchar_t *text);

typedef struct win32_path {
    wchar_t text[PLATFORM_PATH_BYTES];
} win32_path;

/* Makes a path absolute, in a form that may be longer than MAX_PATH. */
int win32_widen_path(const char *path, win32_path *wide);

/* The other way, with '/' between the parts. */
int win32_narrow_path(const wchar_t *wide, char path[PLATFORM_PATH_BYTES]);

/* The real path of a loaded module, or of the program for NULL. */
int win32_locate_module(HMODULE module, char path[PLATFORM_PATH_BYTES]);

#endif
