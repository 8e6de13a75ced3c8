/* Checks the range of a launch, and divides it into work-groups. */
#ifndef WEFT_CORE_RANGE_H
#define WEFT_CORE_RANGE_H

#include "core/program.h"

typedef struct grouping {
    compiler_constants constants;
    uint32_t group_size[3];
    bool padded;
    bool is_open;       /* Neither the launch nor the kernel asks for a size. */
    const char *reason; /* Why this size, to follow "because". */
} grouping;

/* `target_name` is for messages. */
weft_status range_divide(const weft_range *range, const compiler_kernel *facts,
                         const weft_target *target, const char *target_name, grouping *result);

void range_regroup(grouping *groups, const uint32_t size[3], const char *reason);

weft_status range_check_group(const uint32_t size[3], const weft_target *target,
                              const char *target_name);

/* The group size for a large one-dimensional range with no local size. */
weft_status range_divide_typical(const compiler_kernel *facts, const weft_target *target,
                                 const char *target_name, grouping *result);

#endif
