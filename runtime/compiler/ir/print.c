/* Writes a module as text, in the form that syntax.h shows. */
#include "compiler/ir/syntax.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    DEEPEST_INDENT = 32, /* Keeps the text's size linear in the module's. */
    BYTES_PER_LINE = 32,
    LARGEST_DECIMAL = 1 << 24 /* Larger integers tend to be masks, which read better in hex. */
};

typedef struct printer {
    text out;
    const char **objects, **functions; /* Their symbols, by id. */
    const ir_function *function;
    /* By node id: a value's number or a construct's label, plus one. Zero if it has none. */
    uint32_t *numbers;
    uint32_t value_count, label_count;
} printer;

static void put(printer *p, const char *string)
{
    text_append(&p->out, string, strlen(string));
}

/* Most of the text is these, and printf is several times slower. */
static void put_number(printer *p, const char *prefix, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    put(p, prefix);
    text_append(&p->out, digits + start, sizeof digits - start);
}

static void put_word(printer *p, const char *word)
{
    put(p, " ");
    put(p, word);
}

static void put_indent(printer *p, unsigned depth)
{
    for (unsigned i = 0; i < depth && i < DEEPEST_INDENT; i++)
        put(p, "    ");
}

static void append_quoted(text *out, const char *string)
{
    text_append(out, "\"", 1);
    for (; *string; string++) {
        if ((unsigned char)*string < ' ' || *string == '"' || *string == '\\')
            text_print(out, "\\%02x", (unsigned char)*string);
        else
            text_append(out, string, 1);
    }
    text_append(out, "\"", 1);
}

static const char *make_symbol(arena *memory, ir_names *taken, const char *name, size_t id)
{
    size_t plain = 0;
    while (ir_is_name_character(name[plain]))
        plain++;
    text symbol = {.memory = memory};
    text_append(&symbol, "@", 1);
    if (plain > 0 && !name[plain])
        text_append(&symbol, name, plain);
    else
        append_quoted(&symbol, name);
    void **first = ir_names_find(memory, taken, (ir_name){name, strlen(name)});
    if (*first)
        text_print(&symbol, ".%zu", id);
    *first = symbol.data;
    return symbol.data;
}

static void print_float(printer *p, ir_type type, uint64_t bits)
{
    double value = ir_bits_to_double(type, bits);
    if (bits == ir_bits_from_double(type, NAN)) {
        put(p, "nan");
    } else if (isnan(value)) {
        text_print(&p->out, "nan(0x%" PRIx64 ")", bits);
    } else if (isinf(value)) {
        put(p, value < 0 ? "-inf" : "inf");
    } else {
        char digits[40];
        ir_format_float(p->out.memory, type, bits, digits);
        put(p, digits);
        put(p, strpbrk(digits, ".e") ? "" : ".0");
    }
}

static void print_constant(printer *p, ir_type type, uint64_t bits)
{
    int64_t number = ir_bits_to_signed(type, bits);
    if (type == IR_BOOL)
        put(p, bits ? "true" : "false");
    else if (ir_is_float(type))
        print_float(p, type, bits);
    else if (ir_is_pointer(type) && bits == 0)
        put(p, "null");
    else if (number < -LARGEST_DECIMAL || number > LARGEST_DECIMAL)
        text_print(&p->out, "0x%" PRIx64, bits);
    else
        put_number(p, number < 0 ? "-" : "", (uint64_t)(number < 0 ? -number : number));
}

/* Broken code still prints, since that is when one wants to see it. */
static void print_reference(printer *p, const char *sigil, const ir_node *node)
{
    if (node->id < p->function->node_count && p->numbers[node->id])
        put_number(p, sigil, p->numbers[node->id] - 1);
    else
        text_print(&p->out, "%sunknown", sigil);
}

static void print_operand(printer *p, const ir_node *node, size_t index)
{
    const ir_node *operand = ir_operand(node, index);
    if (!ir_has(operand, IR_FLOATING)) {
        print_reference(p, "%", operand);
        return;
    }
    if (operand->op == IR_ADDRESS) {
        put(p, p->objects[operand->object->id]);
        return;
    }
    if (operand->type != ir_implied_type(node, index)) {
        put(p, ir_type_name(operand->type));
        put(p, " ");
    }
    if (operand->op == IR_UNDEFINED)
        put(p, "undefined");
    else
        print_constant(p, operand->type, operand->bits);
}

