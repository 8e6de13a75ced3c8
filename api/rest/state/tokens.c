#include "api/rest/state/tokens.h"

#include "api/rest/base/files.h"
#include "platform/daemon.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_LENGTH = 16, RANDOM_BYTES = 32 };

void tokens_create(tokens *self)
{
    *self = (tokens){0};
    gate_create(&self->gate);
}

void tokens_destroy(tokens *self)
{
    gate_destroy(&self->gate);
}

static bool are_equal(const token *left, const token *right)
{
    volatile unsigned char difference = 0;
    for (size_t index = 0; index < sizeof left->text; index++)
        difference |= left->text[index] ^ right->text[index];
    return difference == 0;
}

static bool generate(const char *path, fault *why)
{
    unsigned char bytes[RANDOM_BYTES];
    char text[2 * RANDOM_BYTES + 2], *at = text;
    int cause = platform_random(bytes, sizeof bytes);
    if (cause)
        return FAIL(why, CAUSE_INTERNAL, NULL, "cannot get random bytes: %s", strerror(cause));
    for (size_t index = 0; index < sizeof bytes; index++)
        at += sprintf(at, "%02x", bytes[index]);
    sprintf(at, "\n");
    return file_write_secret(path, text, why);
}

static bool parse(const encoded *file, const char *path, token *made, fault *why)
{
    const unsigned char *start = file->head, *end = start + file->head_bytes;
    if (strncmp((const char *)start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (start < end && isspace(*start))
        start++;
    while (start < end && isspace(end[-1]))
        end--;
    size_t length = end - start, plain = 0;
    while (plain < length && isgraph(start[plain]))
        plain++;
    if (plain < length || length < LEAST_LENGTH || length >= sizeof made->text)
        return FAIL(why, CAUSE_ARGUMENT, NULL,
                    "%s must hold one token of %d to %zu ASCII characters, with no spaces", path,
                    LEAST_LENGTH, sizeof made->text - 1);
    memcpy(made->text, start, length);
    return true;
}

static bool load(const char *folder, const char *name, const char *given, token *made, fault *why)
{
    char *path = given ? strdup(given) : platform_format("%s/%s", folder, name);
    encoded file = {0};
    bool is_loaded = MADE(path, why) && (given || platform_exists(path) || generate(path, why)) &&
                     file_read(path, 4096, &file, why) && parse(&file, path, made, why);
    encoded_free(&file);
    free(path);
    return is_loaded;
}

bool tokens_load(tokens *self, const settings *given, bool *changed, fault *why)
{
    token admin = {0}, viewer = {0};
    TRY(load(given->state_dir, "admin.token", given->admin_token_file, &admin, why));
    TRY(load(given->state_dir, "viewer.token", given->viewer_token_file, &viewer, why));
    if (are_equal(&admin, &viewer))
        return FAIL(why, CAUSE_ARGUMENT, NULL, "the admin and viewer tokens must differ");
    gate_lock(&self->gate);
    *changed = !are_equal(&admin, &self->admin) || !are_equal(&viewer, &self->viewer);
    self->admin = admin;
    self->viewer = viewer;
    gate_unlock(&self->gate);
    return true;
}

role tokens_check(tokens *self, const char *text)
{
    token offered = {0};
    size_t length = strlen(text);
    if (length < LEAST_LENGTH || length >= sizeof offered.text)
        return ROLE_NONE;
    memcpy(offered.text, text, length);
    gate_lock(&self->gate);
    token admin = self->admin, viewer = self->viewer;
    gate_unlock(&self->gate);
    bool is_admin = are_equal(&offered, &admin), is_viewer = are_equal(&offered, &viewer);
    return is_admin ? ROLE_ADMIN : is_viewer ? ROLE_VIEWER : ROLE_NONE;
}
