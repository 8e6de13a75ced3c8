/* How each value differs among the work-items that run together, and where they part ways.
 *
 * A gang is `lanes` work-items that are neighbours along x, on each of `rows` neighbouring rows.
 * A value's shape says how it differs across lanes and across rows. The claim covers only the
 * work-items that are active where the value is made. */
#ifndef WEFT_COMPILER_SHAPES_H
#define WEFT_COMPILER_SHAPES_H

#include "compiler/ir/rewrite.h"

enum { GANG_MAX_LANES = 64, GANG_MAX_ROWS = 8 };

typedef enum lane_kind {
    LANES_UNIFORM, /* One scalar. */
    LANES_LINEAR,  /* Lane 0 as a scalar; each next lane adds `stride`, wrapping. */
    LANES_LIKELY,  /* A vector, that is worth testing for `stride` before a gather. */
    LANES_VARYING  /* A vector. */
} lane_kind;

typedef enum row_kind {
    ROWS_SAME,
    ROWS_SMOOTH, /* Made from the row's id, so neighbouring rows mostly compare alike. */
    ROWS_ANY
} row_kind;

typedef struct shape {
    lane_kind lanes;
    row_kind rows;
    int64_t stride;
    /* The shape holds only after a test at run time. If that fails, the gang starts again on the
     * general path, which is possible because it has had no effect yet. */
    bool is_speculated;

    /* For a construct: work-items may reach its end at different times, so it collects them in a
     * mask. For a barrier: some work-items may be missing. */
    bool is_masked;
    /* For a construct: some work-items may leave it for a construct further out while others go
     * on. */
    bool leaks;

    /* What decides whether speculation is likely to pay. */
    bool is_guard;     /* A condition made of speculated comparisons. */
    bool is_looped;    /* Depends on a loop's parameter. */
    bool is_own_count; /* Depends on a loop's parameter that differs among work-items. */
    bool is_reached;   /* For results and parameters: some value has been seen to flow in. */
} shape;

typedef struct gang_form {
    ir_op id; /* IR_LOCAL_ID or IR_GROUP_ID: what the gang spans. */
    unsigned lanes, rows;
    bool speculates;
    bool is_whole_group; /* The gang is the group: every local id is varying. */
} gang_form;

/* A shape for each node, by id. A function's parameters are varying. In a gang of one work-item
 * everything is uniform, so its code has no vectors and no masks. */
const shape *shapes_analyze(const ir_function *function, gang_form form);

/* The same for a gang that is a whole group, of more than one work-item. */
const shape *shapes_in_group(const ir_function *kernel);

static inline bool shape_is_scalar(const shape *s)
{
    return s->lanes <= LANES_LINEAR;
}

/* The same for every work-item of the gang. */
static inline bool shape_is_uniform(const shape *s)
{
    return s->lanes == LANES_UNIFORM && s->rows == ROWS_SAME;
}

#endif
