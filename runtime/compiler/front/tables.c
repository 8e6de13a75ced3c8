/* The contents of variables in constant memory.
 *
 * A table is plain bytes, which every target can hold, so a pointer in one cannot be an address.
 * All that tables point to is gathered in one more table, the pool, and a pointer is kept as one
 * more than its offset there, or as zero for null. Until the whole file has been read, it is kept
 * as one more than its object's id in the high half, and its offset in the low half. */
#include "compiler/front/lower.h"

#include <string.h>

static void write_bits(uint8_t *to, unsigned bytes, uint64_t bits)
{
    for (unsigned i = 0; i < bytes; i++)
        to[i] = (uint8_t)(bits >> 8 * i);
}

static uint64_t read_bits(const uint8_t *from, unsigned bytes)
{
    uint64_t bits = 0;
    while (bytes--)
        bits = bits << 8 | from[bytes];
    return bits;
}

static bool is_table_pointer(const type *t)
{
    return t->kind == TYPE_POINTER && type_ir(t) == IR_READ_ONLY;
}

/* ---- Defining a table ---- */

static _Noreturn void refuse_initializer(parser *p, const expression *value)
{
    parser_error(p, value->location, "the initializer of a constant must be known at compile time");
}

static const constant *require_constant(parser *p, const expression *value)
{
    const constant *lanes = evaluate(p->program, value);
    if (!lanes)
        refuse_initializer(p, value);
    return lanes;
}

static void write_pointer(parser *p, uint8_t *data, const expression *value)
{
    constant target = *require_constant(p, value);
    if (target.object ? target.object->kind != IR_OBJECT_TABLE : target.bits != 0)
        parser_error(p, value->location, "a pointer in a constant must point to another constant");
    uint64_t number = target.object ? target.object->id + 1 : 0;
    write_bits(data, sizeof number, number << 32 | (uint32_t)target.bits);
}

static void write_part(parser *p, uint8_t *data, const initializer_part *part)
{
    const expression *value = part->value;
    if (!value) {
        memset(data, 0, type_bytes(part->type));
    } else if (type_is_aggregate(part->type)) {
        if (value->kind != EXPRESSION_VARIABLE || !value->symbol->data)
            refuse_initializer(p, value);
        memcpy(data, value->symbol->data, type_bytes(part->type));
    } else if (is_table_pointer(part->type)) {
        write_pointer(p, data, value);
    } else {
        const constant *lanes = require_constant(p, value);
        if (lanes->object)
            refuse_initializer(p, value);
        unsigned bytes = ir_type_bytes(type_ir(part->type));
        for (unsigned i = 0; i < part->type->lanes; i++)
            write_bits(data + i * bytes, bytes, lanes[i].bits);
    }
}

static bool lies_in_union(const type *whole, uint64_t offset, const type *part)
{
    if (whole->kind == TYPE_ARRAY)
        return lies_in_union(whole->base, offset % type_bytes(whole->base), part);
    const record *layout = whole->record;
    if (!layout || layout == part->record)
        return false;
    size_t i = layout->fields.count - 1;
    while (layout->fields.items[i].offset > offset)
        i--;
    const field *member = &layout->fields.items[i];
    return layout->is_union || lies_in_union(member->type, offset - member->offset, part);
}

/* A union is copied as plain words, which would leave a pointer in it as an offset. */
static void check_union(parser *p, const type *whole, const initializer_part *part)
{
    if (!part->value || !type_holds_pointers(part->type) ||
        !lies_in_union(whole, part->offset, part->type))
        return;
    if (type_is_aggregate(part->type) || require_constant(p, part->value)->object)
        parser_error(p, part->value->location,
                     "a union in constant memory cannot hold a pointer; use a struct");
}

void define_table(parser *p, symbol *variable)
{
    const initializer *contents = variable->initializer;
    const type *t = variable->type;
    if (t->lanes)
        variable->value = require_constant(p, contents->parts.items[0].value);
    uint8_t *data = arena_allocate(p->memory, type_bytes(t) + 1, 1);
    for (size_t i = 0; i < contents->parts.count; i++) {
        const initializer_part *part = &contents->parts.items[i];
        write_part(p, data + part->offset, part);
        check_union(p, t, part);
    }
    variable->data = data;
    if (variable->object)
        fill_object(variable);
    if (type_holds_pointers(t))
        LIST_PUSH(p->memory, &p->program->tables_with_pointers, variable);
}