static void print_operands(printer *p, const ir_node *node, const char *before_first)
{
    for (size_t i = 0; i < node->operands.count; i++) {
        put(p, i ? ", " : before_first);
        print_operand(p, node, i);
    }
}

static void print_definition(printer *p, const ir_node *value)
{
    p->numbers[value->id] = ++p->value_count;
    print_reference(p, "%", value);
    put(p, ": ");
    put(p, ir_type_name(value->type));
}

/* With a loop's first values. */
static void print_parameters(printer *p, const ir_node *owner)
{
    put(p, "(");
    for (size_t i = 0; i < owner->parameters.count; i++) {
        put(p, i ? ", " : "");
        print_definition(p, owner->parameters.items[i]);
        if (i < owner->operands.count) {
            put(p, " = ");
            print_operand(p, owner, i);
        }
    }
    put(p, ")");
}

static void print_suffixes(printer *p, const ir_node *node)
{
    if (node->alignment != ir_implied_alignment(node))
        put_number(p, " align ", node->alignment);
    if (node->is_volatile)
        put(p, " volatile");
    if (node->is_exact)
        put(p, " exact");
    ir_location at = node->location;
    if (at.file)
        put_number(p, " at ", at.file);
    if (at.file || at.line || at.column) {
        put_number(p, at.file ? ":" : " at ", at.line);
        put_number(p, ":", at.column);
    }
}

static bool is_return(const printer *p, const ir_node *node)
{
    return node->op == IR_BREAK && node->target == p->function->body;
}

static bool needs_label(const printer *p, const ir_node *node)
{
    return (node->op == IR_BREAK || node->op == IR_CONTINUE) && !is_return(p, node) &&
           node->target != node->region->owner;
}

static bool is_implied(const ir_node *node)
{
    const ir_node *owner = node->region->owner;
    return node->op == IR_BREAK && node->target == owner && !node->next &&
           ir_implies_break(owner) && node->operands.count == 0 &&
           node->is_exact == owner->is_exact &&
           memcmp(&node->location, &owner->location, sizeof node->location) == 0;
}

/* What stands between an operation's name and its suffixes. */
static void print_arguments(printer *p, const ir_node *node)
{
    if (ir_has(node, IR_CONSTRUCT) && p->numbers[node->id]) {
        p->numbers[node->id] = ++p->label_count;
        print_reference(p, " $", node);
    } else if (needs_label(p, node)) {
        print_reference(p, " $", node->target);
    } else if (ir_index_words(node->op)) {
        put_word(p, ir_index_words(node->op)[node->index]);
    } else if (node->op == IR_VARIABLE) {
        put_word(p, p->objects[node->object->id]);
    } else if (node->op == IR_FENCE || node->op == IR_BARRIER) {
        for (unsigned bit = 0; ir_fence_words[bit]; bit++) {
            if (node->index >> bit & 1)
                put_word(p, ir_fence_words[bit]);
        }
    }
    if (node->op == IR_CALL) {
        put_word(p, p->functions[node->callee->id]);
        put(p, "(");
        print_operands(p, node, "");
        put(p, ")");
    } else if (node->parameters.count) {
        put(p, " ");
        print_parameters(p, node);
    } else {
        print_operands(p, node, " ");
    }
}

static void print_region(printer *p, const ir_region *region, unsigned depth);

static void print_node(printer *p, const ir_node *node, unsigned depth)
{
    put_indent(p, depth);
    if (node->type != IR_VOID)
        print_definition(p, node);
    for (size_t i = 0; i < node->results.count; i++) {
        put(p, i ? ", " : "");
        print_definition(p, node->results.items[i]);
    }
    if (node->type != IR_VOID || node->results.count)
        put(p, " = ");
    put(p, is_return(p, node) ? "return" : ir_ops[node->op].name);
    print_arguments(p, node);
    print_suffixes(p, node);
    if (node->body)
        print_region(p, node->body, depth);
    if (node->otherwise && !(node->otherwise->first && is_implied(node->otherwise->first))) {
        put(p, " else");
        print_region(p, node->otherwise, depth);
    }
    put(p, "\n");
}

