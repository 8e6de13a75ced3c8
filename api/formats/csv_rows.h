/* Splits CSV text into rows and cells, without copying it. */
#ifndef API_FORMATS_CSV_ROWS_H
#define API_FORMATS_CSV_ROWS_H

#include "api/formats/csv_number.h"

typedef struct csv_row {
    span text;
    size_t line; /* From 1. */
} csv_row;

/* Takes the next row from `rest`, whose `line` is that of its first character. Rows end with LF,
 * CRLF or CR, outside quotes. Comments and rows of nothing but separators are skipped. */
bool csv_next_row(csv_row *rest, csv_row *row);

/* Takes the next cell from a row's text, without its quotes and the blanks around it. Empty cells
 * at the end of a row do not count. A separator of ' ' stands for any run of blanks. */
bool csv_next_cell(span *rest, char separator, span *cell);

/* The separator that the rows of numbers use; '\0' if they have one cell each. */
char csv_find_separator(csv_row rest);

/* Whether the text is what programs write in place of a missing value, such as "NA" or "#REF!". */
bool csv_is_placeholder(span text);

/* Whether the text has any of the characters. */
bool span_has(span text, const char *characters);

#define CSV_DIGITS "0123456789"

#endif
