/* Follows unset bits through arithmetic. Moving and masking bits is followed exactly, and any other
 * operation makes its whole result unset. */
#include "plugins/reference/machine.h"

provenance unset_source(const machine *m, provenance source)
{
    if (!source.reader)
        source.reader = 1 + (uint32_t)(current_step(m) - m->program->steps.items);
    return source;
}

static uint64_t unset_bits(const step *s, const value *registers)
{
    const value *a = &registers[s->operands[0]], *b = &registers[s->operands[s->count > 1]];
    uint64_t either = a->unset | b->unset;
    switch (s->op) {
    case IR_AND:
        return either & (a->bits | a->unset) & (b->bits | b->unset);
    case IR_OR:
        return either & (~a->bits | a->unset) & (~b->bits | b->unset);
    case IR_XOR:
    case IR_BITCAST:
        return either;
    case IR_SEXT:
    case IR_ZEXT:
    case IR_NARROW:
        return ir_evaluate(s->op, s->type, s->operand_type, &a->unset);
    case IR_SHL:
    case IR_SSHR:
    case IR_USHR:
        if (b->unset)
            break;
        return ir_evaluate(s->op, s->type, s->type, (uint64_t[]){a->unset, b->bits});
    case IR_SELECT: {
        const value *c = &registers[s->operands[2]];
        return b->unset | c->unset | (b->bits != c->bits ? type_mask(s->type) : 0);
    }
    default:
        break;
    }
    return type_mask(s->type);
}

void unset_propagate(const machine *m, const step *s, value *result)
{
    const value *registers = m->item->registers;
    const uint32_t *operand = s->operands;
    while (!registers[*operand].unset)
        operand++;
    result->unset = unset_bits(s, registers);
    result->source = unset_source(m, registers[*operand].source);
    result->source.is_computed |= s->op != IR_BITCAST;
}

void unset_report(machine *m, const value *culprit, const char *use)
{
    uint32_t reader = unset_source(m, culprit->source).reader - 1;
    const char *name = m->unset_names[reader];
    report(m, "an uninitialised value %s; it was read from %s at %s", use,
           name ? arena_format(&m->scratch, "'%s'", name) : "a variable",
           describe_place(m, &m->program->steps.items[reader]));
}
