/* Compiled kernels on the disk. Nothing here can fail: any error is a miss, or a kernel not saved.
 */
#ifndef WEFT_CORE_CACHE_H
#define WEFT_CORE_CACHE_H

#include "core/device.h"

bool cache_load(const weft_context *context, const device *where,
                const weft_compile_request *request, weft_plugin_kernel **code);

void cache_save(const weft_context *context, const device *where,
                const weft_compile_request *request, weft_plugin_kernel *code);

#endif
