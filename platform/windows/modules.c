/* Modules, without libltdl. On Windows it takes paths in the ANSI code page, and lets what a module
 * needs come from the working directory. */
#include "platform/modules.h"

#include "platform/windows/win32.h"

#include <errno.h>
#include <string.h>

bool platform_prepare_modules(void)
{
    return true;
}

unsigned platform_generation(void)
{
    return 0;
}

int platform_library_folder(char folder[PLATFORM_PATH_BYTES])
{
    static const wchar_t inside = 0;
    HMODULE own;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            &inside, &own))
        return win32_last_cause();
    int cause = win32_locate_module(own, folder);
    if (!cause)
        *strrchr(folder, '/') = '\0';
    return cause;
}

int platform_load_module(const char *path, const char *symbol, void **address, const char **cause)
{
    void *library = platform_load(path, cause);
    if (!library)
        return ENOEXEC;
    platform_resolve(library, symbol, address);
    return 0;
}
