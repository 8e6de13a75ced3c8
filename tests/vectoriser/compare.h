/* Small kernels, run against `reference` on every instruction set. The buffers end at pages that
 * fault. */
#ifndef WEFT_TEST_COMPARE_H
#define WEFT_TEST_COMPARE_H

#include <criterion/criterion.h>
#include <stdint.h>

typedef struct example {
    const char
        *body; /* Of a kernel that has `in`, `out`, the ids x and y, and the sizes w and h. */
    const char *types[2];
    uint64_t global[2];
    uint32_t local[2];
    size_t bytes[2];
    const char *flag, *said; /* What the explanation says, unless the flag is off. */
} example;

void compare_with(const example *e, const char *oracle, const char *oracle_flags);

#define COMPARE_ALL(examples)                                                                      \
    for (size_t i = 0; i < sizeof(examples) / sizeof *(examples); i++)                             \
    compare_with(&(examples)[i], "reference", NULL)

#endif
