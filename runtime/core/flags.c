/* The names of the feature and optimisation flags. */
#include "core/error.h"

#include <string.h>

/* Both are in the order of their bits. */
static const char *const feature_names[] = {
    "Float16",       "DoublePrecision",   "LongInteger",        "TensorCores",
    "UnifiedMemory", "CooperativeGroups", "DynamicParallelism", "AtomicOperations",
    "Bfloat16",      "SignedByte",        "MixedPrecision",
};

static const char *const optimization_names[] = {
    "KernelFusion",    "MemoryAccess",       "LoopOptimization",      "Parallelization",
    "BackendSpecific", "DataLayout",         "InstructionScheduling", "DeadCodeElimination",
    "ConstantFolding", "Inlining",           "MathOptimization",      "MemoryPooling",
    "StageReordering", "BranchOptimization", "CacheOptimization",     "Vectorization",
    "ParallelMerging",
};

static const struct {
    const char *name;
    weft_optimizations flags;
} presets[] = {
    {"default", WEFT_OPT_DEFAULT},
    {"None", WEFT_OPT_NONE},
    {"SizeFocused", WEFT_OPT_SIZE_FOCUSED},
    {"Aggressive", WEFT_OPT_AGGRESSIVE},
    {"MemoryFocused", WEFT_OPT_MEMORY_FOCUSED},
    {"Conservative", WEFT_OPT_CONSERVATIVE},
    {"PerformanceFocused", WEFT_OPT_PERFORMANCE_FOCUSED},
    {"Comprehensive", WEFT_OPT_COMPREHENSIVE},
};

static const char *flag_name(const char *const *names, size_t count, uint64_t flag)
{
    for (size_t bit = 0; bit < count; bit++)
        if (flag == UINT64_C(1) << bit)
            return names[bit];
    return NULL;
}

const char *weft_feature_name(weft_features feature)
{
    return flag_name(feature_names, COUNT_OF(feature_names), feature);
}

const char *weft_optimization_name(weft_optimizations optimization)
{
    return flag_name(optimization_names, COUNT_OF(optimization_names), optimization);
}

/* Not tolower(), whose answer for 'I' depends on the locale. */
static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool spells(const char *word, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++)
        if (!strchr("-_ ", word[i]) && lower_case(word[i]) != lower_case(*name++))
            return false;
    return *name == '\0';
}

static weft_status look_up(const char *word, size_t length, weft_optimizations *flags)
{
    for (size_t bit = 0; bit < COUNT_OF(optimization_names); bit++) {
        *flags = UINT64_C(1) << bit;
        if (spells(word, length, optimization_names[bit]))
            return WEFT_OK;
    }
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        *flags = presets[i].flags;
        if (spells(word, length, presets[i].name))
            return WEFT_OK;
    }
    error_set("there is no optimisation '%.*s'; the flags are", (int)length, word);
    for (size_t bit = 0; bit < COUNT_OF(optimization_names); bit++)
        error_append("%s %s", bit ? "," : "", optimization_names[bit]);
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        error_append("%s %s", i ? "," : "; the presets are", presets[i].name);
    return WEFT_ERROR_ARGUMENT;
}

weft_status weft_optimizations_parse(const char *list, weft_optimizations *flags)
{
    if (!list)
        return FAIL_NULL(list);
    if (!flags)
        return FAIL_NULL(flags);
    weft_optimizations result = list[strspn(list, " ")] == '-' ? WEFT_OPT_DEFAULT : WEFT_OPT_NONE;
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        weft_optimizations named = 0;
        TRY(look_up(list, length, &named));
        result = *list == '-' ? result & ~named : result | named;
        list += length;
    } while (*list++);
    *flags = result;
    return WEFT_OK;
}
