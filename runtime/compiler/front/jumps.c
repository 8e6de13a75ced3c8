/* Finds how each goto and each case reaches its label in structured code.
 *
 * Labels are numbered in source order. A jump stores its label's number in one variable, `pending`,
 * and control then passes over code until the label clears it. A statement that is or holds the
 * label of a jump from outside it is an entry. Entries cut a block into segments, and a segment is
 * passed over if `pending` is above the `last_label` of its first statement.
 *
 * A goto starts in the innermost block that holds both it and its label. A forward one leaves the
 * segment that it is in. A backward one repeats a loop around the statements from the label's to
 * its own. Only segments that some jump passes over test `pending`, so the usual gotos come out as
 * plain breaks and loops, and a switch is as flat as its source however many cases it has.
 *
 *   block.entered_to     jumps from outside pass over the statements before this index
 *   statement.jumps_to   gotos inside it pass over the statements before this index
 *   statement.loop_end   gotos back to it come from the statements before this index
 *   statement.through    for a goto, the statement whose segment it leaves or whose loop it repeats
 */
#include "compiler/front/parser.h"

static void raise_to(size_t *index, size_t least)
{
    if (*index < least)
        *index = least;
}

static void mark_entry(statement *s)
{
    s->is_entry = true;
    s->parent->has_entries = true;
}

/* Lets a jump reach `s` from the start of its block. Gives the statement that owns the block. */
static statement *enter(parser *p, statement *s, ir_location location, const char *what)
{
    mark_entry(s);
    raise_to(&s->parent->entered_to, s->index);
    statement *owner = s->parent->owner;
    if (owner->kind == STATEMENT_WHILE || owner->kind == STATEMENT_DO)
        parser_error(p, location, "%s jumps into the loop on line %u, which is not supported", what,
                     owner->location.line);
    return owner;
}

void route_case(parser *p, statement *label, ir_location location)
{
    for (statement *s = label; s != p->selection;)
        s = enter(p, s, location, "this case");
}

void route_goto(parser *p, statement *jump)
{
    statement *from = jump, *to = jump->symbol->label;
    if (!to) {
        suggestion search = {.wrong = jump->symbol->name->text};
        suggest_symbols(p, &search, SYMBOL_LABEL);
        parser_error(p, jump->symbol->location, "use of undeclared label '%s'%s", search.wrong,
                     suggestion_text(p, &search));
    }
    while (from->parent != to->parent) {
        if (from->parent->depth > to->parent->depth)
            from = from->parent->owner;
        else
            to = enter(p, to, jump->location, "this goto");
    }
    mark_entry(to);
    jump->is_backward = to->index <= from->index;
    jump->through = jump->is_backward ? to : from;
    if (jump->is_backward)
        raise_to(&to->loop_end, from->index + 1);
    else
        raise_to(&from->jumps_to, to->index);
}
