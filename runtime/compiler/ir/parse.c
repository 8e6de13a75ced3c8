/* Reads the text that syntax.h shows.
 *
 * A first pass reads the declarations and skips the functions' bodies, so that a body may use any
 * object or function. A value's name may be given again, and then means the newer value. */
#include "compiler/ir/syntax.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct definition {
    ir_name name;
    ir_type type; /* Void if it was left out. */
} definition;

typedef LIST(definition) definitions;

typedef struct unread_body {
    const char *start;
    ir_names parameters;
} unread_body;

typedef struct parser {
    arena *memory;
    const char *source, *at; /* `at` is never on a space or in a comment. */
    ir_module *module;
    ir_names operations, objects, functions;
    ir_function *function;
    ir_names values; /* With the labels, since a name includes its sigil. */
    unsigned depth;
} parser;

/* ---- Characters and words ---- */

static _Noreturn PRINTF_LIKE(2, 3) void fail(const parser *p, const char *format, ...)
{
    text cause = {.memory = p->memory};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&cause, format, arguments);
    va_end(arguments);
    size_t line = 1;
    const char *start = p->source;
    for (const char *c = start; c < p->at; c++) {
        if (*c == '\n') {
            line++;
            start = c + 1;
        }
    }
    arena_fail(p->memory, WEFT_ERROR_COMPILE, "line %zu, column %td of the IR: %s\n%.*s", line,
               p->at - start + 1, cause.data, (int)strcspn(start, "\r\n"), start);
}

static void advance(parser *p, size_t length)
{
    p->at += length;
    while (*p->at == ' ' || *p->at == '\t' || *p->at == '\r')
        p->at++;
    if (p->at[0] == '/' && p->at[1] == '/')
        p->at += strcspn(p->at, "\n");
}

static void skip_lines(parser *p)
{
    while (*p->at == '\n')
        advance(p, 1);
}

static size_t word_length(const char *start)
{
    size_t length = 0;
    while (ir_is_name_character(start[length]) || start[length] == '.')
        length++;
    return length;
}

/* The length of `token` if it comes next, or else zero. */
static size_t match(const parser *p, const char *token)
{
    size_t length = 0;
    for (; token[length]; length++) {
        if (p->at[length] != token[length])
            return 0;
    }
    return ir_is_name_character(*token) && ir_is_name_character(p->at[length]) ? 0 : length;
}

static bool accept(parser *p, const char *token)
{
    size_t length = match(p, token);
    if (length)
        advance(p, length);
    return length != 0;
}

static void expect(parser *p, const char *token)
{
    if (!accept(p, token))
        fail(p, "expected '%s'", token);
}

static bool at_line_end(const parser *p)
{
    return *p->at == '\n' || *p->at == '}' || !*p->at;
}

static void end_line(parser *p)
{
    if (!at_line_end(p))
        fail(p, "expected the end of the line");
    skip_lines(p);
}

static uint32_t parse_choice(parser *p, const char *const *words, const char *what)
{
    for (uint32_t i = 0; words[i]; i++) {
        if (accept(p, words[i]))
            return i;
    }
    fail(p, "expected %s, such as '%s'", what, words[0]);
}

static ir_type accept_type(parser *p)
{
    for (ir_type type = IR_BOOL; type < IR_TYPE_COUNT; type++) {
        if (accept(p, ir_type_name(type)))
            return type;
    }
    return IR_VOID;
}

static ir_type parse_type(parser *p)
{
    ir_type type = accept_type(p);
    if (type == IR_VOID)
        fail(p, "expected a type");
    return type;
}

static uint64_t parse_number(parser *p, uint64_t largest)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(p->at, &end, p->at[0] == '0' && p->at[1] == 'x' ? 16 : 10);
    if (*p->at < '0' || *p->at > '9' || word_length(end))
        fail(p, "expected a whole number");
    if (errno || number > largest)
        fail(p, "the number is too large");
    advance(p, (size_t)(end - p->at));
    return number;
}

