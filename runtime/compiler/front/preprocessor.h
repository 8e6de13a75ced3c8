/* What the files of the preprocessor share. The rest of the compiler uses token.h. */
#ifndef WEFT_COMPILER_PREPROCESSOR_H
#define WEFT_COMPILER_PREPROCESSOR_H

#include "compiler/front/token.h"

enum {
    PREPROCESSOR_MAX_TOTAL_BYTES = 32 << 20, /* A file counts each time that it is included. */
    PREPROCESSOR_MAX_INCLUDES = 10000,
    PREPROCESSOR_MAX_INCLUDE_DEPTH = 200,
    PREPROCESSOR_MAX_NESTING = 256,       /* Of macro calls in arguments, and of #if's operators. */
    PREPROCESSOR_MAX_TOKENS = 1 << 22,    /* In the output, and in one directive. */
    PREPROCESSOR_MAX_EXPANSION = 1 << 22, /* Tokens that all macros together may take and give. */
    PREPROCESSOR_MAX_NAMES = 1 << 20,     /* Different ones: each costs a cache miss. */
    PREPROCESSOR_MAX_WARNINGS = 100
};

typedef LIST(token) token_list;

/* The bytes of a file as they were saved, less a byte-order mark. */
typedef struct source_text {
    const char *data;
    size_t bytes;
    LIST(uint32_t) line_starts; /* Filled for the first message about the file. */
} source_text;

/* A numbering of a text's lines. #line starts a new one. */
typedef struct source_view {
    const char *name;
    source_text *text;
    int64_t line_offset; /* A location's line, less the true one. */
} source_view;

typedef struct compilation_private {
    identifier **slots; /* A hash table, at most half full. */
    size_t slot_count;
    uint64_t punctuators_by_start[256]; /* For each byte, the set of those that start with it. */
    LIST(source_view) views;            /* One for each of the module's files. */
    /* The prelude's files are numbered as one long text. A location has that number as column. */
    LIST(source_view) prelude_views;
    uint32_t prelude_lines;
    size_t warning_count;

    LIST(const char *) include_folders;
    text flag_directives; /* -D and -U, as #define and #undef. */
    bool fast_relaxed_math;
    int language_version;
} compilation_private;

/* ---- diagnostic.c ---- */

/* The place of a message that is about no line. */
#define NO_LOCATION ((ir_location){0, 0, 0})

/* Adds one of the module's files, and returns its index. */
uint16_t source_add_view(compilation *state, source_view view, ir_location cause);

/* ---- lexer_characters.c ---- */

enum { NOT_A_CHARACTER = 0x110000 };

/* Reads one UTF-8 character and steps past it. A stray byte gives NOT_A_CHARACTER. */
uint32_t utf8_read(const char **next, const char *end);
void utf8_append(text *out, uint32_t character);

/* Reads \uXXXX or \UXXXXXXXX and steps past it, or gives NOT_A_CHARACTER and stays. */
uint32_t universal_name_read(const char **next, const char *end);

/* 0 to 15, or 16 if `character` is no hexadecimal digit. */
unsigned digit_value(char character);

/* ---- lexer.c ---- */

typedef struct lexer_gap {
    uint32_t offset; /* Of the character that follows what was taken out. */
    bool is_splice;  /* Otherwise two characters of a trigraph. */
} lexer_gap;

typedef struct lexer {
    compilation *state;
    const char *start, *next, *end; /* With lines spliced, and ended by '\n'. *end is zero. */
    LIST(lexer_gap) gaps;
    size_t gaps_passed;
    const char *located; /* The character at `line` and `column`. */
    uint32_t line, column;
    uint16_t file;
    enum { PLACES_IN_FILE, PLACES_IN_PRELUDE, PLACES_FIXED } places;
    ir_location fixed_location;
} lexer;

void lexer_index_punctuators(compilation_private *table);

lexer lexer_open_file(compilation *state, const char *name, const char *data, size_t bytes,
                      ir_location cause);
