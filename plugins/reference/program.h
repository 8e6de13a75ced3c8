/* A finished kernel as a flat list of instructions over numbered registers, so that a work-item
 * can stop at a barrier with nothing but its registers and its place in the list. */
#ifndef WEFT_REFERENCE_PROGRAM_H
#define WEFT_REFERENCE_PROGRAM_H

#include "compiler/ir/ir.h"

typedef enum step_kind {
    STEP_EVALUATE, /* Any operation that ir_evaluate() knows. */
    STEP_SELECT,
    STEP_OFFSET,
    STEP_TO_POINTER,
    STEP_MOVE,
    STEP_LOCAL_ID,
    STEP_GROUP_ID,
    STEP_VARIABLE, /* `target` numbers the variable. */
    STEP_LOAD,     /* To `count` registers from `result` on. */
    STEP_STORE,
    STEP_ATOMIC,
    STEP_BARRIER, /* The operands count the iterations of the loops around it. */
    STEP_ENTER_LOOP,
    STEP_REPEAT_LOOP, /* Like the previous one, keeps a count in `result`. */
    STEP_JUMP,
    STEP_JUMP_UNLESS,
    STEP_CALL, /* Leaves its own place in `result`. */
    STEP_RETURN,
    STEP_FINISH
} step_kind;

typedef struct step {
    step_kind kind;
    ir_op op;
    ir_type type; /* Of the result, or of the values that an access moves. */
    ir_type operand_type;
    uint32_t result;
    uint32_t count; /* Of operands, except in a load. */
    const uint32_t *operands;
    uint32_t target;
    uint32_t caller; /* The register with the place of the running call, or 0 in the kernel. */
    bool is_piece;   /* A store that is one of several which copy an aggregate. */
    const ir_node *node;
} step;

/* A register that always holds one constant, address or undefined value. */
typedef struct preset {
    uint32_t place;
    const ir_node *node;
} preset;

typedef struct private_variable {
    const ir_object *object;
    uint64_t start; /* In a work-item's private memory. */
} private_variable;

/* Functions are never recursive, so each has registers and variables of its own. */
typedef struct program {
    const ir_module *module;
    LIST(step) steps; /* The kernel starts at the first. */
    LIST(preset) presets;
    LIST(private_variable) variables;
    uint32_t register_count;
    uint64_t private_bytes;
} program;

/* `module` must be valid and finished. The program lives in its arena. */
const program *program_create(const ir_module *module);

#endif
