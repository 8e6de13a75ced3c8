/* Expands patterns from left to right, so that a seed's kernel does not depend on the compiler. */
#include "tests/differential/grammar.h"

#include <string.h>

enum { MAX_BLOCK_DEPTH = 4, MAX_REPEATS = 20, TYPICAL_ITERATIONS = 4 };

const scalar_type scalar_types[TYPE_COUNT] = {
    {"char", WEFT_TYPE_CHAR, 1},     {"uchar", WEFT_TYPE_UCHAR, 1}, {"short", WEFT_TYPE_SHORT, 2},
    {"ushort", WEFT_TYPE_USHORT, 2}, {"int", WEFT_TYPE_INT, 4},     {"uint", WEFT_TYPE_UINT, 4},
    {"long", WEFT_TYPE_LONG, 8},     {"ulong", WEFT_TYPE_ULONG, 8}, {"float", WEFT_TYPE_FLOAT, 4},
    {"double", WEFT_TYPE_DOUBLE, 8},
};

uint64_t random_bits(writer *w)
{
    uint64_t bits = w->random += UINT64_C(0x9e3779b97f4a7c15);
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

unsigned random_below(writer *w, unsigned limit)
{
    return (unsigned)((random_bits(w) >> 32) * limit >> 32);
}

bool random_chance(writer *w, unsigned percent)
{
    return random_below(w, 100) < percent;
}

unsigned random_type(writer *w)
{
    static const unsigned common[] = {INT, INT, UINT, SINGLE};
    return random_chance(w, 50) ? common[random_below(w, COUNT_OF(common))]
                                : random_below(w, TYPE_COUNT);
}

void add_variable(writer *w, scope *s, variable added)
{
    added.outer = s->variables;
    s->variables = arena_copy(w->out.memory, &added, sizeof added);
}

/* Applies a rule that needs at least `wanted`. Returns false if there is none. */
static bool apply_rule(writer *w, scope s, const rule *rules, unsigned wanted)
{
    s.facts &= ~(INTEGER | FLOAT | DEEP);
    s.facts |= (s.type < SINGLE ? INTEGER : FLOAT) | (s.operand_depth ? DEEP : 0);
    s.operand_depth -= s.operand_depth > 0;
    const rule *chosen = NULL;
    unsigned total = 0;
    for (const rule *r = rules; r->pattern; r++) {
        bool applies = !(r->needs & ~s.facts) && !(wanted & ~r->needs);
        if (applies && random_below(w, total += r->weight) < r->weight)
            chosen = r;
    }
    if (chosen)
        expand(w, s, chosen->pattern);
    return chosen != NULL;
}

static const variable *choose_variable(writer *w, const scope *s, bool to_write)
{
    const variable *chosen = NULL;
    unsigned count = 0;
    for (const variable *v = s->variables; v; v = v->outer) {
        bool fits = to_write ? v->is_writable : v->is_uniform || s->facts & VARYING;
        if (fits && random_below(w, ++count) == 0)
            chosen = v;
    }
    return chosen;
}

static void write_expression(writer *w, scope s, unsigned type)
{
    s.type = type;
    s.facts &= ~WHOLE_STATEMENT;
    /* C would promote it, and built-ins are chosen by their arguments' types. */
    if (type < INT)
        expand(w, s, "($T)");
    apply_rule(w, s, expression_rules, s.operand_depth && random_chance(w, 60) ? DEEP : 0);
}

static void write_constant(writer *w, scope s)
{
    if (s.type >= SINGLE)
        expand(w, s, "($T)`0.0f;-0.0f;1.0f;-1.0f;0.5f;2.0f;0.1f;$k.25f;-$k.7f;1e-3f;1e10f;1e-40f`");
    else if (random_chance(w, 70))
        expand(w, s, "($T)`0;1;-1;2;$k;$k;-$k;16;31;32;100`");
    else
        expand(w, s,
               "($T)`127;128;255;32767;65535;INT_MAX;INT_MIN;0x9e3779b9u;LONG_MIN;(1L << 32)`");
}

static scope uniform(scope s)
{
    s.facts &= ~VARYING;
    return s;
}

static void write_condition(writer *w, scope s)
{
    s.type = random_type(w);
    s.operand_depth = s.operand_depth > 0 && random_chance(w, 70) ? 1 : s.operand_depth;
    apply_rule(w, s, condition_rules, 0);
}

static void write_block(writer *w, scope s, char kind)
{
    bool is_shared = strchr("BLS", kind) && s.facts & CONVERGED;
    if (!is_shared)
        s.facts &= ~(CONVERGED | BREAKS_TOGETHER | CONTINUES_TOGETHER);
    if (strchr("LMSW", kind))
        s.facts = (s.facts & ~BREAKS) | (is_shared ? BREAKS_TOGETHER : BREAKS);
    if (strchr("LM", kind))
        s.facts = (s.facts & ~CONTINUES) | (is_shared ? CONTINUES_TOGETHER : CONTINUES);
    if (strchr("LMR", kind)) {
        s.repeats *= TYPICAL_ITERATIONS;
        const char *counter = arena_format(w->out.memory, "i%u", s.statement);
        add_variable(w, &s, (variable){.name = counter, .type = INT, .is_uniform = kind == 'L'});
    }
    if (kind == 'G')
        s.facts |= IN_RANGE;
    if (kind == 'J') {
        s.facts |= GOES_TO;
        s.goto_target = s.statement;
    }
    s.block_depth++;
    write_statements(w, s, strchr("SW", kind) ? 1 : 1 + (int)random_below(w, 3));
}

void write_statements(writer *w, scope s, int count)
{
    for (int i = 0; i < count && (i == 0 || w->statements_left > 0); i++) {
        s.facts = (s.facts & ~(NESTS | LOOPS)) | WHOLE_STATEMENT;
        if (--w->statements_left > 0 && s.block_depth < MAX_BLOCK_DEPTH)
            s.facts |= NESTS | (s.repeats < MAX_REPEATS ? LOOPS : 0);
        s.statement = w->statement_count++;
        s.target = choose_variable(w, &s, true);
        s.type = s.target->type;
        s.operand_depth = 1 + random_below(w, 2);
        apply_rule(w, s, statement_rules, 0);
    }
}

static void expand_letter(writer *w, scope s, char letter)
{
    static const char typed[] = "iulfd";
    static const unsigned types[] = {INT, UINT, ULONG, SINGLE, DOUBLE};
    switch (letter) {
    case 'e':
        write_expression(w, s, s.type);
        break;
    case 'a':
        write_expression(w, s, random_type(w));
        break;
    case 'n':
        write_expression(w, s, random_chance(w, 60) ? INT : random_below(w, SINGLE));
        break;
    case 'U':
        write_expression(w, uniform(s), INT);
        break;
    case 'c':
    case 'C':
        write_condition(w, letter == 'C' ? uniform(s) : s);
        break;
    case 'x':
    case 'w':
        apply_rule(w, s, letter == 'x' ? index_rules : ring_rules, 0);
        break;
    case 'h':
        if (!apply_rule(w, s, w->calls.items, 0))
            write_constant(w, s);
        break;
    case 'K':
        write_constant(w, s);
        break;
    case 'o':
        s.operand_depth = 0;
        expand(w, s, w->outputs.items[random_below(w, (unsigned)w->outputs.count)]);
        break;
    case 'b':
        expand(w, s,
               strcmp(w->tile_space, "local") == 0 ? "barrier(CLK_LOCAL_MEM_FENCE)"
                                                   : "barrier(CLK_GLOBAL_MEM_FENCE)");
        break;
    case 'T':
        expand(w, s, scalar_types[s.type].name);
        break;
    case 't':
        expand(w, s, w->tile_space);
        break;
    case 'r':
        expand(w, s, choose_variable(w, &s, false)->name);
        break;
    case 'v':
        expand(w, s, s.target->name);
        break;
    case 'k':
        text_print(&w->out, "%u", 1 + random_below(w, 7));
        break;
    case 'j':
    case '#':
        text_print(&w->out, "%s%u", letter == 'j' ? "i" : "", s.statement);
        break;
    case 'g':
        text_print(&w->out, "skip%u", s.goto_target);
        break;
    default:
        if (strchr(typed, letter))
            write_expression(w, s, types[strchr(typed, letter) - typed]);
        else
            write_block(w, s, letter);
    }
}

/* Returns the end of the choices. */
static const char *expand_choice(writer *w, scope s, const char *choices)
{
    const char *end = choices + strcspn(choices, "`"), *chosen = choices;
    unsigned count = 1;
    for (const char *c = choices; c < end; c++) {
        if (*c == ';' && random_below(w, ++count) == 0)
            chosen = c + 1;
    }
    expand(w, s, arena_copy(w->out.memory, chosen, strcspn(chosen, ";`")));
    return end + 1;
}

void expand(writer *w, scope s, const char *pattern)
{
    while (*pattern) {
        if (*pattern == '`') {
            pattern = expand_choice(w, s, pattern + 1);
        } else if (*pattern == '$') {
            expand_letter(w, s, pattern[1]);
            pattern += 2;
        } else {
            size_t length = strcspn(pattern, "`$");
            text_append(&w->out, pattern, length);
            pattern += length;
        }
    }
}
