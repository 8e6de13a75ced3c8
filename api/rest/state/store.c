/* Each call is one transaction. Triggers keep the sum of every row's `bytes` in the table `usage`.
 */
#include "api/rest/state/store.h"

#include "api/rest/base/members.h"
#include "api/rest/state/database.h"
#include "platform/clock.h"
#include "platform/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a row costs beside its contents, so that the limit bounds the number of rows too. */
enum { ROW_BYTES = 512 };

struct store {
    const settings *settings;
    database *base;
};

/* ---- Room ---- */

static int64_t size_of(const json_t *value)
{
    return (int64_t)json_dumpb(value, NULL, 0, JSON_COMPACT);
}

static int64_t used_bytes(database *base)
{
    return database_run(base, "SELECT bytes FROM usage", "") ? database_integer(base, 0) : 0;
}

/* Deletes the oldest finished jobs, but only if that makes enough room. */
static bool make_room(store *self, int64_t bytes, fault *why)
{
    database *base = self->base;
    int64_t most = (int64_t)self->settings->max_storage, used = used_bytes(base);
    if (used + bytes <= most)
        return true;
    TRY(database_run(base, "SELECT total(bytes) FROM runs WHERE kind = 'job' AND finished NOTNULL",
                     ""));
    int64_t kept = used - database_integer(base, 0);
    if (kept + bytes > most)
        return FAIL(why, CAUSE_STORAGE, NULL,
                    "there is no room for %" PRId64 " more bytes: %" PRId64
                    " are stored, and max-storage is %" PRId64,
                    bytes, kept, most);
    while (used_bytes(base) + bytes > most &&
           database_run(base,
                        "SELECT id FROM runs WHERE kind = 'job' AND finished NOTNULL"
                        " ORDER BY finished LIMIT 1",
                        ""))
        database_run(base, "DELETE FROM runs WHERE id = ?", "i", database_integer(base, 0));
    return true;
}

static void expire(store *self)
{
    static const char *const kinds[] = {"job", "benchmark"};
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++)
        database_run(self->base,
                     "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE kind = ?"
                     " AND finished NOTNULL ORDER BY finished DESC LIMIT -1 OFFSET ?)",
                     "ti", kinds[index], (int64_t)self->settings->keep_jobs);
    database_run(self->base, "DELETE FROM runs WHERE kind = 'job' AND finished < ?", "r",
                 platform_time() - self->settings->keep_days * 86400);
}

bool store_expire(store *self, fault *why)
{
    database_begin(self->base, TRANSACTION_WRITE);
    expire(self);
    return database_end(self->base, true, why);
}

bool store_measure(store *self, int64_t *bytes, fault *why)
{
    database_begin(self->base, TRANSACTION_READ);
    *bytes = used_bytes(self->base);
    return database_end(self->base, true, why);
}

/* Gathers the first column of a statement's rows. */
static json_t *read_list(database *base, bool has_row)
{
    json_t *list = json_array();
    for (database_made(base, list); has_row; has_row = database_next(base))
        database_made(base, json_array_append_new(list, database_json(base, 0)) == 0);
    return list;
}

/* ---- Items ---- */

void stored_item_free(stored_item *item)
{
    json_decref(item->summary);
    block_free(&item->content);
    *item = (stored_item){0};
}

static bool find_item(database *base, const char *kind, const char *name, fault *why)
{
    return database_run(base, "SELECT id, summary FROM items WHERE kind = ? AND name = ?", "tt",
                        kind, name) ||
           FAIL(why, CAUSE_NOT_FOUND, "name", "there is no %s named '%s'",
                strcmp(kind, "kernel") == 0 ? "source file" : kind, name);
}

static void delete_found_item(database *base)
{
    database_run(base, "DELETE FROM items WHERE id = ?", "i", database_integer(base, 0));
}

static bool put_item(store *self, const char *kind, const stored_item *item, bool *replaced,
                     fault *why)
{
    const char *name = text_at(item->summary, "name");
    bool is_taken = find_item(self->base, kind, name, why);
    if (is_taken && !replaced)
        return FAIL(why, CAUSE_CONFLICT, "name", "the name '%s' is taken; PUT replaces it", name);
    if (is_taken)
        delete_found_item(self->base);
    if (replaced)
        *replaced = is_taken;
    int64_t bytes = ROW_BYTES + size_of(item->summary) + (int64_t)item->content.bytes;
    TRY(make_room(self, bytes, why));
    database_run(self->base,
                 "INSERT INTO items (kind, name, bytes, summary, content) VALUES (?, ?, ?, ?, ?)",
                 "ttijb", kind, name, bytes, item->summary, &item->content);
    return true;
}

bool store_put_item(store *self, const char *kind, const stored_item *item, bool *replaced,
                    fault *why)
{
    database_begin(self->base, TRANSACTION_DURABLE);
    return database_end(self->base, put_item(self, kind, item, replaced, why), why);
}

