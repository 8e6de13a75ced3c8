/* GLSL for Vulkan.
 *
 * Every float is a `precise` variable of its own, so that nothing contracts or reassociates. Memory
 * is typed: an object is an array, and a buffer has a view for each shape of access, which is a
 * block at its binding or a type of reference to its address. */
#include "compiler/emit/shaders.h"
#include "compiler/lower.h"

#include <inttypes.h>

#define HIGH_PRODUCT                                                                               \
    "uvec2 x = unpackUint2x32(a), y = unpackUint2x32(b);\n"                                        \
    "$u64 middle = $u64(x.y) * y.x + (($u64(x.x) * y.x) >> 32);\n"                                 \
    "$u64 other = $u64(x.x) * y.y + $u32(middle);\n"                                               \
    "$u64 high = $u64(x.y) * y.y + (middle >> 32) + (other >> 32);\n"
#define ATOMIC(kind, call)                                                                         \
    {                                                                                              \
        IR_ATOMIC, ON_ANY, call, .atomic = IR_ATOMIC_##kind                                        \
    }
/* GLSL picks an atomic's sign by its memory's type, and SPIR-V by its opcode. The operands are the
 * device's scope and no ordering. */
#define SIGNED_ATOMIC(kind, types, name, instruction)                                              \
    {                                                                                              \
        IR_ATOMIC, types, name "($0, 1, 0, $1)",                                                   \
            .atomic = IR_ATOMIC_##kind,                                                            \
            .support = "spirv_instruction(" instruction ")\n$type " name                           \
                       "(spirv_by_reference $type place, int scope, int order, $type value);"      \
    }

static const emit_rule rules[] = {
    /* GLSL's % is not defined for negative numbers. */
    {IR_SREM, ON_INTEGERS,
     .text = "$signed divisor = b == $type(0) || $s1 == $signed(-1) ? $signed(1) : $s1;\n"
             "return $type($s0 - $s0 / divisor * divisor);"},
    SHADER_EXTREME_RULES,
    {IR_SMUL_HIGH, ON_I32,
     .text = "int high, low;\nimulExtended($s0, $s1, high, low);\nreturn $type(high);"},
    {IR_UMUL_HIGH, ON_I32, .text = "uint high, low;\numulExtended(a, b, high, low);\nreturn high;"},
    {IR_SMUL_HIGH, ON_I64,
     .text = HIGH_PRODUCT "return high - ($s0 < 0l ? b : 0ul) - ($s1 < 0l ? a : 0ul);"},
    {IR_UMUL_HIGH, ON_I64, .text = HIGH_PRODUCT "return high;"},
    {IR_CLZ, ON_I32, .text = "$type(31 - findMSB($0))"},
    {IR_CLZ, ON_I64,
     .text = "ivec2 top = findMSB(unpackUint2x32(a));\n"
             "return $type(top.y < 0 ? 63 - top.x : 31 - top.y);"},
    {IR_POPCOUNT, ON_I32, .text = "$type(bitCount($0))"},
    {IR_POPCOUNT, ON_I64,
     .text = "ivec2 counts = bitCount(unpackUint2x32(a));\nreturn $type(counts.x + counts.y);"},

    SHADER_VEILED_RULES(ON_F32, "fma", "floatBitsToUint", "uintBitsToFloat"),
    SHADER_VEILED_RULES(ON_F64, "fma", "doubleBitsToUint64", "uint64BitsToDouble"),
    /* GLSL's fma may round once or twice, as mad may. */
    {IR_MAD, ON_FLOATS, .text = "fma($0, $1, $2)"},
    {IR_FABS, ON_FLOATS, .text = "abs($0)"},
    {IR_RSQRT, ON_FLOATS, .text = "inversesqrt($0)"},
    {IR_RINT, ON_FLOATS, .text = "roundEven($0)"},
    {IR_BITCAST, ON_I32, .text = "uintBitsToFloat($0)"},
    {IR_BITCAST, ON_F32, .text = "floatBitsToUint($0)"},
    {IR_BITCAST, ON_I64, "uint64BitsToDouble($0)", .results = ON_F64},
    {IR_BITCAST, ON_F64, .text = "doubleBitsToUint64($0)"},
    {IR_BITCAST, ON_I64 | ON_POINTERS, .text = "$0"},

    ATOMIC(ADD, "atomicAdd($0, $1)"),
    ATOMIC(SUB, "atomicAdd($0, -$1)"),
    ATOMIC(AND, "atomicAnd($0, $1)"),
    ATOMIC(OR, "atomicOr($0, $1)"),
    ATOMIC(XOR, "atomicXor($0, $1)"),
    SIGNED_ATOMIC(SMIN, ON_I32, "atomic_smin_i32", "id = 236"),
    SIGNED_ATOMIC(SMAX, ON_I32, "atomic_smax_i32", "id = 238"),
    SIGNED_ATOMIC(SMIN, ON_I64, "atomic_smin_i64", "capabilities = [12], id = 236"),
    SIGNED_ATOMIC(SMAX, ON_I64, "atomic_smax_i64", "capabilities = [12], id = 238"),
    ATOMIC(UMIN, "atomicMin($0, $1)"),
    ATOMIC(UMAX, "atomicMax($0, $1)"),
    ATOMIC(EXCHANGE, "atomicExchange($0, $1)"),
    ATOMIC(COMPARE_EXCHANGE, "atomicCompSwap($0, $1, $2)"),
    ATOMIC(FADD, "atomicAdd($0, $1)"),
    {.text = NULL},
};

