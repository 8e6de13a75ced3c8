#include "tests/fuzz/api.h"

const fuzz_target fuzz_targets[] = {
    {"npy", fuzz_npy, .is_text = true},
    {"csv", fuzz_csv, .is_text = true},
    {"pipeline", fuzz_pipeline, .is_text = true},
    {"rest", fuzz_rest, .is_text = true},
    {0},
};

/* The linker sends every call of block_create() here. A few bytes may rightly ask for gigabytes,
 * and filling those would be all that the fuzzer did. */
bool create_any_block(block *memory, size_t bytes, report *outcome) __asm__("__real_block_create");
bool create_small_block(block *memory, size_t bytes,
                        report *outcome) __asm__("__wrap_block_create");

bool create_small_block(block *memory, size_t bytes, report *outcome)
{
    enum { MOST_BYTES = 64 << 10 };
    return create_any_block(memory, bytes <= MOST_BYTES ? bytes : SIZE_MAX, outcome);
}

block fuzz_block(const uint8_t *data, size_t bytes)
{
    block file;
    report outcome = {0};
    PROMISE(block_copy(&file, data, bytes, &outcome), outcome.error);
    block_tighten(&file);
    return file;
}

weft_program *fuzz_program(void)
{
    static const char source[] = "#include \"tests/cli/kernels.cl\"\n"
                                 "#include \"tests/cli/steps.cl\"\n"
                                 "#include \"examples/heat.cl\"\n"
                                 "#include \"examples/sharpen.cl\"\n"
                                 "#include \"examples/spectrum.cl\"\n"
                                 "#include \"examples/stages.cl\"\n";
    static weft_program *program;
    weft_program_options options = {.size = sizeof options, .name = TEST_SOURCE_DIR "/all.cl"};
    PROMISE(program || weft_program_create(fuzz_context(), source, &options, &program) == WEFT_OK,
            weft_error_message());
    return program;
}

weft_program *fuzz_library(void)
{
    static weft_program *library;
    PROMISE(library || weft_library_create(fuzz_context(), NULL, &library) == WEFT_OK,
            weft_error_message());
    return library;
}
