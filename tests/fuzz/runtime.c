#include "tests/fuzz/runtime.h"

const fuzz_target fuzz_targets[] = {
    {"preprocessor", fuzz_preprocessor, .is_text = true},
    {"kernel", fuzz_kernel, .is_text = true},
    {"cache", fuzz_cache, .is_text = false},
    {"bundle", fuzz_bundle, .is_text = false},
    {0},
};
