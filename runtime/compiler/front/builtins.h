/* The built-in functions that the front end writes as IR itself, because they take any type.
 * The others are OpenCL C, in the prelude. */
#ifndef WEFT_COMPILER_BUILTINS_H
#define WEFT_COMPILER_BUILTINS_H

#include "compiler/front/lower.h"

/* Names that only the prelude can see. */
#define BUILTIN_INTERNAL_PREFIX "__weft_"

/* A call that is being checked. */
typedef struct builtin_call {
    parser *parser;
    const token *name;
    const char *suffix; /* What follows the name of a family, such as "int4" for "as_". */
    unsigned variant;
    expressions arguments;
} builtin_call;

enum { BUILTIN_FAMILY = -1 };

/* A table of these ends with a NULL name. */
typedef struct builtin {
    const char *name;
    /* A family's `check` counts the arguments itself, and gives NULL for an unknown suffix. */
    int argument_count;
    unsigned variant;
    expression *(*check)(builtin_call *call);
} builtin;

extern const builtin builtins_of_work_items[], builtins_of_memory[], builtins_of_conversion[],
    builtins_of_relation[];

/* NULL if `name` is none of them. */
expression *make_builtin_call(parser *p, const token *name, expressions arguments);
void suggest_builtins(suggestion *search);

/* For the checks. */
void builtin_count(const builtin_call *call, size_t count);
void builtin_require(const builtin_call *call, bool arguments_fit);
void builtin_convert(builtin_call *call, size_t index, const type *to);
/* Converts the first `count` arguments to one number type, without promoting them, and gives it. */
const type *builtin_unify(builtin_call *call, size_t count);
expression *builtin_finish(const builtin_call *call, const type *result, builtin_lowering *lower);

static inline const type *builtin_argument(const builtin_call *call, size_t index)
{
    return call->arguments.items[index]->type;
}

expression *check_printf(builtin_call *call);

/* ---- Built-ins that append a record to one of the core's buffers (records.c) ---- */

/* Completes the site, and numbers it in the call's `variant`. */
expression *record_finish(builtin_call *call, record_site site, uint64_t slots,
                          builtin_lowering *lower);

typedef struct record_writer {
    lowering *lowering;
    construct *branch;
    place start;
    uint32_t site, slots;
} record_writer;

/* The code between these two runs only if the record fits. The call gives 0 then, or else -1. */
record_writer record_open(lowering *l, const expression *call, hidden_buffer which);
ir_node **record_close(record_writer *writer);

/* The place of the next value. */
place record_next(record_writer *writer, const type *t);
/* Widens the bits of a number or an address to a slot. */
void record_put(record_writer *writer, ir_node *value, bool is_signed);
/* A pointer that the core is to follow. `parameter` is the child's. */
void record_put_pointer(record_writer *writer, ir_node *pointer, uint32_t parameter);

/* ---- Rounding ---- */

typedef enum rounding {
    ROUND_DEFAULT,
    ROUND_TO_EVEN,
    ROUND_TO_ZERO,
    ROUND_UP,
    ROUND_DOWN
} rounding;

/* Reads a suffix such as "_rtz", or none. False if there is anything else. */
bool read_rounding(const char *suffix, rounding *mode);
/* Converts one lane of any number type to a float type. */
ir_node *emit_rounded(lowering *l, ir_node *value, const type *from, const type *to, rounding mode);

#endif
