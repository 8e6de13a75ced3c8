/* C11. One call runs a whole group, and what the group shares lies in the caller's scratch. */
#include "compiler/emit/emitter.h"

#include <inttypes.h>

#define SINGLE(op, call)                                                                           \
    {                                                                                              \
        op, ON_F32, .text = (call)                                                                 \
    }
#define ATOMIC(kind, name)                                                                         \
    {                                                                                              \
        IR_ATOMIC, ON_INTEGERS, "atomic_" name "((_Atomic $type *)&$0, $1)",                       \
            .atomic = IR_ATOMIC_##kind                                                             \
    }

static const char high_product[] =
    "static inline uint64_t high_product(uint64_t a, uint64_t b)\n"
    "{\n"
    "    uint64_t low = (a & 0xffffffff) * (b & 0xffffffff);\n"
    "    uint64_t middle = (a >> 32) * (b & 0xffffffff) + (low >> 32);\n"
    "    uint64_t other = (a & 0xffffffff) * (b >> 32) + (middle & 0xffffffff);\n"
    "    return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);\n"
    "}";

static const char compare_exchange[] =
    "static inline $type compare_exchange$bits(void *place, $type expected, $type value)\n"
    "{\n"
    "    atomic_compare_exchange_strong((_Atomic $type *)place, &expected, value);\n"
    "    return expected;\n"
    "}";

static const emit_rule rules[] = {
    {IR_UMUL_HIGH, ON_I64, "high_product($0, $1)", .support = high_product},
    {IR_SMUL_HIGH, ON_I64, "return high_product(a, b) - (a >> 63) * b - (b >> 63) * a;",
     .support = high_product},
    {IR_CLZ, ON_INTEGERS,
     .text = "$type count = $bits;\n"
             "for (; a; a >>= 1)\n"
             "    count--;\n"
             "return count;"},
    {IR_POPCOUNT, ON_INTEGERS,
     .text = "$type count = 0;\n"
             "for (; a; a &= a - 1)\n"
             "    count++;\n"
             "return count;"},
    {IR_MAD, ON_F32, "fmaf($0, $1, $2)", .applies = emit_has_fused_fma},
    SINGLE(IR_FMA, "fmaf($0, $1, $2)"),
    SINGLE(IR_FABS, "fabsf($0)"),
    SINGLE(IR_SQRT, "sqrtf($0)"),
    SINGLE(IR_RSQRT, "1.0f / sqrtf($0)"),
    SINGLE(IR_FLOOR, "floorf($0)"),
    SINGLE(IR_CEIL, "ceilf($0)"),
    SINGLE(IR_TRUNC, "truncf($0)"),
    SINGLE(IR_RINT, "rintf($0)"),
    {IR_RSQRT, ON_F64, .text = "1.0 / sqrt($0)"},
    {IR_BITCAST, ON_POINTERS, .text = "(uint64_t)(uintptr_t)$0"},
    {IR_BITCAST, ON_I64, "($result)(uintptr_t)$0", .results = ON_POINTERS},
    {IR_BITCAST, ON_ANY,
     .text = "union { $type from; $result to; } both = {a};\n"
             "return both.to;"},
    ATOMIC(ADD, "fetch_add"),
    ATOMIC(SUB, "fetch_sub"),
    ATOMIC(AND, "fetch_and"),
    ATOMIC(OR, "fetch_or"),
    ATOMIC(XOR, "fetch_xor"),
    ATOMIC(EXCHANGE, "exchange"),
    {IR_ATOMIC, ON_INTEGERS, "compare_exchange$bits(&$0, $1, $2)",
     .atomic = IR_ATOMIC_COMPARE_EXCHANGE, .support = compare_exchange},
    {.text = NULL},
};

static void write_preamble(emitter *e)
{
    text_print(e->out, "#include <math.h>\n"
                       "#include <stdatomic.h>\n"
                       "#include <stdbool.h>\n"
                       "#include <stdint.h>\n"
                       "#include <string.h>\n"
                       "\n"
                       "#if defined(__GNUC__) && !defined(__clang__)\n"
                       "#pragma GCC optimize(\"fp-contract=off\")\n"
                       "#else\n"
                       "#pragma STDC FP_CONTRACT OFF\n"
                       "#endif\n"
                       "#if defined(__GNUC__)\n"
                       "#define MAY_ALIAS __attribute__((may_alias))\n"
                       "#else\n"
                       "#define MAY_ALIAS\n"
                       "#endif\n");
}

static void write_entry(emitter *e)
{
    emit_line(e, "void %s(void *const *bindings, const void *constants, const uint32_t group[3],",
              e->request->entry);
    emit_line(e, "    void *scratch)");
    for (uint32_t i = 0; i < e->request->binding_count; i++) {
        if (emit_binding(e, i)->is_used)
            text_print(&e->declarations, "    %s = bindings[%u];\n", emit_binding_pointer(e, i), i);
    }
    text_print(&e->declarations,
               "    _Alignas(16) %s arguments;\n"
               "    memcpy(&arguments, constants, sizeof arguments);\n",
               emit_arguments_type(e));
}

static void declare(emitter *e, const emit_object *object)
{
    if (object->object->kind != IR_OBJECT_SHARED) {
        emit_array(e, object);
        return;
    }
    uint64_t alignment = object->object->alignment;
    uint64_t start = (e->request->scratch_bytes + alignment - 1) / alignment * alignment;
    e->request->scratch_bytes = start + object->object->bytes;
    text_print(&e->declarations, "    %s *%s = (void *)((char *)scratch + %" PRIu64 ");\n",
               emit_type(e, object->array_element), object->name, start);
}

static const emit_pointer_syntax pointers = {
    .spaces = {[IR_PRIVATE] = "", [IR_LOCAL] = "", [IR_GLOBAL] = "", [IR_READ_ONLY] = ""},
    .restrict_word = "restrict ",
    .aligned = "_Alignas($0) ",
    .alias_type = "typedef $type MAY_ALIAS $0;",
    .table = "static const ",
};

const emit_dialect emit_c = {
    .types = {[IR_BOOL] = "bool",
              [IR_I8] = "uint8_t",
              [IR_I16] = "uint16_t",
              [IR_I32] = "uint32_t",
              [IR_I64] = "uint64_t",
              [IR_F32] = "float",
              [IR_F64] = "double",
              [IR_PRIVATE] = "uint8_t *",
              [IR_LOCAL] = "uint8_t *",
              [IR_GLOBAL] = "uint8_t *",
              [IR_READ_ONLY] = "uint8_t *"},
    .signed_types =
        {[IR_I8] = "int8_t", [IR_I16] = "int16_t", [IR_I32] = "int32_t", [IR_I64] = "int64_t"},
    .suffixes = {[IR_I32] = "u", [IR_I64] = "ull", [IR_F32] = "f", [IR_F64] = ""},
    .signed_suffixes = {[IR_I32] = "", [IR_I64] = "ll"},
    .has_goto = true,
    .function_prefix = "static inline ",
    .structure = "typedef struct { $1 } $0;",
    .group_ids = {"group[0]", "group[1]", "group[2]"},
    .fences = {[IR_FENCE_GLOBAL] = "atomic_thread_fence(memory_order_seq_cst);",
               [IR_FENCE_GLOBAL | IR_FENCE_LOCAL] = "atomic_thread_fence(memory_order_seq_cst);"},
    .rules = rules,
    .pointers = &pointers,
    .preamble = write_preamble,
    .entry = write_entry,
    .declare = declare,
    .access = emit_pointer_access,
};
