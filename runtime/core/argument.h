/* Checks one argument of a launch against its parameter. */
#ifndef WEFT_CORE_ARGUMENT_H
#define WEFT_CORE_ARGUMENT_H

#include "core/command.h"

weft_status argument_check(const weft_queue *queue, const weft_kernel *info, size_t index,
                           const weft_arg *arg);

/* Fails with a message that lists the parameters. */
weft_status arguments_fail_count(const weft_kernel *info, const char *problem, size_t number);

#endif
