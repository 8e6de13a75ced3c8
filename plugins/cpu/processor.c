/* Asks the processor what it is, and chooses the instruction set to compile for. */
#include "processor.h"

#include <string.h>

static const char *const isa_names[] = {
    [CPU_ISA_SSE4] = "sse4",
    [CPU_ISA_AVX2] = "avx2",
    [CPU_ISA_AVX512] = "avx512",
    [CPU_ISA_NEON] = "neon",
};
enum { ISA_COUNT = sizeof isa_names / sizeof *isa_names };

#if defined(__x86_64__)
#include <cpuid.h>

typedef struct registers {
    unsigned a, b, c, d;
} registers;

/* Zeros for a leaf that the processor lacks. */
static registers identify(unsigned leaf)
{
    registers result = {0};
    __get_cpuid_count(leaf, 0, &result.a, &result.b, &result.c, &result.d);
    return result;
}

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

/* The register files that the OS saves when it switches threads. */
static unsigned saved_state(void)
{
    unsigned low = 0, high;
    if (has_all(identify(1).c, bit_OSXSAVE))
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

/* The levels are those of the x86-64 psABI. */
unsigned cpu_isas_with_state(unsigned state)
{
    enum { STATE_YMM = 0x06, STATE_ZMM = 0xe6 };
    unsigned basic = identify(1).c, structured = identify(7).b, extended = identify(0x80000001).c;
    bool v2 = has_all(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                                 bit_CMPXCHG16B) &&
              has_all(extended, bit_LAHF_LM);
    bool v3 = v2 && has_all(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) &&
              has_all(structured, bit_AVX2 | bit_BMI | bit_BMI2) && has_all(extended, bit_LZCNT) &&
              has_all(state, STATE_YMM);
    bool v4 = v3 && has_all(state, STATE_ZMM) &&
              has_all(structured,
                      bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL);
    return v2 << CPU_ISA_SSE4 | v3 << CPU_ISA_AVX2 | v4 << CPU_ISA_AVX512;
}

unsigned cpu_supported_isas(void)
{
    return cpu_isas_with_state(saved_state());
}

void cpu_processor_name(char name[CPU_NAME_BYTES])
{
    registers parts[] = {identify(0x80000002), identify(0x80000003), identify(0x80000004)};
    char brand[CPU_NAME_BYTES] = "";
    memcpy(brand, parts, sizeof parts);
    for (size_t end = strlen(brand); end > 0 && brand[end - 1] == ' '; end--)
        brand[end - 1] = '\0';
    (void)snprintf(name, CPU_NAME_BYTES, "%s",
                   *brand ? brand + strspn(brand, " ") : "x86-64 processor");
}

#else

unsigned cpu_supported_isas(void)
{
    return 1 << CPU_ISA_NEON;
}

void cpu_processor_name(char name[CPU_NAME_BYTES])
{
    (void)snprintf(name, CPU_NAME_BYTES, "AArch64 processor");
}

#endif

const char *cpu_isa_name(cpu_isa isa)
{
    return isa_names[isa];
}

bool cpu_find_isa(const char *name, cpu_isa *isa)
{
    for (*isa = 0; *isa < (cpu_isa)ISA_COUNT; ++*isa)
        if (strcmp(name, isa_names[*isa]) == 0)
            return true;
    return false;
}

weft_status cpu_choose_isa(unsigned supported, const char *request, cpu_isa *isa,
                           weft_plugin_error *error)
{
    if (!supported)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "this processor lacks SSE4.2 (x86-64-v2); in a virtual machine, "
                                "choose a newer CPU model");
    cpu_isa best = CPU_ISA_SSE4;
    for (cpu_isa each = 0; each < (cpu_isa)ISA_COUNT; each++)
        if (supported & 1U << each)
            best = each;
    *isa = best;
    if (!request || !*request)
        return WEFT_OK;

    if (!cpu_find_isa(request, isa))
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "WEFT_CPU_ISA is '%s', but must be sse4, avx2, avx512 or neon",
                                request);
    if (supported & 1U << *isa)
        return WEFT_OK;
    return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                            "WEFT_CPU_ISA asks for %s, which this machine lacks; its best is %s",
                            request, isa_names[best]);
}
