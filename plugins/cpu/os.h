/* Old names for what platform/ now provides. */
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/libraries.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/threads.h"

#define cpu_os_cache_bytes platform_cache_bytes
#define cpu_os_current_processor platform_current_processor
#define cpu_os_leave_processor platform_leave_processor
#define cpu_os_nanoseconds platform_nanoseconds
#define cpu_os_sleep platform_sleep
#define cpu_os_wake platform_wake
#define cpu_os_page_bytes platform_page_bytes
#define cpu_os_map platform_map
#define cpu_os_seal platform_seal
#define cpu_os_unmap platform_unmap
#define cpu_os_processors cpu_usable_processors
#define cpu_os_memory_bytes cpu_usable_memory_bytes
#define cpu_os_thread pthread_t
#define cpu_os_thread_start platform_start_thread
#define cpu_os_thread_join(thread) pthread_join(thread, NULL)
#define cpu_os_file_exists platform_exists
#define cpu_os_library_symbol platform_load_symbol
