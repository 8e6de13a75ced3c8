/* Statements. Code that cannot be reached is left out. jumps.c explains gotos and switches. */
#include "compiler/front/lower.h"

/* A longer chain of `else if` is laid out flat, so that its length is not its depth. */
enum { MAX_NESTED_ARMS = 8 };

static ir_node *load_pending(lowering *l)
{
    return ir_build_load(&l->builder, IR_I32, l->pending, 4);
}

static void store_pending(lowering *l, ir_node *label)
{
    ir_build_store(&l->builder, l->pending, label, 4);
}

static ir_node *label_number(lowering *l, uint32_t number)
{
    return emit_constant(l, IR_I32, number);
}

/* Opens a branch whose body is for a jump that is under way, and gives the label of that jump. */
static ir_node *open_if_pending(lowering *l, construct **branch)
{
    ir_node *pending = load_pending(l);
    *branch = open_construct(l, IR_IF, emit_truth(l, pending));
    return pending;
}

/* A jump into an if chooses the arm that holds its label, and evaluates no condition. */
static ir_node *lower_arm_condition(lowering *l, const statement *s, const arm *option)
{
    if (!s->is_entry)
        return lower_condition(l, option->condition);
    construct *branch;
    ir_node *pending = open_if_pending(l, &branch);
    ir_node *chosen = emit_binary(l, IR_ULE, pending, label_number(l, option->body->last_label));
    leave(l, branch, &chosen, 1);
    enter_otherwise(l, branch);
    chosen = lower_condition(l, option->condition);
    leave(l, branch, &chosen, 1);
    close_construct(l, branch);
    return branch->node->results.items[0];
}

static void lower_if(lowering *l, const statement *s)
{
    construct *flat = s->arms.count > MAX_NESTED_ARMS ? open_construct(l, IR_BLOCK, NULL) : NULL;
    LIST(construct *) open = {0};
    if (flat)
        LIST_PUSH(l->memory, &open, flat);
    for (size_t i = 0; i < s->arms.count; i++) {
        const arm *option = &s->arms.items[i];
        ir_node *condition = option->condition ? lower_arm_condition(l, s, option) : NULL;
        if (!condition || (condition->op == IR_CONSTANT && condition->bits)) {
            lower_block(l, option->body);
            break;
        }
        if (condition->op == IR_CONSTANT)
            continue;
        construct *branch = open_construct(l, IR_IF, condition);
        lower_block(l, option->body);
        if (flat) {
            leave(l, flat, NULL, 0);
            close_construct(l, branch);
        } else {
            enter_otherwise(l, branch);
            LIST_PUSH(l->memory, &open, branch);
        }
    }
    while (open.count)
        close_construct(l, open.items[--open.count]);
}

static void lower_loop(lowering *l, const statement *s)
{
    construct *outer_break = l->break_target, *outer_continue = l->continue_target;
    int64_t always = 1;
    if (s->kind == STATEMENT_DO)
        evaluate_integer(l->program, s->value, &always);
    construct *loop = open_construct(l, always ? IR_LOOP : IR_BLOCK, NULL);
    if (s->kind == STATEMENT_WHILE && s->value)
        leave_unless(l, lower_condition(l, s->value), loop);

    construct *rest = s->has_continue && l->is_reachable ? open_construct(l, IR_BLOCK, NULL) : NULL;
    l->break_target = loop;
    l->continue_target = rest;
    lower_block(l, s->body);
    l->break_target = outer_break;
    l->continue_target = outer_continue;
    if (rest)
        close_construct(l, rest);

    if (l->is_reachable && s->step)
        lower_discarded(l, s->step);
    if (l->is_reachable && s->kind == STATEMENT_DO)
        leave_unless(l, lower_condition(l, s->value), loop);
    locate(l, s->location);
    close_construct(l, loop);
}

static ir_node *choose_case(lowering *l, const statement *s)
{
    ir_node *value = lower_value(l, s->value)[0];
    ir_node *label =
        label_number(l, s->default_label ? s->default_label->last_label : s->last_label + 1);
    for (size_t i = 0; i < s->cases.count; i++) {
        const switch_case *entry = &s->cases.items[i];
        ir_node *matches = emit_binary(l, IR_EQ, value, emit_constant(l, value->type, entry->bits));
        label = emit_select(l, matches, label_number(l, entry->label->last_label), label);
    }
    return label;
}

static void lower_switch(lowering *l, const statement *s)
{
    construct *skip = NULL;
    if (s->is_entry) {
        open_if_pending(l, &skip);
        enter_otherwise(l, skip);
    }
    store_pending(l, choose_case(l, s));
    if (skip)
        close_construct(l, skip);

    construct *outer = l->break_target;
    l->break_target = open_construct(l, IR_BLOCK, NULL);
    lower_block(l, s->body);
    close_construct(l, l->break_target);
    l->break_target = outer;
    if (l->is_reachable)
        store_pending(l, label_number(l, 0));
}

