/* Types, constants and operations as text. */
#include "compiler/emit/emitter.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Larger numbers are more often patterns of bits than counts. */
enum { LARGEST_DECIMAL = 1 << 20 };

const char *emit_type(emitter *e, ir_type type)
{
    if (!e->dialect->types[type])
        arena_fail(e->memory, WEFT_ERROR_INTERNAL, "the type %s was not lowered for this target",
                   ir_type_name(type));
    e->used_types |= 1U << type;
    return e->dialect->types[type];
}

const char *emit_signed_type(emitter *e, ir_type type)
{
    e->used_types |= 1U << type;
    return e->dialect->signed_types[type];
}

/* Every binary operator is written with spaces around it. */
const char *emit_operand(emitter *e, const char *expression)
{
    int depth = 0;
    const char *c = expression;
    for (; *c && (depth || *c != ' '); c++)
        depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
    return *c || *expression == '-' ? arena_format(e->memory, "(%s)", expression) : expression;
}

const char *emit_cast_to(emitter *e, const char *type, const char *expression)
{
    if (e->dialect->constructor_casts)
        return arena_format(e->memory, "%s(%s)", type, expression);
    return arena_format(e->memory, "(%s)%s", type, emit_operand(e, expression));
}

/* Compilers differ in how they read subnormal literals. */
bool emit_has_literal(const emitter *e, ir_type type, uint64_t bits)
{
    if (!ir_is_float(type))
        return true;
    double value = ir_bits_to_double(type, bits);
    return e->dialect->suffixes[type] &&
           (value == 0 || (type == IR_F32 ? isnormal((float)value) : isnormal(value)));
}

static const char *float_constant(emitter *e, ir_type type, uint64_t bits)
{
    if (!emit_has_literal(e, type, bits)) {
        ir_type integer = ir_integer_type(ir_type_bytes(type));
        return emit_bitcast(e, type, integer, emit_number(e, integer, bits));
    }
    char digits[40];
    ir_format_float(e->memory, type, bits, digits);
    return arena_format(e->memory, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                        e->dialect->suffixes[type]);
}

const char *emit_number(emitter *e, ir_type type, uint64_t bits)
{
    const char *name = emit_type(e, type), *suffix = e->dialect->suffixes[type];
    if (type == IR_BOOL)
        return bits ? "true" : "false";
    if (ir_is_float(type))
        return float_constant(e, type, bits);
    if (ir_is_pointer(type))
        return emit_bitcast(e, type, IR_I64, emit_number(e, IR_I64, 0));
    if (!suffix)
        return emit_cast_to(e, name, arena_format(e->memory, "%" PRIu64, bits));
    return arena_format(e->memory, bits <= LARGEST_DECIMAL ? "%" PRIu64 "%s" : "0x%" PRIx64 "%s",
                        bits, suffix);
}

/* Between two integer types of one size, a cast undoes another. */
static const char *without_cast(emitter *e, ir_type type, const char *expression)
{
    const char *cast = arena_format(e->memory, "(%s)", emit_type(e, type));
    bool is_cast =
        strncmp(expression, cast, strlen(cast)) == 0 && emit_operand(e, expression) == expression;
    return is_cast ? expression + strlen(cast) : expression;
}

const char *emit_signed_value(emitter *e, const ir_node *value)
{
    const char *type = emit_signed_type(e, value->type);
    const char *suffix = e->dialect->signed_suffixes[value->type];
    if (value->op != IR_CONSTANT || value->bits == UINT64_C(1) << (ir_type_bits(value->type) - 1))
        return emit_cast_to(e, type, without_cast(e, value->type, emit_value(e, value)));
    const char *number =
        arena_format(e->memory, "%" PRId64 "%s", ir_bits_to_signed(value->type, value->bits),
                     suffix ? suffix : "");
    return suffix ? number : emit_cast_to(e, type, number);
}

/* Done on integers, because C gives no meaning to a pointer outside its object. */
static const char *moved_pointer(emitter *e, const ir_node *offset)
{
    const char *base = emit_bitcast(e, IR_I64, offset->type, emit_value(e, ir_operand(offset, 0)));
    emit_arguments arguments = {.texts = {base}, .values = {NULL, ir_operand(offset, 1)}};
    return emit_bitcast(e, offset->type, IR_I64, emit_template(e, "$0 + $u64($s1)", &arguments));
}

