/* What the daemon keeps. An item is a source file, a pipeline or an upload, with the kind "kernel",
 * "pipeline" or "data". A run is a "job" or a "benchmark". Each has a summary, which is what lists
 * show of it.
 *
 * Any thread may call these. A change is on disk when its call returns, and a call that fails has
 * changed nothing. The caller frees what a call gives, whether or not it succeeds. */
#ifndef API_REST_STATE_STORE_H
#define API_REST_STATE_STORE_H

#include "api/rest/base/message.h"
#include "api/rest/base/settings.h"

typedef struct store store;

/* Also marks the runs that an earlier daemon left unfinished as failed. */
bool store_open(const settings *given, store **made, fault *why);

/* Accepts NULL. */
void store_close(store *self);

/* The bytes that count against max-storage. */
bool store_measure(store *self, int64_t *bytes, fault *why);

/* Deletes the runs that are past keep-jobs or keep-days. */
bool store_expire(store *self, fault *why);

/* ---- Items ---- */

typedef struct stored_item {
    int64_t id; /* No other item ever has it, not even one that replaces this. */
    json_t *summary;
    block content;
} stored_item;

void stored_item_free(stored_item *item);

/* The name is the summary's. With no `replaced` to tell, a name that is taken is a conflict. */
bool store_put_item(store *self, const char *kind, const stored_item *item, bool *replaced,
                    fault *why);

bool store_get_item(store *self, const char *kind, const char *name, bool wants_content,
                    stored_item *item, fault *why);

/* The summaries of up to `most` items whose names come after `after`. */
bool store_list_items(store *self, const char *kind, const char *after, int64_t most,
                      json_t **summaries, fault *why);

bool store_delete_item(store *self, const char *kind, const char *name, fault *why);

/* Attaches the items whose ids are in a task's "data" list, in that order. */
bool store_attach_data(store *self, message *task, fault *why);

/* ---- Runs ---- */

/* Gives the summary its "id". `task` is what a worker will be asked. */
bool store_add_run(store *self, const char *kind, json_t *summary, const json_t *task, fault *why);

/* Records the new summary, and gives the task. */
bool store_start_run(store *self, const json_t *summary, json_t **task, fault *why);

/* `result` may be empty. It has "details", and "layouts" with a name and a layout for each part. */
bool store_finish_run(store *self, const json_t *summary, const message *result, fault *why);

/* The summary and the details, as one object. */
bool store_get_run(store *self, const char *kind, int64_t id, json_t **view, fault *why);

/* The summaries of up to `most` runs with ids below `before`, newest first. `state` may be NULL. */
bool store_list_runs(store *self, const char *kind, const char *state, int64_t before, int64_t most,
                     json_t **summaries, fault *why);

bool store_delete_run(store *self, int64_t id, fault *why);

bool store_get_output(store *self, int64_t id, const char *name, array *values, fault *why);

/* ---- Plugins ---- */

/* An object, from the path of each disabled plugin to its name. */
bool store_get_disabled(store *self, json_t **disabled, fault *why);

/* Does that to each plugin in the list that has this name. */
bool store_set_disabled(store *self, const json_t *plugins, const char *name, bool is_disabled,
                        fault *why);

#endif