static void lower_return(lowering *l, const statement *s)
{
    const type *t = l->function->result;
    ir_node **values = NULL;
    if (t->record)
        lower_into(l, make_place(t, l->result), s->value);
    else if (t->lanes)
        values = lower_value(l, s->value);
    else if (s->value)
        lower_discarded(l, s->value);
    locate(l, s->location);
    leave(l, l->body, values, t->lanes);
}

static void lower_statement(lowering *l, statement *s)
{
    locate(l, s->location);
    switch (s->kind) {
    case STATEMENT_EXPRESSION:
        lower_discarded(l, s->value);
        break;
    case STATEMENT_DECLARE:
        if (!s->parent->has_entries)
            allocate_variable(l, s->symbol);
        if (s->symbol->initializer)
            initialize_variable(l, s->symbol);
        break;
    case STATEMENT_BLOCK:
        lower_block(l, s->body);
        break;
    case STATEMENT_IF:
        lower_if(l, s);
        break;
    case STATEMENT_WHILE:
    case STATEMENT_DO:
        lower_loop(l, s);
        break;
    case STATEMENT_SWITCH:
        lower_switch(l, s);
        break;
    case STATEMENT_LABEL:
        store_pending(l, label_number(l, 0));
        break;
    case STATEMENT_GOTO:
        store_pending(l, label_number(l, s->symbol->label->last_label));
        leave(l, s->is_backward ? s->through->repeat : s->through->segment, NULL, 0);
        break;
    case STATEMENT_BREAK:
        leave(l, l->break_target, NULL, 0);
        break;
    case STATEMENT_CONTINUE:
        leave(l, l->continue_target, NULL, 0);
        break;
    case STATEMENT_RETURN:
        lower_return(l, s);
        break;
    }
}

/* A walk through the statements of one block. */
typedef struct walk {
    statement **statements;
    size_t next;
    size_t reach; /* Jumps pass over the statements before this index. */
} walk;

/* Lowers the statements up to the next entry, or up to `limit`. */
static void lower_segment(lowering *l, walk *w, size_t limit)
{
    const statement *first = w->statements[w->next];
    size_t end = w->next + 1;
    bool has_jumps = first->jumps_to;
    for (; end < limit && !w->statements[end]->is_entry; end++)
        has_jumps |= w->statements[end]->jumps_to != 0;

    construct *segment = NULL;
    locate(l, first->location);
    if (w->next < w->reach)
        segment = open_construct(
            l, IR_IF, emit_binary(l, IR_ULE, load_pending(l), label_number(l, first->last_label)));
    else if (has_jumps)
        segment = open_construct(l, IR_BLOCK, NULL);
    for (; w->next < end; w->next++) {
        statement *s = w->statements[w->next];
        if (!l->is_reachable)
            continue;
        s->segment = segment;
        lower_statement(l, s);
        if (w->reach < s->jumps_to)
            w->reach = s->jumps_to;
    }
    if (segment)
        close_construct(l, segment);
}

static void lower_range(lowering *l, walk *w, size_t end);

/* The loop of backward gotos grows to hold any other that starts inside it. */
static void lower_goto_loop(lowering *l, walk *w)
{
    statement *head = w->statements[w->next];
    size_t end = head->loop_end;
    for (size_t i = w->next; i < end; i++)
        if (end < w->statements[i]->loop_end)
            end = w->statements[i]->loop_end;

    locate(l, head->location);
    construct *loop = open_construct(l, IR_LOOP, NULL);
    head->repeat = open_construct(l, IR_BLOCK, NULL);
    lower_segment(l, w, end);
    lower_range(l, w, end);
    leave(l, loop, NULL, 0);
    close_construct(l, head->repeat);
    close_construct(l, loop);
}

static void lower_range(lowering *l, walk *w, size_t end)
{
    while (w->next < end && l->is_reachable) {
        if (w->statements[w->next]->loop_end)
            lower_goto_loop(l, w);
        else
            lower_segment(l, w, end);
    }
    w->next = end;
}

/* A variable gets its memory where it is declared, unless a jump might pass over that. So does a
 * compound literal at the start of its block, which it lives as long as. */
void lower_block(lowering *l, block *body)
{
    for (size_t i = 0; l->is_reachable && i < body->variables.count; i++)
        if (body->has_entries || !body->variables.items[i]->name)
            allocate_variable(l, body->variables.items[i]);
    walk w = {body->statements.items, 0, body->entered_to};
    lower_range(l, &w, body->statements.count);
}
