/* Places in memory: finding them, and loading, storing, copying and clearing what is there.
 *
 * Copies use the types of the fields, so that a variable which the source never puns is never
 * punned in the IR either. */
#include "compiler/front/lower.h"

/* A longer array is copied or cleared by a loop. */
enum { MAX_UNROLLED_ELEMENTS = 16, MAX_UNROLLED_BYTES = 256 };

place make_place(const type *t, ir_node *pointer)
{
    return (place){t, pointer, type_alignment(t), t->qualifiers.is_volatile, NULL};
}

/* The alignment of an address that is a multiple of `step` past one with `alignment`. */
static uint32_t align_after(uint32_t alignment, uint64_t step)
{
    return UINT32_C(1) << __builtin_ctzll(alignment | step);
}

static ir_node *emit_offset(lowering *l, ir_node *pointer, ir_node *bytes)
{
    if (bytes->op == IR_CONSTANT && !bytes->bits)
        return pointer;
    if (bytes->op == IR_CONSTANT && pointer->op == IR_OFFSET &&
        ir_operand(pointer, 1)->op == IR_CONSTANT)
        return emit_offset(l, ir_operand(pointer, 0),
                           emit_binary(l, IR_ADD, ir_operand(pointer, 1), bytes));
    return ir_build(&l->builder, IR_OFFSET, pointer->type, (ir_node *[]){pointer, bytes}, 2);
}

static place part_place(lowering *l, place whole, const type *t, uint64_t offset)
{
    return (place){t, emit_offset(l, whole.pointer, emit_constant(l, IR_I64, offset)),
                   align_after(whole.alignment, offset),
                   whole.is_volatile || t->qualifiers.is_volatile, NULL};
}

place element_place(lowering *l, place first, ir_node *index)
{
    uint64_t stride = type_bytes(first.type);
    if (index->op == IR_CONSTANT)
        return part_place(l, first, first.type, index->bits * stride);
    if (stride != 1)
        index = emit_binary(l, IR_MUL, index, emit_constant(l, IR_I64, stride));
    first.pointer = emit_offset(l, first.pointer, index);
    first.alignment = align_after(first.alignment, stride);
    return first;
}

static ir_object *make_object(lowering *l, ir_object_kind kind, ir_type space, const char *name,
                              const type *t, uint32_t alignment)
{
    uint64_t bytes = type_bytes(t);
    return ir_object_create(l->program->state->module, kind, space, name, bytes ? bytes : 1,
                            alignment);
}

place make_temporary(lowering *l, const type *t, const char *name)
{
    ir_object *shape = make_object(l, IR_OBJECT_VARIABLE, IR_PRIVATE, name, t, type_alignment(t));
    return make_place(type_plain(t), ir_build_variable(&l->builder, shape));
}

static uint32_t variable_alignment(const symbol *variable)
{
    uint32_t natural = type_alignment(variable->type);
    return variable->alignment > natural ? variable->alignment : natural;
}

void fill_object(const symbol *table)
{
    uint64_t bytes = type_bytes(table->type);
    table->object->bytes = !table->data ? 0 : bytes ? bytes : 1;
    table->object->alignment = variable_alignment(table);
    table->object->data = table->data;
}

static ir_object *variable_object(lowering *l, symbol *variable)
{
    if (variable->object)
        return variable->object;
    const char *name = variable->name ? variable->name->text : "literal";
    ir_type space = type_space(variable->type);
    ir_object_kind kind = space == IR_PRIVATE ? IR_OBJECT_VARIABLE
                          : space == IR_LOCAL ? IR_OBJECT_SHARED
                                              : IR_OBJECT_TABLE;
    variable->object =
        make_object(l, kind, space, name, variable->type, variable_alignment(variable));
    if (kind == IR_OBJECT_TABLE)
        fill_object(variable);
    return variable->object;
}

void allocate_variable(lowering *l, symbol *variable)
{
    locate(l, variable->location);
    variable->address = ir_build_variable(&l->builder, variable_object(l, variable));
}

place variable_place(lowering *l, symbol *variable)
{
    ir_node *address = variable->address;
    if (type_space(variable->type) != IR_PRIVATE)
        address = emit_address(l, variable_object(l, variable));
    place result = make_place(variable->type, address);
    result.alignment = variable_alignment(variable);
    return result;
}

static place lower_lane(lowering *l, const expression *e)
{
    place vector = lower_place(l, e->operands[0]);
    const expression *index = e->operands[1];
    ir_node *lane = emit_cast(l, lower_value(l, index)[0], index->type, &type_ptrdiff);
    vector.type = e->type;
    return element_place(l, vector, lane);
}

