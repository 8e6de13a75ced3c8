/* Gives each file on the command line to a target once. */
#include "tests/fuzz/target.h"

#include "platform/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
    const fuzz_target *target = fuzz_chosen_target();
    for (int index = 1; index < count; index++) {
        char *data = NULL;
        size_t bytes = 0;
        int cause = platform_read_file(words[index], 1 << 20, &data, &bytes);
        PROMISE(cause == 0, words[index]);
        /* With no room to spare, a sanitizer sees the first byte that is read past the end. */
        uint8_t *exact = malloc(bytes ? bytes : 1);
        PROMISE(exact, "out of memory");
        (void)fprintf(stderr, "%s: %s\n", target->name, words[index]);
        target->run(memcpy(exact, data, bytes), bytes);
        free(exact);
        free(data);
    }
    return count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
