#include "platform/windows/win32.h"

#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC"

int win32_cause(DWORD error)
{
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY:
        return ENOTEMPTY;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_INVALID_PARAMETER:
        return EINVAL;
    default:
        return EIO;
    }
}

int win32_last_cause(void)
{
    return win32_cause(GetLastError());
}

const char *win32_explain(DWORD error)
{
    enum { LENGTH = 256 };
    static _Thread_local char words[3 * LENGTH + 32];
    wchar_t wide[LENGTH];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  error, 0, wide, LENGTH, NULL);
    while (length && wcschr(L". \r\n", wide[length - 1]))
        length--;
    int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, words, 3 * LENGTH, NULL, NULL);
    (void)snprintf(words + bytes, sizeof words - bytes, "%serror %lu", bytes ? ", " : "", error);
    return words;
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return memory;
}

wchar_t *win32_widen(const char *text)
{
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = length ? allocate(length * sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

char *win32_narrow(const wchar_t *text)
{
    int bytes = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = bytes ? allocate(bytes) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, bytes, NULL, NULL);
    return narrow;
}

static bool starts_with(const wchar_t *text, const wchar_t *prefix)
{
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

/* Short paths get no prefix, since some libraries cannot find their own files under one. A folder's
 * limit is 12 less than MAX_PATH. */
int win32_widen_path(const char *path, win32_path *wide)
{
    enum { ROOM = PLATFORM_PATH_BYTES - sizeof LONG_SHARE_PREFIX };
    win32_path given;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given.text, ROOM))
        return win32_last_cause();
    DWORD length = GetFullPathNameW(given.text, ROOM, wide->text, NULL);
    if (length == 0 || length >= ROOM)
        return length ? ENAMETOOLONG : ENOENT;
    if (length < MAX_PATH - 12 || starts_with(wide->text, LONG_PREFIX))
        return 0;
    bool is_share = starts_with(wide->text, L"\\\\");
    const wchar_t *prefix = is_share ? LONG_SHARE_PREFIX : LONG_PREFIX;
    wmemmove(wide->text + wcslen(prefix), wide->text + is_share, length + 1 - is_share);
    wmemcpy(wide->text, prefix, wcslen(prefix));
    return 0;
}

int win32_narrow_path(const wchar_t *wide, char path[PLATFORM_PATH_BYTES])
{
    bool is_share = starts_with(wide, LONG_SHARE_PREFIX L"\\");
    if (starts_with(wide, LONG_PREFIX))
        wide += wcslen(is_share ? LONG_SHARE_PREFIX : LONG_PREFIX);
    path[0] = '/';
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path + is_share, PLATFORM_PATH_BYTES - 1, NULL,
                             NULL))
        return win32_last_cause();
    for (char *next = path; (next = strchr(next, '\\'));)
        *next = '/';
    return 0;
}

int win32_locate_module(HMODULE module, char path[PLATFORM_PATH_BYTES])
{
    win32_path wide;
    char linked[PLATFORM_PATH_BYTES];
    DWORD length = GetModuleFileNameW(module, wide.text, PLATFORM_PATH_BYTES);
    if (length == 0 || length == PLATFORM_PATH_BYTES)
        return win32_last_cause();
    int cause = win32_narrow_path(wide.text, linked);
    return cause ? cause : platform_real_path(linked, path);
}
