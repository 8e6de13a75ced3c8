/* Launches that a kernel asks for, which are prepared as the application's are. */
#ifndef WEFT_CORE_LAUNCH_H
#define WEFT_CORE_LAUNCH_H

#include "core/command.h"
#include "core/program.h"

/* What is set for one parameter. */
typedef struct setting {
    view view;             /* A buffer. The storage is NULL for a null pointer. */
    uint64_t displacement; /* Where in the view a child's pointer points. */
    size_t local_bytes;    /* A local pointer. */
    char *value;           /* A value, as long as its parameter. */
} setting;

/* Makes a command that holds on to nothing, for its parent to carry out. */
weft_status launch_create_child(weft_queue *queue, kernel *owner, const kernel_build *build,
                                const weft_range *range, const setting *settings, command **child);

/* Accepts NULL. */
void launch_destroy_child(command *child);

#endif