const char *emit_value(emitter *e, const ir_node *value)
{
    switch (value->op) {
    case IR_CONSTANT:
        return emit_number(e, value->type, value->bits);
    case IR_UNDEFINED:
        return emit_number(e, value->type, 0);
    case IR_ADDRESS:
    case IR_VARIABLE:
        return emit_cast_to(e, emit_type(e, value->type), emit_place_of(e, value).object->name);
    case IR_OFFSET:
        return moved_pointer(e, value);
    default:
        return e->values[value->id].is_inline ? emit_operation(e, value, NULL)
                                              : e->values[value->id].name;
    }
}

const char *emit_list(emitter *e, ir_node *const *values, size_t count)
{
    text list = {.memory = e->memory};
    for (size_t i = 0; i < count; i++)
        text_print(&list, "%s%s", i ? ", " : "", emit_value(e, values[i]));
    return count ? list.data : "";
}

static const emit_rule *find_rule(const emitter *e, const ir_node *node, ir_type type)
{
    const emit_rule *const tables[] = {e->dialect->rules, emit_common_rules};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const emit_rule *rule = tables[i]; rule->text; rule++) {
            if (rule->op == node->op && (rule->types >> type & 1) &&
                (!rule->results || (rule->results >> node->type & 1)) &&
                (node->op != IR_ATOMIC || rule->atomic == node->index) &&
                (!rule->applies || rule->applies(e, node)))
                return rule;
        }
    }
    arena_fail(e->memory, WEFT_ERROR_INTERNAL, "%s on %s was not lowered for this target",
               ir_ops[node->op].name, ir_type_name(type));
}

unsigned emit_lacking_atomics(const emit_dialect *dialect)
{
    unsigned lacking = (1U << IR_ATOMIC_COUNT) - 1;
    for (const emit_rule *rule = dialect->rules; rule->text; rule++) {
        if (rule->op == IR_ATOMIC)
            lacking &= ~(1U << rule->atomic);
    }
    return lacking;
}

/* Makes a function of a rule's statements, and returns a template that calls it. */
static const char *define_helper(emitter *e, const emit_rule *rule, const ir_node *node,
                                 ir_type type)
{
    static const char *const calls[] = {"$0", "$0, $1", "$0, $1, $2"};
    static const char *const lists[] = {"$type a", "$type a, $type b", "$type a, $type b, $type c"};
    size_t last = (node->operands.count > 1) + (node->operands.count > 2);
    const char *name = arena_format(e->memory, "%s_%s", ir_ops[node->op].name, ir_type_name(type));
    if (ir_ops[node->op].signature == IR_SIGNATURE_CONVERT)
        name = arena_format(e->memory, "%s_%s", name, ir_type_name(node->type));

    text definition = {.memory = e->memory};
    text_print(&definition, "%s$result %s(%s)\n{\n", e->dialect->function_prefix, name,
               lists[last]);
    for (const char *line = rule->text; *line;) {
        int length = (int)strcspn(line, "\n");
        text_print(&definition, "    %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    text_print(&definition, "}");
    emit_arguments parameters = {type, node->type, .texts = {"a", "b", "c"}};
    emit_require(e, emit_template(e, definition.data, &parameters));
    return arena_format(e->memory, "%s(%s)", name, calls[last]);
}

static const char *apply_rule(emitter *e, const ir_node *node, const emit_arguments *arguments)
{
    const emit_rule *rule = find_rule(e, node, arguments->type);
    if (rule->support)
        emit_require(e, emit_template(e, rule->support, arguments));
    bool is_helper = rule->text[strlen(rule->text) - 1] == ';';
    return emit_template(e, is_helper ? define_helper(e, rule, node, arguments->type) : rule->text,
                         arguments);
}

const char *emit_bitcast(emitter *e, ir_type to, ir_type from, const char *expression)
{
    ir_node operand = {.op = IR_UNDEFINED, .type = from}, *operands[] = {&operand};
    ir_node node = {.op = IR_BITCAST, .type = to, .operands = {operands, 1, 1}};
    return apply_rule(e, &node, &(emit_arguments){from, to, .texts = {expression}});
}

const char *emit_operation(emitter *e, const ir_node *node, const char *place)
{
    if (node->op == IR_LOCAL_ID)
        return e->dialect->local_ids[node->index];
    if (node->op == IR_GROUP_ID)
        return e->dialect->group_ids[node->index];
    size_t count = node->operands.count;
    emit_arguments arguments = {ir_operand(node, count - 1)->type, node->type, .texts = {place}};
    for (size_t i = 0; i < count; i++)
        arguments.values[i] = ir_operand(node, i);
    if (node->op == IR_ATOMIC && e->dialect->pointers)
        arguments.space = e->dialect->pointers->spaces[ir_operand(node, 0)->type];
    return apply_rule(e, node, &arguments);
}
