/* HLSL for cs_5_0, in the form that both Microsoft's compiler and vkd3d's take.
 *
 * All memory is words. Every float is a `precise` variable of its own, as in GLSL. What would pass
 * one of Direct3D's limits is refused here, where the source's lines are still known. */
#include "compiler/emit/shaders.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_REGISTERS = 4096, /* Of four words. Private arrays, tables and constants each have these. */
    /* Each word of an array takes a register. The rest hold the kernel's other values. */
    MAX_PRIVATE_WORDS = MAX_REGISTERS - 256,
    MAX_SHARED_WORDS = 8192,
    MAX_READ_BUFFERS = 128,
    MAX_WRITTEN_BUFFERS = 64,
    MAX_WRITTEN_BUFFERS_AT_11_0 = 8,
    MAX_NESTING = 64
};

/* write_atomic() adds the argument that takes the old value. */
#define ATOMIC(kind, call)                                                                         \
    {                                                                                              \
        IR_ATOMIC, ON_I32, call, .atomic = IR_ATOMIC_##kind                                        \
    }

/* For each ?: vkd3d walks all the arithmetic behind both choices, in exponential time, but it stops
 * at a swizzle. It makes a ?: of a plain `if`, a signed quotient and firstbithigh too. */
#define CHOOSE(type) type " choose(bool c, " type " a, " type " b) { return (c ? a.xx : b.xx).x; }"

/* Direct3D divides only unsigned numbers. */
#define SIGNED_DIVISION(operator, sign)                                                            \
    "uint a_sign = uint($s0 >> 31), b_sign = uint($s1 >> 31), negates = " sign ";\n"               \
    "uint size = ((a ^ a_sign) - a_sign) "                                                         \
    operator" max((b ^ b_sign) - b_sign, 1u);\n"                                                   \
            "return (size ^ negates) - negates;"

static bool divides_by_variable(const emitter *e, const ir_node *node)
{
    (void)e;
    const ir_node *divisor = ir_operand(node, 1);
    return divisor->op != IR_CONSTANT || !divisor->bits;
}

