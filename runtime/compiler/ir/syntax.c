/* The words, defaults and number formats of the IR's text. */
#include "compiler/ir/syntax.h"

#include "platform/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const ir_object_kind_words[] = {"variable", "shared",    "table",
                                            "binding",  "constants", NULL};
const char *const ir_fence_words[] = {"local", "global", NULL};

const char *const *ir_index_words(ir_op op)
{
    static const char *const atomics[IR_ATOMIC_COUNT + 1] = {"add",
                                                             "sub",
                                                             "and",
                                                             "or",
                                                             "xor",
                                                             "smin",
                                                             "smax",
                                                             "umin",
                                                             "umax",
                                                             "exchange",
                                                             "compare_exchange",
                                                             "fadd"};
    static const char *const queries[IR_QUERY_COUNT + 1] = {
        "work_dim", "global_id",  "global_size", "global_offset",
        "local_id", "local_size", "group_id",    "group_count"};
    static const char *const axes[] = {"x", "y", "z", NULL};
    if (op == IR_LOCAL_ID || op == IR_GROUP_ID)
        return axes;
    return op == IR_ATOMIC ? atomics : op == IR_QUERY ? queries : NULL;
}

static ir_type type_at(const ir_nodes *list, size_t index)
{
    return index < list->count ? list->items[index]->type : IR_VOID;
}

ir_type ir_implied_type(const ir_node *node, size_t index)
{
    switch (node->op) {
    case IR_SELECT:
        return index == 0 ? IR_BOOL : index == 1 ? node->type : type_at(&node->operands, 1);
    case IR_OFFSET:
        return index == 0 ? node->type : IR_I32;
    case IR_STORE:
        return index > 1 ? type_at(&node->operands, 1) : IR_VOID;
    case IR_ATOMIC:
        return index > 0 ? node->type : IR_VOID;
    case IR_QUERY:
        return IR_I32;
    case IR_IF:
        return IR_BOOL;
    case IR_CALL:
        return type_at(&node->callee->body->parameters, index);
    case IR_LOOP:
        return type_at(&node->parameters, index);
    case IR_CONTINUE:
        return type_at(&node->target->parameters, index);
    case IR_BREAK:
        return type_at(&node->target->results, index);
    default:
        break;
    }
    if (index > 0)
        return type_at(&node->operands, 0);
    ir_signature signature = ir_ops[node->op].signature;
    bool type_differs = signature == IR_SIGNATURE_SPECIAL || signature == IR_SIGNATURE_CONVERT ||
                        signature == IR_SIGNATURE_INT_COMPARE ||
                        signature == IR_SIGNATURE_FLOAT_COMPARE;
    return type_differs ? IR_VOID : node->type;
}

unsigned ir_implied_alignment(const ir_node *node)
{
    switch (node->op) {
    case IR_LOAD:
    case IR_ATOMIC:
        return ir_type_bytes(node->type);
    case IR_LOAD_WIDE:
        return ir_type_bytes(type_at(&node->results, 0));
    case IR_STORE:
        return ir_type_bytes(type_at(&node->operands, 1));
    default:
        return 0;
    }
}

bool ir_implies_break(const ir_node *construct)
{
    return construct->op != IR_LOOP && construct->results.count == 0;
}

static uint64_t read_float(arena *memory, ir_type type, bool is_single, const char *start,
                           char **end)
{
    double value;
    if (!platform_read_real(start, is_single, &value, end))
        arena_fail(memory, WEFT_ERROR_MEMORY, "out of memory while compiling");
    return ir_bits_from_double(type, value);
}

uint64_t ir_read_float(arena *memory, ir_type type, const char *start, char **end)
{
    return read_float(memory, type, type == IR_F32, start, end);
}

void ir_format_float(arena *memory, ir_type type, uint64_t bits, char out[40])
{
    for (int digits = type == IR_F64 ? 15 : 6; digits <= 17; digits++) {
        if (platform_print_real(out, 40, "%.*g", digits, ir_bits_to_double(type, bits)) < 0)
            arena_fail(memory, WEFT_ERROR_MEMORY, "out of memory while compiling");
        if (ir_read_float(memory, type, out, NULL) == bits &&
            read_float(memory, type, false, out, NULL) == bits)
            break;
    }
}

struct ir_name_entry {
    ir_name name;
    void *value;
};

static struct ir_name_entry *find_entry(const ir_names *names, ir_name name)
{
    size_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = (hash + (unsigned char)name.start[i]) * 0x9e3779b1;
    for (size_t at = hash ^ hash >> 16;; at++) {
        struct ir_name_entry *entry = &names->entries[at & (names->capacity - 1)];
        if (!entry->name.start || (entry->name.length == name.length &&
                                   memcmp(entry->name.start, name.start, name.length) == 0))
            return entry;
    }
}

void **ir_names_find(arena *memory, ir_names *names, ir_name name)
{
    if (2 * names->count >= names->capacity) {
        ir_names old = *names;
        names->capacity = old.capacity ? 4 * old.capacity : 32;
        names->entries = ARENA_ARRAY(memory, struct ir_name_entry, names->capacity);
        for (size_t i = 0; i < old.capacity; i++) {
            if (old.entries[i].name.start)
                *find_entry(names, old.entries[i].name) = old.entries[i];
        }
    }
    struct ir_name_entry *entry = find_entry(names, name);
    if (!entry->name.start) {
        entry->name = name;
        names->count++;
    }
    return &entry->value;
}
