/* Expressions, lane by lane, and the working out of constant ones. */
#include "compiler/front/lower.h"

static ir_node **lower_known(lowering *l, const type *t, const constant *known)
{
    ir_node **lanes = make_lanes(l, t->lanes);
    if (t->kind == TYPE_POINTER && known->object) {
        place start = make_place(&type_void, emit_address(l, known->object));
        lanes[0] = element_place(l, start, emit_constant(l, IR_I64, known->bits)).pointer;
        return lanes;
    }
    for (unsigned i = 0; i < t->lanes; i++)
        lanes[i] = emit_constant(l, type_ir(t), known[i].bits);
    return lanes;
}

static ir_node **lower_components(lowering *l, const expression *e)
{
    const expression *vector = e->operands[0];
    bool is_known = vector->kind == EXPRESSION_VARIABLE && vector->symbol->value;
    if (expression_is_lvalue(e) && !is_known)
        return lower_load(l, e);
    ir_node **all = lower_value(l, vector), **lanes = make_lanes(l, e->type->lanes);
    if (e->kind == EXPRESSION_LANE) {
        lanes[0] = emit_pick(l, all, vector->type->lanes, lower_value(l, e->operands[1])[0]);
        return lanes;
    }
    for (unsigned i = 0; i < e->type->lanes; i++)
        lanes[i] = e->lanes[i] == SWIZZLE_NO_LANE ? emit_constant(l, type_ir(e->type), 0)
                                                  : all[e->lanes[i]];
    return lanes;
}

static ir_node **lower_offset(lowering *l, const expression *e)
{
    ir_node *pointer = lower_value(l, e->operands[0])[0];
    ir_node *count = lower_value(l, e->operands[1])[0];
    locate(l, e->location);
    count = emit_cast(l, count, e->operands[1]->type, &type_ptrdiff);
    if (e->operation == TOKEN_MINUS)
        count = emit_binary(l, IR_SUB, emit_constant(l, IR_I64, 0), count);
    return one_lane(l, element_place(l, make_place(e->type->base, pointer), count).pointer);
}

static ir_node **lower_convert(lowering *l, const expression *e)
{
    const expression *operand = e->operands[0];
    if (type_is_bool(e->type))
        return one_lane(l, emit_flag(l, lower_condition(l, operand), e->type));
    ir_node **from = lower_value(l, operand), **lanes = make_lanes(l, e->type->lanes);
    locate(l, e->location);
    for (unsigned i = 0; i < e->type->lanes; i++)
        lanes[i] =
            i < operand->type->lanes ? emit_cast(l, from[i], operand->type, e->type) : *lanes;
    return lanes;
}

static ir_node **lower_vector(lowering *l, const expression *e)
{
    ir_node **lanes = make_lanes(l, e->type->lanes), **next = lanes;
    for (size_t i = 0; i < e->operand_count; i++) {
        ir_node **part = lower_value(l, e->operands[i]);
        for (unsigned lane = 0; lane < e->operands[i]->type->lanes; lane++)
            *next++ = part[lane];
    }
    return lanes;
}

static ir_node **lower_unary(lowering *l, const expression *e)
{
    ir_node **from = lower_value(l, e->operands[0]), **lanes = make_lanes(l, e->type->lanes);
    ir_type t = type_ir(e->type);
    locate(l, e->location);
    for (unsigned i = 0; i < e->type->lanes; i++) {
        if (e->operation == TOKEN_NOT)
            lanes[i] = emit_flag(l, emit_not(l, emit_truth(l, from[i])), e->type);
        else if (e->operation == TOKEN_TILDE)
            lanes[i] = emit_binary(l, IR_XOR, from[i], emit_constant(l, t, UINT64_MAX));
        else if (ir_is_float(t))
            lanes[i] = emit_unary(l, IR_FNEG, from[i]);
        else
            lanes[i] = emit_binary(l, IR_SUB, emit_constant(l, t, 0), from[i]);
    }
    return lanes;
}

