/* Files are opened with every kind of sharing, so that others may rename and remove them meanwhile,
 * as they may on POSIX systems. */
#define _CRT_RAND_S
#include "platform/files.h"

#include "platform/windows/security.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum {
    SHARED = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    MOST_BYTES = 16 << 20, /* Network drives refuse much more in one call. */
    NAME_ATTEMPTS = 100
};

static int cause_of(BOOL succeeded)
{
    return succeeded ? 0 : win32_last_cause();
}

static bool is_folder(const win32_path *path)
{
    DWORD attributes = GetFileAttributesW(path->text);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

/* Opens folders too. */
static int open_existing(const char *path, DWORD rights, HANDLE *file)
{
    win32_path wide;
    int cause = win32_widen_path(path, &wide);
    if (cause)
        return cause;
    *file = CreateFileW(wide.text, rights, SHARED, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS,
                        NULL);
    return cause_of(*file != INVALID_HANDLE_VALUE);
}

static int try_opening(const char *path, DWORD rights)
{
    HANDLE file;
    int cause = open_existing(path, rights, &file);
    if (!cause)
        CloseHandle(file);
    return cause;
}

int platform_examine(const char *path, platform_facts *facts)
{
    *facts = (platform_facts){0};
    HANDLE file;
    int cause = open_existing(path, FILE_READ_ATTRIBUTES, &file);
    if (cause)
        return cause;
    cause = platform_examine_open((platform_file)file, facts);
    CloseHandle(file);
    return cause;
}

int platform_try_access(const char *path)
{
    return try_opening(path, FILE_READ_DATA | FILE_WRITE_DATA);
}

/* Some drives, such as those in memory, cannot name an open file. They have no links either. */
int platform_real_path(const char *path, char real[PLATFORM_PATH_BYTES])
{
    HANDLE file;
    int cause = open_existing(path, FILE_READ_ATTRIBUTES, &file);
    if (cause)
        return cause;
    win32_path wide;
    DWORD length = GetFinalPathNameByHandleW(file, wide.text, PLATFORM_PATH_BYTES, 0);
    CloseHandle(file);
    if (length == 0 || length >= PLATFORM_PATH_BYTES)
        cause = win32_widen_path(path, &wide);
    return cause ? cause : win32_narrow_path(wide.text, real);
}

/* ---- Open files ---- */

int platform_open(const char *path, bool may_wait, platform_file *file)
{
    (void)may_wait;
    win32_path wide;
    int cause = win32_widen_path(path, &wide);
    if (cause)
        return cause;
    HANDLE opened = CreateFileW(wide.text, GENERIC_READ, SHARED, NULL, OPEN_EXISTING, 0, NULL);
    *file = (platform_file)opened;
    cause = cause_of(opened != INVALID_HANDLE_VALUE);
    return cause && is_folder(&wide) ? EISDIR : cause;
}

/* File names ignore case. */
static void choose_name(char *path)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz012345";
    unsigned bits = 0;
    rand_s(&bits);
    for (char *next = strchr(path, '\0') - strlen("XXXXXX"); *next; next++, bits /= 32)
        *next = letters[bits % 32];
}

static int create_new(const char *path, PSECURITY_DESCRIPTOR rights, platform_file *file)
{
    win32_path wide;
    int cause = win32_widen_path(path, &wide);
    if (cause)
        return cause;
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, rights, FALSE};
    HANDLE made = CreateFileW(wide.text, GENERIC_WRITE, SHARED, &attributes, CREATE_NEW, 0, NULL);
    *file = (platform_file)made;
    return cause_of(made != INVALID_HANDLE_VALUE);
}

int platform_create(char *path, const char *model, platform_file *file)
{
    win32_path wide;
    PSECURITY_DESCRIPTOR rights = NULL;
    int cause = model ? win32_widen_path(model, &wide) : security_make_private(&rights);
    if (cause)
        return cause;
    if (model)
        rights = security_copy(wide.text);
    cause = EEXIST;
    for (int i = 0; i < NAME_ATTEMPTS && cause == EEXIST; i++) {
        choose_name(path);
        cause = create_new(path, rights, file);
    }
    LocalFree(rights);
    return cause;
}

FILE *platform_open_log(const char *path)
{
    win32_path wide;
    errno = win32_widen_path(path, &wide);
    return errno ? NULL : _wfopen(wide.text, L"abN");
}

int platform_examine_open(platform_file file, platform_facts *facts)
{
    *facts = (platform_facts){0};
    if (GetFileType((HANDLE)file) != FILE_TYPE_DISK)
        return 0;
    BY_HANDLE_FILE_INFORMATION told;
    if (!GetFileInformationByHandle((HANDLE)file, &told))
        return win32_last_cause();
    *facts = (platform_facts){
        .device = told.dwVolumeSerialNumber,
        .inode = (uint64_t)told.nFileIndexHigh << 32 | told.nFileIndexLow,
        .bytes = (uint64_t)told.nFileSizeHigh << 32 | told.nFileSizeLow,
        .changed = win32_nanoseconds_since_1970(told.ftLastWriteTime),
        .used = win32_nanoseconds_since_1970(told.ftLastAccessTime),
        .is_regular = !(told.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY),
        .is_folder = told.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY,
    };
    return 0;
}

