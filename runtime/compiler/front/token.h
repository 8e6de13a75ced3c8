/* Tokens, the preprocessor that makes them, and messages about places in the source.
 *
 * Everything here runs under arena_run(). Nothing it returns points into the request. */
#ifndef WEFT_COMPILER_TOKEN_H
#define WEFT_COMPILER_TOKEN_H

#include "compiler/front/front.h"
#include "compiler/prelude/prelude.h"

/* PUNCTUATOR(NAME, "spelling") gives TOKEN_NAME. A digraph is the token that it stands for. */
#define TOKEN_PUNCTUATORS(PUNCTUATOR)                                                              \
    PUNCTUATOR(LEFT_PAREN, "(")                                                                    \
    PUNCTUATOR(RIGHT_PAREN, ")")                                                                   \
    PUNCTUATOR(LEFT_BRACKET, "[")                                                                  \
    PUNCTUATOR(RIGHT_BRACKET, "]")                                                                 \
    PUNCTUATOR(LEFT_BRACE, "{")                                                                    \
    PUNCTUATOR(RIGHT_BRACE, "}")                                                                   \
    PUNCTUATOR(COMMA, ",")                                                                         \
    PUNCTUATOR(SEMICOLON, ";")                                                                     \
    PUNCTUATOR(COLON, ":")                                                                         \
    PUNCTUATOR(QUESTION, "?")                                                                      \
    PUNCTUATOR(DOT, ".")                                                                           \
    PUNCTUATOR(ARROW, "->")                                                                        \
    PUNCTUATOR(ELLIPSIS, "...")                                                                    \
    PUNCTUATOR(PLUS, "+")                                                                          \
    PUNCTUATOR(MINUS, "-")                                                                         \
    PUNCTUATOR(STAR, "*")                                                                          \
    PUNCTUATOR(SLASH, "/")                                                                         \
    PUNCTUATOR(PERCENT, "%")                                                                       \
    PUNCTUATOR(AMPERSAND, "&")                                                                     \
    PUNCTUATOR(BAR, "|")                                                                           \
    PUNCTUATOR(CARET, "^")                                                                         \
    PUNCTUATOR(TILDE, "~")                                                                         \
    PUNCTUATOR(NOT, "!")                                                                           \
    PUNCTUATOR(SHIFT_LEFT, "<<")                                                                   \
    PUNCTUATOR(SHIFT_RIGHT, ">>")                                                                  \
    PUNCTUATOR(INCREMENT, "++")                                                                    \
    PUNCTUATOR(DECREMENT, "--")                                                                    \
    PUNCTUATOR(LESS, "<")                                                                          \
    PUNCTUATOR(GREATER, ">")                                                                       \
    PUNCTUATOR(LESS_EQUAL, "<=")                                                                   \
    PUNCTUATOR(GREATER_EQUAL, ">=")                                                                \
    PUNCTUATOR(EQUAL, "==")                                                                        \
    PUNCTUATOR(NOT_EQUAL, "!=")                                                                    \
    PUNCTUATOR(LOGICAL_AND, "&&")                                                                  \
    PUNCTUATOR(LOGICAL_OR, "||")                                                                   \
    PUNCTUATOR(ASSIGN, "=")                                                                        \
    PUNCTUATOR(PLUS_ASSIGN, "+=")                                                                  \
    PUNCTUATOR(MINUS_ASSIGN, "-=")                                                                 \
    PUNCTUATOR(STAR_ASSIGN, "*=")                                                                  \
    PUNCTUATOR(SLASH_ASSIGN, "/=")                                                                 \
    PUNCTUATOR(PERCENT_ASSIGN, "%=")                                                               \
    PUNCTUATOR(AMPERSAND_ASSIGN, "&=")                                                             \
    PUNCTUATOR(BAR_ASSIGN, "|=")                                                                   \
    PUNCTUATOR(CARET_ASSIGN, "^=")                                                                 \
    PUNCTUATOR(SHIFT_LEFT_ASSIGN, "<<=")                                                           \
    PUNCTUATOR(SHIFT_RIGHT_ASSIGN, ">>=")                                                          \
    PUNCTUATOR(HASH, "#")                                                                          \
    PUNCTUATOR(HASH_HASH, "##")

