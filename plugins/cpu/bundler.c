/* Compiles ahead of time, for any instruction set that the code generator has. */
#include "bundler.h"

#include "generator.h"
#include "processor.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t image_version = CPU_IMAGE_VERSION;

struct weft_plugin_compiler {
    cpu_isa isa;
    weft_target target;
    char *generator_path;
    char *binary; /* The latest. */
};

const char *const cpu_usual_targets[] = {"sse4", "avx2", "avx512", "neon", NULL};

weft_status cpu_compiler_open(const weft_plugin_host *host, const char *name,
                              weft_plugin_compiler **compiler, const weft_target **target,
                              weft_plugin_error *error)
{
    cpu_isa isa;
    if (!cpu_find_isa(name, &isa))
        return weft_plugin_fail(error, WEFT_ERROR_NOT_FOUND,
                                "the instruction sets are sse4, avx2, avx512 and neon");
    weft_status status = cpu_check_build(host, error);
    if (status != WEFT_OK)
        return status;
    weft_plugin_compiler *made = malloc(sizeof *made);
    if (!made)
        return cpu_out_of_memory(error);
    *made = (weft_plugin_compiler){isa, cpu_target(isa), cpu_generator_path(host), NULL};
    status = made->generator_path ? cpu_generate(made->generator_path, NULL, isa, NULL, NULL, error)
                                  : cpu_out_of_memory(error);
    if (status != WEFT_OK) {
        cpu_compiler_close(made);
        return status;
    }
    *compiler = made;
    *target = &made->target;
    return WEFT_OK;
}

void cpu_compiler_close(weft_plugin_compiler *compiler)
{
    free(compiler->generator_path);
    free(compiler->binary);
    free(compiler);
}

weft_status cpu_compile(weft_plugin_compiler *compiler, const weft_compile_request *request,
                        const void **binary, size_t *bytes, weft_plugin_error *error)
{
    void *image = NULL;
    size_t image_bytes = 0;
    weft_status status =
        cpu_generate(compiler->generator_path, request, compiler->isa, &image, &image_bytes, error);
    if (status != WEFT_OK)
        return status;
    free(compiler->binary);
    *bytes = sizeof image_version + image_bytes;
    *binary = compiler->binary = malloc(*bytes);
    if (compiler->binary) {
        memcpy(compiler->binary, &image_version, sizeof image_version);
        memcpy(compiler->binary + sizeof image_version, image, image_bytes);
    }
    free(image);
    return compiler->binary ? WEFT_OK : cpu_out_of_memory(error);
}

uint32_t cpu_rank_target(cpu_isa best, const char *name)
{
    cpu_isa isa;
    bool runs = cpu_find_isa(name, &isa) && (best == CPU_ISA_NEON ? isa == best : isa <= best);
    return runs ? cpu_vector_bytes(isa) : 0;
}

weft_status cpu_unwrap_image(const void **binary, size_t *bytes, weft_plugin_error *error)
{
    if (*bytes < sizeof image_version || memcmp(*binary, &image_version, sizeof image_version) != 0)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "it is from a later version of the cpu plugin: upgrade Weft");
    *binary = (const char *)*binary + sizeof image_version;
    *bytes -= sizeof image_version;
    return WEFT_OK;
}
