/* The plugin's side of its code generator, which need not be installed. */
#ifndef WEFT_CPU_GENERATOR_H
#define WEFT_CPU_GENERATOR_H

#include "image.h"

#include "platform/libraries.h"

#define CPU_GENERATOR_FILE "cpu/llvm" PLATFORM_MODULE_SUFFIX
#define CPU_GENERATOR_ADVICE                                                                       \
    PLATFORM_PICK("install it (Debian: weft-backend-cpu-llvm), or ", "", "")                       \
    "build Weft again with LLVM 19 or newer"

enum { CPU_MAX_BINDINGS = 1024 };

/* What the generator takes for an instruction set. */
weft_target cpu_target(cpu_isa isa);

/* Fails unless the plugin and the library are from one build, and so have one IR. */
weft_status cpu_check_build(const weft_plugin_host *host, weft_plugin_error *error);

/* To be freed with free(). NULL if memory ran out. */
char *cpu_generator_path(const weft_plugin_host *host);

/* Loads the generator at `path` and calls it, as image.h describes. */
weft_status cpu_generate(const char *path, const weft_compile_request *request, cpu_isa isa,
                         void **image, size_t *bytes, weft_plugin_error *error);

static inline weft_status cpu_out_of_memory(weft_plugin_error *error)
{
    return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "the cpu plugin ran out of memory");
}

#endif
