/* The stand-in for NVRTC. Each source is kept in $STAND_IN_FOLDER as HASH.cu, beside its host code
 * and an empty HASH.sm_NN for each chip that it was compiled for. */
#include "tests/cuda/stand_in.h"

#include <inttypes.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define COMPILER(name, symbol, ...) WEFT_PLUGIN_EXPORT gpu_result symbol(__VA_ARGS__);
#include "plugins/cuda/vendor.def"

enum { INVALID_PROGRAM = 4, INVALID_OPTION = 5, PATH_BYTES = 1024 };

struct _nvrtcProgram {
    char *source;
    const char *log;
    bool is_cubin;
    char output[PATH_BYTES + 64];
};

WEFT_PLUGIN_EXPORT compiler_controls stand_in_compiler = {
    .major = 13, .oldest_chip = 75, .newest_chip = 120};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const int all_chips[] = {52, 61, 70, 75, 80, 86, 89, 90, 100, 120};

/* Adds `step` to `counter`, unless this call is to fail. */
static gpu_result count(const char *call, int *counter, int step)
{
    pthread_mutex_lock(&lock);
    gpu_result result = injection_take(&stand_in_compiler.error, call);
    if (counter && result == GPU_SUCCESS)
        *counter += step;
    pthread_mutex_unlock(&lock);
    return result;
}

#define BEGIN() GPU_TRY(count(__func__, NULL, 0))

static bool knows(int chip)
{
    bool exists = false;
    for (size_t i = 0; i < sizeof all_chips / sizeof *all_chips; i++)
        exists |= all_chips[i] == chip;
    return exists && chip >= stand_in_compiler.oldest_chip && chip <= stand_in_compiler.newest_chip;
}

gpu_result nvrtcVersion(int *major, int *minor)
{
    BEGIN();
    *major = stand_in_compiler.major;
    *minor = stand_in_compiler.minor;
    return GPU_SUCCESS;
}

gpu_result nvrtcGetNumSupportedArchs(int *chip_count)
{
    BEGIN();
    *chip_count = 0;
    for (int chip = 0; chip <= stand_in_compiler.newest_chip; chip++)
        *chip_count += knows(chip);
    return GPU_SUCCESS;
}

gpu_result nvrtcGetSupportedArchs(int *chips)
{
    BEGIN();
    for (int chip = 0; chip <= stand_in_compiler.newest_chip; chip++)
        if (knows(chip))
            *chips++ = chip;
    return GPU_SUCCESS;
}

gpu_result nvrtcCreateProgram(gpu_program *program, const char *source, const char *name,
                              int header_count, const char *const *headers,
                              const char *const *header_names)
{
    (void)name, (void)header_count, (void)headers, (void)header_names;
    GPU_TRY(count(__func__, &stand_in_compiler.programs, 1));
    *program = malloc(sizeof **program);
    **program = (struct _nvrtcProgram){.source = strdup(source), .log = ""};
    return GPU_SUCCESS;
}

gpu_result nvrtcDestroyProgram(gpu_program *program)
{
    gpu_result result = count(__func__, &stand_in_compiler.programs, -1);
    free((*program)->source);
    free(*program);
    *program = NULL;
    return result;
}

/* Other processes may be writing the same text to the same file. */
static bool save(const char *stem, const char *suffix, const char *text)
{
    char path[PATH_BYTES + 32];
    char draft[PATH_BYTES + 32];
    (void)snprintf(path, sizeof path, "%s.%s", stem, suffix);
    (void)snprintf(draft, sizeof draft, "%s.draft%d", stem, gettid());
    FILE *file = fopen(draft, "w");
    bool is_written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && is_written && rename(draft, path) == 0;
}

static bool build(gpu_program program, int chip)
{
    const char *folder = getenv("STAND_IN_FOLDER");
    if (!folder)
        folder = TEST_BUILD_DIR "/tests/cuda/.libs/kernels";
    mkdir(folder, 0777);
    char stem[PATH_BYTES];
    char mark[16];
    (void)snprintf(stem, sizeof stem, "%s/%016" PRIx64, folder,
                   XXH3_64bits(program->source, strlen(program->source)));
    (void)snprintf(mark, sizeof mark, "sm_%d", chip);
    (void)snprintf(program->output, sizeof program->output, "%s%d %s.so",
                   program->is_cubin ? STAND_IN_CUBIN : STAND_IN_PTX, chip, stem);
    char *arguments[] = {TEST_SOURCE_DIR "/tests/cuda/host-compile.sh", stem, NULL};
    pid_t child = 0;
    int status = 0;
    return save(stem, "cu", program->source) && save(stem, mark, "") &&
           posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

/* Gives the chip, or 0 for options that NVRTC refuses or that would change a result. */
static int read_options(gpu_program program, int option_count, const char *const *options)
{
    static const char prefix[] = "--gpu-architecture=";
    static const char harmless[] =
        "--ftz=false --prec-div=true --prec-sqrt=true --disable-warnings --std=c++17";
    bool has_minimal = stand_in_compiler.major * 100 + stand_in_compiler.minor >= 1204;
    bool contracts = true;
    int chip = 0;
    for (int i = 0; i < option_count; i++) {
        if (strncmp(options[i], prefix, strlen(prefix)) == 0) {
            program->is_cubin = strstr(options[i], "=sm_");
            chip = (int)strtol(strchr(options[i], '_') + 1, NULL, 10);
        } else if (strcmp(options[i], "--fmad=false") == 0) {
            contracts = false;
        } else if (strcmp(options[i], "--minimal") == 0 ? !has_minimal
                                                        : !strstr(harmless, options[i])) {
            return 0;
        }
    }
    return knows(chip) && !contracts ? chip : 0;
}

gpu_result nvrtcCompileProgram(gpu_program program, int option_count, const char *const *options)
{
    program->log = "kernel.cu(1): error: the stand-in did not compile this";
    GPU_TRY(count(__func__, &stand_in_compiler.compilations, 1));
    int chip = read_options(program, option_count, options);
    if (!chip)
        return INVALID_OPTION;
    if (!build(program, chip))
        return GPU_COMPILER_REJECTED;
    program->log = "";
    return GPU_SUCCESS;
}

static gpu_result give(const char *call, const char *text, size_t *bytes, char *to)
{
    GPU_TRY(count(call, NULL, 0));
    if (!text)
        return INVALID_PROGRAM;
    if (bytes)
        *bytes = strlen(text) + 1;
    if (to)
        memcpy(to, text, strlen(text) + 1);
    return GPU_SUCCESS;
}

gpu_result nvrtcGetProgramLogSize(gpu_program program, size_t *bytes)
{
    return give(__func__, program->log, bytes, NULL);
}

gpu_result nvrtcGetProgramLog(gpu_program program, char *to)
{
    return give(__func__, program->log, NULL, to);
}

gpu_result nvrtcGetCUBINSize(gpu_program program, size_t *bytes)
{
    return give(__func__, program->is_cubin ? program->output : NULL, bytes, NULL);
}

gpu_result nvrtcGetCUBIN(gpu_program program, char *to)
{
    return give(__func__, program->is_cubin ? program->output : NULL, NULL, to);
}

gpu_result nvrtcGetPTXSize(gpu_program program, size_t *bytes)
{
    return give(__func__, program->is_cubin ? NULL : program->output, bytes, NULL);
}

gpu_result nvrtcGetPTX(gpu_program program, char *to)
{
    return give(__func__, program->is_cubin ? NULL : program->output, NULL, to);
}