static bool read_content(database *base, int64_t id, block *content)
{
    TRY(database_run(base, "SELECT content FROM items WHERE id = ?", "i", id));
    *content = database_block(base, 0);
    return true;
}

bool store_get_item(store *self, const char *kind, const char *name, bool wants_content,
                    stored_item *item, fault *why)
{
    database *base = self->base;
    *item = (stored_item){0};
    database_begin(base, TRANSACTION_READ);
    bool is_found = find_item(base, kind, name, why);
    if (is_found)
        *item = (stored_item){.id = database_integer(base, 0), .summary = database_json(base, 1)};
    if (is_found && wants_content)
        read_content(base, item->id, &item->content);
    return database_end(base, is_found, why);
}

bool store_list_items(store *self, const char *kind, const char *after, int64_t most,
                      json_t **summaries, fault *why)
{
    database *base = self->base;
    database_begin(base, TRANSACTION_READ);
    bool has_row = database_run(
        base, "SELECT summary FROM items WHERE kind = ? AND name > ? ORDER BY name LIMIT ?", "tti",
        kind, after, most);
    *summaries = read_list(base, has_row);
    return database_end(base, true, why);
}

bool store_delete_item(store *self, const char *kind, const char *name, fault *why)
{
    database_begin(self->base, TRANSACTION_DURABLE);
    bool is_found = find_item(self->base, kind, name, why);
    if (is_found)
        delete_found_item(self->base);
    return database_end(self->base, is_found, why);
}

static bool attach_data(database *base, message *task, fault *why)
{
    FOR_EACH_ITEM (entry, json_object_get(task->body, "data")) {
        block content;
        if (!read_content(base, integer_at(entry, "id"), &content))
            return FAIL(why, CAUSE_ARGUMENT, "args",
                        "the data '%s' was deleted or replaced before it was used",
                        text_at(entry, "name"));
        TRY(message_attach(task, &content, why));
    }
    return true;
}

bool store_attach_data(store *self, message *task, fault *why)
{
    database_begin(self->base, TRANSACTION_READ);
    return database_end(self->base, attach_data(self->base, task, why), why);
}

/* ---- Runs ---- */

static void save_summary(database *base, const json_t *summary)
{
    database_run(base, "UPDATE runs SET state = ?, summary = ? WHERE id = ?", "tji",
                 text_at(summary, "state"), summary, (int64_t)integer_at(summary, "id"));
}

static bool add_run(store *self, const char *kind, json_t *summary, const json_t *task, fault *why)
{
    database *base = self->base;
    int64_t bytes = ROW_BYTES + size_of(summary) + size_of(task);
    TRY(make_room(self, bytes, why));
    TRY(database_run(base,
                     "INSERT INTO runs (kind, state, bytes, summary, task)"
                     " VALUES (?, '', ?, '', ?) RETURNING id",
                     "tij", kind, bytes, task));
    database_made(base, member_set(summary, "id", json_integer(database_integer(base, 0))));
    save_summary(base, summary);
    return true;
}

bool store_add_run(store *self, const char *kind, json_t *summary, const json_t *task, fault *why)
{
    database_begin(self->base, TRANSACTION_WRITE);
    return database_end(self->base, add_run(self, kind, summary, task, why), why);
}

static bool missing_run(const char *kind, int64_t id, fault *why)
{
    return FAIL(why, CAUSE_NOT_FOUND, "id", "there is no %s %" PRId64, kind, id);
}

bool store_start_run(store *self, const json_t *summary, json_t **task, fault *why)
{
    database *base = self->base;
    int64_t id = integer_at(summary, "id");
    database_begin(base, TRANSACTION_WRITE);
    save_summary(base, summary);
    *task = database_run(base, "SELECT task FROM runs WHERE id = ?", "i", id)
                ? database_json(base, 0)
                : NULL;
    return database_end(base, *task || missing_run("run", id, why), why);
}

static bool finish_run(store *self, const json_t *summary, const message *result, fault *why)
{
    database *base = self->base;
    const json_t *details = json_object_get(result->body, "details");
    int64_t id = integer_at(summary, "id");
    int64_t bytes = ROW_BYTES + size_of(summary) + size_of(details);
    for (size_t index = 0; index < result->part_count; index++)
        bytes += ROW_BYTES + (int64_t)result->parts[index].bytes;
    database_run(base, "UPDATE runs SET task = NULL, bytes = 0 WHERE id = ?", "i", id);
    /* That a run has failed must be recorded, room or not. */
    TRY(make_room(self, bytes, why) || !member_is(summary, "state", "done"));
    save_summary(base, summary);
    database_run(base, "UPDATE runs SET finished = ?, bytes = ?, details = ? WHERE id = ?", "riji",
                 number_at(summary, "finished"), bytes, details, id);
    for (size_t index = 0; index < result->part_count; index++) {
        const json_t *layout = json_array_get(json_object_get(result->body, "layouts"), index);
        database_run(base, "INSERT INTO outputs VALUES (?, ?, ?, ?)", "itjb", id,
                     text_at(layout, "name"), json_object_get(layout, "layout"),
                     &result->parts[index]);
    }
    expire(self);
    return true;
}