static uint8_t hex_byte(const parser *p, const char *start)
{
    char digits[3] = {start[0], start[0] ? start[1] : '\0'};
    if (strspn(digits, "0123456789abcdefABCDEF") != 2)
        fail(p, "expected two hexadecimal digits");
    return (uint8_t)strtoul(digits, NULL, 16);
}

/* With both quotes. */
static size_t quoted_length(const parser *p, const char *start)
{
    if (*start != '"' || start[1 + strcspn(start + 1, "\"\n")] != '"')
        fail(p, "expected text between quotes");
    return 2 + strcspn(start + 1, "\"");
}

static const char *unquote(const parser *p, const char *start)
{
    char *string = arena_allocate(p->memory, quoted_length(p, start), 1), *end = string;
    for (const char *c = start + 1; *c != '"'; c += *c == '\\' ? 3 : 1)
        *end++ = *c == '\\' ? (char)hex_byte(p, c + 1) : *c;
    return string;
}

/* ---- Names ---- */

static ir_name parse_name(parser *p, char sigil)
{
    if (*p->at != sigil || (p->at[1] != '"' && !word_length(p->at + 1)))
        fail(p, "expected a name that starts with '%c'", sigil);
    ir_name name = {p->at, 1};
    if (p->at[1] == '"')
        name.length += quoted_length(p, p->at + 1);
    name.length += word_length(p->at + name.length);
    advance(p, name.length);
    return name;
}

static void *parse_reference(parser *p, ir_names *names, char sigil)
{
    ir_name name = parse_name(p, sigil);
    void *found = *ir_names_find(p->memory, names, name);
    if (!found) {
        p->at = name.start;
        fail(p, "%.*s is not defined", (int)name.length, name.start);
    }
    return found;
}

/* Gives the name for messages, and where to keep what the symbol stands for. */
static const char *parse_new_symbol(parser *p, ir_names *names, void ***place)
{
    ir_name symbol = parse_name(p, '@');
    *place = ir_names_find(p->memory, names, symbol);
    if (**place)
        fail(p, "%.*s is defined twice", (int)symbol.length, symbol.start);
    if (symbol.start[1] == '"')
        return unquote(p, symbol.start + 1);
    char *name = arena_copy(p->memory, symbol.start + 1, symbol.length - 1);
    name[strcspn(name, ".")] = '\0';
    return name;
}

static void define(parser *p, ir_name name, ir_node *node)
{
    *ir_names_find(p->memory, &p->values, name) = node;
}

/* definition: %name [":" type] */
static definition parse_definition(parser *p)
{
    definition value = {parse_name(p, '%'), IR_VOID};
    if (accept(p, ":"))
        value.type = parse_type(p);
    return value;
}

static ir_type known_type(const parser *p, definition value)
{
    if (value.type == IR_VOID)
        fail(p, "%.*s needs a type", (int)value.name.length, value.name.start);
    return value.type;
}

/* ---- Operands ---- */

static uint64_t parse_float(parser *p, ir_type type, uint64_t largest)
{
    if (accept(p, "nan")) {
        if (!accept(p, "("))
            return ir_bits_from_double(type, NAN);
        uint64_t bits = parse_number(p, largest);
        expect(p, ")");
        return bits;
    }
    char *end;
    uint64_t bits = ir_read_float(p->memory, type, p->at, &end);
    if (end == p->at || at_line_end(p) || word_length(end))
        fail(p, "expected a number");
    advance(p, (size_t)(end - p->at));
    return bits;
}

static uint64_t parse_constant(parser *p, ir_type type)
{
    uint64_t largest = UINT64_MAX >> (64 - ir_type_bits(type));
    if (type == IR_BOOL)
        return parse_choice(p, (const char *[]){"false", "true", NULL}, "a bool");
    if (ir_is_float(type))
        return parse_float(p, type, largest);
    if (ir_is_pointer(type)) {
        expect(p, "null");
        return 0;
    }
    return accept(p, "-") ? -parse_number(p, largest / 2 + 1) : parse_number(p, largest);
}

