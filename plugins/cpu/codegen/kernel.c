/* The order of the CPU's own passes. */
#include "plugins/cpu/codegen/kernel.h"

#include "compiler/passes/passes.h"

uint32_t cpu_group_items(const ir_module *module)
{
    return module->group_size[0] * module->group_size[1] * module->group_size[2];
}

ir_node *cpu_build_item_number(ir_builder *builder)
{
    const uint32_t *size = builder->function->module->group_size;
    ir_node *number = ir_constant(builder->function, IR_I32, 0);
    for (unsigned axis = 3; axis-- > 0;) {
        if (size[axis] == 1)
            continue;
        ir_node *id = ir_build(builder, IR_LOCAL_ID, IR_I32, NULL, 0);
        id->index = axis;
        number = ir_build_with(builder, IR_MUL, number, size[axis]);
        number = ir_build_binary(builder, IR_ADD, number, id);
    }
    return number;
}

static bool uses_local_memory(const ir_module *module)
{
    for (size_t i = 0; i < module->objects.count; i++) {
        if (module->objects.items[i]->space == IR_LOCAL)
            return true;
    }
    return false;
}

static unsigned choose_lanes(const cpu_kernel *kernel)
{
    if (!(kernel->flags & WEFT_OPT_VECTORIZATION))
        return 1;
    unsigned lanes = kernel->isa == CPU_ISA_AVX512 ? 16 : kernel->isa == CPU_ISA_AVX2 ? 8 : 4;
    while (!kernel->merges_groups && lanes / 2 >= kernel->module->group_size[0])
        lanes /= 2;
    return lanes;
}

/* Returns whether any barrier is left. A lone work-item has nobody to wait for. */
static bool drop_needless_barriers(ir_function *function)
{
    bool is_needed = false;
    for (ir_node *node = ir_walk(function->body, function->body), *next; node; node = next) {
        next = ir_walk(function->body, node);
        if (node->op == IR_BARRIER && cpu_group_items(function->module) == 1)
            ir_remove(node);
        else
            is_needed |= node->op == IR_BARRIER;
    }
    return is_needed;
}

void cpu_lower(cpu_kernel *kernel)
{
    ir_module *module = kernel->module;
    ir_function *function = module->kernel;
    kernel->merges_groups = cpu_group_items(module) == 1 && !uses_local_memory(module);
    kernel->lanes = choose_lanes(kernel);
    for (size_t i = 0; i < module->functions.count; i++) {
        pass_lower_small_floats(module->functions.items[i]);
        if (kernel->isa == CPU_ISA_SSE4)
            pass_lower_float_fma(module->functions.items[i]);
        pass_tidy(module->functions.items[i]);
    }
    pass_check(module, "lowering floats");

    bool has_barriers = drop_needless_barriers(function);
    ir_builder top = ir_builder_before(function, function->body->body->first);
    if (has_barriers)
        cpu_place_variables(function, cpu_build_item_number(&top), cpu_group_items(module));
    else
        cpu_place_variables(function, ir_build(&top, IR_LANE, IR_I32, NULL, 0), kernel->lanes);
    pass_check(module, "placing variables");

    pass_split_pointers(function);
    pass_check(module, "splitting pointers");
    pass_tidy(function);
    if (has_barriers)
        cpu_split_phases(kernel);
    else
        LIST_PUSH(module->memory, &kernel->phases, function);
    pass_check(module, "splitting phases");
}
