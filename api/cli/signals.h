/* What happens when a run is cut short. A CPU device runs kernels in this process and unchecked, so
 * a wrong kernel can crash it. */
#ifndef API_CLI_SIGNALS_H
#define API_CLI_SIGNALS_H

#include "api/cli/outputs.h"

/* From now on, a signal that ends the program removes the outputs' temporary files. NULL ends the
 * watch. */
void signals_watch_outputs(outputs *staged);

/* From now on, a fault is blamed on the kernel with these arguments, and ends the program with a
 * message and EXIT_FAILED. NULL ends the watch. */
void signals_watch_kernel(const arguments *running);

#endif