/* A value, or a product of floats that waits to see if a sum will take it in. */
typedef struct term {
    ir_node **value, **factor;
    const expression *product; /* NULL for a plain value. */
} term;

static ir_node **apply(lowering *l, const expression *e, ir_node **left, ir_node **right)
{
    static const ir_op by_token[][3] = {
        [TOKEN_PLUS] = {IR_ADD, IR_ADD, IR_FADD},
        [TOKEN_MINUS] = {IR_SUB, IR_SUB, IR_FSUB},
        [TOKEN_STAR] = {IR_MUL, IR_MUL, IR_FMUL},
        [TOKEN_SLASH] = {IR_UDIV, IR_SDIV, IR_FDIV},
        [TOKEN_PERCENT] = {IR_UREM, IR_SREM},
        [TOKEN_AMPERSAND] = {IR_AND, IR_AND},
        [TOKEN_BAR] = {IR_OR, IR_OR},
        [TOKEN_CARET] = {IR_XOR, IR_XOR},
        [TOKEN_SHIFT_LEFT] = {IR_SHL, IR_SHL},
        [TOKEN_SHIFT_RIGHT] = {IR_USHR, IR_SSHR},
    };
    ir_op op = by_token[e->operation][type_is_float(e->type) ? 2 : type_is_signed(e->type)];
    ir_node **lanes = make_lanes(l, e->type->lanes);
    locate(l, e->location);
    for (unsigned i = 0; i < e->type->lanes; i++)
        lanes[i] = emit_binary(l, op, left[i], right[i]);
    return lanes;
}

static ir_node **settle(lowering *l, const term *t)
{
    return t->product ? apply(l, t->product, t->value, t->factor) : t->value;
}

static bool are_constant(ir_node *const *lanes, unsigned count)
{
    while (count && lanes[count - 1]->op == IR_CONSTANT)
        count--;
    return !count;
}

static ir_node **contract(lowering *l, const expression *sum, const term *left, const term *right)
{
    const term *product = left->product ? left : right;
    ir_node **addend = settle(l, left->product ? right : left);
    ir_node **lanes = make_lanes(l, sum->type->lanes);
    locate(l, sum->location);
    for (unsigned i = 0; i < sum->type->lanes; i++) {
        ir_node *operands[] = {product->value[i], product->factor[i], addend[i]};
        if (sum->operation == TOKEN_MINUS) {
            ir_node **negated = &operands[left->product ? 2 : 0];
            *negated = emit_unary(l, IR_FNEG, *negated);
        }
        lanes[i] = emit(l, IR_MAD, type_ir(sum->type), operands, COUNT_OF(operands));
    }
    return lanes;
}

/* Applies `e` to two terms, and leaves the result in `left`. */
static void combine(lowering *l, const expression *e, term *left, const term *right)
{
    bool is_sum = e->operation == TOKEN_PLUS || e->operation == TOKEN_MINUS;
    if (is_sum && e->contracts && (left->product || right->product)) {
        *left = (term){contract(l, e, left, right), NULL, NULL};
        return;
    }
    ir_node **a = settle(l, left), **b = settle(l, right);
    if (e->operation == TOKEN_STAR && e->contracts && type_is_float(e->type) &&
        !(are_constant(a, e->type->lanes) && are_constant(b, e->type->lanes)))
        *left = (term){a, b, e};
    else
        *left = (term){apply(l, e, a, b), NULL, NULL};
}

/* A chain such as a + b + c leans to the left, and may be far longer than the stack is deep. */
static void lower_term(lowering *l, const expression *e, term *result)
{
    term right;
    if (e->kind == EXPRESSION_ARITHMETIC && e->right_first) {
        lower_term(l, e->operands[1], &right);
        lower_term(l, e->operands[0], result);
        combine(l, e, result, &right);
        return;
    }
    LIST(const expression *) chain = {0};
    for (; e->kind == EXPRESSION_ARITHMETIC; e = e->operands[0])
        LIST_PUSH(l->memory, &chain, e);
    *result = (term){lower_value(l, e), NULL, NULL};
    while (chain.count) {
        const expression *link = chain.items[--chain.count];
        lower_term(l, link->operands[1], &right);
        combine(l, link, result, &right);
    }
}

