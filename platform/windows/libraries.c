/* Windows's usual search includes the working directory and PATH, so every load names its places.
 */
#include "platform/search.h"
#include "platform/windows/win32.h"

#include <psapi.h>
#include <string.h>

/* A bare name is a part of Windows or of a driver. What a library with a path needs may also be
 * beside it, or beside the program. */
static DWORD open_library(const char *name, HMODULE *library)
{
    win32_path path;
    DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    if (platform_folder_length(name)) {
        places |= LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
        if (win32_widen_path(name, &path) != 0)
            return ERROR_INVALID_NAME;
    } else if (!MultiByteToWideChar(CP_UTF8, 0, name, -1, path.text, PLATFORM_PATH_BYTES)) {
        return ERROR_INVALID_NAME;
    }
    /* Otherwise a damaged file brings up a dialog box. */
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    *library = LoadLibraryExW(path.text, NULL, places);
    DWORD error = GetLastError();
    SetThreadErrorMode(mode, NULL);
    return error;
}

void *platform_load(const char *name, const char **cause)
{
    static _Thread_local char words[2048];
    HMODULE library = NULL;
    DWORD error = open_library(name, &library);
    *cause = library ? "" : words;
    if (library)
        return library;
    (void)snprintf(words, sizeof words, "%.1024s: %s", name,
                   error == ERROR_MOD_NOT_FOUND    ? "it, or a DLL that it needs, was not found"
                   : error == ERROR_BAD_EXE_FORMAT ? "it is not a whole DLL for 64-bit Windows"
                                                   : win32_explain(error));
    return NULL;
}

bool platform_resolve(void *library, const char *symbol, void *slot)
{
    FARPROC address = GetProcAddress(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

void *platform_load_symbol(const char *name, const char *symbol, const char **cause)
{
    void *library = platform_load(name, cause), *address = NULL;
    if (library && !platform_resolve(library, symbol, &address))
        *cause = win32_explain(GetLastError());
    return address;
}

void platform_keep_libraries(const char *symbol)
{
    HMODULE loaded[1024], held;
    DWORD bytes = 0;
    if (!EnumProcessModules(GetCurrentProcess(), loaded, sizeof loaded, &bytes))
        return;
    for (size_t i = 0; i < (bytes < sizeof loaded ? bytes : sizeof loaded) / sizeof *loaded; i++)
        if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (void *)loaded[i], &held) &&
            !GetProcAddress(held, symbol))
            FreeLibrary(held);
}

bool search_pattern(const char *pattern, platform_library_file *file)
{
    return platform_examine_library(pattern, file);
}

bool search_with_loader(const char *name, platform_library_file *file)
{
    const char *cause = NULL;
    char path[PLATFORM_PATH_BYTES];
    HMODULE library = platform_load(name, &cause);
    return library && win32_locate_module(library, path) == 0 &&
           platform_examine_library(path, file);
}
