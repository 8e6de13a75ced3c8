/* The rules that kernels are made from, and the writer that expands them.
 *
 * A pattern is OpenCL C with two additions. `a;b;c` in backquotes stands for one of its choices,
 * and a dollar sign with a letter for something generated:
 *
 *   $e  an expression of the current type    $T  that type's name
 *   $i $u $l $f $d  an int, uint, ulong, float or double expression
 *   $a  an expression of any type            $n  one of any integer type
 *   $c  a condition                          $C  one that is the same across the group
 *   $U  an int that is the same across the group
 *   $K  a constant of the current type       $k  a number from 1 to 7
 *   $r  a variable to read                   $v  the statement's variable, of the current type
 *   $x  an index below `n`                   $w  an index into `ring`
 *   $o  a work-item's own output element     $h  a call of a helper
 *   $j  the statement's loop counter         $#  a number for the statement's labels
 *   $g  the label that a goto may leave to   $t  the address space of the group's tiles
 *   $b  a barrier
 *
 * Blocks of statements have two forms, for control that is the same across the group or not:
 *
 *   $B $D  a plain block       $L $M  a loop's body       $S $W  a switch's case
 *   $G  a block where id < n   $J  one that a goto may leave   $R  one that a goto repeats */
#ifndef WEFT_TESTS_GRAMMAR_H
#define WEFT_TESTS_GRAMMAR_H

#include "compiler/support/arena.h"

/* What holds at a place in a kernel. A rule applies where all that it needs holds. */
enum {
    INTEGER = 1 << 0, /* The current type. */
    FLOAT = 1 << 1,
    DEEP = 1 << 2,            /* An expression may have operands. */
    VARYING = 1 << 3,         /* It may differ between work-items. */
    WHOLE_STATEMENT = 1 << 4, /* It is part of no other expression, so it may have effects. */
    NESTS = 1 << 5,           /* A statement may hold others. */
    LOOPS = 1 << 6,           /* It may repeat them. */

    KERNEL = 1 << 7,
    HELPER = 1 << 8,
    CALLS = 1 << 9,      /* There is a helper to call. */
    CONVERGED = 1 << 10, /* All unfinished work-items of the group come here together. */
    IN_RANGE = 1 << 11,  /* id < n */
    COVERED = 1 << 12,   /* items <= n */
    GROUPED = 1 << 13,   /* The launch has a local size. */
    BREAKS = 1 << 14,
    CONTINUES = 1 << 15,
    GOES_TO = 1 << 16,
    BREAKS_TOGETHER = 1 << 17, /* The whole group may jump, or none of it. */
    CONTINUES_TOGETHER = 1 << 18,

    /* What the function has declared. */
    ARRAY = 1 << 19,
    STRUCTS = 1 << 20,
    VECTORS = 1 << 21,
    POINTERS = 1 << 22,
    TILES = 1 << 23, /* Between statements, anyone may read `front` and nobody has read `back`. */
    ATOMICS = 1 << 24,
    MATH = 1 << 25 /* Large built-ins, which are slow to compile, so most kernels have none. */
};

typedef struct rule {
    unsigned weight, needs;
    const char *pattern;
} rule;

/* Each ends with a zeroed rule. */
extern const rule expression_rules[], condition_rules[], index_rules[], ring_rules[],
    statement_rules[];

typedef struct scalar_type {
    const char *name;
    weft_type type;
    unsigned bytes;
} scalar_type;

enum { CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, SINGLE, DOUBLE, TYPE_COUNT };
extern const scalar_type scalar_types[TYPE_COUNT];

typedef struct variable {
    const char *name;
    unsigned type;
    bool is_uniform, is_writable;
    const struct variable *outer;
} variable;

typedef struct scope {
    unsigned facts;
    unsigned type;
    unsigned operand_depth, block_depth;
    unsigned repeats; /* About how often this place runs. */
    unsigned statement, goto_target;
    const variable *variables, *target;
} scope;

typedef struct writer {
    text out;
    uint64_t random;
    unsigned statement_count;
    int statements_left;
    const char *tile_space;
    LIST(const char *) outputs; /* Patterns. */
    LIST(rule) calls;
} writer;

uint64_t random_bits(writer *w);
unsigned random_below(writer *w, unsigned limit);
bool random_chance(writer *w, unsigned percent);
unsigned random_type(writer *w);

void add_variable(writer *w, scope *s, variable added);
void expand(writer *w, scope s, const char *pattern);
void write_statements(writer *w, scope s, int count);

#endif