/* For a[i] where `a` is an array, or &a + i; otherwise NULL. */
static const expression *indexed_array(const expression *dereference)
{
    const expression *pointer = dereference->operands[0];
    bool is_indexed = pointer->kind == EXPRESSION_OFFSET && pointer->operation == TOKEN_PLUS &&
                      pointer->operands[0]->kind == EXPRESSION_ADDRESS;
    return is_indexed ? pointer->operands[0]->operands[0] : NULL;
}

/* An array in a packed struct is less aligned than the type of its elements says. */
static place lower_dereference(lowering *l, const expression *e)
{
    const expression *pointer = e->operands[0];
    if (!indexed_array(e))
        return make_place(e->type, lower_value(l, pointer)[0]);
    place array = lower_place(l, indexed_array(e));
    const expression *index = pointer->operands[1];
    ir_node *number = emit_cast(l, lower_value(l, index)[0], index->type, &type_ptrdiff);
    locate(l, e->location);
    return element_place(l, part_place(l, array, e->type, 0), number);
}

place lower_place(lowering *l, const expression *e)
{
    place whole;
    locate(l, e->location);
    switch (e->kind) {
    case EXPRESSION_COMPOUND:
        initialize_variable(l, e->symbol);
        return variable_place(l, e->symbol);
    case EXPRESSION_VARIABLE:
        return variable_place(l, e == l->read_variable && e->symbol->table ? e->symbol->table
                                                                           : e->symbol);
    case EXPRESSION_DEREFERENCE:
        return lower_dereference(l, e);
    case EXPRESSION_MEMBER:
        return part_place(l, lower_place(l, e->operands[0]), e->type, e->bits);
    case EXPRESSION_SWIZZLE:
        whole = lower_place(l, e->operands[0]);
        whole.type = e->type;
        whole.lanes = e->lanes;
        return whole;
    case EXPRESSION_LANE:
        return lower_lane(l, e);
    default:
        return lower_record(l, e);
    }
}

/* A known place in a table gives its contents at once. */
static bool read_table(lowering *l, place from, ir_node **values, unsigned count)
{
    const ir_node *base = from.pointer;
    uint64_t offset = 0;
    if (base->op == IR_OFFSET && ir_operand(base, 1)->op == IR_CONSTANT) {
        offset = ir_operand(base, 1)->bits;
        base = ir_operand(base, 0);
    }
    ir_type t = type_ir(from.type);
    unsigned bytes = ir_type_bytes(t);
    if (base->op != IR_ADDRESS || !base->object->data || from.is_volatile || ir_is_pointer(t) ||
        offset > base->object->bytes || count * bytes > base->object->bytes - offset)
        return false;
    for (unsigned lane = 0; lane < count; lane++) {
        uint64_t bits = 0;
        for (unsigned i = 0; i < bytes; i++)
            bits |= (uint64_t)base->object->data[offset++] << 8 * i;
        values[lane] = emit_constant(l, t, bits);
    }
    return true;
}

static ir_node *emit_access(lowering *l, ir_op op, ir_type result, place where)
{
    ir_node *access = ir_build(&l->builder, op, result, &where.pointer, 1);
    access->alignment = (uint16_t)where.alignment;
    access->is_volatile = where.is_volatile;
    return access;
}

/* The number of lanes from `first` on that are neighbours in memory, and in `run` their place. */
static unsigned find_run(lowering *l, place whole, unsigned first, place *run)
{
    *run = whole;
    if (!whole.lanes)
        return whole.type->lanes;
    if (whole.lanes[first] == SWIZZLE_NO_LANE)
        return 0;
    unsigned count = 1;
    while (first + count < whole.type->lanes &&
           whole.lanes[first + count] == whole.lanes[first] + count)
        count++;
    *run =
        part_place(l, whole, whole.type, whole.lanes[first] * ir_type_bytes(type_ir(whole.type)));
    return count;
}

ir_node **load(lowering *l, place from)
{
    if (is_kept_in_pool(l, from))
        return one_lane(l, load_from_pool(l, from));
    ir_type t = type_ir(from.type);
    ir_node **values = make_lanes(l, from.type->lanes);
    for (unsigned i = 0, count; i < from.type->lanes; i += count ? count : 1) {
        place run;
        count = find_run(l, from, i, &run);
        if (!count) {
            values[i] = emit_constant(l, t, 0);
        } else if (read_table(l, run, values + i, count)) {
            continue;
        } else if (count == 1) {
            values[i] = emit_access(l, IR_LOAD, t, run);
        } else {
            ir_node *wide = emit_access(l, IR_LOAD_WIDE, IR_VOID, run);
            for (unsigned lane = 0; lane < count; lane++)
                values[i + lane] = ir_add_result(l->builder.function, wide, t);
        }
    }
    return values;
}

