/* Answers, in libmicrohttpd's terms. */
#include "api/rest/http/exchange.h"

#include "api/rest/base/members.h"

#include <ctype.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>

enum { STREAM_BLOCK_BYTES = 32 << 10 };

void answer_header(exchange *call, const char *name, const char *value)
{
    MHD_add_response_header(call->response, name, value);
}

static bool set_response(exchange *call, const char *type, struct MHD_Response *response,
                         fault *why)
{
    TRY(MADE(response, why));
    call->status = MHD_HTTP_OK;
    call->response = response;
    if (type)
        answer_header(call, "Content-Type", type);
    return true;
}

bool answer_bytes(exchange *call, const char *type, void *data, size_t bytes, fault *why)
{
    struct MHD_Response *response =
        data ? MHD_create_response_from_buffer_with_free_callback(bytes, data, free) : NULL;
    if (!response)
        free(data);
    return set_response(call, type, response, why);
}

bool answer_copy(exchange *call, const char *type, const void *data, size_t bytes, fault *why)
{
    return set_response(call, type,
                        MHD_create_response_from_buffer(bytes, (void *)data, MHD_RESPMEM_MUST_COPY),
                        why);
}

bool answer_empty(exchange *call, fault *why)
{
    TRY(answer_copy(call, NULL, "", 0, why));
    call->status = MHD_HTTP_NO_CONTENT;
    return true;
}

static bool answer_typed(exchange *call, unsigned status, const char *type, json_t *view,
                         fault *why)
{
    char *text = json_dumps(view, JSON_COMPACT);
    json_decref(view);
    TRY(answer_bytes(call, type, text, text ? strlen(text) : 0, why));
    call->status = status;
    return true;
}

bool answer_json(exchange *call, unsigned status, json_t *view, fault *why)
{
    return answer_typed(call, status, "application/json", view, why);
}

bool answer_problem(exchange *call, const fault *problem)
{
    unsigned status = fault_status(problem);
    json_t *known = fault_view(problem);
    /* clang-format off */
    json_t *view = json_pack("{ss si sO sO* sO*}",
        "title", MHD_get_reason_phrase_for(status),
        "status", (int)status,
        "detail", json_object_get(known, "error"),
        "field", json_object_get(known, "field"),
        "diagnostics", json_object_get(known, "diagnostics"));
    /* clang-format on */
    json_decref(known);
    fault ignored;
    TRY(answer_typed(call, status, "application/problem+json", view, &ignored));
    if (problem->cause == CAUSE_UNAUTHORIZED)
        answer_header(call, "WWW-Authenticate", "Bearer");
    if (problem->cause == CAUSE_BUSY || problem->cause == CAUSE_INTERRUPTED)
        answer_header(call, "Retry-After", "1");
    return true;
}

static ssize_t read_stream(void *user, uint64_t position, char *to, size_t room)
{
    (void)position;
    const stream *source = user;
    size_t bytes = source->read(source->user, to, room);
    return bytes > 0 ? (ssize_t)bytes : MHD_CONTENT_READER_END_OF_STREAM;
}

static void close_stream(void *user)
{
    stream *source = user;
    source->close(source->user);
    free(source);
}

bool answer_stream(exchange *call, const char *type, stream source, fault *why)
{
    stream *kept = malloc(sizeof *kept);
    struct MHD_Response *response = NULL;
    if (kept) {
        *kept = source;
        response = MHD_create_response_from_callback(source.bytes, STREAM_BLOCK_BYTES, read_stream,
                                                     kept, close_stream);
    }
    if (!response) {
        source.close(source.user);
        free(kept);
    }
    return set_response(call, type, response, why);
}

char *percent_encode(const char *text)
{
    char *encoded_text = calloc(3 * strlen(text) + 1, 1), *to = encoded_text;
    for (const unsigned char *at = (const unsigned char *)text; to && *at; at++)
        to += sprintf(to, isalnum(*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    return encoded_text;
}

void answer_location(exchange *call, const char *name)
{
    char *last = percent_encode(name);
    json_t *location = last ? json_sprintf("%s/%s", call->path, last) : NULL;
    if (location)
        answer_header(call, "Location", json_string_value(location));
    json_decref(location);
    free(last);
}

/* ---- Pages ---- */

int64_t page_fetch_count(const exchange *call)
{
    return integer_at(call->parameters, "limit") + 1;
}

bool page_read_number(const exchange *call, int64_t *place, fault *why)
{
    const char *cursor = text_at(call->parameters, "cursor");
    if (cursor[strspn(cursor, "0123456789")])
        return FAIL(why, CAUSE_MALFORMED, "cursor", "cursor must be the \"next\" of a page");
    if (*cursor)
        *place = strtoll(cursor, NULL, 10);
    return true;
}

bool answer_page(exchange *call, const char *key, json_t *items, const char *order, fault *why)
{
    size_t limit = integer_at(call->parameters, "limit");
    json_t *next = NULL;
    if (json_array_remove(items, limit) == 0) {
        json_t *last = json_object_get(json_array_get(items, limit - 1), order);
        next = json_is_string(last) ? json_incref(last)
                                    : json_sprintf("%lld", json_integer_value(last));
    }
    return answer_json(call, MHD_HTTP_OK, json_pack("{so so*}", key, items, "next", next), why);
}

bool answer_slice(exchange *call, const char *key, const json_t *list, fault *why)
{
    int64_t place = 0, count = (int64_t)json_array_size(list);
    TRY(page_read_number(call, &place, why));
    json_t *items = json_array();
    for (int64_t left = integer_at(call->parameters, "limit"); left > 0 && place < count; left--)
        json_array_append(items, json_array_get(list, place++));
    json_t *next = place < count ? json_sprintf("%" PRId64, place) : NULL;
    return answer_json(call, MHD_HTTP_OK, json_pack("{so so*}", key, items, "next", next), why);
}