typedef enum token_kind {
    TOKEN_END,
    TOKEN_IDENTIFIER, /* Keywords too. */
    TOKEN_NUMBER,     /* A preprocessing number, which need not be a valid constant. */
    TOKEN_CHARACTER,  /* With its quotes. */
    TOKEN_STRING,     /* With its quotes. Neighbours are not joined. */
    /* #pragma OPENCL FP_CONTRACT. DEFAULT gives ON. No other pragma leaves a token. */
    TOKEN_CONTRACT_ON,
    TOKEN_CONTRACT_OFF,
#define PUNCTUATOR(name, spelling) TOKEN_##name,
    TOKEN_PUNCTUATORS(PUNCTUATOR)
#undef PUNCTUATOR
    /* The rest never leave the preprocessor. */
    TOKEN_OTHER,
    TOKEN_NEWLINE,
    TOKEN_KIND_COUNT
} token_kind;

/* A compilation has one of these for each spelling, so equal names are the same pointer. */
typedef struct identifier {
    const char *text; /* Ends with a zero byte. */
    uint32_t length;
    uint32_t id; /* Its place in the compilation's identifiers. */
    /* These two are the parser's, and start as zero. */
    int keyword;
    void *meaning;
    /* The rest are the preprocessor's. */
    uint32_t hash;
    uint32_t parameter; /* While a macro is defined: 1 + its place among the parameters, or 0. */
    struct macro *macro;
} identifier;

typedef struct token {
    const char *text; /* The spelling, `length` bytes long, with no zero byte after it. */
    identifier *name; /* NULL unless this is an identifier. */
    /* What a macro's body gives has the place of the macro's use; an argument keeps its own. In the
     * prelude the line is 0, and only front_error() can make sense of the rest. */
    ir_location location;
    uint32_t length : 30;
    uint32_t follows_space : 1;
    uint32_t never_expands : 1;
    token_kind kind : 16;
    uint32_t packing : 16; /* The most alignment that #pragma pack allows a field here, or 0. */
} token;

/* Windows packs bit-fields together only if their types have one size. */
_Static_assert(sizeof(token) <= 32, "the most tokens must fit in a compilation's memory");

typedef struct front_flags {
    bool no_warnings;               /* -w */
    bool warnings_are_errors;       /* -Werror */
    bool single_precision_constant; /* -cl-single-precision-constant */
    bool relaxed_math;              /* -cl-fast-relaxed-math or -cl-unsafe-math-optimizations */
    bool no_optimization;           /* -cl-opt-disable */
} front_flags;

/* The state of one compilation. */
typedef struct compilation {
    arena *memory;
    const front_request *request;
    ir_module *module; /* Empty, but for the `files` that locations index. */
    front_flags flags;
    text warnings; /* Its `data` is never NULL. */
    LIST(identifier *) identifiers;
    struct compilation_private *private_state;
} compilation;

/* Reads the request's flags, and fails the arena on a wrong one. */
compilation *compilation_create(arena *memory, const front_request *request);

identifier *compilation_intern(compilation *state, const char *spelling, size_t length);

/* The tokens of the request's source, ending with TOKEN_END. */
const token *preprocess_source(compilation *state);

/* The same for a file of the prelude. It sees the predefined macros of a target with every feature,
 * and none of the user's macros or flags. */
const token *preprocess_prelude(compilation *state, const prelude_file *file);

/* "(" for TOKEN_LEFT_PAREN, and for the other kinds a phrase such as "a number". */
const char *token_kind_text(token_kind kind);

/* The value of a TOKEN_CHARACTER, as an int. */
int32_t token_character_value(compilation *state, const token *character);

/* Appends the bytes that a TOKEN_STRING stands for, without the zero that ends it. */
void token_string_value(compilation *state, const token *string, text *bytes);

/* Fails the arena with WEFT_ERROR_COMPILE and "file:line:column: error: ...", the source line and a
 * caret. */
_Noreturn void front_error(compilation *state, ir_location location, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Gives the message that front_error() would fail with. */
const char *front_error_text(compilation *state, ir_location location, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds to `warnings`, or does what -w or -Werror asks. The prelude gets no warnings. */
void front_warning(compilation *state, ir_location location, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
