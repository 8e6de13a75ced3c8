/* Environment variables, which a privileged process does not trust, and the folders that they name.
 */
#ifndef PLATFORM_ENVIRONMENT_H
#define PLATFORM_ENVIRONMENT_H

#include "platform/system.h"

/* NULL if the variable is unset or empty. */
const char *platform_variable(const char *name);

/* NULL only if it is unset. */
const char *platform_variable_or_empty(const char *name);

typedef enum platform_purpose { PLATFORM_CACHE, PLATFORM_STATE } platform_purpose;

/* Where this user's files of an application belong, to be freed with free(). It need not exist.
 * Gives ENOENT if the user has no such place. */
int platform_user_folder(platform_purpose purpose, const char *application, char **folder);

const char *platform_temporary_folder(void);

/* It differs in a forked child, and is never 0. */
uint32_t platform_process_id(void);

#endif
