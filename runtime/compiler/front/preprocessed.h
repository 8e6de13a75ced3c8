/* A source as it leaves the preprocessor. */
#ifndef WEFT_COMPILER_PREPROCESSED_H
#define WEFT_COMPILER_PREPROCESSED_H

#include "compiler/front/front.h"

/* Call under arena_run(). The text means what the request does, given only its "-cl-" flags. It
 * keeps the numbers of lines and the names of files, but not their folders. */
const char *front_preprocess(arena *memory, const front_request *request);

/* What follows a path's last separator. */
const char *front_file_name(const char *path);

#endif
