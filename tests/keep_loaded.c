/* Preloaded under the sanitizers. The Vulkan loader unloads its drivers, after which the leak check
 * would take what their globals held for a leak, and could not say whose it is. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
