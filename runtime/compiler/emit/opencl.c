/* OpenCL C 1.2. */
#include "compiler/emit/emitter.h"

/* The functions on 64 bits come from extensions, and have other names. */
#define ATOMIC(kind, name, operands)                                                               \
    {IR_ATOMIC, ON_I32, "$type(atomic_" name "(" operands "))", .atomic = IR_ATOMIC_##kind},       \
    {                                                                                              \
        IR_ATOMIC, ON_I64, "$type(atom_" name "(" operands "))",                                   \
            .atomic = IR_ATOMIC_##kind,                                                            \
            .support = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"             \
                       "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable"           \
    }

static const emit_rule rules[] = {
    {IR_SMUL_HIGH, ON_I32 | ON_I64, .text = "$type(mul_hi($s0, $s1))"},
    {IR_UMUL_HIGH, ON_I32 | ON_I64, .text = "mul_hi($0, $1)"},
    {IR_SMIN, ON_INTEGERS, .text = "$type(min($s0, $s1))"},
    {IR_SMAX, ON_INTEGERS, .text = "$type(max($s0, $s1))"},
    {IR_UMIN, ON_INTEGERS, .text = "min($0, $1)"},
    {IR_UMAX, ON_INTEGERS, .text = "max($0, $1)"},
    {IR_CLZ, ON_INTEGERS, .text = "clz($0)"},
    {IR_POPCOUNT, ON_INTEGERS, .text = "popcount($0)"},
    {IR_BITCAST, ON_POINTERS, .text = "(ulong)(uintptr_t)$0"},
    {IR_BITCAST, ON_I64, "($result)(uintptr_t)$0", .results = ON_POINTERS},
    {IR_BITCAST, ON_ANY, "as_half($0)", .results = ON_F16},
    {IR_BITCAST, ON_ANY, "as_float($0)", .results = ON_F32},
    {IR_BITCAST, ON_ANY, "as_double($0)", .results = ON_F64},
    {IR_BITCAST, ON_F16, .text = "as_ushort($0)"},
    {IR_BITCAST, ON_F32, .text = "as_uint($0)"},
    {IR_BITCAST, ON_F64, .text = "as_ulong($0)"},
    ATOMIC(ADD, "add", "&$0, $1"),
    ATOMIC(SUB, "sub", "&$0, $1"),
    ATOMIC(AND, "and", "&$0, $1"),
    ATOMIC(OR, "or", "&$0, $1"),
    ATOMIC(XOR, "xor", "&$0, $1"),
    ATOMIC(SMIN, "min", "($space $signed *)&$0, $s1"),
    ATOMIC(SMAX, "max", "($space $signed *)&$0, $s1"),
    ATOMIC(UMIN, "min", "&$0, $1"),
    ATOMIC(UMAX, "max", "&$0, $1"),
    ATOMIC(EXCHANGE, "xchg", "&$0, $1"),
    ATOMIC(COMPARE_EXCHANGE, "cmpxchg", "&$0, $1, $2"),
    {.text = NULL},
};

static void write_preamble(emitter *e)
{
    emit_line(e, "#pragma OPENCL FP_CONTRACT OFF");
    if (e->used_types & ON_F16)
        emit_line(e, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable");
    if (e->used_types & ON_F64)
        emit_line(e, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
}

static void write_entry(emitter *e)
{
    const uint32_t *size = e->module->group_size;
    emit_line(e, "kernel __attribute__((reqd_work_group_size(%u, %u, %u)))", size[0], size[1],
              size[2]);
    emit_line(e, "void %s(%s)", e->request->entry, emit_kernel_parameters(e));
}

static void declare(emitter *e, const emit_object *object)
{
    const uint32_t *size = e->module->group_size;
    if (object->object->kind == IR_OBJECT_VARIABLE)
        e->request->scratch_bytes += object->object->bytes * size[0] * size[1] * size[2];
    emit_array(e, object);
}

static const emit_pointer_syntax pointers = {
    .spaces = {[IR_PRIVATE] = "",
               [IR_LOCAL] = "local ",
               [IR_GLOBAL] = "global ",
               [IR_READ_ONLY] = "constant "},
    .restrict_word = "restrict ",
    .aligned = "__attribute__((aligned($0))) ",
    .alias_type = "typedef $type __attribute__((may_alias)) $0;",
    .vector_type = "typedef $type$1 __attribute__((may_alias)) $0;",
    .vector_value = "($0)($1)",
    .lane = "%s.s%x",
    .table = "constant ",
    .shared = "local ",
};

const emit_dialect emit_opencl = {
    .types = {[IR_BOOL] = "bool",
              [IR_I8] = "uchar",
              [IR_I16] = "ushort",
              [IR_I32] = "uint",
              [IR_I64] = "ulong",
              [IR_F16] = "half",
              [IR_F32] = "float",
              [IR_F64] = "double",
              [IR_PRIVATE] = "uchar *",
              [IR_LOCAL] = "local uchar *",
              [IR_GLOBAL] = "global uchar *",
              [IR_READ_ONLY] = "constant uchar *"},
    .signed_types = {[IR_I8] = "char", [IR_I16] = "short", [IR_I32] = "int", [IR_I64] = "long"},
    .suffixes = {[IR_I32] = "u", [IR_I64] = "ul", [IR_F32] = "f", [IR_F64] = ""},
    .signed_suffixes = {[IR_I32] = "", [IR_I64] = "l"},
    .has_goto = true,
    .function_prefix = "static ",
    .structure = "typedef struct { $1 } $0;",
    .local_ids = {"(uint)get_local_id(0)", "(uint)get_local_id(1)", "(uint)get_local_id(2)"},
    .group_ids = {"(uint)get_group_id(0)", "(uint)get_group_id(1)", "(uint)get_group_id(2)"},
    .barriers = {"barrier(0);", "barrier(CLK_LOCAL_MEM_FENCE);", "barrier(CLK_GLOBAL_MEM_FENCE);",
                 "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"},
    .fences = {NULL, "mem_fence(CLK_LOCAL_MEM_FENCE);", "mem_fence(CLK_GLOBAL_MEM_FENCE);",
               "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"},
    .rules = rules,
    .pointers = &pointers,
    .preamble = write_preamble,
    .entry = write_entry,
    .declare = declare,
    .access = emit_pointer_access,
};
