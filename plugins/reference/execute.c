/* Runs one work-item's steps. */
#include "plugins/reference/machine.h"

static value evaluate(const machine *m, const step *s, const value *registers)
{
    uint64_t operands[3] = {0}, unset = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        operands[i] = registers[s->operands[i]].bits;
        unset |= registers[s->operands[i]].unset;
    }
    value result = {.bits = ir_evaluate(s->op, s->type, s->operand_type, operands)};
    if (unset)
        unset_propagate(m, s, &result);
    return result;
}

static value select_value(const machine *m, const step *s, const value *registers)
{
    const value *condition = &registers[s->operands[0]];
    value result = registers[s->operands[condition->bits ? 1 : 2]];
    if (condition->unset)
        unset_propagate(m, s, &result);
    return result;
}

static value offset_pointer(const machine *m, const step *s, const value *registers)
{
    value result = registers[s->operands[0]];
    const value *count = &registers[s->operands[1]];
    result.bits += (uint64_t)ir_bits_to_signed(s->operand_type, count->bits);
    if (result.unset | count->unset)
        unset_propagate(m, s, &result);
    return result;
}

static value renew_variable(const machine *m, uint32_t variable)
{
    uint32_t number = variable_number(m, variable);
    storage_unset(m->item->private_memory, m->objects[number].start, m->objects[number].bytes);
    return pointer_to(m, number);
}

static bool decide(machine *m, const value *condition)
{
    if (condition->unset)
        unset_report(m, condition, "decides a branch");
    return condition->bits;
}

bool execute(machine *m)
{
    work_item *item = m->item;
    value *registers = item->registers;
    const step *steps = m->program->steps.items;
    for (const step *next = item->at;;) {
        const step *s = item->at = next++;
        value *result = &registers[s->result];
        switch (s->kind) {
        case STEP_EVALUATE:
            *result = evaluate(m, s, registers);
            break;
        case STEP_SELECT:
            *result = select_value(m, s, registers);
            break;
        case STEP_OFFSET:
            *result = offset_pointer(m, s, registers);
            break;
        case STEP_TO_POINTER:
            *result = registers[s->operands[0]];
            result->object = object_at(m, result->bits);
            break;
        case STEP_MOVE:
            *result = registers[s->operands[0]];
            break;
        case STEP_LOCAL_ID:
            *result = (value){.bits = item->local_id[s->node->index]};
            break;
        case STEP_GROUP_ID:
            *result = (value){.bits = m->group_id[s->node->index]};
            break;
        case STEP_VARIABLE:
            *result = renew_variable(m, s->target);
            break;
        case STEP_LOAD:
            access_load(m, s);
            break;
        case STEP_STORE:
            access_store(m, s);
            break;
        case STEP_ATOMIC:
            access_atomic(m, s);
            break;
        case STEP_ENTER_LOOP:
            result->bits = 0;
            break;
        case STEP_REPEAT_LOOP:
            result->bits++;
            next = &steps[s->target];
            break;
        case STEP_JUMP:
            next = &steps[s->target];
            break;
        case STEP_JUMP_UNLESS:
            if (!decide(m, &registers[s->operands[0]]))
                next = &steps[s->target];
            break;
        case STEP_CALL:
            result->bits = (uint64_t)(s - steps);
            next = &steps[s->target];
            break;
        case STEP_RETURN:
            next = &steps[registers[s->caller].bits + 1];
            break;
        case STEP_BARRIER:
            return true;
        case STEP_FINISH:
            return false;
        }
    }
}