/* operand: %value | @object | [type] constant */
static ir_node *parse_operand(parser *p, ir_type implied)
{
    if (*p->at == '%')
        return parse_reference(p, &p->values, '%');
    if (*p->at == '@')
        return ir_address(p->function, parse_reference(p, &p->objects, '@'));
    ir_type type = accept_type(p);
    if (type == IR_VOID)
        type = match(p, "true") || match(p, "false") ? IR_BOOL : implied;
    if (type == IR_VOID)
        fail(p, "expected a value, or a constant after its type");
    if (accept(p, "undefined"))
        return ir_undefined(p->function, type);
    return ir_constant(p->function, type, parse_constant(p, type));
}

static void parse_operands(parser *p, ir_node *node)
{
    if (*p->at != '%' && (at_line_end(p) || *p->at == '{' || *p->at == ')' || match(p, "at") ||
                          match(p, "exact") || match(p, "volatile") || match(p, "align")))
        return;
    do {
        ir_type implied = ir_implied_type(node, node->operands.count);
        ir_add_operand(p->function, node, parse_operand(p, implied));
    } while (accept(p, ","));
}

/* parameters: "(" [definition ["=" operand] {"," ...}] ")", with operands only in a loop. */
static void parse_parameters(parser *p, ir_node *owner)
{
    definitions list = {0};
    expect(p, "(");
    while (!accept(p, ")")) {
        if (list.count)
            expect(p, ",");
        definition parameter = parse_definition(p);
        if (owner->op == IR_LOOP) {
            expect(p, "=");
            ir_node *first = parse_operand(p, parameter.type);
            ir_add_operand(p->function, owner, first);
            if (parameter.type == IR_VOID)
                parameter.type = first->type;
        }
        ir_add_parameter(p->function, owner, known_type(p, parameter));
        LIST_PUSH(p->memory, &list, parameter);
    }
    for (size_t i = 0; i < list.count; i++)
        define(p, list.items[i].name, owner->parameters.items[i]);
}

/* ---- Operations ---- */

/* location: [file ":"] line ":" column */
static ir_location parse_location(parser *p)
{
    uint64_t file = 0, line = parse_number(p, UINT32_MAX);
    expect(p, ":");
    uint64_t column = parse_number(p, UINT32_MAX);
    if (accept(p, ":")) {
        file = line;
        line = column;
        column = parse_number(p, UINT32_MAX);
    }
    if (file > UINT16_MAX || column > UINT16_MAX)
        fail(p, "the number is too large");
    return (ir_location){(uint32_t)line, (uint16_t)column, (uint16_t)file};
}

/* suffixes: {"align" number | "volatile" | "exact" | "at" location} */
static void parse_suffixes(parser *p, ir_node *node)
{
    node->alignment = (uint16_t)ir_implied_alignment(node);
    for (;;) {
        if (accept(p, "at"))
            node->location = parse_location(p);
        else if (accept(p, "align"))
            node->alignment = (uint16_t)parse_number(p, UINT16_MAX);
        else if (accept(p, "volatile"))
            node->is_volatile = true;
        else if (accept(p, "exact"))
            node->is_exact = true;
        else
            return;
    }
}

static const ir_op_info *parse_operation_name(parser *p)
{
    ir_name name = {p->at, word_length(p->at)};
    const ir_op_info *info = *ir_names_find(p->memory, &p->operations, name);
    if (!info)
        fail(p, "expected an operation");
    advance(p, name.length);
    return info;
}

/* What stands between an operation's name and its suffixes. */
static void parse_arguments(parser *p, ir_node *node)
{
    if (*p->at == '$' && node->body) {
        define(p, parse_name(p, '$'), node);
    } else if ((node->op == IR_BREAK || node->op == IR_CONTINUE) && !node->target) {
        node->target = *p->at == '$' ? parse_reference(p, &p->values, '$') : node->region->owner;
    } else if (ir_index_words(node->op)) {
        node->index = parse_choice(p, ir_index_words(node->op), "one of the operation's kinds");
    } else if (node->op == IR_VARIABLE) {
        node->object = parse_reference(p, &p->objects, '@');
    } else if (node->op == IR_FENCE || node->op == IR_BARRIER) {
        for (unsigned bit = 0; ir_fence_words[bit]; bit++)
            node->index |= (uint32_t)accept(p, ir_fence_words[bit]) << bit;
    }
    if (node->op == IR_CALL) {
        node->callee = parse_reference(p, &p->functions, '@');
        expect(p, "(");
        parse_operands(p, node);
        expect(p, ")");
    } else if (node->op == IR_LOOP && *p->at == '(') {
        parse_parameters(p, node);
    } else {
        parse_operands(p, node);
    }
}

