/* The macros that OpenCL C 1.2 predefines. A macro's text is read only when it is first used. */
#include "compiler/front/preprocessor.h"

#include <string.h>

/* Each is what would follow "#define". */
static const char *const always[] = {
    "__STDC__ 1",
    "__STDC_VERSION__ 199901L",
    "__STDC_HOSTED__ 0",
    "__WEFT__ 1",
    "__OPENCL_VERSION__ 120",
    "__ENDIAN_LITTLE__ 1",
    "CL_VERSION_1_0 100",
    "CL_VERSION_1_1 110",
    "CL_VERSION_1_2 120",
    ("__kernel_exec(size, type) __kernel __attribute__((work_group_size_hint(size, 1, 1))) "
     "__attribute__((vec_type_hint(type)))"),
    "kernel_exec(size, type) __kernel_exec(size, type)",
    "NULL ((void *)0)",
    "__FUNCTION__ __func__",
    "__builtin_expect(value, likely) (value)",
    "__builtin_offsetof(type, member) ((size_t)&((type *)0)->member)",
    "CLK_LOCAL_MEM_FENCE 1",
    "CLK_GLOBAL_MEM_FENCE 2",
    "cl_khr_byte_addressable_store 1",

    "CHAR_BIT 8",
    "CHAR_MAX 127",
    "CHAR_MIN (-127 - 1)",
    "SCHAR_MAX 127",
    "SCHAR_MIN (-127 - 1)",
    "UCHAR_MAX 255",
    "SHRT_MAX 32767",
    "SHRT_MIN (-32767 - 1)",
    "USHRT_MAX 65535",
    "INT_MAX 2147483647",
    "INT_MIN (-2147483647 - 1)",
    "UINT_MAX 0xffffffffU",
    "LONG_MAX 0x7fffffffffffffffL",
    "LONG_MIN (-0x7fffffffffffffffL - 1)",
    "ULONG_MAX 0xffffffffffffffffUL",

    "MAXFLOAT 0x1.fffffep127f",
    "HUGE_VALF (1.0f / 0.0f)",
    "INFINITY (1.0f / 0.0f)",
    "NAN as_float(0x7fc00000)",
    "FP_ILOGB0 (-2147483647 - 1)",
    "FP_ILOGBNAN 2147483647",
    "FP_FAST_FMAF 1",
    "FLT_DIG 6",
    "FLT_MANT_DIG 24",
    "FLT_MAX_10_EXP 38",
    "FLT_MAX_EXP 128",
    "FLT_MIN_10_EXP (-37)",
    "FLT_MIN_EXP (-125)",
    "FLT_RADIX 2",
    "FLT_MAX 0x1.fffffep127f",
    "FLT_MIN 0x1p-126f",
    "FLT_EPSILON 0x1p-23f",
};

static const char *const with_double[] = {
    "cl_khr_fp64 1",
    "HUGE_VAL (1.0 / 0.0)",
    "FP_FAST_FMA 1",
    "DBL_DIG 15",
    "DBL_MANT_DIG 53",
    "DBL_MAX_10_EXP 308",
    "DBL_MAX_EXP 1024",
    "DBL_MIN_10_EXP (-307)",
    "DBL_MIN_EXP (-1021)",
    "DBL_RADIX 2",
    "DBL_MAX 0x1.fffffffffffffp1023",
    "DBL_MIN 0x1p-1022",
    "DBL_EPSILON 0x1p-52",
};

static const char *const with_half[] = {
    "cl_khr_fp16 1",     "HALF_DIG 3",           "HALF_MANT_DIG 11",      "HALF_MAX_10_EXP 4",
    "HALF_MAX_EXP 16",   "HALF_MIN_10_EXP (-4)", "HALF_MIN_EXP (-13)",    "HALF_RADIX 2",
    "HALF_MAX 65504.0h", "HALF_MIN 0x1p-14h",    "HALF_EPSILON 0x1p-10h",
};

static const char *const with_atomics[] = {
    "cl_khr_global_int32_base_atomics 1",
    "cl_khr_global_int32_extended_atomics 1",
    "cl_khr_local_int32_base_atomics 1",
    "cl_khr_local_int32_extended_atomics 1",
};

static const char *const with_long_atomics[] = {
    "cl_khr_int64_base_atomics 1",
    "cl_khr_int64_extended_atomics 1",
};

/* The one with no suffix is always there: without doubles it is a float, as 0.5 is. */
#define NUMBER(name, digits) #name " " #digits, #name "_F " #digits "f", #name "_H " #digits "h"
static const char *const numbers[] = {
    NUMBER(M_E, 2.71828182845904523536),        NUMBER(M_LOG2E, 1.44269504088896340736),
    NUMBER(M_LOG10E, 0.434294481903251827651),  NUMBER(M_LN2, 0.693147180559945309417),
    NUMBER(M_LN10, 2.30258509299404568402),     NUMBER(M_PI, 3.14159265358979323846),
    NUMBER(M_PI_2, 1.57079632679489661923),     NUMBER(M_PI_4, 0.785398163397448309616),
    NUMBER(M_1_PI, 0.318309886183790671538),    NUMBER(M_2_PI, 0.636619772367581343076),
    NUMBER(M_2_SQRTPI, 1.12837916709551257390), NUMBER(M_SQRT2, 1.41421356237309504880),
    NUMBER(M_SQRT1_2, 0.707106781186547524401),
};
#undef NUMBER

static const struct {
    const char *const *definitions;
    size_t count;
    weft_features needs;
} groups[] = {
    {always, COUNT_OF(always), 0},
    {numbers, COUNT_OF(numbers), 0},
    {with_double, COUNT_OF(with_double), WEFT_FEATURE_DOUBLE_PRECISION},
    {with_half, COUNT_OF(with_half), WEFT_FEATURE_FLOAT16},
    {with_atomics, COUNT_OF(with_atomics), WEFT_FEATURE_ATOMIC_OPERATIONS},
    {with_long_atomics, COUNT_OF(with_long_atomics),
     FRONT_FEATURE_LONG_ATOMICS | WEFT_FEATURE_LONG_INTEGER},
};

static macro *predefine(preprocessor *self, const char *line)
{
    size_t length = strcspn(line, " (");
    macro *definition = ARENA_NEW(self->memory, macro);
    definition->owner = self;
    definition->is_predefined = true;
    definition->unread = line[length] ? line + length : NULL;
    compilation_intern(self->state, line, length)->macro = definition;
    return definition;
}

void macro_predefine(preprocessor *self, bool for_prelude)
{
    weft_features features = for_prelude ? ~(weft_features)0 : self->state->request->features;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (size_t j = 0; (groups[i].needs & ~features) == 0 && j < groups[i].count; j++)
            predefine(self, groups[i].definitions[j]);
    }
    if (for_prelude)
        return;
    const compilation_private *options = self->state->private_state;
    predefine(self, "__FILE__")->kind = MACRO_FILE;
    predefine(self, "__LINE__")->kind = MACRO_LINE;
    predefine(self,
              arena_format(self->memory, "__OPENCL_C_VERSION__ %d", options->language_version));
    if (options->fast_relaxed_math)
        predefine(self, "__FAST_RELAXED_MATH__ 1");
}
