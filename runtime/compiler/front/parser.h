/* What the files of the parser share. It descends recursively, and checks types as it goes. */
#ifndef WEFT_COMPILER_PARSER_H
#define WEFT_COMPILER_PARSER_H

#include "compiler/front/syntax.h"
#include "compiler/support/spelling.h"

/* These bound the stack, here and in lowering. */
enum { PARSER_MAX_NESTING = 256, PARSER_MAX_EXPRESSION_DEPTH = 1024, PARSER_MAX_PARAMETERS = 1024 };

/* The order matters: each group is tested as a range. */
typedef enum keyword {
    KEYWORD_NONE,

    KEYWORD_VOID,
    KEYWORD_CHAR,
    KEYWORD_SHORT,
    KEYWORD_INT,
    KEYWORD_LONG,
    KEYWORD_FLOAT,
    KEYWORD_DOUBLE,
    KEYWORD_SIGNED,
    KEYWORD_UNSIGNED,

    KEYWORD_STRUCT,
    KEYWORD_UNION,
    KEYWORD_ENUM,
    KEYWORD_TYPEOF,

    KEYWORD_CONST,
    KEYWORD_VOLATILE,
    KEYWORD_PRIVATE,
    KEYWORD_LOCAL,
    KEYWORD_GLOBAL,
    KEYWORD_CONSTANT,
    KEYWORD_HINT, /* restrict, inline and the others that change no meaning. */
    KEYWORD_ATTRIBUTE,

    KEYWORD_TYPEDEF,
    KEYWORD_STATIC,
    KEYWORD_EXTERN,
    KEYWORD_KERNEL,

    KEYWORD_IF,
    KEYWORD_ELSE,
    KEYWORD_WHILE,
    KEYWORD_DO,
    KEYWORD_FOR,
    KEYWORD_SWITCH,
    KEYWORD_CASE,
    KEYWORD_DEFAULT,
    KEYWORD_BREAK,
    KEYWORD_CONTINUE,
    KEYWORD_GOTO,
    KEYWORD_RETURN,
    KEYWORD_SIZEOF,
    KEYWORD_ALIGNOF,
    KEYWORD_VEC_STEP,
    KEYWORD_STATIC_ASSERT,
    KEYWORD_TRUE,
    KEYWORD_FALSE,
    KEYWORD_FUNCTION_NAME,
    KEYWORD_ASM
} keyword;

/* What the user's file and the files of the prelude have in common. */
typedef struct program {
    compilation *state;
    LIST(const prelude_file *) loaded;
    LIST(function *) definitions; /* The user's, in source order. */
    ir_function *scratch;         /* Where constants are worked out. */

    symbols tables_with_pointers; /* This and the rest are explained in tables.c. */
    ir_object *pool;              /* NULL until the tables are linked, or if none needs it. */
    uint64_t *pool_places; /* For each object before the pool, by id; 0 if it is not in it. */

    LIST(record_site) sites;
    ir_object *record_buffers[HIDDEN_BUFFER_COUNT];
} program;

typedef struct parser {
    program *program;
    compilation *state;
    arena *memory;
    const prelude_file *unit; /* NULL in the user's source. */
    const token *token, *previous;
    bool contracts;
    unsigned nesting;

    unsigned scope; /* 0 is the file's. */
    symbols declared;

    function *function; /* This and the rest describe the place in a function's body. */
    block *block;
    statement *loop, *selection;
    symbols labels;
    LIST(statement *) gotos;
} parser;

#define parser_error(p, ...) front_error((p)->state, __VA_ARGS__)
#define parser_warning(p, ...) front_warning((p)->state, __VA_ARGS__)

/* A type's name, for a message. */
static inline const char *spell(const parser *p, const type *t)
{
    return type_name(p->memory, t);
}

/* ---- Tokens (parser.c) ---- */

