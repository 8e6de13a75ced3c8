/* A request's way from its headers to its route. Each connection has a thread, so that a route can
 * simply wait for a worker, a job or an event. All that the headers can show to be wrong is refused
 * before the body is read. */
#include "api/rest/http/server.h"

#include "api/rest/base/files.h"
#include "api/rest/base/log.h"
#include "api/rest/base/members.h"
#include "api/rest/http/guard.h"
#include "api/rest/http/router.h"
#include "api/rest/http/schema.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    IDLE_SECONDS = 30,
    PARTING_SECONDS = 2,
    SPARE_CONNECTIONS = 64, /* Past the limit: they are only told so. */
    MOST_DISCARDED = 256 << 20
};

struct server {
    service *service;
    bool is_for_metrics;
    listener listener;
    char url[96];
    router router;
    encoded certificate, key;
    struct MHD_Daemon *daemon;
    atomic_ulong connections;
    atomic_uint_least64_t body_bytes;
    gate gate;
    size_t requests;
};

typedef struct request {
    exchange call;
    const operation *operation;
    char allowed[40];
    bool is_refused;
    bool is_unread; /* It was answered before its body. */
    uint64_t discarded;
    fault why;
} request;

static const char *const common_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
     "img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* ---- Connections ---- */

/* A connection that is past the limit gets a context, and the others have none. */
static void count_connection(void *user, struct MHD_Connection *connection, void **context,
                             enum MHD_ConnectionNotificationCode change)
{
    (void)connection;
    server *self = user;
    if (change == MHD_CONNECTION_NOTIFY_CLOSED)
        self->connections -= *context == NULL;
    else if (self->connections < self->service->settings->max_connections)
        self->connections++;
    else
        *context = self;
}

static bool is_spare(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* ---- Headers ---- */

static bool check_token(const server *self, struct MHD_Connection *connection, exchange *call,
                        fault *why)
{
    const char *offered = header(connection, "Authorization");
    if (!offered || strncasecmp(offered, "Bearer ", 7) != 0)
        return FAIL(why, CAUSE_UNAUTHORIZED, "Authorization",
                    "send the header 'Authorization: Bearer TOKEN'");
    call->role = tokens_check(&self->service->tokens, offered + 7 + strspn(offered + 7, " "));
    return call->role != ROLE_NONE ||
           FAIL(why, CAUSE_UNAUTHORIZED, "Authorization", "the token is not valid");
}

static bool check_access(const server *self, struct MHD_Connection *connection, const char *method,
                         request *asked)
{
    exchange *call = &asked->call;
    fault *why = &asked->why;
    const operation *found = router_find(&self->router, method, call->path, asked->allowed);
    if (self->is_for_metrics && strcmp(call->path, "/metrics") != 0)
        return FAIL(why, CAUSE_NOT_FOUND, NULL, "this listener serves only /metrics");
    if (found ? !found->is_public && !self->is_for_metrics : strncmp(call->path, "/api/", 5) == 0)
        TRY(check_token(self, connection, call, why));
    if (!found)
        return asked->allowed[0]
                   ? FAIL(why, CAUSE_METHOD, NULL, "this path takes only %s", asked->allowed)
                   : FAIL(why, CAUSE_NOT_FOUND, NULL, "there is no such route");
    asked->operation = found;
    call->kind = found->route->kind;
    if (call->role != ROLE_ADMIN && strcmp(found->method, "get") != 0)
        return FAIL(why, CAUSE_FORBIDDEN, "Authorization", "the viewer token may only read");
    return !found->route->needs_jobs || service_check_jobs(call->service, why);
}

/* Adds to an object, and puts null in place of a value that cannot be decoded. */
static enum MHD_Result add_query(void *query, enum MHD_ValueKind kind, const char *key,
                                 const char *value)
{
    (void)kind;
    json_t *text = value ? router_decode(value, strlen(value)) : json_string("");
    member_set(query, key, text ? text : json_null());
    return MHD_YES;
}

static bool read_parameters(const server *self, struct MHD_Connection *connection, request *asked)
{
    json_t *query = json_object(), *value;
    const char *key;
    bool is_read = MADE(query, &asked->why);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_query, query);
    json_object_foreach (query, key, value)
        if (json_is_null(value))
            is_read = FAIL(&asked->why, CAUSE_MALFORMED, key, "%s is not UTF-8 text", key);
    is_read = is_read && router_read_parameters(&self->router, asked->operation, query,
                                                &asked->call, &asked->why);
    json_decref(query);
    return is_read;
}