/* ---- The pool ---- */

static void require_defined(program *whole, const ir_object *table, ir_location location)
{
    if (!table->data)
        front_error(whole->state, location, "constant '%s' is declared but never defined",
                    table->name);
}

/* What a pointer to the start of the table is kept as. */
static uint64_t place_in_pool(program *whole, const ir_object *table)
{
    ir_object *pool = whole->pool;
    if (!whole->pool_places[table->id]) {
        uint64_t start = (pool->bytes + table->alignment - 1) & -(uint64_t)table->alignment;
        whole->pool_places[table->id] = start + 1;
        pool->bytes = start + table->bytes;
        if (pool->alignment < table->alignment)
            pool->alignment = table->alignment;
    }
    return whole->pool_places[table->id];
}

static void link_pointers(program *whole, const symbol *variable, const type *t, uint8_t *data)
{
    if (!type_holds_pointers(t))
        return;
    for (uint64_t i = 0; t->kind == TYPE_ARRAY && i < t->length; i++)
        link_pointers(whole, variable, t->base, data + i * type_bytes(t->base));
    for (size_t i = 0; t->record && !t->record->is_union && i < t->record->fields.count; i++) {
        const field *member = &t->record->fields.items[i];
        link_pointers(whole, variable, member->type, data + member->offset);
    }
    uint64_t kept = is_table_pointer(t) ? read_bits(data, sizeof kept) : 0;
    if (kept) {
        const ir_object *target = whole->state->module->objects.items[(kept >> 32) - 1];
        require_defined(whole, target, variable->location);
        write_bits(data, sizeof kept, place_in_pool(whole, target) + (int32_t)kept);
    }
}

void link_tables(program *whole)
{
    if (!whole->tables_with_pointers.count)
        return;
    arena *memory = whole->state->memory;
    ir_module *module = whole->state->module;
    whole->pool = ir_object_create(module, IR_OBJECT_TABLE, IR_READ_ONLY, "linked tables", 1, 1);
    whole->pool_places = ARENA_ARRAY(memory, uint64_t, whole->pool->id + 1);
    for (size_t i = 0; i < whole->tables_with_pointers.count; i++) {
        const symbol *variable = whole->tables_with_pointers.items[i];
        link_pointers(whole, variable, variable->type, (uint8_t *)variable->data);
    }
    uint8_t *data = arena_allocate(memory, whole->pool->bytes, 1);
    for (uint32_t id = 0; id < whole->pool->id; id++) {
        const ir_object *table = module->objects.items[id];
        if (whole->pool_places[id])
            memcpy(data + whole->pool_places[id] - 1, table->data, table->bytes);
    }
    whole->pool->data = data;
}

/* ---- Using tables ---- */

static ir_node *emit_pool_pointer(lowering *l, ir_node *kept)
{
    place start = make_place(&type_void, ir_address(l->builder.function, l->program->pool));
    ir_node *offset = emit_binary(l, IR_SUB, kept, emit_constant(l, IR_I64, 1));
    return element_place(l, start, offset).pointer;
}

ir_node *emit_address(lowering *l, ir_object *object)
{
    program *whole = l->program;
    if (l->function && object->kind == IR_OBJECT_TABLE)
        require_defined(whole, object, l->builder.location);
    if (whole->pool && object->id < whole->pool->id && whole->pool_places[object->id])
        return emit_pool_pointer(l, emit_constant(l, IR_I64, whole->pool_places[object->id]));
    return ir_address(l->builder.function, object);
}

bool is_kept_in_pool(const lowering *l, place from)
{
    return l->program->pool && from.pointer->type == IR_READ_ONLY && is_table_pointer(from.type);
}

ir_node *load_from_pool(lowering *l, place from)
{
    from.type = &type_ptrdiff;
    ir_node *kept = load(l, from)[0];
    return emit_select(l, emit_truth(l, kept), emit_pool_pointer(l, kept),
                       emit_constant(l, IR_READ_ONLY, 0));
}