void register_keywords(compilation *state);
parser parser_start(program *whole, const prelude_file *unit, const token *first);
const token *advance(parser *p); /* Gives the token that it passed. */
const token *peek(const parser *p);
bool consume(parser *p, token_kind kind);
bool consume_keyword(parser *p, keyword word);
const token *expect(parser *p, token_kind kind);
const token *expect_name(parser *p);
_Noreturn void fail_expecting(parser *p, const char *what);
/* Moves past the bracket at the current token, its partner and all between them. */
void skip_brackets(parser *p);
void nest(parser *p);
void unnest(parser *p);

static inline bool at(const parser *p, token_kind kind)
{
    return p->token->kind == kind;
}

static inline keyword keyword_of(const token *t)
{
    return t->name ? (keyword)t->name->keyword : KEYWORD_NONE;
}

static inline bool is_name(const token *t)
{
    return t->name && !t->name->keyword;
}

/* ---- Names (scope.c) ---- */

void enter_scope(parser *p);
void leave_scope(parser *p);
/* A symbol in no scope. `name` may be NULL. */
symbol *make_symbol(parser *p, symbol_kind kind, identifier *name, ir_location location,
                    const type *t);
/* Makes it visible in the current scope, or for a label in the function. Fails on a clash. */
symbol *declare(parser *p, symbol *s);
/* The same for the file's scope, from any scope. No visible symbol may have its name. */
symbol *declare_in_file(symbol *s);
void forget(symbol *s);
/* What `name` means in `unit`, in the name space that symbols of `kind` are in; or NULL. */
symbol *find_symbol(const prelude_file *unit, const identifier *name, symbol_kind kind);
/* The same, but only if the current scope declares it. */
symbol *find_in_scope(const parser *p, const identifier *name, symbol_kind kind);
const type *find_type(const parser *p, const token *name);

void suggest_symbols(const parser *p, suggestion *search, symbol_kind kind);
void suggest_macros(const parser *p, suggestion *search);
/* "; did you mean 'x'?", or "". */
const char *suggestion_text(const parser *p, const suggestion *search);

/* ---- Types (attributes.c, specifiers.c, tags.c, declarators.c) ---- */

typedef struct attributes {
    uint32_t alignment;
    uint32_t required_local[3];
    bool is_packed, never_inline, is_overloadable;
} attributes;

typedef struct specifiers {
    const type *type;
    keyword storage; /* typedef, static, extern or none. */
    bool is_kernel;
    attributes attributes;
} specifiers;

typedef struct declarator {
    identifier *name; /* NULL if it is abstract. */
    ir_location location;
    const type *type; /* For a function, its result. */
    bool is_function;
    symbols parameters;
    attributes attributes; /* With those of the specifiers. */
} declarator;

void parse_attributes(parser *p, attributes *found);
bool starts_type(const parser *p, const token *t);
bool parse_qualifier(parser *p, qualifiers *found, attributes *attached);
const type *apply_qualifiers(parser *p, const type *t, qualifiers added);
specifiers parse_specifiers(parser *p, bool allows_storage);
_Noreturn void fail_unknown_type(parser *p);
const type *parse_record(parser *p);
const type *parse_enum(parser *p);
declarator parse_declarator(parser *p, const specifiers *base, bool needs_name);
const type *parse_type_name(parser *p);

/* ---- Declarations (declarations.c, functions.c, initializers.c, tables.c) ---- */

void parse_file(parser *p);
void parse_declaration(parser *p);
/* Checks the initialiser of a variable in constant memory, and works out its bytes. */
void define_table(parser *p, symbol *variable);

function *declare_function(parser *p, const specifiers *base, const declarator *declared);
void define_function(parser *p, function *f, const declarator *declared);
/* If `t` is an image or a sampler, marks the function and gives up on the rest of its body. */
void check_for_image(parser *p, const type *t, const token *name);
/* Parses the bodies of the built-ins that `f` needs, and refuses recursion. */
void check_calls(program *whole, function *f);

