/* Stands between Weft and the C library, to refuse it memory, files and threads and to see what it
 * keeps. Calls from other code, such as LLVM's or a sanitizer's, pass untouched. */
#ifndef TESTS_FAULTS_RESOURCES_H
#define TESTS_FAULTS_RESOURCES_H

#include <stdbool.h>

/* From now on, Weft is libltdl and the libraries of this build that are loaded now. */
void resources_watch(void);

/* Refuses the request with that number, from 1, on whichever thread it is made. */
void resources_refuse(long number, bool and_all_later);

/* Ends the refusals. Gives the name of the first function that was refused, or NULL. */
const char *resources_allow(void);

typedef struct resources {
    long blocks, mapped_pages, descriptors;
} resources;

resources resources_held(void);

#endif
