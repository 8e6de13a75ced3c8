/* The tests behind speculated shapes.
 *
 * Each such operation is monotonic in its linear operand. So if that operand does not wrap within
 * the gang, the first and last lanes tell all: when their results are equal every lane's is, and
 * when they are a whole span apart the operand passed through unchanged. */
#include "plugins/cpu/codegen/emit.h"

#include <stdlib.h>

static bool is_signed(ir_op op)
{
    return op == IR_SLT || op == IR_SLE || op == IR_SMIN || op == IR_SMAX || op == IR_SEXT ||
           op == IR_SDIV || op == IR_SREM || op == IR_SSHR;
}

static void require(const gang *g, LLVMIntPredicate test, LLVMValueRef a, LLVMValueRef b)
{
    emit_continue_if(g->out, LLVMBuildICmp(g->out->builder, test, a, b, ""), g->give_up, true);
}

static LLVMValueRef last_lane(const gang *g, LLVMValueRef first, int64_t stride)
{
    LLVMValueRef span = emit_integer(LLVMTypeOf(first), (uint64_t)stride * (g->form.lanes - 1));
    return LLVMBuildAdd(g->out->builder, first, span, "");
}

static LLVMValueRef speculate_select(const gang *g, const ir_node *node, unsigned row)
{
    bool wants_true = g->shapes[ir_operand(node, 1)->id].lanes == LANES_LINEAR;
    LLVMValueRef condition = gang_value(g, ir_operand(node, 0), row);
    require(g, LLVMIntEQ, condition, emit_integer(LLVMTypeOf(condition), wants_true));
    return gang_value(g, ir_operand(node, wants_true ? 1 : 2), row);
}

/* Lanes compare alike unless `fixed` lies among them. Whether the ends count depends on which way
 * a tie goes, and for equality both do. */
static void require_alike(const gang *g, ir_op op, bool moves_on_left, LLVMValueRef low,
                          uint64_t span, LLVMValueRef fixed)
{
    LLVMBuilderRef builder = g->out->builder;
    LLVMTypeRef type = LLVMTypeOf(low);
    bool is_equality = op == IR_EQ || op == IR_NE;
    bool tie_goes_up = !is_equality && (op == IR_SLT || op == IR_ULT) == moves_on_left;
    LLVMValueRef edge = LLVMBuildSub(builder, fixed, emit_integer(type, tie_goes_up), "");
    require(g, LLVMIntUGE, LLVMBuildSub(builder, edge, low, ""),
            emit_integer(type, span + is_equality));
}

static LLVMValueRef speculate_row(const gang *g, const ir_node *node, unsigned row)
{
    if (node->op == IR_SELECT)
        return speculate_select(g, node, row);
    const emitter *e = g->out;
    ir_type operand_type = ir_operand(node, 0)->type;
    LLVMValueRef operands[2] = {0};
    size_t moving = 0;
    for (size_t i = 0; i < node->operands.count; i++) {
        operands[i] = gang_value(g, ir_operand(node, i), row);
        moving = g->shapes[ir_operand(node, i)->id].lanes == LANES_LINEAR ? i : moving;
    }
    int64_t stride = g->shapes[ir_operand(node, moving)->id].stride;
    if (stride == 0)
        return emit_operation(e, node->op, node->type, operand_type, operands);

    LLVMValueRef first = operands[moving], last = last_lane(g, first, stride);
    LLVMValueRef low = stride > 0 ? first : last, high = stride > 0 ? last : first;
    if (node->op != IR_EQ && node->op != IR_NE)
        require(g, is_signed(node->op) ? LLVMIntSLT : LLVMIntULT, low, high);
    if (node->op >= IR_SMIN && node->op <= IR_UMAX) {
        bool is_minimum = node->op == IR_SMIN || node->op == IR_UMIN;
        LLVMIntPredicate at_most = is_signed(node->op) ? LLVMIntSLE : LLVMIntULE;
        require(g, at_most, is_minimum ? high : operands[!moving],
                is_minimum ? operands[!moving] : low);
        return first;
    }
    LLVMValueRef result = emit_operation(e, node->op, node->type, operand_type, operands);
    if (node->type == IR_BOOL) {
        uint64_t span = (uint64_t)llabs(stride) * (g->form.lanes - 1);
        require_alike(g, node->op, moving == 0, low, span, operands[!moving]);
    } else if (node->op != IR_SEXT && node->op != IR_ZEXT) {
        operands[moving] = last;
        require(g, LLVMIntEQ, emit_operation(e, node->op, node->type, operand_type, operands),
                last_lane(g, result, g->shapes[node->id].stride));
    }
    return result;
}

void gang_speculate(gang *g, const ir_node *node)
{
    unsigned rows = 1;
    for (size_t i = 0; i < node->operands.count; i++)
        rows = gang_rows_of(g, ir_operand(node, i)) > 1 ? g->form.rows : rows;
    LLVMValueRef *results = g->values[node->id].row;
    for (unsigned row = 0; row < rows; row++) {
        results[row] = speculate_row(g, node, row);
        if (row > 0 && gang_rows_of(g, node) == 1)
            require(g, LLVMIntEQ, results[row], results[0]);
    }
}
