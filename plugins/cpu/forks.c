/* A fork shuts the gate to newcomers, and waits for those inside to leave. */
#include "forks.h"

#include "platform/threads.h"

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint inside;
static bool is_watching;

static void shut_gate(void)
{
    pthread_mutex_lock(&gate);
    for (unsigned count; (count = atomic_load(&inside));)
        platform_sleep(&inside, count, 0);
}

static void open_gate(void)
{
    pthread_mutex_unlock(&gate);
}

static void watch_forks(void)
{
    (void)shut_gate; /* MinGW's pthread_atfork() is a macro that drops its arguments. */
    is_watching = pthread_atfork(shut_gate, open_gate, open_gate) == 0;
}

bool cpu_delay_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (!is_watching)
        return false;
    pthread_mutex_lock(&gate);
    atomic_fetch_add(&inside, 1);
    open_gate();
    return true;
}

void cpu_allow_forks(void)
{
    if (atomic_fetch_sub(&inside, 1) == 1)
        platform_wake(&inside, 1);
}