bool platform_is_private(platform_file file)
{
    platform_facts facts;
    return platform_examine_open(file, &facts) == 0 && facts.is_regular &&
           security_is_private((HANDLE)file);
}

/* A pipe ends with an error. */
int platform_read(platform_file file, void *data, size_t capacity, size_t *bytes)
{
    DWORD got = 0;
    int cause = cause_of(
        ReadFile((HANDLE)file, data, capacity < MOST_BYTES ? capacity : MOST_BYTES, &got, NULL));
    *bytes = got;
    return cause == EPIPE ? 0 : cause;
}

int platform_write(platform_file file, const void *data, size_t bytes)
{
    for (const char *next = data; bytes;) {
        DWORD written = 0;
        if (!WriteFile((HANDLE)file, next, bytes < MOST_BYTES ? bytes : MOST_BYTES, &written, NULL))
            return win32_last_cause();
        next += written;
        bytes -= written;
    }
    return 0;
}

int platform_close(platform_file file)
{
    return cause_of(CloseHandle((HANDLE)file));
}

/* ---- Names ---- */

/* A link to a file that does not exist is itself the target. */
int platform_find_target(const char *path, char target[PLATFORM_PATH_BYTES])
{
    int cause = platform_real_path(path, target);
    if (cause != ENOENT)
        return cause;
    const char *name = path + platform_folder_length(path);
    if (!*name || strpbrk(name, "<>:\"|?*"))
        return *name ? EINVAL : ENOENT;
    char folder[PLATFORM_PATH_BYTES];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    cause = platform_real_path(folder, target);
    if (cause)
        return cause;
    size_t start = strlen(target);
    start -= target[start - 1] == '/';
    size_t room = PLATFORM_PATH_BYTES - start;
    return (size_t)snprintf(target + start, room, "/%s", name) < room ? 0 : ENAMETOOLONG;
}

/* For a folder, this right is FILE_ADD_FILE. */
int platform_try_writing(const char *path)
{
    return try_opening(path, FILE_WRITE_DATA);
}

/* A file cannot be replaced while it is open, and virus scanners briefly open each new one. */
int platform_rename(const char *from, const char *to)
{
    enum { LONGEST_WAIT_MILLISECONDS = 128 };
    win32_path wide_from, wide_to;
    int cause = win32_widen_path(from, &wide_from);
    cause = cause ? cause : win32_widen_path(to, &wide_to);
    if (cause)
        return cause;
    for (DWORD wait = 1;; wait *= 2) {
        cause = cause_of(MoveFileExW(wide_from.text, wide_to.text, MOVEFILE_REPLACE_EXISTING));
        if ((cause != EACCES && cause != EBUSY) || wait > LONGEST_WAIT_MILLISECONDS)
            return cause;
        Sleep(wait);
    }
}

int platform_remove(const char *path)
{
    win32_path wide;
    int cause = win32_widen_path(path, &wide);
    if (cause)
        return cause;
    return cause_of(is_folder(&wide) ? RemoveDirectoryW(wide.text) : DeleteFileW(wide.text));
}

/* ---- Folders ---- */

/* A drive's root exists, but gives "access denied". */
int platform_create_folder(const char *path, bool is_private)
{
    win32_path wide;
    SECURITY_ATTRIBUTES attributes = {.nLength = sizeof attributes};
    int cause = win32_widen_path(path, &wide);
    if (!cause && is_private)
        cause = security_make_private(&attributes.lpSecurityDescriptor);
    if (cause)
        return cause;
    cause = cause_of(CreateDirectoryW(wide.text, &attributes));
    LocalFree(attributes.lpSecurityDescriptor);
    return cause && is_folder(&wide) ? EEXIST : cause;
}

int platform_make_unique_folder(char *path)
{
    int cause = EEXIST;
    for (int i = 0; i < NAME_ATTEMPTS && cause == EEXIST; i++) {
        choose_name(path);
        cause = platform_create_folder(path, true);
    }
    return cause;
}

static int visit_entry(const wchar_t *wide, platform_visitor *visit, void *data)
{
    if (wcscmp(wide, L".") == 0 || wcscmp(wide, L"..") == 0)
        return 0;
    char *name = win32_narrow(wide);
    int cause = name ? visit(data, name) : ENOMEM;
    free(name);
    return cause;
}

int platform_list_names(const char *folder, platform_visitor *visit, void *data)
{
    char pattern[PLATFORM_PATH_BYTES + 2];
    (void)snprintf(pattern, sizeof pattern, "%s/*", folder);
    win32_path wide;
    int cause = win32_widen_path(pattern, &wide);
    if (cause)
        return cause;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide.text, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return win32_last_cause();
    do
        cause = visit_entry(entry.cFileName, visit, data);
    while (!cause && FindNextFileW(search, &entry));
    FindClose(search);
    return cause;
}