static bool check_size(const server *self, request *asked, uint64_t bytes)
{
    const settings *given = self->service->settings;
    bool is_upload = asked->operation->takes_body && !asked->operation->body_schema;
    uint64_t most = is_upload ? given->max_data : given->max_body;
    return bytes <= most || FAIL(&asked->why, CAUSE_TOO_LARGE, NULL,
                                 "the body is too large: %s is %" PRIu64 " bytes",
                                 is_upload ? "max-data" : "max-body", most);
}

static bool admit(const server *self, struct MHD_Connection *connection, const char *method,
                  uint64_t body_bytes, request *asked)
{
    if (is_spare(connection))
        return FAIL(&asked->why, CAUSE_BUSY, NULL,
                    "there are too many connections: max-connections is %" PRIu64,
                    self->service->settings->max_connections);
    return guard_check(self->service, &self->listener, header(connection, "Host"),
                       header(connection, "Origin"), &asked->why) &&
           check_access(self, connection, method, asked) &&
           read_parameters(self, connection, asked) && check_size(self, asked, body_bytes);
}

/* ---- Bodies ---- */

static bool keep_body(server *self, request *asked, const char *data, size_t bytes)
{
    const settings *given = self->service->settings;
    encoded *upload = &asked->call.upload;
    report outcome = {0};
    TRY(check_size(self, asked, upload->head_bytes + bytes));
    if (self->body_bytes + bytes > TRANSFERS_AT_ONCE * (given->max_data + given->max_body))
        return FAIL(&asked->why, CAUSE_BUSY, NULL, "too many uploads are under way");
    TRY(MADE(encoded_append(upload, data, bytes, &outcome), &asked->why));
    self->body_bytes += bytes;
    return true;
}

static void drop_body(server *self, request *asked)
{
    self->body_bytes -= asked->call.upload.head_bytes;
    encoded_free(&asked->call.upload);
}

/* libmicrohttpd cannot answer in the middle of a body, so after a refusal the rest is discarded. */
static enum MHD_Result receive(server *self, request *asked, const char *data, size_t bytes)
{
    if (!asked->is_refused && asked->operation->takes_body) {
        asked->is_refused = !keep_body(self, asked, data, bytes);
        if (asked->is_refused)
            drop_body(self, asked);
        return MHD_YES;
    }
    asked->discarded += bytes;
    return asked->discarded <= MOST_DISCARDED ? MHD_YES : MHD_NO;
}

/* ---- Answers ---- */

static bool perform(const server *self, request *asked)
{
    exchange *call = &asked->call;
    json_t *schema = asked->operation->body_schema;
    if (schema)
        TRY((call->body = schema_parse(&call->upload, &asked->why)) &&
            schema_check(self->router.document, schema, call->body, "", &asked->why));
    return asked->operation->route->function(call, &asked->why);
}

static enum MHD_Result answer(server *self, struct MHD_Connection *connection, request *asked)
{
    exchange *call = &asked->call;
    if (asked->is_refused || !perform(self, asked)) {
        if (asked->why.cause == CAUSE_INTERNAL || asked->why.cause == CAUSE_CRASH)
            log_line("%s: %s", call->path, asked->why.text);
        if (!answer_problem(call, &asked->why))
            return MHD_NO;
        if (asked->why.cause == CAUSE_METHOD)
            answer_header(call, "Allow", asked->allowed);
    }
    drop_body(self, asked);
    for (size_t index = 0; index < sizeof common_headers / sizeof *common_headers; index++)
        answer_header(call, common_headers[index][0], common_headers[index][1]);
    if (is_spare(connection))
        answer_header(call, "Connection", "close");
    enum MHD_Result result = MHD_queue_response(connection, call->status, call->response);
    MHD_destroy_response(call->response);
    return result;
}

static void count_request(server *self, bool has_ended)
{
    gate_lock(&self->gate);
    self->requests = has_ended ? self->requests - 1 : self->requests + 1;
    if (self->requests == 0)
        gate_wake(&self->gate);
    gate_unlock(&self->gate);
}

