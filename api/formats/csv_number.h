/* Numbers as spreadsheets spell them: with a decimal point or comma, and marks between thousands.
 */
#ifndef API_FORMATS_CSV_NUMBER_H
#define API_FORMATS_CSV_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

/* Part of a file. */
typedef struct span {
    const char *at;
    const char *end;
} span;

/* A number in C's spelling. */
typedef struct plain_number {
    char text[400]; /* The largest double has 309 digits. */
} plain_number;

/* Respells a cell, taking `decimal_mark` ('.' or ',') as its decimal mark. False if the cell is not
 * a number when read that way. */
bool csv_number_respell(span cell, char decimal_mark, plain_number *plain);

#endif
