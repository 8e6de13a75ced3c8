/* What differs between processors: their instruction sets, names and floating-point modes. */
#ifndef WEFT_CPU_PROCESSOR_H
#define WEFT_CPU_PROCESSOR_H

#include "image.h"

/* The instruction sets that both the processor and the OS support, as bits (1 << isa). */
unsigned cpu_supported_isas(void);

/* Only for x86-64: the same, if the OS saved the register files that these bits of XCR0 name. */
unsigned cpu_isas_with_state(unsigned state);

/* Chooses the best of `supported`, or the one named by `request` unless that is NULL or empty. */
weft_status cpu_choose_isa(unsigned supported, const char *request, cpu_isa *isa,
                           weft_plugin_error *error);

const char *cpu_isa_name(cpu_isa isa);
/* False if none has that name. */
bool cpu_find_isa(const char *name, cpu_isa *isa);

enum { CPU_NAME_BYTES = 49 };
void cpu_processor_name(char name[CPU_NAME_BYTES]);

#if defined(__x86_64__)
#include <xmmintrin.h>

/* MXCSR: every exception masked, round to nearest, denormals kept. Its low bits only record. */
enum { CPU_FLOAT_DEFAULT = 0x1f80, CPU_FLOAT_STATUS = 0x3f };

static inline uint64_t cpu_float_mode(void)
{
    return _mm_getcsr();
}

static inline void cpu_set_float_mode(uint64_t mode)
{
    _mm_setcsr((unsigned)mode);
}

/* Goes in the body of a spin loop. */
static inline void cpu_relax(void)
{
    _mm_pause();
}

#elif defined(__aarch64__)

enum { CPU_FLOAT_DEFAULT = 0, CPU_FLOAT_STATUS = 0 };

static inline uint64_t cpu_float_mode(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void cpu_set_float_mode(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

static inline void cpu_relax(void)
{
    __asm__ volatile("yield");
}

#else
#error "The cpu plugin needs x86-64 or AArch64"
#endif

#endif
