/* For programs, as opposed to libraries: their start, their own place, and their terminal. */
#ifndef PLATFORM_PROGRAM_H
#define PLATFORM_PROGRAM_H

#include "platform/paths.h"

/* Call it first in main(). The arguments are then UTF-8, and the standard streams binary. False if
 * memory ran out. */
bool platform_start_program(int *argc, char ***argv);

/* Absolute, with no links. */
int platform_program_path(char path[PLATFORM_PATH_BYTES]);

/* The width of the terminal on the standard error stream, or 0 if that is none. */
int platform_terminal_columns(void);

#endif