static ir_node **lower_arithmetic(lowering *l, const expression *e)
{
    term result;
    lower_term(l, e, &result);
    return settle(l, &result);
}

/* The bools of a comparison, or of a logical operator on vectors. */
static ir_node **lower_tests(lowering *l, const expression *e)
{
    ir_node **left = lower_value(l, e->operands[0]), **right = lower_value(l, e->operands[1]);
    ir_node **tests = make_lanes(l, e->type->lanes);
    locate(l, e->location);
    for (unsigned i = 0; i < e->type->lanes; i++) {
        if (e->kind == EXPRESSION_COMPARE) {
            tests[i] = emit_compare(l, e->operation, e->operands[0]->type, left[i], right[i]);
        } else {
            ir_node *first = emit_truth(l, left[i]);
            tests[i] = emit_binary(l, e->operation == TOKEN_LOGICAL_AND ? IR_AND : IR_OR, first,
                                   emit_truth(l, right[i]));
        }
    }
    return tests;
}

static ir_node *lower_logical(lowering *l, const expression *e)
{
    bool is_or = e->operation == TOKEN_LOGICAL_OR;
    ir_node *left = lower_condition(l, e->operands[0]);
    if (left->op == IR_CONSTANT)
        return left->bits == is_or ? left : lower_condition(l, e->operands[1]);
    locate(l, e->location);
    construct *branch = open_construct(l, IR_IF, left);
    for (int is_otherwise = 0; is_otherwise < 2; is_otherwise++) {
        if (is_otherwise)
            enter_otherwise(l, branch);
        ir_node *result = is_otherwise == is_or ? lower_condition(l, e->operands[1])
                                                : emit_constant(l, IR_BOOL, is_or);
        leave(l, branch, &result, 1);
    }
    close_construct(l, branch);
    return branch->node->results.items[0];
}

ir_node *lower_condition(lowering *l, const expression *e)
{
    if (e->kind == EXPRESSION_COMPARE)
        return lower_tests(l, e)[0];
    if (e->kind == EXPRESSION_LOGICAL)
        return lower_logical(l, e);
    if (e->kind == EXPRESSION_UNARY && e->operation == TOKEN_NOT)
        return emit_not(l, lower_condition(l, e->operands[0]));
    return emit_truth(l, lower_value(l, e)[0]);
}

static ir_node **lower_flags(lowering *l, const expression *e)
{
    ir_node **lanes =
        type_is_vector(e->type) ? lower_tests(l, e) : one_lane(l, lower_condition(l, e));
    for (unsigned i = 0; i < e->type->lanes; i++)
        lanes[i] = emit_flag(l, lanes[i], e->type);
    return lanes;
}

/* Gives an arm's lanes, or stores a record in `to`. */
static ir_node **lower_arm(lowering *l, const expression *e, const place *to)
{
    if (to)
        lower_into(l, *to, e);
    else if (e->type->kind == TYPE_VOID)
        lower_discarded(l, e);
    else
        return lower_value(l, e);
    return NULL;
}

static ir_node **lower_selection(lowering *l, const expression *e, ir_node *const *conditions)
{
    ir_node **left = lower_value(l, e->operands[1]), **right = lower_value(l, e->operands[2]);
    ir_node **lanes = make_lanes(l, e->type->lanes);
    locate(l, e->location);
    for (unsigned i = 0; i < e->type->lanes; i++) {
        ir_node *condition =
            type_is_vector(e->operands[0]->type) ? emit_top_bit(l, conditions[i]) : conditions[0];
        lanes[i] = emit_select(l, condition, left[i], right[i]);
    }
    return lanes;
}

