/* Old names for what platform/ now provides. */
#include "platform/clock.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/modules.h"
#include "platform/text.h"
#include "platform/threads.h"

#define system_seconds platform_seconds
#define system_variable platform_variable
#define system_has_gpu platform_has_gpu
#define system_processors platform_processors
#define system_allocate platform_allocate
#define system_free platform_free
#define system_start_thread platform_start_thread
#define system_examine platform_examine
#define system_read_file platform_read_file
#define system_read_private_file platform_read_private_file
#define system_replace_file platform_replace_file
#define system_make_folder platform_make_folder
#define system_list_folder platform_list_folder
#define system_format platform_format
#define process_generation platform_generation
#define file_facts platform_facts
