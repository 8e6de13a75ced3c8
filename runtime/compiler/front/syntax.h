/* The checked syntax tree, which the parser makes and lowering turns into IR.
 *
 * Every expression has its type and every conversion is explicit, so lowering applies no rules of
 * the language beyond the order of evaluation. */
#ifndef WEFT_COMPILER_SYNTAX_H
#define WEFT_COMPILER_SYNTAX_H

#include "compiler/front/types.h"

typedef struct expression expression;
typedef struct statement statement;
typedef struct function function;
typedef struct symbol symbol;
typedef struct lowering lowering;
typedef struct construct construct;
typedef LIST(expression *) expressions;
typedef LIST(symbol *) symbols;

/* One lane of a value that is known while parsing. With an `object`, `bits` is an offset in it. */
typedef struct constant {
    uint64_t bits;
    ir_object *object;
} constant;

/* Parts are stored in order, so a later one overrides. One without a value is all zeros. */
typedef struct initializer_part {
    const type *type;
    uint64_t offset;
    const expression *value;
} initializer_part;

typedef struct initializer {
    LIST(initializer_part) parts;
    bool leaves_gaps; /* Which must be zero. */
} initializer;

typedef enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_TYPEDEF,
    SYMBOL_ENUMERATOR,
    SYMBOL_TAG,
    SYMBOL_LABEL
} symbol_kind;

struct symbol {
    symbol_kind kind;
    identifier *name; /* NULL for a string, a compound literal or a nameless parameter. */
    ir_location location;
    const type *type; /* A variable's says which address space it is in. */
    const prelude_file *unit;
    unsigned scope;
    symbol *hidden; /* The next symbol of the same name. */

    bool is_string;
    uint32_t alignment; /* From an attribute, or 0. */
    const initializer *initializer;
    const constant *value; /* Of an enumerator, or a variable that never changes; or NULL. */
    const uint8_t *data;   /* Of a defined variable in constant memory. */
    symbol *table;      /* A copy of a private array that never changes, to read from; or NULL. */
    function *function; /* The first overload. */
    statement *label;   /* NULL until the label is defined. */

    ir_object *object; /* These two are set by lowering. */
    ir_node *address;
};

typedef enum expression_kind {
    EXPRESSION_CONSTANT,    /* `bits` */
    EXPRESSION_VARIABLE,    /* `symbol` */
    EXPRESSION_COMPOUND,    /* `symbol`, initialised here. */
    EXPRESSION_DEREFERENCE, /* (pointer) */
    EXPRESSION_ADDRESS,     /* (lvalue) */
    EXPRESSION_MEMBER,      /* (record), at offset `bits`. */
    EXPRESSION_SWIZZLE,     /* (vector), picking `lanes`. */
    EXPRESSION_LANE,        /* (vector, index) */
    EXPRESSION_OFFSET,      /* (pointer, count of elements), with `operation` + or -. */
    EXPRESSION_CONVERT,     /* (value), lane by lane. A scalar fills a vector. */
    EXPRESSION_VECTOR,      /* (scalars and vectors), joined. */
    EXPRESSION_UNARY,       /* (value), with `operation` -, ~ or !. */
    EXPRESSION_ARITHMETIC,  /* (left, right) of the result's type, with `operation`. */
    EXPRESSION_COMPARE,     /* (left, right) of one type, with `operation`. */
    EXPRESSION_LOGICAL,     /* (left, right), with `operation` && or ||. */
    EXPRESSION_CONDITIONAL, /* (condition, if true, if false) */
    EXPRESSION_COMMA,       /* (discarded..., value) */
    EXPRESSION_ASSIGN,      /* (lvalue, value) */
    EXPRESSION_OLD_VALUE,   /* Of the lvalue of the nearest assignment. */
    EXPRESSION_CALL,        /* `callee` (arguments). A scalar built-in goes lane by lane. */
    EXPRESSION_BUILTIN      /* `builtin` (arguments) */
} expression_kind;

enum { SWIZZLE_NO_LANE = 255 }; /* The fourth lane of a 3-vector, as .hi and .odd name it. */

/* Gives the lanes of the result, from the lanes of each argument. */
typedef ir_node **builtin_lowering(lowering *l, const expression *call, ir_node ***arguments);