/* Void if the text has to give it. */
static ir_type infer_type(const ir_node *node)
{
    ir_signature signature = ir_ops[node->op].signature;
    if (signature == IR_SIGNATURE_INT_COMPARE || signature == IR_SIGNATURE_FLOAT_COMPARE)
        return IR_BOOL;
    if (node->op == IR_LOCAL_ID || node->op == IR_GROUP_ID)
        return IR_I32;
    if (node->op == IR_QUERY)
        return IR_I64;
    if (node->op == IR_VARIABLE)
        return IR_PRIVATE;
    if (signature == IR_SIGNATURE_CONVERT || node->op == IR_LOAD || !node->operands.count)
        return IR_VOID;
    return ir_operand(node, node->op == IR_OFFSET ? 0 : node->operands.count - 1)->type;
}

static void parse_regions(parser *p, ir_node *construct);

/* node: [definition {"," definition} "="] operation arguments suffixes [regions] */
static void parse_node(parser *p, ir_region *region)
{
    definitions values = {0};
    if (*p->at == '%') {
        do
            LIST_PUSH(p->memory, &values, parse_definition(p));
        while (accept(p, ","));
        expect(p, "=");
    }
    bool returns = accept(p, "return");
    ir_op op = returns ? IR_BREAK : (ir_op)(parse_operation_name(p) - ir_ops);
    ir_node *node = ir_node_create(p->function, op, IR_VOID);
    ir_insert(region, NULL, node);
    if (returns)
        node->target = p->function->body;

    bool is_value = values.count == 1 && !node->body && op != IR_CALL && op != IR_LOAD_WIDE;
    if (is_value)
        node->type = values.items[0].type;
    for (size_t i = 0; !is_value && i < values.count; i++)
        ir_add_result(p->function, node, known_type(p, values.items[i]));
    parse_arguments(p, node);
    if (is_value && node->type == IR_VOID)
        node->type = known_type(p, (definition){values.items[0].name, infer_type(node)});
    parse_suffixes(p, node);
    if (node->body)
        parse_regions(p, node);
    for (size_t i = 0; i < values.count; i++)
        define(p, values.items[i].name, is_value ? node : node->results.items[i]);
    end_line(p);
}

static void add_implied_break(parser *p, ir_region *region)
{
    ir_node *owner = region->owner;
    if (ir_implies_break(owner) && !(region->last && ir_has(region->last, IR_TERMINATOR))) {
        ir_builder builder = {p->function, region, NULL, owner->location, owner->is_exact};
        ir_build_jump(&builder, IR_BREAK, owner, NULL, 0);
    }
}

static void parse_region(parser *p, ir_region *region)
{
    expect(p, "{");
    skip_lines(p);
    while (!accept(p, "}"))
        parse_node(p, region);
}

/* regions: "{" {node} "}" ["else" "{" {node} "}"] */
static void parse_regions(parser *p, ir_node *construct)
{
    if (p->depth++ > IR_MAX_DEPTH)
        fail(p, "constructs are nested over %d deep", IR_MAX_DEPTH);
    parse_region(p, construct->body);
    add_implied_break(p, construct->body);
    if (construct->otherwise) {
        if (accept(p, "else"))
            parse_region(p, construct->otherwise);
        add_implied_break(p, construct->otherwise);
    }
    p->depth--;
}

/* ---- Declarations ---- */

static void skip_body(parser *p)
{
    expect(p, "{");
    for (size_t depth = 1; depth;) {
        p->at += strcspn(p->at, "{}\"/");
        if (!*p->at)
            fail(p, "expected '}'");
        depth += (size_t)((*p->at == '{') - (*p->at == '}'));
        if (*p->at == '"')
            advance(p, quoted_length(p, p->at));
        else
            advance(p, match(p, "//") ? 0 : 1);
    }
}

