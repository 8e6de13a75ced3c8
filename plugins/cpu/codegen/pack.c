/* A uchar4 is moved as one 32-bit integer and taken apart with shifts. That is a plain vector
 * access or a single gather, where its four bytes would need shuffles, or gathers that no CPU has.
 */
#include "plugins/cpu/codegen/kernel.h"

static void pack_load(ir_builder *b, const ir_node *load, ir_type whole, ir_map *replacements)
{
    ir_node *packed = ir_build_load(b, whole, ir_operand(load, 0), load->alignment);
    for (size_t i = 0; i < load->results.count; i++) {
        ir_type type = load->results.items[i]->type;
        ir_node *shifted = ir_build_with(b, IR_USHR, packed, i * ir_type_bits(type));
        ir_map_set(replacements, load->results.items[i],
                   ir_build_convert(b, IR_NARROW, type, shifted));
    }
}

static void pack_store(ir_builder *b, const ir_node *store, ir_type whole)
{
    ir_node *packed = ir_constant(b->function, whole, 0);
    for (size_t i = 0; i < ir_access_count(store); i++) {
        ir_node *part = ir_operand(store, i + 1);
        ir_node *wide = ir_build_convert(b, IR_ZEXT, whole, part);
        wide = ir_build_with(b, IR_SHL, wide, i * ir_type_bits(part->type));
        packed = ir_build_binary(b, IR_OR, wide, packed);
    }
    ir_build_store(b, ir_operand(store, 0), packed, store->alignment);
}

void cpu_pack_accesses(ir_function *function)
{
    ir_map replacements = {.memory = function->module->memory};
    for (ir_node *node = function->body->body->first, *next; node; node = next) {
        next = ir_walk(function->body, node);
        ir_map_replace_operands(&replacements, node);
        if (!ir_is_access(node) || node->is_volatile || ir_access_count(node) == 1 ||
            ir_access_type(node) > IR_I16)
            continue;
        unsigned bytes = (unsigned)ir_access_count(node) * ir_type_bytes(ir_access_type(node));
        if (bytes != 2 && bytes != 4 && bytes != 8)
            continue;
        ir_builder builder = ir_builder_before(function, node);
        if (node->op == IR_STORE)
            pack_store(&builder, node, ir_integer_type(bytes));
        else
            pack_load(&builder, node, ir_integer_type(bytes), &replacements);
        ir_remove(node);
    }
}
