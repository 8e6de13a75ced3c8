/* Works out the hint of a routine's parameter, whose grammar docs/library.md gives. */
#ifndef API_HINTS_HINT_H
#define API_HINTS_HINT_H

#include "api/formats/array.h"

/* What an argument is, once it is known: a buffer, or else a whole number. */
typedef struct hint_argument {
    const array *buffer;
    size_t size;
} hint_argument;

typedef struct hint_scope {
    const weft_kernel *routine;
    /* Gives the argument of a parameter. If it fails, so does the call, and `user` has the cause.
     */
    bool (*find)(void *user, size_t index, hint_argument *found);
    void *user;
} hint_scope;

/* Whether a front end can do without an argument for it. */
static inline bool parameter_is_optional(const weft_parameter *parameter)
{
    return parameter->default_arg || (parameter->hint && *parameter->hint);
}

/* For a value's hint, and for what follows "zeros:" in a buffer's. */
bool hint_size(const hint_scope *scope, const char *text, size_t *size);
bool hint_shape(const hint_scope *scope, const char *text, shape *extent);

/* Gives the number of the parameter's choice that `text` names, if there is one. */
bool hint_choice(const weft_parameter *parameter, const char *text, size_t *choice);

/* "clamp, zero or wrap", for a parameter that has choices. */
shape_text hint_print_choices(const weft_parameter *parameter);

/* A parameter's default, which it must have. */
number hint_default(const weft_parameter *parameter);

#endif
