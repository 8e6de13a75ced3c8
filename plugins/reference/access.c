/* Loads, stores and atomics, each checked against its object. Memory is little-endian. */
#include "plugins/reference/machine.h"

#include <inttypes.h>

/* The bytes that one access reaches. */
typedef struct span {
    const object *target;
    uint64_t offset, bytes;
    storage contents; /* From the first byte on. */
} span;

static const char *space_name(ir_type space)
{
    return space == IR_READ_ONLY ? "constant" : ir_type_name(space);
}

static const char *describe_access(machine *m, access_kind kind, const span *reach)
{
    return arena_format(&m->scratch, "%s of %" PRIu64 " byte%s at offset %" PRId64 " of '%s'",
                        access_names[kind], reach->bytes, reach->bytes == 1 ? "" : "s",
                        (int64_t)reach->offset, reach->target->name);
}

static void check_pointer(machine *m, const step *s, const value *pointer, access_kind kind,
                          const span *reach)
{
    const object *target = reach->target;
    if (pointer->unset)
        unset_report(m, pointer, "forms an address");
    if (!pointer->object)
        report(m, "%s through %s pointer (address 0x%" PRIx64 ")", access_names[kind],
               (pointer->bits + INT32_MAX) >> 32 ? "an invalid" : "a null", pointer->bits);
    if (reach->offset > target->bytes || reach->bytes > target->bytes - reach->offset)
        report(m, "out-of-bounds %s, which has %" PRIu64 " bytes", describe_access(m, kind, reach),
               target->bytes);
    if (pointer->bits & (s->node->alignment - 1U))
        report(m, "misaligned %s: the address must be a multiple of %u",
               describe_access(m, kind, reach), s->node->alignment);
    if (kind >= ACCESS_WRITE && !target->is_writable)
        report(m, "%s, which is read-only", describe_access(m, kind, reach));
    /* One buffer may be bound as both global and constant. */
    if (s->operand_type != target->space &&
        (s->operand_type < IR_GLOBAL || target->space < IR_GLOBAL))
        report(m, "%s, which is in %s memory, through a pointer to %s memory",
               describe_access(m, kind, reach), space_name(target->space),
               space_name(s->operand_type));
}

static span locate(machine *m, const step *s, access_kind kind, uint64_t bytes)
{
    const value *pointer = &m->item->registers[s->operands[0]];
    const object *target = &m->objects[pointer->object];
    span reach = {target, pointer->bits - target->address, bytes, target->contents};
    check_pointer(m, s, pointer, kind, &reach);
    uint64_t start = reach.offset;
    if (target->space == IR_PRIVATE) {
        reach.contents = m->item->private_memory;
        start += target->start;
    }
    reach.contents.data += start;
    if (reach.contents.unset) {
        reach.contents.unset += start;
        reach.contents.sources += start;
    }
    return reach;
}

static void record(machine *m, const span *reach, access_kind kind, const uint8_t *written)
{
    if (reach->target->history)
        history_add(m, reach->target, reach->offset, reach->bytes, kind, written);
}

static uint64_t get_bytes(const uint8_t *from, unsigned count)
{
    uint64_t bits = 0;
    while (count--)
        bits = bits << 8 | from[count];
    return bits;
}

static void put_bytes(uint8_t *to, unsigned count, uint64_t bits)
{
    for (unsigned i = 0; i < count; i++)
        to[i] = (uint8_t)(bits >> 8 * i);
}

static value read_value(machine *m, const span *reach, unsigned start, unsigned size)
{
    value read = {.bits = get_bytes(reach->contents.data + start, size)};
    if (reach->contents.unset)
        read.unset = get_bytes(reach->contents.unset + start, size);
    if (read.unset) {
        provenance source = reach->contents.sources[start + __builtin_ctzll(read.unset) / 8];
        read.source = unset_source(m, source);
        if (!source.reader)
            m->unset_names[read.source.reader - 1] = reach->target->name;
    }
    return read;
}

static void write_value(machine *m, const span *reach, unsigned start, unsigned size,
                        const value *written)
{
    put_bytes(reach->contents.data + start, size, written->bits);
    if (!reach->contents.unset)
        return;
    put_bytes(reach->contents.unset + start, size, written->unset);
    for (unsigned i = 0; written->unset && i < size; i++)
        reach->contents.sources[start + i] = unset_source(m, written->source);
}

void access_load(machine *m, const step *load)
{
    access_kind kind = load->node->is_volatile ? ACCESS_VOLATILE_READ : ACCESS_READ;
    unsigned size = ir_type_bytes(load->type);
    span reach = locate(m, load, kind, size * load->count);
    record(m, &reach, kind, NULL);
    value *results = &m->item->registers[load->result];
    for (uint32_t i = 0; i < load->count; i++) {
        results[i] = read_value(m, &reach, i * size, size);
        if (ir_is_pointer(load->type))
            results[i].object = object_at(m, results[i].bits);
    }
}

static _Noreturn void report_stored(machine *m, const span *reach, const value *culprit)
{
    unset_report(m, culprit, arena_format(&m->scratch, "is stored to '%s'", reach->target->name));
}

/* Structs and vectors are often copied with padding or members unset. So unless arithmetic made
 * them, unset bits count only if they are all that an assignment stores. */
static void check_result(machine *m, const step *store, const span *reach)
{
    const value *registers = m->item->registers;
    bool is_all_unset = !store->is_piece;
    for (uint32_t i = 1; i < store->count; i++) {
        const value *stored = &registers[store->operands[i]];
        if (stored->unset && stored->source.is_computed)
            report_stored(m, reach, stored);
        is_all_unset = is_all_unset && stored->unset == type_mask(store->type);
    }
    if (is_all_unset)
        report_stored(m, reach, &registers[store->operands[1]]);
}

void access_store(machine *m, const step *store)
{
    const value *registers = m->item->registers;
    unsigned size = ir_type_bytes(store->type), count = store->count - 1;
    span reach = locate(m, store, ACCESS_WRITE, size * count);
    if (!reach.contents.unset)
        check_result(m, store, &reach);
    if (reach.target->history) {
        uint8_t written[IR_MAX_WIDE * sizeof(uint64_t)];
        for (unsigned i = 0; i < count; i++)
            put_bytes(written + i * size, size, registers[store->operands[1 + i]].bits);
        record(m, &reach, ACCESS_WRITE, written);
    }
    for (unsigned i = 0; i < count; i++)
        write_value(m, &reach, i * size, size, &registers[store->operands[1 + i]]);
}

void access_atomic(machine *m, const step *atomic)
{
    value *registers = m->item->registers;
    unsigned size = ir_type_bytes(atomic->type);
    span reach = locate(m, atomic, ACCESS_ATOMIC, size);
    record(m, &reach, ACCESS_ATOMIC, NULL);
    value old = read_value(m, &reach, 0, size);
    const value *first = &registers[atomic->operands[1]];
    const value *last = &registers[atomic->operands[atomic->count - 1]];
    value updated = {.bits = ir_evaluate_atomic(atomic->node->index, atomic->type, old.bits,
                                                (uint64_t[]){first->bits, last->bits})};
    const value *culprit = first->unset ? first : last;
    if (old.unset && atomic->node->index != IR_ATOMIC_EXCHANGE)
        culprit = &old;
    if (culprit->unset) {
        if (!reach.contents.unset)
            report_stored(m, &reach, culprit);
        updated.unset = type_mask(atomic->type);
        updated.source = (provenance){culprit->source.reader, true};
    }
    write_value(m, &reach, 0, size, &updated);
    registers[atomic->result] = old;
}