struct expression {
    expression_kind kind;
    token_kind operation;
    const type *type;
    ir_location location;
    expression **operands;
    uint32_t operand_count;
    uint16_t depth;
    bool is_dynamic : 1;  /* It is certainly not a constant. */
    bool contracts : 1;   /* A sum that may fuse with a product. */
    bool gives_old : 1;   /* An assignment that is a postfix ++ or --. */
    bool right_first : 1; /* The right side of += and its kind may change the left. */
    union {
        uint64_t bits;
        symbol *symbol;
        function *callee;
        uint8_t lanes[IR_MAX_WIDE];
        struct {
            builtin_lowering *lower;
            unsigned variant;
        } builtin;
    };
};

typedef enum statement_kind {
    STATEMENT_EXPRESSION, /* `value` */
    STATEMENT_DECLARE,    /* `symbol` */
    STATEMENT_BLOCK,      /* `body` */
    STATEMENT_IF,         /* `arms` */
    STATEMENT_WHILE,      /* `value` and `step` if there are any, and `body`. Also a `for`. */
    STATEMENT_DO,         /* `body`, `value` */
    STATEMENT_SWITCH,     /* `value`, `body`, `cases`, `default_label` */
    STATEMENT_LABEL,      /* A run of labels and cases, whose number is `last_label`. */
    STATEMENT_GOTO,       /* `symbol`, `through`, `is_backward` */
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN /* `value` if there is one. */
} statement_kind;

/* The statements between braces, or the one that is the body of another. The fields about labels
 * and jumps, here and in a statement, are explained in jumps.c. */
typedef struct block {
    LIST(statement *) statements;
    symbols variables; /* The private ones. */
    statement *owner;  /* NULL for a function's body. */
    unsigned depth;
    uint32_t last_label;
    size_t entered_to;
    bool has_entries;
} block;

/* One branch of a chain of `else if`. The last has no condition if it is an `else`. */
typedef struct arm {
    const expression *condition;
    block *body;
} arm;

typedef struct switch_case {
    uint64_t bits;
    ir_location location;
    size_t order; /* In the source. */
    statement *label;
} switch_case;

struct statement {
    statement_kind kind;
    ir_location location;
    block *parent;
    size_t index; /* In its parent. */

    const expression *value, *step;
    symbol *symbol;
    block *body;
    LIST(arm) arms;
    LIST(switch_case) cases;
    statement *default_label;
    bool has_continue;

    uint32_t last_label;
    bool is_entry, is_backward;
    size_t jumps_to, loop_end;
    statement *through;
    construct *segment, *repeat; /* Set by lowering. */
};

typedef struct call_site {
    function *callee;
    ir_location location;
} call_site;

/* The two halves of MixedPrecision, which may be in different functions of a kernel. */
#define FEATURE_WIDENS_TO_FLOAT (UINT64_C(1) << 62)
#define FEATURE_ADDS_FLOATS (UINT64_C(1) << 61)

typedef struct feature_uses {
    weft_features all;
    ir_location first[64];
} feature_uses;

struct function {
    const identifier *name;
    ir_location location;
    const prelude_file *unit; /* NULL for the user's. */
    const type *result;
    symbols parameters;
    function *next_overload;
    bool is_kernel, is_overloadable, never_inline;
    uint32_t required_local[3];

    const token *definition; /* The opening brace, or NULL if there is only a prototype. */
    block *body;             /* NULL until it is parsed, which a built-in's is when it is needed. */
    ir_location end;
    uint32_t label_count;
    bool has_jumps; /* A label or a switch. */
    LIST(call_site) calls;
    LIST(call_site) launches;
    const ir_location *image_use; /* Its first use of an image or a sampler, or a callee's. */

    bool is_being_visited;
    const front_kernel *family; /* The last kernel that it was found to run for. */
    unsigned height;            /* Of its tree of calls. 0 until that is checked. */
    ir_function *lowered;
    feature_uses features;
    const front_kernel *kernel; /* What a kernel's lowering gave. */
};

static inline bool expression_is_lvalue(const expression *e)
{
    while (e->kind == EXPRESSION_MEMBER || e->kind == EXPRESSION_SWIZZLE ||
           (e->kind == EXPRESSION_LANE && e->operands[0]->kind != EXPRESSION_SWIZZLE))
        e = e->operands[0];
    return e->kind == EXPRESSION_VARIABLE || e->kind == EXPRESSION_COMPOUND ||
           e->kind == EXPRESSION_DEREFERENCE;
}

#endif