bool store_finish_run(store *self, const json_t *summary, const message *result, fault *why)
{
    database_begin(self->base, TRANSACTION_WRITE);
    return database_end(self->base, finish_run(self, summary, result, why), why);
}

bool store_get_run(store *self, const char *kind, int64_t id, json_t **view, fault *why)
{
    database *base = self->base;
    database_begin(base, TRANSACTION_READ);
    bool is_found = database_run(
        base, "SELECT summary, details FROM runs WHERE id = ? AND kind = ?", "it", id, kind);
    *view = is_found ? database_json(base, 0) : NULL;
    json_t *details = is_found ? database_json(base, 1) : NULL;
    if (details)
        database_made(base, json_object_update_new(*view, details) == 0);
    return database_end(base, is_found || missing_run(kind, id, why), why);
}

bool store_list_runs(store *self, const char *kind, const char *state, int64_t before, int64_t most,
                     json_t **summaries, fault *why)
{
    database *base = self->base;
    database_begin(base, TRANSACTION_READ);
    bool has_row = database_run(base,
                                "SELECT summary FROM runs WHERE kind = ? AND id < ?"
                                " AND state = coalesce(?, state) ORDER BY id DESC LIMIT ?",
                                "titi", kind, before, state, most);
    *summaries = read_list(base, has_row);
    return database_end(base, true, why);
}

bool store_delete_run(store *self, int64_t id, fault *why)
{
    database_begin(self->base, TRANSACTION_DURABLE);
    database_run(self->base, "DELETE FROM runs WHERE id = ?", "i", id);
    return database_end(self->base, true, why);
}

static bool get_output(database *base, int64_t id, const char *name, array *values, fault *why)
{
    if (!database_run(base, "SELECT layout, content FROM outputs WHERE run = ? AND name = ?", "it",
                      id, name))
        return FAIL(why, CAUSE_NOT_FOUND, "name", "job %" PRId64 " has no output '%s'", id, name);
    values->memory = database_block(base, 1);
    json_t *layout = database_json(base, 0);
    bool is_read = layout_read(layout, values, why);
    json_decref(layout);
    return is_read;
}

bool store_get_output(store *self, int64_t id, const char *name, array *values, fault *why)
{
    *values = (array){0};
    database_begin(self->base, TRANSACTION_READ);
    return database_end(self->base, get_output(self->base, id, name, values, why), why);
}

/* ---- Plugins ---- */

bool store_get_disabled(store *self, json_t **disabled, fault *why)
{
    database *base = self->base;
    database_begin(base, TRANSACTION_READ);
    *disabled = json_object();
    database_made(base, *disabled);
    for (bool has_row = database_run(base, "SELECT path, name FROM disabled_plugins", ""); has_row;
         has_row = database_next(base))
        database_made(base, member_set(*disabled, database_text(base, 0),
                                       json_string(database_text(base, 1))));
    return database_end(base, true, why);
}

bool store_set_disabled(store *self, const json_t *plugins, const char *name, bool is_disabled,
                        fault *why)
{
    const char *sql = is_disabled ? "REPLACE INTO disabled_plugins VALUES (?, ?)"
                                  : "DELETE FROM disabled_plugins WHERE path = ? OR name = ?";
    database_begin(self->base, TRANSACTION_DURABLE);
    FOR_EACH_ITEM (plugin, plugins)
        if (member_is(plugin, "name", name))
            database_run(self->base, sql, "tt", text_at(plugin, "path"), name);
    return database_end(self->base, true, why);
}

/* ---- Opening ---- */

static bool fail_unfinished(store *self, fault *why)
{
    database *base = self->base;
    database_begin(base, TRANSACTION_DURABLE);
    json_t *left =
        read_list(base, database_run(base, "SELECT summary FROM runs WHERE finished ISNULL", ""));
    FOR_EACH_ITEM (summary, left) {
        fault_set(why, CAUSE_INTERRUPTED, NULL, "the daemon ended while it was %s",
                  text_at(summary, "state"));
        database_made(base, json_object_update_new(summary, fault_view(why)) == 0 &&
                                member_set(summary, "state", json_string("failed")) &&
                                member_set(summary, "finished", json_real(platform_time())));
        finish_run(self, summary, &(message){0}, why);
    }
    json_decref(left);
    expire(self);
    return database_end(base, true, why);
}

bool store_open(const settings *given, store **made, fault *why)
{
    TRY(MADE(*made = calloc(1, sizeof **made), why));
    (*made)->settings = given;
    char *path = platform_format("%s/%s", given->state_dir, "weftd.db");
    bool is_open = MADE(path, why) && database_open(path, &(*made)->base, why);
    free(path);
    return is_open && fail_unfinished(*made, why);
}

void store_close(store *self)
{
    if (self)
        database_close(self->base);
    free(self);
}
