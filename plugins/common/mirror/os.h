/* Old names for what platform/ now provides. */
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/libraries.h"

#define os_variable platform_variable
#define os_try_access platform_try_access
#define os_find_library platform_find_library
#define os_find_beside platform_find_beside
#define os_load platform_load
#define os_resolve platform_resolve
#define os_place platform_place
#define os_examine platform_examine_library
#define os_file platform_library_file
#define OS_PATH_BYTES PLATFORM_PATH_BYTES
