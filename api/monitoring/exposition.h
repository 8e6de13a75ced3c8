/* Writes Prometheus's text format, version 0.0.4. */
#ifndef API_MONITORING_EXPOSITION_H
#define API_MONITORING_EXPOSITION_H

#include "api/formats/format.h"

#include <jansson.h>

/* Start it as {0}. */
typedef struct exposition {
    encoded text;
    bool has_failed; /* Memory ran out. */
} exposition;

void expose_text(exposition *out, const char *text);

/* Gives the text, to be freed with free(); or NULL if memory ran out. */
char *expose_end(exposition *out);

/* Names and values in turn. */
#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Opens a family, all of whose series must follow at once. `help` is one line. */
void expose_family(exposition *out, const char *name, const char *type, const char *help);

/* `labels` may be NULL, and their values may be any UTF-8. `value` must be finite. */
void expose_series(exposition *out, const char *name, const char *const *labels, double value);

/* A whole family, from what metrics_observe() has counted (histogram.c). */
void expose_histogram(exposition *out, const char *name, const char *help, const json_t *histogram);

#endif
