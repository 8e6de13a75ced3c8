/* The search for what a misspelt name was meant to be. */
#ifndef WEFT_COMPILER_SPELLING_H
#define WEFT_COMPILER_SPELLING_H

#include <stddef.h>

/* Set `wrong`, and leave the rest zero. `best` stays NULL while no candidate is close. */
typedef struct suggestion {
    const char *wrong, *best;
    size_t distance;
} suggestion;

void suggest(suggestion *search, const char *candidate);

#endif
