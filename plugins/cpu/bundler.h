/* Images for bundles. Each starts with CPU_IMAGE_VERSION, since it outlives this build. */
#ifndef WEFT_CPU_BUNDLER_H
#define WEFT_CPU_BUNDLER_H

#include "image.h"

/* The slots of weft_plugin_bundler with these names. */
extern const char *const cpu_usual_targets[];
weft_status cpu_compiler_open(const weft_plugin_host *host, const char *name,
                              weft_plugin_compiler **compiler, const weft_target **target,
                              weft_plugin_error *error);
void cpu_compiler_close(weft_plugin_compiler *compiler);
weft_status cpu_compile(weft_plugin_compiler *compiler, const weft_compile_request *request,
                        const void **binary, size_t *bytes, weft_plugin_error *error);

/* As the slot `rank`, for a processor that is to use at most `best`. */
uint32_t cpu_rank_target(cpu_isa best, const char *name);

/* Checks a binary's version, and leaves only its image. */
weft_status cpu_unwrap_image(const void **binary, size_t *bytes, weft_plugin_error *error);

#endif
