/* The IR as text, and what the printer and the parser share of it.
 *
 *     kernel @scale group 64 1 1 small_buffers disjoint_buffers
 *     file "scale.cl"
 *     binding @data global 0 align 4
 *     constants @constants read_only 104 bytes align 8
 *     shared @tile local 256 bytes align 4
 *     variable @sum private 4 bytes align 4
 *     table @primes read_only 4 bytes align 1 { 02 03 05 07 }
 *
 *     function @twice(%x: f32) -> (f32) never_inline {
 *         %y = fmul %x, 2.0                 // A type that follows from the operands is optional.
 *         return %y
 *     }
 *
 *     function @scale() {
 *         %id: i32 = local_id x
 *         %end: i32 = loop $rows (%i: i32 = %id) {
 *             %done: bool = sle i32 100, %i // So is a constant's type, where its place gives one.
 *             if %done {
 *                 break $rows %i            // With no label, it leaves the innermost construct.
 *             }
 *             %p: global = offset @data, %i
 *             %a: f32, %b: f32 = load_wide %p align 8 volatile at 7:12
 *             %c: f32 = call @twice(%a)
 *             store %p, %c, nan(0x7fc00001) exact
 *             %old: i32 = atomic add @tile, 1
 *             barrier local global
 *             %next: i32 = add %i, 256
 *             continue %next
 *         }
 *     }
 *
 * Constants are numbers, `inf`, `nan`, `true`, `false`, `null` and `undefined`. A location is
 * line:column, or file:line:column outside the first file. Alignment defaults to one value's size.
 * A block or an if that has no results may leave out a final `break` and an empty `else`.
 * Names that repeat get a number, as in @tile.2, and unusual ones get quotes, as in @"a b". */
#ifndef WEFT_COMPILER_IR_SYNTAX_H
#define WEFT_COMPILER_IR_SYNTAX_H

#include "compiler/ir/ir.h"

/* Lists of words that end with NULL, in the order of what they name. */
extern const char *const ir_object_kind_words[];
extern const char *const ir_fence_words[]; /* By bit. */

/* The words for the `index` of an atomic, a query or an id. NULL for other operations. */
const char *const *ir_index_words(ir_op op);

/* The type of a constant written bare as operand `index`, or void. Needs only earlier operands. */
ir_type ir_implied_type(const ir_node *node, size_t index);

/* The alignment that goes without saying: 0 for a node that is no access. */
unsigned ir_implied_alignment(const ir_node *node);

/* Whether a region of `construct` may end without a terminator, meaning a plain break. */
bool ir_implies_break(const ir_node *construct);

/* Short decimal text that reads back as the finite float `bits`, also by way of a double. */
void ir_format_float(arena *memory, ir_type type, uint64_t bits, char out[40]);

/* Reads a number in C's syntax, whatever the locale. `end` is as for strtod(). */
uint64_t ir_read_float(arena *memory, ir_type type, const char *start, char **end);

typedef struct ir_name {
    const char *start;
    size_t length;
} ir_name;

/* A map from names to pointers. A zeroed one is empty. */
typedef struct ir_names {
    struct ir_name_entry *entries;
    size_t count, capacity;
} ir_names;

/* Where the pointer for `name` is kept, until the next call. It starts as NULL. */
void **ir_names_find(arena *memory, ir_names *names, ir_name name);

static inline bool ir_is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

#endif
