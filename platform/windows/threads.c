#include "platform/threads.h"

#include "platform/windows/win32.h"

enum { GROUP_PROCESSORS = 64 };

bool platform_start_thread(pthread_t *thread, void *(*work)(void *data), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, PLATFORM_STACK_BYTES);
    bool started = pthread_create(thread, &attributes, work, data) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void platform_sleep(atomic_uint *word, unsigned value, uint32_t nanoseconds)
{
    WaitOnAddress((void *)word, &value, sizeof value,
                  nanoseconds ? (nanoseconds + 999999) / 1000000 : INFINITE);
}

void platform_wake(atomic_uint *word, int count)
{
    if (count >= GROUP_PROCESSORS)
        WakeByAddressAll((void *)word);
    else
        while (count-- > 0)
            WakeByAddressSingle((void *)word);
}

int platform_current_processor(void)
{
    PROCESSOR_NUMBER processor;
    GetCurrentProcessorNumberEx(&processor);
    return processor.Group * GROUP_PROCESSORS + processor.Number;
}

/* Setting an affinity would tie the thread to one group of processors for good. */
void platform_leave_processor(int processor)
{
    GROUP_AFFINITY allowed;
    if (GetActiveProcessorGroupCount() > 1 || !GetThreadGroupAffinity(GetCurrentThread(), &allowed))
        return;
    if (SetThreadAffinityMask(GetCurrentThread(), allowed.Mask & ~((KAFFINITY)1 << processor)))
        SetThreadAffinityMask(GetCurrentThread(), allowed.Mask);
}
