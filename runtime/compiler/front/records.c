/* The code that appends a record to one of the core's buffers, as compiler/records.h describes. */
#include "compiler/front/builtins.h"

#include "compiler/ir/rewrite.h"

expression *record_finish(builtin_call *call, record_site site, uint64_t slots,
                          builtin_lowering *lower)
{
    parser *p = call->parser;
    if (slots > RECORD_MAX_SLOTS)
        parser_error(p, call->name->location, "the arguments of '%s' take more than %d bytes",
                     call->name->name->text, (RECORD_MAX_SLOTS - 1) * RECORD_SLOT_BYTES);
    site.location = call->name->location;
    site.slots = (uint32_t)slots;
    call->variant = (unsigned)p->program->sites.count;
    LIST_PUSH(p->memory, &p->program->sites, site);
    expression *e = builtin_finish(call, type_scalar(SCALAR_INT), lower);
    e->is_dynamic = true;
    return e;
}

static ir_node *address_in(lowering *l, hidden_buffer which, size_t offset)
{
    ir_object **buffer = &l->program->record_buffers[which];
    if (!*buffer) {
        *buffer = ir_object_create(l->program->state->module, IR_OBJECT_BINDING, IR_GLOBAL,
                                   which == HIDDEN_PRINTS ? "printf" : "launch_kernel", 0,
                                   RECORD_SLOT_BYTES);
        (*buffer)->binding = which;
    }
    return ir_build_displaced(&l->builder, ir_address(l->builder.function, *buffer),
                              (int64_t)offset);
}

static ir_node *update_header(lowering *l, hidden_buffer which, size_t offset, ir_atomic kind,
                              uint32_t value)
{
    ir_node *operands[] = {address_in(l, which, offset), emit_constant(l, IR_I32, value)};
    ir_node *atomic = ir_build(&l->builder, IR_ATOMIC, IR_I32, operands, 2);
    atomic->index = kind;
    atomic->alignment = 4;
    return atomic;
}

/* Not every device has 64-bit atomics, so the count carries by hand. */
static void count_dropped(lowering *l, hidden_buffer which)
{
    size_t count = offsetof(records_header, dropped);
    update_header(l, which, offsetof(records_header, used), IR_ATOMIC_UMIN, RECORDS_MAX_SLOTS);
    ir_node *old = update_header(l, which, count, IR_ATOMIC_ADD, 1);
    construct *wraps =
        open_construct(l, IR_IF, emit_binary(l, IR_EQ, old, emit_constant(l, IR_I32, UINT32_MAX)));
    update_header(l, which, count + 4, IR_ATOMIC_ADD, 1);
    close_construct(l, wraps);
}

record_writer record_open(lowering *l, const expression *call, hidden_buffer which)
{
    uint32_t slots = l->program->sites.items[call->builtin.variant].slots;
    ir_node *first = update_header(l, which, offsetof(records_header, used), IR_ATOMIC_ADD, slots);
    ir_node *last_start = emit_constant(l, IR_I32, RECORDS_MAX_SLOTS - slots);
    construct *branch = open_construct(l, IR_IF, emit_binary(l, IR_ULT, last_start, first));
    count_dropped(l, which);
    leave(l, branch, one_lane(l, emit_constant(l, IR_I32, UINT32_MAX)), 1);
    enter_otherwise(l, branch);
    place all = make_place(&type_size, address_in(l, which, sizeof(records_header)));
    place start = element_place(l, all, emit_resize(l, first, false, IR_I64));
    return (record_writer){l, branch, start, call->builtin.variant, .slots = 1};
}

place record_next(record_writer *writer, const type *t)
{
    lowering *l = writer->lowering;
    place next = element_place(l, writer->start, emit_constant(l, IR_I64, writer->slots));
    next.type = t;
    writer->slots += record_slots_for(type_bytes(t));
    return next;
}

void record_put(record_writer *writer, ir_node *value, bool is_signed)
{
    lowering *l = writer->lowering;
    ir_node *slot = emit_resize(l, emit_bits(l, value), is_signed, IR_I64);
    store(l, record_next(writer, &type_size), &slot);
}

void record_put_pointer(record_writer *writer, ir_node *pointer, uint32_t parameter)
{
    lowering *l = writer->lowering;
    ir_node *operands[] = {pointer, emit_constant(l, IR_I32, WEFT_ACCESS_NONE),
                           emit_constant(l, IR_I32, writer->site),
                           emit_constant(l, IR_I32, parameter)};
    record_put(writer, ir_build(&l->builder, IR_HAND_OVER, IR_I64, operands, COUNT_OF(operands)),
               false);
}

/* The first slot is written last, so that a fault in between leaves no half record. */
ir_node **record_close(record_writer *writer)
{
    lowering *l = writer->lowering;
    store(l, writer->start, one_lane(l, emit_constant(l, IR_I64, writer->site + 1)));
    leave(l, writer->branch, one_lane(l, emit_constant(l, IR_I32, 0)), 1);
    close_construct(l, writer->branch);
    return writer->branch->node->results.items;
}