lexer lexer_open_prelude(compilation *state, const prelude_file *file);

/* For one line that the preprocessor made, which ends with a zero byte and outlives the tokens. */
lexer lexer_open_line(compilation *state, const char *line, size_t bytes, ir_location location);

token lexer_next(lexer *input);

/* Just after a line's end: gives the next line a number, and returns by how much that changed it.
 */
int64_t lexer_renumber(lexer *input, uint32_t line);

/* Reads "name" or <name> as a string with those delimiters, if one comes next. */
bool lexer_header_name(lexer *input, token *name);

/* Gives the tokens up to the line's end, and then TOKEN_END in place of it. */
void lexer_rest_of_line(lexer *input, token_list *line);

bool token_is(const token *candidate, const char *spelling);

/* The spelling of tokens, with one space wherever they had some. */
const char *tokens_text(arena *memory, const token *tokens, size_t count);

/* ---- preprocessor.c ---- */

typedef struct macro macro;

/* One run over one source and what it includes. */
typedef struct preprocessor {
    compilation *state;
    arena *memory;

    LIST(struct open_file) files;
    LIST(struct conditional) conditionals;
    LIST(struct once_file) once_files;
    size_t include_count, total_bytes;
    token_list line; /* The directive being read. */
    token peeked;
    bool has_peeked;
    uint16_t packing; /* As in a token. */
    LIST(uint16_t) pushed_packings;

    LIST(struct expansion) expansions;
    LIST(token_list) spare_lists;
    size_t expansion_work;
    unsigned nesting;
    bool in_condition; /* `defined` is an operator. */
} preprocessor;

/* The next token of the files that no directive takes, before macros expand. It stays the next one
 * until `has_peeked` is cleared. */
const token *preprocessor_peek(preprocessor *self);

/* ---- preprocessor_condition.c ---- */

/* The truth of the expression in `line`, which ends with TOKEN_END. */
bool condition_evaluate(preprocessor *self, const token_list *line);

/* ---- preprocessor_include.c ---- */

typedef struct included_file {
    const char *path;
    const char *data;
    size_t bytes;
} included_file;

typedef struct once_file {
    const char *plain_path;
    const included_file *file;
} once_file;

/* Finds and reads the file that `name`, with its delimiters, means in the file at `includer`. Gives
 * NULL if #pragma once keeps it out. */
const included_file *include_read(preprocessor *self, const token *name, const char *includer);
void include_mark_once(preprocessor *self, const included_file *file);

/* ---- macro_definition.c ---- */

enum { NOT_A_PARAMETER = -1 };

typedef struct macro_token {
    token token;
    int32_t parameter;
} macro_token;

struct macro {
    const preprocessor *owner; /* Other runs do not see it. */
    enum { MACRO_OBJECT, MACRO_FUNCTION, MACRO_FILE, MACRO_LINE } kind;
    bool is_variadic; /* Its last parameter takes the remaining arguments. */
    bool is_predefined;
    bool is_expanding;
    const char *unread; /* A predefined macro's text, until its first use. */
    LIST(identifier *) parameters;
    macro_token *body;
    size_t body_count;
};

static inline macro *macro_find(const preprocessor *self, const identifier *name)
{
    return name && name->macro && name->macro->owner == self ? name->macro : NULL;
}

/* Fails unless `name` can name a macro. */
identifier *macro_name(preprocessor *self, const token *name);

/* `line` is what follows "#define", and ends with TOKEN_END. */
void macro_define(preprocessor *self, const token_list *line);

/* Turns `unread` into parameters and a body. */
void macro_read_predefined(preprocessor *self, macro *definition);

/* ---- macro_expansion.c ---- */

/* The next token of the files, with macros expanded. */
token macro_next(preprocessor *self);

/* Appends the expansion of tokens, which cannot reach past their end. */
void macro_expand(preprocessor *self, const token *tokens, size_t count, token_list *out);

/* ---- macro_predefined.c ---- */

void macro_predefine(preprocessor *self, bool for_prelude);

#endif
