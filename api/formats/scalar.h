/* One number of any weft_type but WEFT_TYPE_BYTES: loading, storing, parsing and printing it.
 * Addresses need no alignment. Text follows the "C" locale, which a program has unless it asks for
 * another. */
#ifndef API_FORMATS_SCALAR_H
#define API_FORMATS_SCALAR_H

#include <weft/weft.h>

size_t scalar_bytes(weft_type type);
const char *scalar_name(weft_type type);
bool scalar_is_float(weft_type type);
bool scalar_is_signed(weft_type type);

/* What a type holds, for messages: "whole numbers from 0 to 255". */
const char *scalar_range(weft_type type);

/* The exact value of any scalar. */
typedef struct number {
    double real;  /* Rounded, if this is an integer of more than 53 bits. */
    bool integer; /* Then the next two hold it exactly. */
    bool negative;
    uint64_t magnitude;
} number;

number number_from_real(double real);
number number_from_count(uint64_t count);

typedef enum scalar_fit {
    SCALAR_EXACT,
    SCALAR_ROUNDED,  /* Stored as the nearest value of a floating type. */
    SCALAR_UNFIT,    /* Out of range or not whole. A floating type then stores an infinity. */
    SCALAR_MALFORMED /* The text is not a number. */
} scalar_fit;

number scalar_load(weft_type type, const void *from);
scalar_fit scalar_store(weft_type type, void *to, number value);

/* Reads decimal or hexadecimal text, "nan" or "inf". */
scalar_fit scalar_parse(weft_type type, void *to, const char *text);

typedef struct scalar_text {
    char text[40];
} scalar_text;

/* Short text that parses back to the same value. */
scalar_text scalar_print(weft_type type, const void *from);

#endif
