/* Usage: translate CHIP STEM...
 * Puts each STEM.cu through the installed NVRTC, just as the plugin does for sm_CHIP, and writes
 * STEM.CHIP: a cubin, or PTX if NVRTC does not know the chip. Exits with 77 if there is no NVRTC.
 */
#include "plugins/cuda/compiler.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIP = 77, ANY_DRIVER = 18000 };

static weft_status translate(compiler *used, const char *stem, weft_plugin_error *error)
{
    char path[OS_PATH_BYTES];
    char *source = NULL;
    size_t capacity = 0;
    (void)snprintf(path, sizeof path, "%s.cu", stem);
    FILE *file = fopen(path, "r");
    bool is_read = file && getdelim(&source, &capacity, '\0', file) > 0;
    if (file)
        (void)fclose(file);
    if (!is_read) {
        free(source);
        return weft_plugin_fail(error, WEFT_ERROR_NOT_FOUND, "cannot read it");
    }
    image code = {0};
    weft_status status =
        compiler_run(used, &(weft_compile_request){.source = source}, &code, error);
    free(source);
    if (status != WEFT_OK)
        return status;

    (void)snprintf(path, sizeof path, "%s.%d", stem, used->chip);
    file = fopen(path, "w");
    size_t bytes = used->target == used->chip ? code.bytes : strlen(code.data);
    bool is_written = file && fwrite(code.data, bytes, 1, file) == 1;
    free(code.data);
    return file && fclose(file) == 0 && is_written
               ? WEFT_OK
               : weft_plugin_fail(error, WEFT_ERROR_NOT_FOUND, "cannot write %s", path);
}

int main(int count, char **arguments)
{
    compiler used;
    weft_plugin_error error = {"give a chip's number"};
    if (count < 2 ||
        compiler_find(&used, ANY_DRIVER, (int)strtol(arguments[1], NULL, 10), &error) != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return count < 2 ? EXIT_FAILURE : EXIT_SKIP;
    }
    int failures = 0;
    for (int i = 2; i < count; i++) {
        if (translate(&used, arguments[i], &error) != WEFT_OK) {
            (void)fprintf(stderr, "%s.cu: %s\n", arguments[i], error.message);
            failures++;
        }
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
