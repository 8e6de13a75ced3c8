/* Maps an image (see image.h) into memory, ready to run. */
#ifndef WEFT_CPU_LOADER_H
#define WEFT_CPU_LOADER_H

#include "image.h"

typedef struct cpu_code {
    cpu_image_entry *entry;
    cpu_image_info info;
    void *pages;
    size_t page_bytes;
} cpu_code;

/* `image` may have any alignment, and is not needed afterwards. A malformed one is an error, but
 * the instructions in it are taken on trust. No page is ever both writable and executable. */
weft_status cpu_code_load(const void *image, size_t bytes, cpu_code *code,
                          weft_plugin_error *error);

void cpu_code_unload(cpu_code *code);

#endif
