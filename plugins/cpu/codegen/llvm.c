/* Shorthands over LLVM's C API. */
#include "plugins/cpu/codegen/emit.h"

#include <string.h>

static LLVMTypeRef scalar_type(const emitter *e, ir_type type)
{
    if (ir_is_pointer(type))
        return LLVMPointerTypeInContext(e->context, 0);
    if (ir_is_float(type))
        return type == IR_F32 ? LLVMFloatTypeInContext(e->context)
                              : LLVMDoubleTypeInContext(e->context);
    return LLVMIntTypeInContext(e->context, ir_type_bits(type));
}

LLVMTypeRef emit_type(const emitter *e, ir_type type, unsigned lanes)
{
    return lanes > 1 ? LLVMVectorType(scalar_type(e, type), lanes) : scalar_type(e, type);
}

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

unsigned emit_lanes(LLVMValueRef value)
{
    return is_vector(LLVMTypeOf(value)) ? LLVMGetVectorSize(LLVMTypeOf(value)) : 0;
}

LLVMValueRef emit_i32(const emitter *e, uint64_t value)
{
    return emit_integer(emit_type(e, IR_I32, 0), value);
}

static LLVMValueRef repeat(LLVMTypeRef type, LLVMValueRef constant)
{
    LLVMValueRef lanes[GANG_MAX_LANES];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        lanes[i] = constant;
    return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

LLVMValueRef emit_integer(LLVMTypeRef type, uint64_t value)
{
    if (is_vector(type))
        return repeat(type, emit_integer(LLVMGetElementType(type), value));
    unsigned width = LLVMGetIntTypeWidth(type);
    return LLVMConstInt(type, width < 64 ? value & ((UINT64_C(1) << width) - 1) : value, false);
}

LLVMValueRef emit_real(LLVMTypeRef type, double value)
{
    return is_vector(type) ? repeat(type, LLVMConstReal(LLVMGetElementType(type), value))
                           : LLVMConstReal(type, value);
}

LLVMValueRef emit_steps(const emitter *e, ir_type type, unsigned lanes, int64_t stride)
{
    LLVMValueRef steps[GANG_MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        steps[i] = emit_integer(emit_type(e, type, 0), i * (uint64_t)stride);
    return LLVMConstVector(steps, lanes);
}

LLVMValueRef emit_splat(const emitter *e, LLVMValueRef scalar, unsigned lanes)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first = LLVMBuildInsertElement(e->builder, empty, scalar, emit_i32(e, 0), "");
    LLVMValueRef zeros = LLVMConstNull(emit_type(e, IR_I32, lanes));
    return LLVMBuildShuffleVector(e->builder, first, empty, zeros, "");
}

LLVMValueRef emit_shuffle(const emitter *e, LLVMValueRef a, LLVMValueRef b, const int *indices,
                          unsigned count)
{
    LLVMValueRef *picks = ARENA_ARRAY(e->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = emit_i32(e, indices[i] < 0 ? emit_lanes(a) : (unsigned)indices[i]);
    return LLVMBuildShuffleVector(e->builder, a, b ? b : LLVMConstNull(LLVMTypeOf(a)),
                                  LLVMConstVector(picks, count), "");
}

static int *count_from(const emitter *e, unsigned first, unsigned count, unsigned end)
{
    int *indices = ARENA_ARRAY(e->memory, int, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = first + i < end ? (int)(first + i) : -1;
    return indices;
}

LLVMValueRef emit_slice(const emitter *e, LLVMValueRef vector, unsigned first, unsigned count)
{
    if (first == 0 && count == emit_lanes(vector))
        return vector;
    return emit_shuffle(e, vector, NULL, count_from(e, first, count, emit_lanes(vector)), count);
}

LLVMValueRef emit_concatenate(const emitter *e, LLVMValueRef *vectors, unsigned count)
{
    for (; count > 1; count = (count + 1) / 2) {
        unsigned lanes = 2 * emit_lanes(vectors[0]);
        const int *both = count_from(e, 0, lanes, lanes);
        for (unsigned i = 0; i < count; i += 2)
            vectors[i / 2] =
                emit_shuffle(e, vectors[i], i + 1 < count ? vectors[i + 1] : NULL, both, lanes);
    }
    return vectors[0];
}

LLVMValueRef emit_displace(const emitter *e, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(e->builder, emit_type(e, IR_I8, 0), pointer, &bytes, 1, "");
}

LLVMValueRef emit_intrinsic(const emitter *e, const char *name, LLVMTypeRef *overloads,
                            size_t overload_count, LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(e->module, id, overloads, overload_count);
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function, arguments, count,
                          "");
}

LLVMValueRef emit_lowest_bit(const emitter *e, LLVMValueRef bits)
{
    LLVMTypeRef type = LLVMTypeOf(bits);
    LLVMValueRef arguments[] = {bits, LLVMConstNull(emit_type(e, IR_BOOL, 0))};
    return emit_intrinsic(e, "llvm.cttz", &type, 1, arguments, 2);
}

LLVMBasicBlockRef emit_block(const emitter *e)
{
    return LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

void emit_enter(const emitter *e, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(e->builder, block);
}

void emit_continue_if(const emitter *e, LLVMValueRef condition, LLVMBasicBlockRef elsewhere,
                      bool is_likely)
{
    LLVMBasicBlockRef next = emit_block(e);
    LLVMValueRef branch = LLVMBuildCondBr(e->builder, condition, next, elsewhere);
    if (is_likely) {
        static const char name[] = "branch_weights";
        LLVMMetadataRef weights[] = {LLVMMDStringInContext2(e->context, name, sizeof name - 1),
                                     LLVMValueAsMetadata(emit_i32(e, 200)),
                                     LLVMValueAsMetadata(emit_i32(e, 1))};
        LLVMMetadataRef node = LLVMMDNodeInContext2(e->context, weights, COUNT_OF(weights));
        LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(e->context, "prof", 4),
                        LLVMMetadataAsValue(e->context, node));
    }
    emit_enter(e, next);
}

LLVMBasicBlockRef emit_enter_setup(const emitter *e)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->builder);
    LLVMBasicBlockRef setup = LLVMGetEntryBasicBlock(e->function);
    LLVMPositionBuilderBefore(e->builder, LLVMGetBasicBlockTerminator(setup));
    return current;
}

