/* The files of kernels/, which embed.awk puts into the program. */
#ifndef API_CONFORM_SOURCES_H
#define API_CONFORM_SOURCES_H

#include <stdbool.h>

typedef struct conform_source {
    const char *name; /* Without its folder and ".cl". */
    /* The file includes results.h, and each of its kernels is a check. */
    bool has_checks;
    const char *text; /* Includes nothing: results.h is pasted in. */
} conform_source;

/* Ends with an entry whose name is NULL. */
extern const conform_source conform_sources[];

#endif
