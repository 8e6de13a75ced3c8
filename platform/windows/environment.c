/* Callers do not free a variable's value, so each distinct one is converted once and kept. */
#include "platform/environment.h"

#include "platform/text.h"
#include "platform/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct kept_value {
    struct kept_value *next;
    char *text;
} kept_value;

static SRWLOCK lock = SRWLOCK_INIT;
static kept_value *kept;

static const char *keep(const wchar_t *wide)
{
    char *text = win32_narrow(wide);
    if (!text)
        return NULL;
    AcquireSRWLockExclusive(&lock);
    kept_value *found = kept;
    while (found && strcmp(found->text, text) != 0)
        found = found->next;
    if (!found && (found = malloc(sizeof *found))) {
        *found = (kept_value){kept, text};
        kept = found;
        text = NULL;
    }
    ReleaseSRWLockExclusive(&lock);
    free(text);
    return found ? found->text : NULL;
}

const char *platform_variable_or_empty(const char *name)
{
    wchar_t *wide_name = win32_widen(name);
    DWORD room = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = room ? calloc(room, sizeof *wide) : NULL;
    const char *value =
        wide && GetEnvironmentVariableW(wide_name, wide, room) < room ? keep(wide) : NULL;
    free(wide);
    free(wide_name);
    return value;
}

const char *platform_variable(const char *name)
{
    const char *value = platform_variable_or_empty(name);
    return value && *value ? value : NULL;
}

int platform_user_folder(platform_purpose purpose, const char *application, char **folder)
{
    const char *local = platform_variable("LOCALAPPDATA");
    *folder = NULL;
    if (!local || !platform_is_absolute(local))
        return ENOENT;
    *folder = platform_format("%s/%s/%s", local, application,
                              purpose == PLATFORM_CACHE ? "cache" : "state");
    return *folder ? 0 : ENOMEM;
}

const char *platform_temporary_folder(void)
{
    win32_path folder;
    DWORD length = GetTempPathW(PLATFORM_PATH_BYTES, folder.text);
    if (length == 0 || length >= PLATFORM_PATH_BYTES)
        return ".";
    folder.text[length - 1] = L'\0';
    const char *path = keep(folder.text);
    return path ? path : ".";
}

uint32_t platform_process_id(void)
{
    return GetCurrentProcessId();
}
