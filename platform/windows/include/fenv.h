/* MinGW's <fenv.h>, with an environment that includes the mode of SSE, which does the arithmetic.
 * Its own fesetenv() sets only that of the x87. */
#ifndef PLATFORM_WINDOWS_FENV_H
#define PLATFORM_WINDOWS_FENV_H

#include_next <fenv.h>

typedef struct platform_fenv {
    unsigned sse;
    unsigned short x87;
} platform_fenv;

static inline int platform_fegetenv(platform_fenv *saved)
{
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(saved->sse), "=m"(saved->x87));
    return 0;
}

static inline int platform_fesetenv(const platform_fenv *saved)
{
    __asm__ volatile("ldmxcsr %0; fnclex; fldcw %1"
                     :
                     : "m"(saved->sse), "m"(saved->x87)
                     : "memory");
    return 0;
}

#define fenv_t platform_fenv
#define fegetenv platform_fegetenv
#define fesetenv platform_fesetenv
#undef FE_DFL_ENV
#define FE_DFL_ENV (&(const platform_fenv){0x1f80, 0x37f})

#endif