static ir_node **lower_conditional(lowering *l, const expression *e, const place *to)
{
    if (type_is_vector(e->operands[0]->type))
        return lower_selection(l, e, lower_value(l, e->operands[0]));
    ir_node *condition = lower_condition(l, e->operands[0]);
    if (condition->op == IR_CONSTANT)
        return lower_arm(l, e->operands[condition->bits ? 1 : 2], to);
    if (l->function && evaluate(l->program, e->operands[1]) && evaluate(l->program, e->operands[2]))
        return lower_selection(l, e, &condition);

    locate(l, e->location);
    construct *branch = open_construct(l, IR_IF, condition);
    leave(l, branch, lower_arm(l, e->operands[1], to), e->type->lanes);
    enter_otherwise(l, branch);
    leave(l, branch, lower_arm(l, e->operands[2], to), e->type->lanes);
    close_construct(l, branch);
    return branch->node->results.items;
}

/* Evaluates all but the last operand, and gives that. */
static const expression *lower_comma(lowering *l, const expression *e)
{
    for (size_t i = 0; i + 1 < e->operand_count; i++)
        lower_discarded(l, e->operands[i]);
    return e->operands[e->operand_count - 1];
}

static ir_node **lower_assignment(lowering *l, const expression *e)
{
    assignment current = {lower_place(l, e->operands[0]), NULL}, *outer = l->assignment;
    l->assignment = &current;
    ir_node **value = lower_value(l, e->operands[1]);
    l->assignment = outer;
    locate(l, e->operands[0]->location);
    note_type(l, e->type);
    store(l, current.target, value);
    return e->gives_old ? current.old : value;
}

static ir_node **lower_old_value(lowering *l, const expression *e)
{
    locate(l, e->location);
    l->assignment->old = load(l, l->assignment->target);
    return l->assignment->old;
}

static ir_node **lower_builtin(lowering *l, const expression *e)
{
    ir_node ***arguments = ARENA_ARRAY(l->memory, ir_node **, e->operand_count + 1);
    for (size_t i = 0; i < e->operand_count; i++)
        arguments[i] = lower_argument(l, e->operands[i]);
    locate(l, e->location);
    return e->builtin.lower(l, e, arguments);
}

static ir_node **lower_constant(lowering *l, const expression *e)
{
    return one_lane(l, emit_constant(l, type_ir(e->type), e->bits));
}

static ir_node **lower_variable(lowering *l, const expression *e)
{
    return e->symbol->value ? lower_known(l, e->type, e->symbol->value) : lower_load(l, e);
}

static ir_node **lower_address(lowering *l, const expression *e)
{
    return one_lane(l, lower_place(l, e->operands[0]).pointer);
}

static ir_node **lower_conditional_value(lowering *l, const expression *e)
{
    return lower_conditional(l, e, NULL);
}

static ir_node **lower_comma_value(lowering *l, const expression *e)
{
    return lower_value(l, lower_comma(l, e));
}

/* A conversion from half or bfloat16, or a vload_half. */
static bool widens_to_float(const expression *e)
{
    if ((e->kind != EXPRESSION_CONVERT && e->kind != EXPRESSION_BUILTIN) || !e->operand_count ||
        e->type->scalar != SCALAR_FLOAT)
        return false;
    const type *from = e->operands[e->operand_count - 1]->type;
    return type_is_narrow_float(from->base ? from->base : from);
}