static void print_region(printer *p, const ir_region *region, unsigned depth)
{
    put(p, " {\n");
    for (const ir_node *node = region->first; node; node = node->next) {
        /* After another terminator, the parser would not supply it. */
        if (!is_implied(node) || (node->previous && ir_has(node->previous, IR_TERMINATOR)))
            print_node(p, node, depth + 1);
    }
    put_indent(p, depth);
    put(p, "}");
}

static void print_function(printer *p, const ir_function *function)
{
    const ir_node *body = function->body;
    p->function = function;
    p->numbers = ARENA_ARRAY(p->out.memory, uint32_t, function->node_count);
    p->value_count = p->label_count = 0;
    IR_FOR_EACH (node, body) {
        if (needs_label(p, node) && node->target->id < function->node_count)
            p->numbers[node->target->id] = UINT32_MAX;
    }
    put(p, p->out.length ? "\nfunction" : "function");
    put_word(p, p->functions[function->id]);
    print_parameters(p, body);
    for (size_t i = 0; i < body->results.count; i++) {
        put(p, i ? ", " : " -> (");
        put(p, ir_type_name(body->results.items[i]->type));
    }
    put(p, body->results.count ? ")" : "");
    put(p, function->never_inline ? " never_inline" : "");
    print_suffixes(p, body);
    print_region(p, body->body, 0);
    put(p, "\n");
}

static void print_data(printer *p, const uint8_t *data, uint64_t bytes)
{
    static const char hex[] = "0123456789abcdef";
    bool one_line = bytes <= BYTES_PER_LINE / 2;
    put(p, " {");
    for (uint64_t i = 0; i < bytes; i++) {
        if (!one_line && i % BYTES_PER_LINE == 0)
            put(p, "\n   ");
        text_append(&p->out, (char[]){' ', hex[data[i] >> 4], hex[data[i] & 15]}, 3);
    }
    put(p, one_line ? " }" : "\n}");
}

static void print_object(printer *p, const ir_object *object)
{
    put(p, ir_object_kind_words[object->kind]);
    put_word(p, p->objects[object->id]);
    put_word(p, ir_type_name(object->space));
    if (object->kind == IR_OBJECT_BINDING) {
        put_number(p, " ", object->binding);
    } else {
        put_number(p, " ", object->bytes);
        put(p, " bytes");
    }
    put_number(p, " align ", object->alignment);
    if (object->data)
        print_data(p, object->data, object->bytes);
    put(p, "\n");
}

static void print_kernel(printer *p, const ir_module *module)
{
    put(p, "kernel");
    put_word(p, p->functions[module->kernel->id]);
    for (int axis = 0; axis < 3; axis++)
        put_number(p, axis ? " " : " group ", module->group_size[axis]);
    put(p, module->small_buffers ? " small_buffers" : "");
    put(p, module->disjoint_buffers ? " disjoint_buffers\n" : "\n");
}

const char *ir_print(const ir_module *module, arena *memory)
{
    printer p = {.out = {.memory = memory},
                 .objects = ARENA_ARRAY(memory, const char *, module->objects.count),
                 .functions = ARENA_ARRAY(memory, const char *, module->functions.count)};
    ir_names objects = {0}, functions = {0};
    for (size_t i = 0; i < module->objects.count; i++)
        p.objects[i] = make_symbol(memory, &objects, module->objects.items[i]->name, i);
    for (size_t i = 0; i < module->functions.count; i++)
        p.functions[i] = make_symbol(memory, &functions, module->functions.items[i]->name, i);

    if (module->kernel)
        print_kernel(&p, module);
    for (size_t i = 0; i < module->files.count; i++) {
        put(&p, "file ");
        append_quoted(&p.out, module->files.items[i]);
        put(&p, "\n");
    }
    for (size_t i = 0; i < module->objects.count; i++)
        print_object(&p, module->objects.items[i]);
    for (size_t i = 0; i < module->functions.count; i++)
        print_function(&p, module->functions.items[i]);
    return p.out.data ? p.out.data : "";
}
