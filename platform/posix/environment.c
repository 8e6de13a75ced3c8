#include "platform/environment.h"

#include "platform/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

const char *platform_variable_or_empty(const char *name)
{
    return PLATFORM_PICK(secure_getenv(name), issetugid() ? NULL : getenv(name), );
}

const char *platform_variable(const char *name)
{
    const char *value = platform_variable_or_empty(name);
    return value && *value ? value : NULL;
}

int platform_user_folder(platform_purpose purpose, const char *application, char **folder)
{
    static const struct {
        const char *variable, *in_home;
    } places[] = {
        [PLATFORM_CACHE] = {"XDG_CACHE_HOME", PLATFORM_PICK(".cache", "Library/Caches", )},
        [PLATFORM_STATE] = {"XDG_STATE_HOME",
                            PLATFORM_PICK(".local/state", "Library/Application Support", )},
    };
    const char *shared = platform_variable(places[purpose].variable);
    const char *home = platform_variable("HOME");
    *folder = NULL;
    if (shared && *shared == '/')
        *folder = platform_format("%s/%s", shared, application);
    else if (home)
        *folder = platform_format("%s/%s/%s", home, places[purpose].in_home, application);
    else
        return ENOENT;
    return *folder ? 0 : ENOMEM;
}

const char *platform_temporary_folder(void)
{
    const char *chosen = platform_variable("TMPDIR");
    return chosen ? chosen : "/tmp";
}

uint32_t platform_process_id(void)
{
    return (uint32_t)getpid();
}