LLVMValueRef emit_slot(const emitter *e, LLVMTypeRef type)
{
    LLVMBasicBlockRef current = emit_enter_setup(e);
    LLVMValueRef slot = LLVMBuildAlloca(e->builder, type, "");
    emit_enter(e, current);
    return slot;
}

LLVMValueRef emit_read_slot(const emitter *e, LLVMValueRef slot)
{
    return LLVMBuildLoad2(e->builder, LLVMGetAllocatedType(slot), slot, "");
}

LLVMValueRef emit_spill(const emitter *e, LLVMValueRef vector)
{
    LLVMValueRef slot = emit_slot(e, LLVMTypeOf(vector));
    LLVMBuildStore(e->builder, vector, slot);
    return slot;
}

LLVMValueRef emit_lane_address(const emitter *e, LLVMValueRef slot, LLVMValueRef lane)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMGetAllocatedType(slot));
    return LLVMBuildGEP2(e->builder, element, slot, &lane, 1, "");
}

LLVMValueRef emit_read_lane(const emitter *e, LLVMValueRef slot, LLVMValueRef lane)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMGetAllocatedType(slot));
    LLVMValueRef value = LLVMBuildLoad2(e->builder, element, emit_lane_address(e, slot, lane), "");
    LLVMSetVolatile(value, true);
    return value;
}

LLVMValueRef emit_sink(emitter *e)
{
    if (!e->sink)
        e->sink = emit_slot(e, LLVMArrayType2(emit_type(e, IR_I64, 0), IR_MAX_WIDE));
    return e->sink;
}

