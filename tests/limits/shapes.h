/* Sources of any size, for the test of the limits and for their benchmark. */
#ifndef TESTS_LIMITS_SHAPES_H
#define TESTS_LIMITS_SHAPES_H

#include <weft/weft.h>

typedef struct shape {
    const char *name;
    /* What is between two '`' is repeated, with '@' for the number of the repetition and '$' for
     * the next number. Elsewhere both stand for the count. The kernel is named k. */
    const char *pattern;
    size_t count;
    const char *refusal; /* Part of the message, or NULL if it is within the limits. */
    bool is_costly;      /* Its refusal takes too long for the test. */
    bool is_near_limit;  /* Much more than ten times its count would be refused. */
} shape;

/* Both end with a zeroed one. Ten times the count of a growing one is still within the limits. */
extern const shape growing_shapes[], refused_shapes[];

/* To be freed. Ends the process if memory runs out. */
char *shape_source(const shape *wanted, size_t count);

/* Takes a source as far as `stage`: "front", a target of weft_kernel_emit(), or a device. */
weft_status shape_compile(weft_context *context, const char *source, const char *stage);

#endif