/* function: "function" @name parameters ["->" "(" types ")"] ["never_inline"] suffixes regions */
static unread_body parse_function(parser *p)
{
    void **place;
    p->function = ir_function_create(p->module, parse_new_symbol(p, &p->functions, &place));
    *place = p->function;
    p->values = (ir_names){0};
    ir_node *body = p->function->body;
    parse_parameters(p, body);
    if (accept(p, "->")) {
        expect(p, "(");
        do
            ir_add_result(p->function, body, parse_type(p));
        while (accept(p, ","));
        expect(p, ")");
    }
    p->function->never_inline = accept(p, "never_inline");
    parse_suffixes(p, body);
    unread_body unread = {p->at, p->values};
    skip_body(p);
    return unread;
}

static const uint8_t *parse_data(parser *p, uint64_t bytes)
{
    uint8_t *data = ARENA_ARRAY(p->memory, uint8_t, bytes);
    for (uint64_t i = 0; i < bytes; i++) {
        skip_lines(p);
        data[i] = hex_byte(p, p->at);
        advance(p, 2);
    }
    skip_lines(p);
    expect(p, "}");
    return data;
}

/* object: kind @name space (binding | size "bytes") "align" number ["{" {byte} "}"] */
static void parse_object(parser *p)
{
    ir_object_kind kind = parse_choice(p, ir_object_kind_words, "a declaration");
    void **place;
    const char *name = parse_new_symbol(p, &p->objects, &place);
    ir_object *object = ir_object_create(p->module, kind, parse_type(p), name, 0, 0);
    *place = object;
    if (kind == IR_OBJECT_BINDING) {
        object->binding = (uint32_t)parse_number(p, UINT32_MAX);
    } else {
        object->bytes = parse_number(p, UINT64_MAX);
        expect(p, "bytes");
    }
    expect(p, "align");
    object->alignment = (uint32_t)parse_number(p, UINT32_MAX);
    if (accept(p, "{"))
        object->data = parse_data(p, object->bytes);
}

/* kernel: "kernel" @name "group" x y z ["small_buffers"] ["disjoint_buffers"] */
static void parse_kernel(parser *p)
{
    p->module->kernel = parse_reference(p, &p->functions, '@');
    expect(p, "group");
    for (int axis = 0; axis < 3; axis++)
        p->module->group_size[axis] = (uint32_t)parse_number(p, UINT32_MAX);
    p->module->small_buffers = accept(p, "small_buffers");
    p->module->disjoint_buffers = accept(p, "disjoint_buffers");
    end_line(p);
}

ir_module *ir_parse(arena *memory, const char *source)
{
    parser p = {
        .memory = memory, .source = source, .at = source, .module = ir_module_create(memory)};
    for (const ir_op_info *info = ir_ops; info < ir_ops + IR_OP_COUNT; info++) {
        ir_name name = {info->name, strlen(info->name)};
        *ir_names_find(memory, &p.operations, name) = (void *)info;
    }
    LIST(unread_body) bodies = {0};
    const char *kernel = NULL;
    advance(&p, 0);
    accept(&p, "\xef\xbb\xbf");
    for (skip_lines(&p); *p.at; end_line(&p)) {
        if (accept(&p, "function")) {
            LIST_PUSH(memory, &bodies, parse_function(&p));
        } else if (accept(&p, "file")) {
            LIST_PUSH(memory, &p.module->files, unquote(&p, p.at));
            advance(&p, quoted_length(&p, p.at));
        } else if (accept(&p, "kernel")) {
            if (kernel)
                fail(&p, "a module has only one kernel");
            kernel = p.at;
            p.at += strcspn(p.at, "\n");
        } else {
            parse_object(&p);
        }
    }
    if (kernel) {
        p.at = kernel;
        parse_kernel(&p);
    }
    for (size_t i = 0; i < bodies.count; i++) {
        p.at = bodies.items[i].start;
        p.values = bodies.items[i].parameters;
        p.function = p.module->functions.items[i];
        parse_regions(&p, p.function->body);
    }
    return p.module;
}
