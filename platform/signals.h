/* What cuts a program short. A handler may run on any thread, at any point, so it may only read
 * memory, use atomics, and call what says that it is safe. */
#ifndef PLATFORM_SIGNALS_H
#define PLATFORM_SIGNALS_H

#include "platform/system.h"

/* Calls `handler` before Ctrl-C, a closed terminal or the like ends the program. A file past the
 * size limit becomes an ordinary write error. */
void platform_on_ending(void (*handler)(void));

/* Calls `handler` for a bad access or instruction, with the address at fault. It must not return.
 * NULL ends the watch. */
void platform_on_fault(void (*handler)(const void *address));

/* Calls `handler` for the next Ctrl-C, which then does not end the program. */
void platform_on_interrupt(void (*handler)(void));

/* Ends the program as Ctrl-C would have. */
void platform_end_interrupted(void);

/* These are safe in a handler. The first writes to the standard error stream. */
void platform_say(const char *text);
_Noreturn void platform_halt_thread(void);
_Noreturn void platform_exit(int status);

#endif