static const emit_rule rules[] = {
    {IR_SELECT, ON_ANY, "choose($0, $1, $2)", .support = CHOOSE("$type")},
    SHADER_EXTREME_RULES,
    {IR_SDIV, ON_I32, .text = SIGNED_DIVISION("/", "a_sign ^ b_sign")},
    {IR_SREM, ON_I32, .text = SIGNED_DIVISION("%", "a_sign")},
    {IR_UDIV, ON_I32, "$0 / max($1, 1u)", .applies = divides_by_variable},
    {IR_UREM, ON_I32, "$0 % max($1, 1u)", .applies = divides_by_variable},
    {IR_UDIV, ON_I32, .text = "$0 / $1"},
    {IR_UREM, ON_I32, .text = "$0 % $1"},
    {IR_UMUL_HIGH, ON_I32,
     .text = "uint middle = (a >> 16) * (b & 65535u) + ((a & 65535u) * (b & 65535u) >> 16);\n"
             "uint other = (a & 65535u) * (b >> 16) + (middle & 65535u);\n"
             "return (a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16);"},
    {IR_SMUL_HIGH, ON_I32,
     .text =
         "int middle = ($s0 >> 16) * int(b & 65535u) + int((a & 65535u) * (b & 65535u) >> 16);\n"
         "int other = int(a & 65535u) * ($s1 >> 16) + (middle & 65535);\n"
         "return uint(($s0 >> 16) * ($s1 >> 16) + (middle >> 16) + (other >> 16));"},
    /* Wine 8 is wrong about the first bit of 0. */
    {IR_CLZ, ON_I32, .text = "return 31u - uint(firstbithigh((a | 1u).xx).x) + uint(a == 0u);"},
    {IR_POPCOUNT, ON_I32, .text = "countbits($0)"},

    SHADER_VEILED_RULES(ON_F32, "mad", "asuint", "asfloat"),
    {IR_MAD, ON_F32, .text = "mad($0, $1, $2)"},
    {IR_FMIN, ON_F32, "return choose(b < a || a != a, b, a);", .support = CHOOSE("float")},
    {IR_FMAX, ON_F32, "return choose(b > a || a != a, b, a);", .support = CHOOSE("float")},
    /* vkd3d merges the casts of one value even if their types differ, and its bitcasts too. So a
     * cast to float gets an operand of its own, through bitcasts that no other code makes. */
    {IR_UINT_TO_FLOAT, ON_I32, .text = "float(asuint($s0))"},
    {IR_SINT_TO_FLOAT, ON_I32, .text = "float(asint(asuint($s0)))"},
    /* To convert a constant that is out of range is an error, even if the result is not chosen. */
    {IR_FLOAT_TO_SINT, ON_F32,
     "bool fits = a > -$half_range && a < $half_range;\n"
     "uint fitting = uint(int(asfloat(choose(fits, asuint(a), 0u))));\n"
     "return choose(a >= $half_range, ~$sign, choose(a <= -$half_range, $sign, fitting));",
     .support = CHOOSE("uint")},
    {IR_FLOAT_TO_UINT, ON_F32,
     "uint fitting = uint(asfloat(choose(a > 0.0f && a < $range, asuint(a), 0u)));\n"
     "return choose(a >= $range, ~0u, fitting);",
     .support = CHOOSE("uint")},
    /* Wine 8 drops the modifiers that `-` and abs() would put on a move. */
    {IR_FNEG, ON_F32, .text = "asfloat(asuint($0) ^ 0x80000000u)"},
    {IR_FABS, ON_F32, .text = "asfloat(asuint($0) & 0x7fffffffu)"},
    {IR_RINT, ON_F32, .text = "round($0)"},
    {IR_BITCAST, ON_I32, .text = "asfloat($0)"},
    {IR_BITCAST, ON_F32, .text = "asuint($0)"},

    /* A signed minimum or maximum needs memory of a signed type, so it becomes a loop. */
    ATOMIC(ADD, "InterlockedAdd($0, $1)"),
    ATOMIC(SUB, "InterlockedAdd($0, 0u - $1)"),
    ATOMIC(AND, "InterlockedAnd($0, $1)"),
    ATOMIC(OR, "InterlockedOr($0, $1)"),
    ATOMIC(XOR, "InterlockedXor($0, $1)"),
    ATOMIC(UMIN, "InterlockedMin($0, $1)"),
    ATOMIC(UMAX, "InterlockedMax($0, $1)"),
    ATOMIC(EXCHANGE, "InterlockedExchange($0, $1)"),
    ATOMIC(COMPARE_EXCHANGE, "InterlockedCompareExchange($0, $1, $2)"),
    {.text = NULL},
};

/* ---- Limits ---- */

/* The first access to an object that has a place in the source, or NULL. */
static const ir_node *first_use(const emitter *e, const ir_object *object)
{
    for (size_t i = 0; i < e->module->functions.count; i++) {
        IR_FOR_EACH (node, e->module->functions.items[i]->body) {
            if (ir_is_access(node) && node->location.line &&
                ir_pointer_base(ir_operand(node, 0))->object == object)
                return node;
        }
    }
    return NULL;
}

static void check_limit(const emitter *e, const emit_object *object, uint64_t count, unsigned limit,
                        const char *what)
{
    if (count > limit)
        emit_refuse(e->module, first_use(e, object->object),
                    "with '%s', kernel '%s' needs %" PRIu64 " %s, and Direct3D allows %u",
                    object->object->name, e->request->name, count, what, limit);
}

/* Counts an array towards the limit of its kind. */
static void reserve(emitter *e, const emit_object *array, uint64_t words, unsigned limit,
                    const char *what)
{
    check_limit(e, array, e->reserved_words[array->object->kind] += words, limit, what);
}

/* ---- Declarations ---- */

/* The first binding in the same register, whose name serves for all. */
static const emit_object *register_owner(const emitter *e, uint32_t binding)
{
    uint32_t first = 0;
    while (e->request->registers[first] != e->request->registers[binding])
        first++;
    if (first != binding && e->target->binding_alignment != UINT64_MAX)
        emit_refuse(e->module, NULL, "the device takes HLSL, so it must bind whole allocations");
    return emit_binding(e, first);
}

