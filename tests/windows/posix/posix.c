/* The functions of this folder's headers. Paths are ASCII, except for open_utf8(). */
#include "tests/windows/posix/additions.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <glob.h>
#include <io.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <sddl.h>

/* ---- The environment ---- */

/* The C library has its own copy, in which no value can be empty. */
int setenv(const char *name, const char *value, int replaces)
{
    if (!replaces && GetEnvironmentVariableA(name, NULL, 0))
        return 0;
    return _putenv_s(name, value) == 0 && SetEnvironmentVariableA(name, value) ? 0 : -1;
}

int unsetenv(const char *name)
{
    _putenv_s(name, "");
    SetEnvironmentVariableA(name, NULL);
    return 0;
}

/* ---- Random numbers ---- */

long jrand48(unsigned short state[3])
{
    unsigned long long bits = 0;
    memcpy(&bits, state, 3 * sizeof *state);
    bits = bits * 0x5deece66d + 0xb;
    memcpy(state, &bits, 3 * sizeof *state);
    return (long)(bits >> 16);
}

/* ---- Patterns ---- */

/* Moves past the pattern of one character, which is not a star. */
static bool match_one(const char **pattern, char given)
{
    const char *at = *pattern;
    const char *end = at[0] == '[' && at[1] ? strchr(at + 2, ']') : NULL;
    if (!end) {
        *pattern += at[0] == '\\' ? 2 : 1;
        return at[0] == '?' || (*pattern)[-1] == given;
    }
    *pattern = end + 1;
    bool is_negated = at[1] == '!', is_listed = false;
    for (at += 1 + is_negated; at < end; at++) {
        char least = *at;
        if (at[1] == '-' && at + 2 < end)
            at += 2;
        is_listed |= given >= least && given <= *at;
    }
    return is_listed != is_negated;
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    for (; *pattern && *pattern != '*'; text++)
        if (!*text || !match_one(&pattern, *text))
            return 1;
    if (!*pattern)
        return *text != '\0';
    while (fnmatch(pattern + 1, text, flags) != 0)
        if (!*text++)
            return 1;
    return 0;
}

/* ---- Files ---- */

char *mkdtemp(char *path)
{
    char *ending = path + strlen(path) - 6;
    for (unsigned long number = GetCurrentProcessId();; number++) {
        snprintf(ending, 7, "%06lu", number % 1000000);
        if (CreateDirectoryA(path, NULL))
            return path;
        if (GetLastError() != ERROR_ALREADY_EXISTS)
            return NULL;
    }
}

FILE *open_utf8(const char *path, const char *mode)
{
    wchar_t wide_path[MAX_PATH], wide_mode[8];
    bool is_converted = MultiByteToWideChar(CP_UTF8, 0, path, -1, wide_path, MAX_PATH) &&
                        MultiByteToWideChar(CP_UTF8, 0, mode, -1, wide_mode, ARRAYSIZE(wide_mode));
    return is_converted ? _wfopen(wide_path, wide_mode) : NULL;
}

int allow_everyone(const char *path)
{
    PSECURITY_DESCRIPTOR rights = NULL;
    bool is_set = ConvertStringSecurityDescriptorToSecurityDescriptorA(
                      "D:(A;;FA;;;WD)", SDDL_REVISION_1, &rights, NULL) &&
                  SetFileSecurityA(path, DACL_SECURITY_INFORMATION, rights);
    LocalFree(rights);
    return is_set ? 0 : -1;
}

/* Expands the first name that has a star, and then the others in each result. */
static void expand(const char *pattern, glob_t *found)
{
    const char *start = strchr(pattern, '*');
    if (!start) {
        if (_access(pattern, 0) == 0) {
            found->gl_pathv = realloc(found->gl_pathv, ++found->gl_pathc * sizeof(char *));
            found->gl_pathv[found->gl_pathc - 1] = strdup(pattern);
        }
        return;
    }
    while (start[-1] != '/')
        start--;
    int length = (int)strcspn(start, "/");
    char folder[MAX_PATH], name[MAX_PATH], path[3 * MAX_PATH];
    snprintf(folder, sizeof folder, "%.*s", (int)(start - pattern), pattern);
    snprintf(name, sizeof name, "%.*s", length, start);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        snprintf(path, sizeof path, "%s%s%s", folder, entry->d_name, start + length);
        if (entry->d_name[0] != '.' && fnmatch(name, entry->d_name, 0) == 0)
            expand(path, found);
    }
    closedir(listing);
}

int glob(const char *pattern, int flags, void *on_error, glob_t *found)
{
    (void)flags, (void)on_error;
    *found = (glob_t){0};
    expand(pattern, found);
    return found->gl_pathc ? 0 : GLOB_NOMATCH;
}

void globfree(glob_t *found)
{
    for (size_t i = 0; i < found->gl_pathc; i++)
        free(found->gl_pathv[i]);
    free(found->gl_pathv);
}

/* ---- Libraries ---- */

void *dlopen(const char *path, int flags)
{
    char full[MAX_PATH];
    if (!_fullpath(full, path, sizeof full))
        return NULL;
    return flags & RTLD_NOLOAD ? GetModuleHandleA(full) : LoadLibraryA(full);
}

void *dlsym(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

const char *dlerror(void)
{
    static char text[32];
    snprintf(text, sizeof text, "Windows error %lu", GetLastError());
    return text;
}

int dladdr(const void *address, Dl_info *found)
{
    static char path[MAX_PATH];
    HMODULE library;
    if (!GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &library) ||
        !GetModuleFileNameA(library, path, sizeof path))
        return 0;
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    found->dli_fname = path;
    return 1;
}