static enum MHD_Result begin(server *self, struct MHD_Connection *connection, const char *path,
                             const char *method, void **context)
{
    request *asked = *context = calloc(1, sizeof *asked);
    if (!asked)
        return MHD_NO;
    count_request(self, false);
    const char *accept = header(connection, "Accept");
    const char *length = header(connection, "Content-Length");
    uint64_t body_bytes = length ? strtoull(length, NULL, 10) : 0;
    asked->call =
        (exchange){.service = self->service, .path = path, .accept = accept ? accept : ""};
    asked->is_refused = !admit(self, connection, method, body_bytes, asked);
    asked->is_unread =
        asked->is_refused && (body_bytes > 0 || header(connection, "Transfer-Encoding"));
    return asked->is_unread ? answer(self, connection, asked) : MHD_YES;
}

/* It is called for the headers, for each piece of the body, and at the body's end. */
static enum MHD_Result handle(void *user, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data,
                              size_t *data_bytes, void **context)
{
    (void)version;
    size_t bytes = *data_bytes;
    *data_bytes = 0;
    if (!*context)
        return begin(user, connection, path, method, context);
    return bytes > 0 ? receive(user, *context, data, bytes) : answer(user, connection, *context);
}

static void end_request(void *user, struct MHD_Connection *connection, void **context,
                        enum MHD_RequestTerminationCode outcome)
{
    request *asked = *context;
    if (!asked)
        return;
    if (asked->is_unread && outcome == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        platform_linger(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
            PARTING_SECONDS);
    drop_body(user, asked);
    json_decref(asked->call.parameters);
    json_decref(asked->call.body);
    free(asked);
    *context = NULL;
    count_request(user, true);
}

/* ---- Starting and stopping ---- */

/* The router decodes, once it has split the path. */
static size_t leave_encoded(void *user, struct MHD_Connection *connection, char *text)
{
    (void)user, (void)connection;
    return strlen(text);
}

static struct MHD_Daemon *start_library(server *self)
{
    bool has_tls = self->key.head != NULL;
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, self->certificate.head},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, self->key.head},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    /* clang-format off */
    return MHD_start_daemon(flags | (has_tls ? MHD_USE_TLS : 0), 0, NULL, NULL, handle, self,
        MHD_OPTION_LISTEN_SOCKET, (MHD_socket)self->listener.socket,
        MHD_OPTION_CONNECTION_LIMIT,
            (unsigned)self->service->settings->max_connections + SPARE_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_NOTIFY_CONNECTION, count_connection, self,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, self,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_encoded, NULL,
        MHD_OPTION_ARRAY, has_tls ? tls : &tls[3],
        MHD_OPTION_END);
    /* clang-format on */
}

bool server_start(service *running, const char *address, bool is_for_metrics, server **made,
                  fault *why)
{
    enum { MOST_PEM_BYTES = 1 << 20 };
    const settings *given = running->settings;
    server *self = *made = calloc(1, sizeof *self);
    TRY(MADE(self, why));
    self->service = running;
    self->is_for_metrics = is_for_metrics;
    gate_create(&self->gate);
    TRY(router_create(&self->router, why));
    if (given->tls_key && MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
        return FAIL(why, CAUSE_ARGUMENT, NULL,
                    "this weftd has no TLS, since its libmicrohttpd was built without GnuTLS");
    if (given->tls_key)
        TRY(file_read(given->tls_certificate, MOST_PEM_BYTES, &self->certificate, why) &&
            file_read(given->tls_key, MOST_PEM_BYTES, &self->key, why));
    TRY(listener_open(&self->listener, address, given->tls_key || given->allow_plain_http, why));
    snprintf(self->url, sizeof self->url, "%s://%s", given->tls_key ? "https" : "http",
             self->listener.address);
    self->daemon = start_library(self);
    return self->daemon ||
           FAIL(why, CAUSE_INTERNAL, NULL, "cannot serve on %s%s", self->listener.address,
                given->tls_key ? ": TLS needs a PEM certificate and its own key, not encrypted"
                               : "");
}

const char *server_url(const server *self)
{
    return self->url;
}

void server_stop(server *self)
{
    if (!self)
        return;
    double deadline = platform_seconds() + PARTING_SECONDS;
    gate_lock(&self->gate);
    while (self->requests > 0 && gate_wait(&self->gate, deadline))
        continue;
    gate_unlock(&self->gate);
    if (self->daemon)
        MHD_stop_daemon(self->daemon);
    router_destroy(&self->router);
    encoded_free(&self->certificate);
    encoded_free(&self->key);
    gate_destroy(&self->gate);
    free(self);
}
