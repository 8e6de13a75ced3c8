/* Finds the shared calls under each vendor's names. */
#include "plugins/common/mirror/api.h"

#include "platform/libraries.h"

void api_resolve(void *library, const char *symbol, void *slot, const char **missing)
{
    if (!platform_resolve(library, symbol, slot) && !*missing)
        *missing = symbol;
}

#define RESOLVE(name, cuda, hip, ...)                                                              \
    api_resolve(library, (const char *[]){#cuda, #hip}[family], &api->name, &missing);

const char *api_resolve_driver(void *library, api_family family, driver_api *api)
{
    const char *missing = NULL;
#define SHARED_DRIVER RESOLVE
#include "plugins/common/mirror/api.def"
    return missing;
}

const char *api_resolve_compiler(void *library, api_family family, compiler_api *api)
{
    const char *missing = NULL;
#define SHARED_COMPILER RESOLVE
#include "plugins/common/mirror/api.def"
    return missing;
}