static bool is_register_used(const emitter *e, int32_t place)
{
    for (uint32_t i = 0; i < e->request->binding_count; i++)
        if (e->request->registers[i] == place && emit_binding(e, i)->is_used)
            return true;
    return false;
}

static void declare_buffers(emitter *e)
{
    unsigned most_written =
        e->target->dialect_version > 110 ? MAX_WRITTEN_BUFFERS : MAX_WRITTEN_BUFFERS_AT_11_0;
    for (uint32_t i = 0; i < e->request->binding_count; i++) {
        const emit_object *buffer = emit_binding(e, i);
        int32_t place = e->request->registers[i];
        bool is_written = place >= 0;
        uint32_t slot = is_written ? place : -1 - place;
        check_limit(e, buffer, slot + 1, is_written ? most_written : MAX_READ_BUFFERS,
                    is_written ? "buffers that it writes" : "buffers that it only reads");
        if (buffer == register_owner(e, i) && is_register_used(e, place))
            emit_line(e, "%sStructuredBuffer<uint> %s : register(%c%u);", is_written ? "RW" : "",
                      buffer->name, is_written ? 'u' : 't', slot);
    }
}

static void write_preamble(emitter *e)
{
    uint32_t rows = (e->request->constant_bytes + 15) / 16;
    check_limit(e, emit_constants(e), rows * UINT64_C(4), 4 * MAX_REGISTERS, "words of arguments");
    emit_line(e, "cbuffer argument_block : register(b0) { uint4 arguments[%u]; };", rows);
    if (shader_folds_floats(e, NULL))
        emit_line(e, "#define zero arguments[%d].%c", SHADER_ZERO_WORD / 4,
                  "xyzw"[SHADER_ZERO_WORD % 4]);
    declare_buffers(e);
}

static void write_entry(emitter *e)
{
    const uint32_t *size = e->module->group_size;
    if ((uint64_t)size[0] * size[1] * size[2] > 1024 || size[2] > 64)
        emit_refuse(e->module, NULL,
                    "kernel '%s' has groups of %ux%ux%u, and Direct3D allows 1024 work-items "
                    "and a depth of 64",
                    e->request->name, size[0], size[1], size[2]);
    e->request->entry = "main";
    emit_line(e, "[numthreads(%u, %u, %u)]", size[0], size[1], size[2]);
    emit_line(e, "void main(uint3 local_id : SV_GroupThreadID, uint3 group_id : SV_GroupID)");
}

/* An element takes a whole register, so a table has four words in each. */
static void declare_table(emitter *e, const emit_object *table)
{
    uint64_t rows = (emit_length(table, IR_I32) + 3) / 4;
    reserve(e, table, 4 * rows, 4 * MAX_REGISTERS, "words of constant arrays");
    text out = {.memory = e->memory};
    text_print(&out, "static const uint4 %s[%" PRIu64 "] = {", table->name, rows);
    for (uint64_t i = 0; i < 4 * rows; i++)
        text_print(&out, "%s%s%s", i % 4 ? "" : "\n    uint4(",
                   emit_number(e, IR_I32, emit_table_bits(table, IR_I32, i)),
                   i % 4 < 3          ? ", "
                   : i + 1 < 4 * rows ? "),"
                                      : ")\n};");
    emit_require(e, out.data);
}

/* A private array is static, and so starts as zeros: to read one that was never set is an error. */
static void declare_array(emitter *e, const emit_object *array)
{
    if (array->object->kind == IR_OBJECT_TABLE) {
        declare_table(e, array);
        return;
    }
    bool is_shared = array->object->kind == IR_OBJECT_SHARED;
    uint64_t words = emit_length(array, IR_I32);
    reserve(e, array, words, is_shared ? MAX_SHARED_WORDS : MAX_PRIVATE_WORDS,
            is_shared ? "words of local memory" : "words of private arrays");
    emit_require(e, arena_format(e->memory, "%s uint %s[%" PRIu64 "];",
                                 is_shared ? "groupshared" : "static", array->name, words));
}

/* ---- Statements ---- */

