/* How a kernel becomes a check. It computes with operands from `in`, and records results, which are
 * compared with those of `reference`. So is all of `scratch`: 16 words for each work-item, which
 * start as zeros. Work-item 0 must reach every result, and the others may only stop early. */

#define ITEMS 512
#define GROUP_ITEMS 64
#define ITEM ((uint)get_global_id(0))
#define LOCAL_ITEM ((uint)get_local_id(0))

/* A table for each scalar type, with three operands for each work-item: special values in all their
 * pairs, then random ones. */
#define TABLE(T) ((global const T *)(in + (sizeof(T) + ((T)0.5f ? 16 : 0)) * 4 * ITEMS))
#define OPERAND(T, which) TABLE(T)[(which)*ITEMS + ITEM]
#define VECTOR(T, lanes, which) vload##lanes(0, &OPERAND(T, which))
#define INTEGERS(T) T a = OPERAND(T, 0), b = OPERAND(T, 1), c = OPERAND(T, 2)
#define REALS(T) T x = OPERAND(T, 0), y = OPERAND(T, 1), z = OPERAND(T, 2)

/* A constant that no compiler can fold: `in` starts with zeros. */
#define HIDDEN(T, value) ((T)(in[0] ? (T)in[1] : (T)(value)))

#define STORE(T, value) (((global T *)out)[ITEM] = (value), out += sizeof(T) * ITEMS)

#ifdef DESCRIBE
global char *note(global char *notes, constant char *text)
{
    while (ITEM == 0 && *text)
        *notes++ = *text++;
    return notes;
}

#define NOTES , global char *notes
#define RESULT(T, ulps, text, value)                                                               \
    (notes = note(notes, #T " " #ulps " " text "\n"), STORE(T, value))
#define EITHER(stated, value) ((void)(value), stated)
#else
#define NOTES
#define RESULT(T, ulps, text, value) STORE(T, value)
#define EITHER(stated, value) value
#endif

/* A result that must have the same bits, one within an error bound, and one whose value is stated
 * here and so does not depend on `reference`. */
#define EXACT(T, ...) RESULT(T, 0, #__VA_ARGS__, (__VA_ARGS__))
#define NEAR(T, ulps, ...) RESULT(T, ulps, #__VA_ARGS__, (__VA_ARGS__))
#define STATED(T, stated, ...) RESULT(T, =, #__VA_ARGS__, EITHER(stated, (__VA_ARGS__)))

#define CHECK(name)                                                                                \
    kernel void name(global const uchar *in, global uchar *out, global uint *scratch NOTES)
#define CHECK_IN_GROUPS(name) __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) CHECK(name)
