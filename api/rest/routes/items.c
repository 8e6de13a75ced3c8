/* Routes for source files, pipelines and uploads. A worker checks each before it is stored. */
#include "api/rest/routes/routes.h"

#include "api/pipeline/file.h"
#include "api/rest/base/log.h"
#include "api/rest/base/members.h"
#include "api/rest/routes/tasks.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_NAME_CHARACTERS = 128 };

static bool is_kind(const exchange *call, const char *kind)
{
    return strcmp(call->kind, kind) == 0;
}

static void announce(exchange *call, const char *name, bool is_deleted)
{
    log_line("%s the %s '%s'", is_deleted ? "deleted" : "stored", call->kind, name);
    events_publish(call->service->events, call->kind,
                   json_pack("{ss sb}", "name", name, "deleted", is_deleted));
}

/* Answers with an item's summary and, unless it is an upload, its content. */
static bool answer_item(exchange *call, unsigned status, const stored_item *item, fault *why)
{
    const char *text = (const char *)item->content.data;
    size_t bytes = item->content.bytes;
    if (is_kind(call, "kernel"))
        TRY(MADE(member_set(item->summary, "source", json_stringn(text, bytes)), why));
    if (is_kind(call, "pipeline"))
        TRY(MADE(member_set(item->summary, "definition", json_loadb(text, bytes, 0, NULL)), why));
    return answer_json(call, status, json_incref(item->summary), why);
}

bool list_items(exchange *call, fault *why)
{
    char key[16];
    snprintf(key, sizeof key, is_kind(call, "data") ? "%s" : "%ss", call->kind);
    json_t *items;
    if (store_list_items(call->service->store, call->kind, text_at(call->parameters, "cursor"),
                         page_fetch_count(call), &items, why))
        return answer_page(call, key, items, "name", why);
    json_decref(items);
    return false;
}

bool get_item(exchange *call, fault *why)
{
    stored_item item;
    bool is_answered = store_get_item(call->service->store, call->kind,
                                      text_at(call->parameters, "name"), true, &item, why) &&
                       answer_item(call, 200, &item, why);
    stored_item_free(&item);
    return is_answered;
}

bool delete_item(exchange *call, fault *why)
{
    const char *name = text_at(call->parameters, "name");
    TRY(store_delete_item(call->service->store, call->kind, name, why));
    announce(call, name, true);
    return answer_empty(call, why);
}

/* ---- Storing ---- */

/* Clients resolve "." and ".." in a path, so those could never be asked for. */
static bool read_name(const exchange *call, const char **name, fault *why)
{
    *name = text_at_or(call->parameters, "name", text_at(call->body, "name"));
    if (call->body && !member_is(call->body, "name", *name))
        return FAIL(why, CAUSE_ARGUMENT, "name", "name must be that of the path, '%s'", *name);
    size_t characters = 0;
    for (const unsigned char *at = (const unsigned char *)*name; *at; at++) {
        characters += (*at & 0xc0) != 0x80;
        if (*at < ' ' || *at == 0x7f)
            return FAIL(why, CAUSE_ARGUMENT, "name", "name may have no control characters");
    }
    if (characters > MOST_NAME_CHARACTERS)
        return FAIL(why, CAUSE_ARGUMENT, "name", "name must have at most %d characters",
                    MOST_NAME_CHARACTERS);
    if (strcmp(*name, ".") == 0 || strcmp(*name, "..") == 0 || pipeline_routine_name(*name))
        return FAIL(why, CAUSE_ARGUMENT, "name", "the name '%s' is reserved", *name);
    return true;
}

/* `item` has its content, and a summary with what is particular to its kind. */
static bool keep_item(exchange *call, const char *name, const stored_item *item, fault *why)
{
    bool is_put = json_object_get(call->parameters, "name"), replaced = false;
    json_t *common = json_pack("{ss sf sI}", "name", name, "modified", platform_time(), "bytes",
                               (json_int_t)item->content.bytes);
    TRY(MADE(json_object_update_new(item->summary, common) == 0, why));
    TRY(store_put_item(call->service->store, call->kind, item, is_put ? &replaced : NULL, why));
    announce(call, name, false);
    TRY(answer_item(call, replaced ? 200 : 201, item, why));
    if (!is_put)
        answer_location(call, name);
    return true;
}

/* Stores the text, with what the worker answers to the task as its summary. */
static bool store_text(exchange *call, const char *name, json_t *task, const char *text, fault *why)
{
    stored_item item = {.summary = desk_ask(&call->service->desk, json_incref(task), why)};
    report outcome = {0};
    bool is_stored = item.summary &&
                     MADE(block_copy(&item.content, text, strlen(text), &outcome), why) &&
                     keep_item(call, name, &item, why);
    stored_item_free(&item);
    return is_stored;
}

bool put_source(exchange *call, fault *why)
{
    const char *name;
    TRY(read_name(call, &name, why));
    json_t *task = json_pack("{ss}", "task", "describe_source");
    bool is_stored = task_add_given_source(call, task, name, why) &&
                     store_text(call, name, task, text_at(call->body, "source"), why);
    json_decref(task);
    return is_stored;
}

bool put_pipeline(exchange *call, fault *why)
{
    const char *name;
    TRY(read_name(call, &name, why));
    const json_t *definition = json_object_get(call->body, "definition");
    json_t *task = json_pack("{ss}", "task", "describe_pipeline");
    char *text = json_dumps(definition, JSON_COMPACT);
    bool is_stored = MADE(text, why) && task_add_definition(call, task, name, definition, why) &&
                     store_text(call, name, task, text, why);
    free(text);
    json_decref(task);
    return is_stored;
}

bool put_data(exchange *call, fault *why)
{
    const char *name;
    const encoded *upload = &call->upload;
    stored_item item = {0};
    report outcome = {0};
    TRY(read_name(call, &name, why));
    TRY(MADE(block_copy(&item.content, upload->head ? (const void *)upload->head : "",
                        upload->head_bytes, &outcome),
             why));
    message task = {json_pack("{ss ss}", "task", "describe_data", "name", name), &item.content, 1};
    item.summary = desk_call(&call->service->desk, &task, why);
    bool is_stored = item.summary && keep_item(call, name, &item, why);
    json_decref(task.body);
    stored_item_free(&item);
    return is_stored;
}