/* What `e` is a member, a lane or an element of, at any depth. */
static const expression *outermost(const expression *e)
{
    if (e->kind >= EXPRESSION_MEMBER && e->kind <= EXPRESSION_LANE)
        return outermost(e->operands[0]);
    const expression *array = e->kind == EXPRESSION_DEREFERENCE ? indexed_array(e) : NULL;
    return array ? outermost(array) : e;
}

ir_node **lower_load(lowering *l, const expression *e)
{
    l->read_variable = outermost(e);
    place from = lower_place(l, e);
    locate(l, e->location);
    return load(l, from);
}

void store(lowering *l, place to, ir_node *const *values)
{
    for (unsigned i = 0, count; i < to.type->lanes; i += count ? count : 1) {
        place run;
        count = find_run(l, to, i, &run);
        ir_node *access = count ? emit_access(l, IR_STORE, IR_VOID, run) : NULL;
        for (unsigned lane = 0; lane < count; lane++)
            ir_add_operand(l->builder.function, access, values[i + lane]);
    }
}

/* In the transfers below, a NULL `from` stands for zeros. */
static void transfer(lowering *l, place to, const place *from);

static void transfer_element(lowering *l, place to, const place *from, const type *element,
                             ir_node *index)
{
    place source;
    if (from)
        source = element_place(l, part_place(l, *from, element, 0), index);
    transfer(l, element_place(l, part_place(l, to, element, 0), index), from ? &source : NULL);
}

static void transfer_elements(lowering *l, place to, const place *from, const type *element)
{
    uint64_t bytes = type_bytes(to.type), count = bytes / type_bytes(element);
    if (count <= MAX_UNROLLED_ELEMENTS && bytes <= MAX_UNROLLED_BYTES) {
        for (uint64_t i = 0; i < count; i++)
            transfer_element(l, to, from, element, emit_constant(l, IR_I64, i));
        return;
    }
    construct *loop;
    ir_node *index =
        open_counted_loop(l, emit_constant(l, IR_I64, 0), emit_constant(l, IR_I64, count), &loop);
    transfer_element(l, to, from, element, index);
    close_counted_loop(l, loop, emit_constant(l, IR_I64, 1));
}

static void transfer_fields(lowering *l, place to, const place *from)
{
    const record *layout = to.type->record;
    for (size_t i = 0; i < layout->fields.count; i++) {
        const field *member = &layout->fields.items[i];
        place source;
        if (from)
            source = part_place(l, *from, member->type, member->offset);
        transfer(l, part_place(l, to, member->type, member->offset), from ? &source : NULL);
    }
}

/* The unsigned integer that a union is moved as an array of. */
static const type *word_of(const record *layout)
{
    uint32_t bytes = align_after(8, layout->alignment);
    return type_scalar(SCALAR_UCHAR + 2 * __builtin_ctz(bytes));
}

static void transfer(lowering *l, place to, const place *from)
{
    const type *t = to.type;
    if (!type_bytes(t))
        return;
    /* A device can move a member of any other type that it lacks. */
    if (t->kind == TYPE_NUMBER && t->scalar == SCALAR_DOUBLE)
        note_type(l, t);
    if (t->kind == TYPE_ARRAY) {
        transfer_elements(l, to, from, t->base);
    } else if (t->record && t->record->is_union) {
        transfer_elements(l, to, from, word_of(t->record));
    } else if (t->record) {
        transfer_fields(l, to, from);
    } else if (from) {
        store(l, to, load(l, *from));
    } else {
        ir_node **zeros = make_lanes(l, t->lanes);
        for (unsigned i = 0; i < t->lanes; i++)
            zeros[i] = emit_constant(l, type_ir(t), 0);
        store(l, to, zeros);
    }
}

void copy(lowering *l, place to, place from)
{
    transfer(l, to, &from);
}

void lower_into(lowering *l, place to, const expression *e)
{
    ir_location location = l->builder.location;
    if (type_is_aggregate(to.type)) {
        place from = lower_place(l, e);
        locate(l, location);
        copy(l, to, from);
    } else {
        ir_node **values = lower_value(l, e);
        locate(l, location);
        store(l, to, values);
    }
}

void initialize_variable(lowering *l, symbol *variable)
{
    const initializer *contents = variable->initializer;
    place whole = variable_place(l, variable);
    locate(l, variable->location);
    if (contents->leaves_gaps)
        transfer(l, whole, NULL);
    for (size_t i = 0; i < contents->parts.count; i++) {
        const initializer_part *part = &contents->parts.items[i];
        place to = part_place(l, whole, part->type, part->offset);
        if (part->value)
            lower_into(l, to, part->value);
        else
            transfer(l, to, NULL);
    }
}