static bool has_addresses(const emitter *e)
{
    return e->target->traits & WEFT_TARGET_BUFFER_ADDRESSES;
}

static uint32_t address_count(const emitter *e)
{
    return has_addresses(e) ? e->request->binding_count : 0;
}

static bool pushes_constants(const emitter *e)
{
    return e->request->constant_bytes + 8 * address_count(e) <= e->target->max_push_constant_bytes;
}

static void enable(emitter *e, bool is_needed, const char *extension)
{
    if (is_needed)
        emit_line(e, "#extension GL_EXT_%s : require", extension);
}

static void write_extensions(emitter *e)
{
    unsigned atomics = 0;
    IR_FOR_EACH (node, e->module->kernel->body)
        atomics |= node->op == IR_ATOMIC ? 1U << node->type : 0;
    enable(e, e->used_types & ON_I8, "shader_explicit_arithmetic_types_int8");
    enable(e, e->used_types & ON_I16, "shader_explicit_arithmetic_types_int16");
    enable(e, !lower_splits_long_integers(e->target), "shader_explicit_arithmetic_types_int64");
    enable(e, has_addresses(e), "buffer_reference");
    enable(e, atomics & ON_I64, "shader_atomic_int64");
    enable(e, atomics & ON_FLOATS, "shader_atomic_float");
    enable(e, atomics || !has_addresses(e), "spirv_intrinsics");
}

static void write_preamble(emitter *e)
{
    const uint32_t *size = e->module->group_size;
    emit_line(e, "#version 450");
    write_extensions(e);
    emit_line(e, "\nlayout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n", size[0],
              size[1], size[2]);
    if (pushes_constants(e))
        emit_line(e, "layout(push_constant) uniform argument_block {");
    else
        emit_line(e, "layout(binding = %u, std430) restrict readonly buffer argument_block {",
                  e->request->binding_count - address_count(e));
    emit_line(e, "    uint arguments[%u];", e->request->constant_bytes / 4);
    for (uint32_t i = 0; i < address_count(e); i++)
        emit_line(e, "    uint64_t %s;", emit_binding(e, i)->name);
    emit_line(e, "};");
    if (shader_folds_floats(e, NULL))
        emit_line(e, "uint zero = arguments[%d];", SHADER_ZERO_WORD);
}

static void write_entry(emitter *e)
{
    e->request->entry = "main";
    emit_line(e, "void main()");
}

static ir_type element_of(const emit_object *object)
{
    return object->element ? object->element : IR_I32;
}

/* A table is not const, because glslang would copy it at each place that indexes it. */
static void declare_array(emitter *e, const emit_object *object)
{
    ir_type element = element_of(object);
    const char *array = arena_format(e->memory, "%s %s[%" PRIu64 "]", emit_type(e, element),
                                     object->name, emit_length(object, element));
    if (object->object->kind == IR_OBJECT_TABLE)
        emit_require(e, arena_format(e->memory, "%s = {\n%s};", array,
                                     emit_table_values(e, object, element)));
    else if (object->object->kind == IR_OBJECT_SHARED)
        emit_require(e, arena_format(e->memory, "shared %s;", array));
    else
        text_print(&e->declarations, "    %s;\n", array);
}

static const char *subscript(emitter *e, const char *array, emit_place place, unsigned bytes)
{
    place = shader_place_inside(place);
    const char *index = emit_index(e, &place, bytes);
    bool is_long = place.amount ? place.amount->type == IR_I64 : place.displacement > INT32_MAX;
    return arena_format(e->memory, is_long ? "%s[uint(%s)]" : "%s[%s]", array, index);
}

static const char *array_element(emitter *e, const ir_node *access, emit_place place)
{
    const char *array = place.object->name;
    /* All work-items must use the same index into push constants. */
    if (place.object == emit_constants(e) && place.amount && pushes_constants(e)) {
        emit_require(e, "uint own_arguments[] = arguments;");
        array = "own_arguments";
    }
    return subscript(e, array, place, ir_type_bytes(ir_access_type(access)));
}

static const char *access_type(emitter *e, const ir_node *access)
{
    static const char *const prefixes[IR_TYPE_COUNT] = {
        [IR_I32] = "u", [IR_I64] = "u64", [IR_F32] = "", [IR_F64] = "d"};
    ir_type type = ir_access_type(access);
    const char *scalar = emit_type(e, type);
    size_t count = ir_access_count(access);
    return count == 1 ? scalar : arena_format(e->memory, "%svec%zu", prefixes[type], count);
}