/* Sets the variable's initialiser, and the length of its type if that is an unsized array. */
void parse_initializer(parser *p, symbol *variable);
/* The same for a value that is not an aggregate, in braces or not. */
expression *parse_value_initializer(parser *p, const type *t);

/* ---- Statements (statements.c, jumps.c) ---- */

void parse_body(parser *p, function *f);
/* Returns to the file's scope, from any place in a body. */
void leave_function(parser *p);
statement *add_statement(parser *p, statement_kind kind, ir_location location);
void route_goto(parser *p, statement *jump);
void route_case(parser *p, statement *label, ir_location location);

/* ---- Expressions (expressions.c, literals.c) ---- */

expression *parse_expression(parser *p);
expression *parse_assignment(parser *p);
/* A conditional expression that is an integer constant. `what` names it in an error. */
int64_t parse_integer_constant(parser *p, const char *what);
expression *parse_number(parser *p);
expression *parse_string(parser *p);
expression *make_string(parser *p, ir_location location, const char *bytes, size_t length);

/* ---- Nodes and conversions (conversions.c) ---- */

expression *make_expression(parser *p, expression_kind kind, const type *t, ir_location location,
                            expression *const *operands, size_t count);
expression *make_constant(parser *p, const type *t, ir_location location, uint64_t bits);
expression *make_variable(parser *p, symbol *variable, ir_location location);
expression *make_compound(parser *p, symbol *variable);
/* Turns an array into a pointer. */
expression *decay(parser *p, expression *e);
bool is_null_constant(const parser *p, const expression *e);
const type *promoted(const type *t);
/* What two numbers are converted to for arithmetic, or NULL if they do not mix. */
const type *common_type(const type *a, const type *b);
/* Converts without any check. */
expression *convert(parser *p, expression *e, const type *to);
/* Converts as assignment does. `action` completes "cannot convert A to B ...". */
expression *convert_implicitly(parser *p, expression *e, const type *to, const char *action);
expression *make_cast(parser *p, ir_location location, expression *e, const type *to);
/* Checks that a statement may branch on it. */
expression *check_condition(parser *p, expression *e);

/* ---- Operators (operators.c, accesses.c) ---- */

expression *make_unary(parser *p, const token *sign, expression *operand);
expression *make_binary(parser *p, token_kind operation, ir_location location, expression *left,
                        expression *right);
expression *make_conditional(parser *p, ir_location location, expression *condition,
                             expression *left, expression *right);
/* `operation` is the binary operator of a compound assignment, or TOKEN_ASSIGN. */
expression *make_assignment(parser *p, token_kind operation, ir_location location,
                            expression *target, expression *value);
expression *make_increment(parser *p, const token *sign, expression *target, bool is_postfix);

expression *make_address(parser *p, ir_location location, expression *operand);
expression *make_dereference(parser *p, ir_location location, expression *pointer);
expression *make_subscript(parser *p, ir_location location, expression *base, expression *index);
expression *make_member(parser *p, expression *base, const token *name);
/* record_find(), but it fails with a suggestion. */
size_t find_field(parser *p, const type *t, const token *name);
expression *make_vector(parser *p, ir_location location, const type *t, expressions parts);

/* ---- Calls (calls.c) ---- */

expression *make_call(parser *p, const token *name, expressions arguments);
expression *convert_argument(parser *p, expression *argument, const type *to,
                             const identifier *callee, size_t index);
void check_argument_count(parser *p, const token *name, size_t expected, size_t given);
_Noreturn void fail_overloads(parser *p, const token *name, expressions arguments);

/* ---- Child kernels (builtins_launch.c) ---- */

/* What follows the name of launch_kernel. */
expression *parse_launch(parser *p, const token *name);
/* Adds the features that the kernel's children need, or their refusal, once all are lowered. */
void inherit_from_children(compilation *state, function *f, front_kernel *kernel);

#endif
