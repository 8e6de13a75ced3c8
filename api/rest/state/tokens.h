/* The two bearer tokens. Any thread may use them. */
#ifndef API_REST_STATE_TOKENS_H
#define API_REST_STATE_TOKENS_H

#include "api/rest/base/fault.h"
#include "api/rest/base/gate.h"
#include "api/rest/base/settings.h"

typedef enum role { ROLE_NONE, ROLE_VIEWER, ROLE_ADMIN } role;

/* Padded with zeros, so that comparing two takes one time whatever they hold. */
typedef struct token {
    char text[257];
} token;

typedef struct tokens {
    gate gate;
    token admin, viewer;
} tokens;

void tokens_create(tokens *self);
void tokens_destroy(tokens *self);

/* Reads both files, first making any that is missing from the state folder. A failure changes
 * neither token. `changed` says whether an earlier token has stopped being valid. */
bool tokens_load(tokens *self, const settings *given, bool *changed, fault *why);

role tokens_check(tokens *self, const char *text);

#endif
