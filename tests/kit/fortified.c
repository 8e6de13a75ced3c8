/* Distributions build with _FORTIFY_SOURCE, which must not take CONTAINER_OF for an overflow. */
#if defined(__OPTIMIZE__) && !defined(_FORTIFY_SOURCE)
#define _FORTIFY_SOURCE 2
#endif
#include "core/list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct named {
    char name[32];
    list link;
} named;

static void set_name(list *link, const char *name)
{
    named *own = CONTAINER_OF(link, named, link);
    (void)snprintf(own->name, sizeof own->name, "%s", name);
}

int main(int count, char **words)
{
    named *made = calloc(1, sizeof *made);
    if (!made)
        return EXIT_FAILURE;
    set_name(&made->link, words[count - 1]);
    bool is_set = strncmp(made->name, words[count - 1], sizeof made->name - 1) == 0;
    free(made);
    return is_set ? EXIT_SUCCESS : EXIT_FAILURE;
}