/* The memory qualifier of a view, which is also the start of its name. */
static const char *qualifier(const emitter *e, const ir_node *access, const emit_object *binding)
{
    if (access->is_volatile)
        return "volatile";
    if (binding && e->module->disjoint_buffers &&
        !(e->request->bindings[binding->object->binding] & WEFT_ACCESS_WRITE))
        return "readonly";
    return e->communicates ? "coherent" : NULL;
}

static const char *buffer_element(emitter *e, const ir_node *access, emit_place place)
{
    const char *type = access_type(e, access), *word = qualifier(e, access, place.object);
    const char *view = word ? arena_format(e->memory, "%s_%s", word, type) : type;
    const char *words = word ? arena_format(e->memory, "%s ", word) : "";
    if (!place.object || has_addresses(e)) {
        emit_require(e, arena_format(e->memory,
                                     "layout(buffer_reference, buffer_reference_align = %u)\n"
                                     "%sbuffer %s_at { %s value; };",
                                     access->alignment, words, view, type));
        const char *address = emit_value(e, ir_operand(access, 0));
        /* glslang cannot follow a reference that is a constant, such as null. */
        if (!place.object && ir_has(place.base, IR_FLOATING))
            address = emit_temporary(e, emit_type(e, IR_I64), address);
        return arena_format(e->memory, "%s_at(%s).value", view, address);
    }
    /* SPIR-V takes blocks to be apart unless they are decorated as Aliased, which GLSL never does.
     */
    bool is_fixed = word && *word == 'r';
    const char *array = arena_format(e->memory, "%s_%s", view, place.object->name);
    emit_require(e, arena_format(e->memory,
                                 "layout(binding = %u, std430) %s\n%sbuffer block_%s { %s %s[]; };",
                                 place.object->object->binding,
                                 is_fixed ? "restrict" : "spirv_decorate(20)", words, array, type,
                                 array));
    return subscript(e, array, place, access->alignment);
}

static void write_load(emitter *e, const ir_node *load, const char *element)
{
    if (load->op == IR_LOAD) {
        emit_define(e, load, element);
        return;
    }
    const char *vector = emit_temporary(e, access_type(e, load), element);
    for (size_t i = 0; i < load->results.count; i++)
        e->values[load->results.items[i]->id].name =
            arena_format(e->memory, "%s.%c", vector, "xyzw"[i]);
}

static void write_access(emitter *e, const ir_node *access)
{
    emit_place place = emit_place_of(e, ir_operand(access, 0));
    bool is_buffer = !place.object || place.object->object->kind == IR_OBJECT_BINDING;
    const char *element = (is_buffer ? buffer_element : array_element)(e, access, place);
    /* A shared array cannot be volatile, but no access moves past a fence. */
    if (access->is_volatile && access->op != IR_ATOMIC && place.base->type == IR_LOCAL)
        emit_line(e, "memoryBarrierShared();");

    size_t count = ir_access_count(access);
    if (access->op == IR_STORE) {
        const char *values = emit_list(e, access->operands.items + 1, count);
        emit_line(e, "%s = %s;", element,
                  count > 1 ? emit_cast_to(e, access_type(e, access), values) : values);
    } else if (access->op != IR_ATOMIC) {
        write_load(e, access, element);
    } else if (e->values[access->id].uses) {
        emit_define(e, access, emit_operation(e, access, element));
    } else {
        emit_line(e, "%s;", emit_operation(e, access, element));
    }
}

const emit_dialect emit_glsl = {
    .types = {[IR_BOOL] = "bool",
              [IR_I8] = "uint8_t",
              [IR_I16] = "uint16_t",
              [IR_I32] = "uint",
              [IR_I64] = "uint64_t",
              [IR_F32] = "float",
              [IR_F64] = "double",
              [IR_GLOBAL] = "uint64_t",
              [IR_READ_ONLY] = "uint64_t"},
    .signed_types =
        {[IR_I8] = "int8_t", [IR_I16] = "int16_t", [IR_I32] = "int", [IR_I64] = "int64_t"},
    .suffixes = {[IR_I32] = "u", [IR_I64] = "ul", [IR_F32] = "", [IR_F64] = "lf"},
    .signed_suffixes = {[IR_I32] = "", [IR_I64] = "l"},
    .constructor_casts = true,
    .function_prefix = "",
    .float_prefix = "precise ",
    .structure = "struct $0 { $1 };",
    .local_ids = {"gl_LocalInvocationID.x", "gl_LocalInvocationID.y", "gl_LocalInvocationID.z"},
    .group_ids = {"gl_WorkGroupID.x", "gl_WorkGroupID.y", "gl_WorkGroupID.z"},
    .barriers = {"barrier();", "barrier();", "groupMemoryBarrier(); barrier();",
                 "groupMemoryBarrier(); barrier();"},
    .fences = {NULL, "memoryBarrierShared();", "memoryBarrierBuffer();", "memoryBarrier();"},
    .rules = rules,
    .preamble = write_preamble,
    .entry = write_entry,
    .declare = declare_array,
    .access = write_access,
};
