/* What the accesses say about each object, and where in it they fall. */
#include "compiler/emit/emitter.h"

#include <inttypes.h>
#include <string.h>

enum { TABLE_LINE_LENGTH = 96 };

static emit_object *object_at(const emitter *e, const ir_node *base)
{
    if (base->op == IR_VARIABLE)
        return e->values[base->id].variable;
    return base->op == IR_ADDRESS ? &e->objects[base->object->id] : NULL;
}

emit_place emit_place_of(const emitter *e, const ir_node *pointer)
{
    emit_place place = {0};
    uint64_t displacement = 0;
    for (; pointer->op == IR_OFFSET; pointer = ir_operand(pointer, 0)) {
        const ir_node *by = ir_operand(pointer, 1);
        if (by->op == IR_CONSTANT)
            displacement += (uint64_t)ir_bits_to_signed(by->type, by->bits);
        else if (place.amount)
            break;
        else
            place.amount = by;
    }
    place.base = pointer;
    place.object = object_at(e, pointer);
    place.displacement = (int64_t)displacement;
    return place;
}

static const char *plus(emitter *e, const char *expression, int64_t number)
{
    if (!number)
        return expression;
    return arena_format(e->memory, "%s %c %" PRIu64, emit_operand(e, expression),
                        number < 0 ? '-' : '+', number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* The displacement stays outside the shift where it can, so that it becomes part of the
 * instruction and neighbouring accesses share the rest. */
const char *emit_index(emitter *e, const emit_place *place, unsigned bytes)
{
    int64_t whole = place->displacement / bytes, rest = place->displacement % bytes;
    if (!place->amount)
        return arena_format(e->memory, "%" PRId64, whole);
    const char *index = plus(e, emit_signed_value(e, place->amount), rest);
    if (bytes > 1)
        index = arena_format(e->memory, "%s >> %d", emit_operand(e, index), __builtin_ctz(bytes));
    return plus(e, index, whole);
}

/* Notes what a node does to the objects that start at nodes of kind `op`. */
static void note_node(const emitter *e, const ir_node *node, ir_op op)
{
    for (size_t i = 0; i < node->operands.count; i++) {
        const ir_node *base = ir_pointer_base(ir_operand(node, i));
        if (base->op != op)
            continue;
        emit_object *object = object_at(e, base);
        object->is_used = true;
        if (i == 0 && ir_is_access(node)) {
            ir_type type = ir_access_type(node);
            object->accessed_types |= 1U << type;
            object->element = object->accessed_types == 1U << type ? type : IR_VOID;
        }
    }
}

/* Buffers that may overlap are as one object. */
static ir_type array_element(const emitter *e, const emit_object *object)
{
    ir_type element = object->element ? object->element : IR_I8;
    ir_object_kind kind = object->object->kind;
    if (kind == IR_OBJECT_BINDING && !e->module->disjoint_buffers) {
        for (size_t i = 0; i < e->module->objects.count; i++) {
            const emit_object *other = &e->objects[i];
            if (other->object->kind == kind && other->element && other->element != element)
                return IR_I8;
        }
    }
    for (uint64_t i = 0; kind == IR_OBJECT_TABLE && i < emit_length(object, element); i++) {
        if (!emit_has_literal(e, element, emit_table_bits(object, element, i)))
            return IR_I8;
    }
    return kind == IR_OBJECT_CONSTANTS ? IR_I64 : element;
}

static const char *object_name(emitter *e, const ir_object *object, uint32_t number)
{
    static const char letters[] = {[IR_OBJECT_VARIABLE] = 'p',
                                   [IR_OBJECT_SHARED] = 's',
                                   [IR_OBJECT_TABLE] = 't',
                                   [IR_OBJECT_BINDING] = 'b'};
    if (object->kind == IR_OBJECT_CONSTANTS)
        return e->dialect->pointers ? "arguments.words" : "arguments";
    return emit_identifier(e, arena_format(e->memory, "%c%u", letters[object->kind], number),
                           object->name);
}

void emit_find_objects(emitter *e)
{
    const ir_module *module = e->module;
    e->objects = ARENA_ARRAY(e->memory, emit_object, module->objects.count);
    for (size_t i = 0; i < module->objects.count; i++) {
        const ir_object *object = module->objects.items[i];
        uint32_t number = object->kind == IR_OBJECT_BINDING ? object->binding : object->id;
        e->objects[i] = (emit_object){object, .name = object_name(e, object, number)};
    }
    for (size_t i = 0; i < module->functions.count; i++) {
        IR_FOR_EACH (node, module->functions.items[i]->body) {
            note_node(e, node, IR_ADDRESS);
            e->communicates |= node->op == IR_BARRIER || node->op == IR_FENCE ||
                               node->op == IR_ATOMIC || node->is_volatile;
        }
    }
    for (size_t i = 0; i < module->objects.count; i++)
        e->objects[i].array_element = array_element(e, &e->objects[i]);
}

void emit_find_variables(emitter *e)
{
    LIST(emit_object *) variables = {0};
    IR_FOR_EACH (node, e->function->body) {
        note_node(e, node, IR_VARIABLE);
        if (node->op != IR_VARIABLE)
            continue;
        emit_object *variable = e->values[node->id].variable = ARENA_NEW(e->memory, emit_object);
        variable->object = node->object;
        variable->name = object_name(e, node->object, (uint32_t)variables.count);
        LIST_PUSH(e->memory, &variables, variable);
    }
    for (size_t i = 0; i < variables.count; i++) {
        variables.items[i]->array_element = array_element(e, variables.items[i]);
        if (variables.items[i]->is_used)
            e->dialect->declare(e, variables.items[i]);
    }
}

uint64_t emit_length(const emit_object *object, ir_type element)
{
    uint64_t bytes = object->object->bytes;
    return bytes ? (bytes - 1) / ir_type_bytes(element) + 1 : 1;
}

uint64_t emit_table_bits(const emit_object *table, ir_type element, uint64_t index)
{
    uint64_t bits = 0, start = index * ir_type_bytes(element);
    for (unsigned i = 0; i < ir_type_bytes(element) && start + i < table->object->bytes; i++)
        bits |= (uint64_t)table->object->data[start + i] << (8 * i);
    return bits;
}

const char *emit_table_values(emitter *e, const emit_object *table, ir_type element)
{
    text out = {.memory = e->memory};
    size_t line_start = 0;
    text_print(&out, "   ");
    for (uint64_t i = 0, count = emit_length(table, element); i < count; i++) {
        uint64_t bits = emit_table_bits(table, element, i);
        bool is_bare = element < IR_I32 && !e->dialect->constructor_casts;
        const char *value =
            is_bare ? arena_format(e->memory, "%" PRIu64, bits) : emit_number(e, element, bits);
        if (out.length - line_start + strlen(value) > TABLE_LINE_LENGTH) {
            line_start = out.length;
            text_print(&out, "\n   ");
        }
        text_print(&out, " %s%s", value, i + 1 < count ? "," : "\n");
    }
    return out.data;
}

static const emit_object *find_object(const emitter *e, ir_object_kind kind, uint32_t binding)
{
    const emit_object *each = e->objects;
    while (each->object->kind != kind || each->object->binding != binding)
        each++;
    return each;
}

const emit_object *emit_binding(const emitter *e, uint32_t number)
{
    return find_object(e, IR_OBJECT_BINDING, number);
}

const emit_object *emit_constants(const emitter *e)
{
    return find_object(e, IR_OBJECT_CONSTANTS, 0);
}