ir_node **lower_value(lowering *l, const expression *e)
{
    static ir_node **(*const by_kind[])(lowering *, const expression *) = {
        [EXPRESSION_CONSTANT] = lower_constant,
        [EXPRESSION_VARIABLE] = lower_variable,
        [EXPRESSION_COMPOUND] = lower_load,
        [EXPRESSION_DEREFERENCE] = lower_load,
        [EXPRESSION_ADDRESS] = lower_address,
        [EXPRESSION_MEMBER] = lower_load,
        [EXPRESSION_SWIZZLE] = lower_components,
        [EXPRESSION_LANE] = lower_components,
        [EXPRESSION_OFFSET] = lower_offset,
        [EXPRESSION_CONVERT] = lower_convert,
        [EXPRESSION_VECTOR] = lower_vector,
        [EXPRESSION_UNARY] = lower_unary,
        [EXPRESSION_ARITHMETIC] = lower_arithmetic,
        [EXPRESSION_COMPARE] = lower_flags,
        [EXPRESSION_LOGICAL] = lower_flags,
        [EXPRESSION_CONDITIONAL] = lower_conditional_value,
        [EXPRESSION_COMMA] = lower_comma_value,
        [EXPRESSION_ASSIGN] = lower_assignment,
        [EXPRESSION_OLD_VALUE] = lower_old_value,
        [EXPRESSION_CALL] = lower_call,
        [EXPRESSION_BUILTIN] = lower_builtin,
    };
    ir_node **lanes = by_kind[e->kind](l, e);
    locate(l, e->location);
    if (are_constant(lanes, e->type->lanes))
        return lanes;
    note_type(l, e->type);
    if (widens_to_float(e))
        note_feature(l, FEATURE_WIDENS_TO_FLOAT, e->location);
    return lanes;
}

static place assign_record(lowering *l, const expression *e)
{
    place target = lower_place(l, e->operands[0]);
    locate(l, e->operands[0]->location);
    lower_into(l, target, e->operands[1]);
    return target;
}

place lower_record(lowering *l, const expression *e)
{
    if (e->kind == EXPRESSION_CALL)
        return make_place(e->type, lower_call(l, e)[0]);
    place result = make_temporary(l, e->type, "temporary");
    if (e->kind == EXPRESSION_CONDITIONAL)
        lower_conditional(l, e, &result);
    else if (e->kind == EXPRESSION_ASSIGN)
        copy(l, result, assign_record(l, e));
    else
        lower_into(l, result, lower_comma(l, e));
    return result;
}

void lower_discarded(lowering *l, const expression *e)
{
    if (e->kind == EXPRESSION_CONVERT || e->kind == EXPRESSION_COMMA)
        lower_discarded(l, lower_comma(l, e));
    else if (e->kind == EXPRESSION_ASSIGN && e->type->record)
        assign_record(l, e);
    else if (type_is_aggregate(e->type) || (e->kind == EXPRESSION_VARIABLE &&
                                            !e->type->qualifiers.is_volatile && !e->symbol->value))
        lower_place(l, e);
    else
        lower_value(l, e);
}

static bool read_constant(const ir_node *node, constant *known)
{
    if (node->op == IR_OFFSET && ir_operand(node, 0)->op == IR_ADDRESS) {
        *known = (constant){ir_operand(node, 1)->bits, ir_operand(node, 0)->object};
        return ir_operand(node, 1)->op == IR_CONSTANT;
    }
    *known = (constant){node->bits, node->op == IR_ADDRESS ? node->object : NULL};
    return node->op == IR_CONSTANT || node->op == IR_ADDRESS;
}

const constant *evaluate(program *whole, const expression *e)
{
    if (e->is_dynamic || !e->type->lanes)
        return NULL;
    arena *memory = whole->state->memory;
    if (!whole->scratch || whole->scratch->node_count > IR_MAX_NODES / 16)
        whole->scratch = ir_function_create(ir_module_create(memory), "a constant expression");
    lowering l = {.program = whole,
                  .memory = memory,
                  .builder = {.function = whole->scratch, .region = whole->scratch->body->body},
                  .is_reachable = true};
    ir_node **lanes = lower_value(&l, e);
    constant *known = ARENA_ARRAY(memory, constant, e->type->lanes);
    for (unsigned i = 0; i < e->type->lanes; i++)
        if (!read_constant(lanes[i], &known[i]))
            return NULL;
    return known;
}

bool evaluate_integer(program *whole, const expression *e, int64_t *value)
{
    const constant *known =
        type_is_integer(e->type) && !type_is_vector(e->type) ? evaluate(whole, e) : NULL;
    if (known)
        *value = type_is_signed(e->type) ? ir_bits_to_signed(type_ir(e->type), known->bits)
                                         : (int64_t)known->bits;
    return known;
}
