/* Runs the front end on a text, and validates what it gives. */
#ifndef WEFT_TESTS_FRONT_COMPILE_H
#define WEFT_TESTS_FRONT_COMPILE_H

#include "compiler/front/front.h"

/* Holds every result until release_memory(), which is each suite's `fini`. */
extern arena memory;
void release_memory(void);

typedef struct compiled {
    front_request request;
    front_result result;
    const char *error; /* NULL if it compiled. */
} compiled;

/* These run on a small stack. The file is called "k.cl". */
compiled *compile_for(const char *source, weft_features features, const char *flag);
compiled *compile(const char *source); /* For a target with every feature. */
const front_result *must_compile(const char *source);

char *read_file(const char *path);

#endif