void emit_obstacle(const emitter *e)
{
    LLVMBuildFence(e->builder, LLVMAtomicOrderingAcquireRelease, true, "");
}

/* The name of a seam's two blocks. LLVM adds a number to it. */
static const char seam_name[] = "seam";

void emit_seam(const emitter *e)
{
    LLVMValueRef zero = emit_conceal(e, emit_i32(e, 0));
    LLVMBasicBlockRef detour = emit_block(e);
    emit_continue_if(e, LLVMBuildIsNull(e->builder, zero, ""), detour, true);
    LLVMBasicBlockRef next = LLVMGetInsertBlock(e->builder);
    LLVMSetValueName2(LLVMBasicBlockAsValue(detour), seam_name, strlen(seam_name));
    LLVMSetValueName2(LLVMBasicBlockAsValue(next), seam_name, strlen(seam_name));
    emit_enter(e, detour);
    emit_obstacle(e);
    LLVMBuildBr(e->builder, next);
    emit_enter(e, next);
}

static void add_attribute(const emitter *e, LLVMValueRef function, const char *key,
                          const char *value)
{
    unsigned length = (unsigned)strlen(key);
    LLVMAttributeRef attribute =
        value
            ? LLVMCreateStringAttribute(e->context, key, length, value, (unsigned)strlen(value))
            : LLVMCreateEnumAttribute(e->context, LLVMGetEnumAttributeKindForName(key, length), 0);
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, attribute);
}

LLVMValueRef emit_add_function(const emitter *e, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(e->module, name, type);
    add_attribute(e, function, "nounwind", NULL);
    /* Or LLVM deletes code that uses a null buffer, and a wrong kernel seems to succeed. */
    add_attribute(e, function, "null_pointer_is_valid", NULL);
    /* A large kernel spills, and its frame must not step over the guard page. */
    add_attribute(e, function, "probe-stack", "inline-asm");
    /* Windows may overwrite what lies below the stack pointer. */
    add_attribute(e, function, "noredzone", NULL);
    /* Or a spilled vector straddles two cache lines, and in some runs two pages. */
    add_attribute(e, function, "stackrealign", "");
    if (e->kernel->isa == CPU_ISA_AVX512) {
        add_attribute(e, function, "prefer-vector-width", "512");
        add_attribute(e, function, "min-legal-vector-width", "512");
    }
    return function;
}

/* Past these, LLVM's passes over machine code take seconds, which grow with the square. */
enum { MAX_INSTRUCTIONS = 40000, MAX_BLOCKS = 4000, MAX_ACCESSES_WITHOUT_BRANCH = 1500 };

static bool is_huge(LLVMValueRef function)
{
    size_t instructions = 0, accesses = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        if (strncmp(LLVMGetBasicBlockName(block), seam_name, strlen(seam_name)) != 0)
            accesses = 0;
        for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;
             each = LLVMGetNextInstruction(each)) {
            LLVMOpcode code = LLVMGetInstructionOpcode(each);
            accesses += code == LLVMLoad || code == LLVMStore;
            if (++instructions > MAX_INSTRUCTIONS || accesses > MAX_ACCESSES_WITHOUT_BRANCH)
                return true;
        }
    }
    return LLVMCountBasicBlocks(function) > MAX_BLOCKS;
}

bool emit_spare_huge_functions(const emitter *e)
{
    bool has_huge = false;
    for (LLVMValueRef function = LLVMGetFirstFunction(e->module); function;
         function = LLVMGetNextFunction(function)) {
        if (!is_huge(function))
            continue;
        add_attribute(e, function, "optnone", NULL);
        add_attribute(e, function, "noinline", NULL);
        has_huge = true;
    }
    return has_huge;
}

void emit_begin_function(emitter *e, LLVMValueRef function)
{
    e->function = function;
    e->sink = NULL;
    emit_enter(e, emit_block(e));
    LLVMBasicBlockRef start = emit_block(e);
    LLVMBuildBr(e->builder, start);
    emit_enter(e, start);
}
