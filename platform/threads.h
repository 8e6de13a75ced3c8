/* What POSIX threads lack. */
#ifndef PLATFORM_THREADS_H
#define PLATFORM_THREADS_H

#include "platform/system.h"

#include <pthread.h>
#include <stdatomic.h>

enum { PLATFORM_STACK_BYTES = 8 << 20 };

/* The thread has a stack of that size, and receives no asynchronous signals. */
bool platform_start_thread(pthread_t *thread, void *(*work)(void *data), void *data);

/* Sleeps if `word` holds `value`, until woken or for `nanoseconds` (under a second; 0 is no limit).
 * May return for no reason. */
void platform_sleep(atomic_uint *word, unsigned value, uint32_t nanoseconds);

/* Wakes up to `count` sleepers, and never waits for them. */
void platform_wake(atomic_uint *word, int count);

/* The processor that this thread is on, or -1. */
int platform_current_processor(void);

/* Moves this thread to any other that it may use, without binding it there, if the system can. */
void platform_leave_processor(int processor);

#endif