/* Left to itself, Microsoft's compiler tries to unroll, and may refuse an exit that depends on a
 * buffer. The attribute that allows one is a macro, since vkd3d refuses that. */
static const char *loop_attributes(emitter *e, const ir_node *loop)
{
    if (!emit_is_left(loop))
        emit_refuse(e->module, loop, "this loop never ends, which Direct3D does not allow");
    if (emit_has_barrier(loop))
        return "[loop] ";
    emit_require(e, "#ifndef WEFT_UAV_LOOP\n#define WEFT_UAV_LOOP\n#endif");
    return "[loop] WEFT_UAV_LOOP ";
}

static const char *packed_word(emitter *e, emit_place place)
{
    const char *array = place.object->name;
    if (!place.amount)
        return arena_format(e->memory, "%s[%" PRId64 "].%c", array, place.displacement / 16,
                            "xyzw"[place.displacement / 4 % 4]);
    emit_require(e, "uint word_of(uint4 row, int index)\n{\n"
                    "    uint2 words = (index & 2) != 0 ? row.zw : row.xy;\n"
                    "    return (index & 1) != 0 ? words.y : words.x;\n}");
    const char *index = emit_temporary(e, "int", emit_index(e, &place, 4));
    return arena_format(e->memory, "word_of(%s[%s >> 2], %s)", array, index, index);
}

static const char *word_at(emitter *e, const ir_node *pointer)
{
    emit_place place = shader_place_inside(emit_place_of(e, pointer));
    ir_object_kind kind = place.object->object->kind;
    if (kind == IR_OBJECT_TABLE || kind == IR_OBJECT_CONSTANTS)
        return packed_word(e, place);
    const emit_object *array =
        kind == IR_OBJECT_BINDING ? register_owner(e, place.object->object->binding) : place.object;
    return arena_format(e->memory, "%s[%s]", array->name, emit_index(e, &place, 4));
}

static void write_atomic(emitter *e, const ir_node *atomic, const char *word)
{
    const char *call = emit_operation(e, atomic, word);
    bool exchanges =
        atomic->index == IR_ATOMIC_EXCHANGE || atomic->index == IR_ATOMIC_COMPARE_EXCHANGE;
    if (!exchanges && !e->values[atomic->id].uses) {
        emit_line(e, "%s;", call);
        return;
    }
    emit_define(e, atomic, NULL);
    emit_line(e, "%.*s, %s);", (int)strlen(call) - 1, call, emit_value(e, atomic));
}

static void write_access(emitter *e, const ir_node *access)
{
    const char *word = word_at(e, ir_operand(access, 0));
    if (access->op == IR_LOAD)
        emit_define(e, access, word);
    else if (access->op == IR_STORE)
        emit_line(e, "%s = %s;", word, emit_value(e, ir_operand(access, 1)));
    else
        write_atomic(e, access, word);
}

const emit_dialect emit_hlsl = {
    .types = {[IR_BOOL] = "bool", [IR_I32] = "uint", [IR_F32] = "float"},
    .signed_types = {[IR_I32] = "int"},
    .suffixes = {[IR_I32] = "u", [IR_F32] = "f"},
    .signed_suffixes = {[IR_I32] = ""},
    .constructor_casts = true,
    .proves_flow = true,
    .max_nesting = MAX_NESTING,
    .branch_prefix = "[branch] ",
    .function_prefix = "",
    .float_prefix = "precise ",
    .structure = "struct $0 { $1 };",
    .local_ids = {"local_id.x", "local_id.y", "local_id.z"},
    .group_ids = {"group_id.x", "group_id.y", "group_id.z"},
    .barriers = {"GroupMemoryBarrierWithGroupSync();", "GroupMemoryBarrierWithGroupSync();",
                 "AllMemoryBarrierWithGroupSync();", "AllMemoryBarrierWithGroupSync();"},
    .fences = {NULL, "GroupMemoryBarrier();", "DeviceMemoryBarrier();", "AllMemoryBarrier();"},
    .rules = rules,
    .preamble = write_preamble,
    .entry = write_entry,
    .declare = declare_array,
    .access = write_access,
    .loop_attributes = loop_attributes,
};
