/* Memory, threads and libraries. */
#include "platform/libraries.h"
#include "platform/memory.h"
#include "platform/threads.h"

#include <criterion/criterion.h>
#include <string.h>

Test(memory, is_aligned_zeros_at_any_size)
{
    static const size_t sizes[] = {0, 1, (2 << 20) - 1, 2 << 20, (5 << 20) + 3};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        char *memory = platform_allocate(sizes[i]);
        cr_assert(memory && (uintptr_t)memory % PLATFORM_ALIGNMENT == 0);
        cr_assert(!sizes[i] || (!*memory && memcmp(memory, memory + 1, sizes[i] - 1) == 0));
        memset(memory, 1, sizes[i]);
        platform_free(memory, sizes[i]);
    }
    cr_assert_null(platform_allocate(SIZE_MAX));
}

/* Takes half of the promised stack, which is more than Windows and macOS give by default. */
static void *wait_for_word(void *word)
{
    volatile char room[PLATFORM_STACK_BYTES / 2];
    room[0] = 1;
    while (atomic_load((atomic_uint *)word) == 0)
        platform_sleep(word, 0, 0);
    return room[0] ? word : NULL;
}

Test(threads, a_sleeper_is_woken)
{
    atomic_uint word = 0;
    pthread_t thread;
    cr_assert(platform_start_thread(&thread, wait_for_word, &word));
    platform_sleep(&word, 0, 20000000);
    atomic_store(&word, 1);
    platform_wake(&word, 2);
    void *result = NULL;
    pthread_join(thread, &result);
    cr_assert_eq(result, &word);
}

Test(libraries, one_that_is_missing_is_named)
{
    const char *cause = NULL;
    cr_assert_null(platform_load("weft-none" PLATFORM_MODULE_SUFFIX, &cause));
    cr_assert(strstr(cause, "weft-none"), "%s", cause);
}
