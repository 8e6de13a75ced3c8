/* What the targets share. */
#include "tests/fuzz/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_fail(const char *promise, const char *detail, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: broken promise: %s: %s\n", file, line, promise, detail);
    abort();
}

const fuzz_target *fuzz_chosen_target(void)
{
    const char *name = getenv("FUZZ_TARGET");
    const fuzz_target *target = fuzz_targets;
    while (name && target->name && strcmp(target->name, name) != 0)
        target++;
    PROMISE(name && target->name, "FUZZ_TARGET must name a target of this program");
    return target;
}

bool fuzz_accepted(weft_status status)
{
    PROMISE(status != WEFT_ERROR_INTERNAL, weft_error_message());
    PROMISE(status == WEFT_OK || *weft_error_message(), "a failure has no message");
    return status == WEFT_OK;
}

static bool is_reference(void *user, const char *path)
{
    (void)user;
    return strcmp(strrchr(path, '/'), "/reference.so") == 0;
}

weft_context *fuzz_context(void)
{
    static weft_context *context;
    weft_context_options options = {.size = sizeof options,
                                    .plugin_path = TEST_BUILD_DIR "/plugins/reference/.libs",
                                    .cache_dir = "",
                                    .plugin_filter = is_reference};
    PROMISE(context || weft_context_create(&options, &context) == WEFT_OK, weft_error_message());
    return context;
}

char *fuzz_text(const uint8_t *data, size_t bytes)
{
    char *text = malloc(bytes + 1);
    PROMISE(text, "out of memory");
    text[bytes] = '\0';
    return memcpy(text, data, bytes);
}
