/* A message is the count of its parts, and then the body and each part, with its length first. */
#include "api/rest/base/message.h"

#include "api/rest/base/members.h"
#include "api/views/views.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BODY_BYTES = 256 << 20, MOST_PARTS = 65536 };

/* Bounds how far a worker gets past a limit before that is seen. */
static const double watch_seconds = 0.02;

bool message_attach(message *self, block *part, fault *why)
{
    block *grown = realloc(self->parts, (self->part_count + 1) * sizeof *grown);
    if (!grown) {
        block_free(part);
        return FAIL_MEMORY(why);
    }
    self->parts = grown;
    self->parts[self->part_count++] = block_take(part);
    return true;
}

void message_free(message *self)
{
    for (size_t index = 0; index < self->part_count; index++)
        block_free(&self->parts[index]);
    free(self->parts);
    json_decref(self->body);
    *self = (message){0};
}

typedef struct transfer {
    platform_peer *line;
    const patience *waiting;
    fault *why;
} transfer;

/* Sends `from`, or else receives into `to`. */
static bool move(const transfer *self, const void *from, void *to, size_t bytes)
{
    double seconds = self->waiting ? watch_seconds : INFINITY;
    for (size_t done = 0; done < bytes;) {
        if (!(from ? platform_send(self->line, (const char *)from + done, bytes - done, seconds,
                                   &done)
                   : platform_receive(self->line, (char *)to + done, bytes - done, seconds, &done)))
            return FAIL(self->why, CAUSE_CRASH, NULL, "the other process has gone");
        if (self->waiting && done < bytes)
            TRY(self->waiting->goes_on(self->waiting->user, self->why));
    }
    return true;
}

static bool send_counted(const transfer *self, const void *data, uint64_t bytes)
{
    return move(self, &bytes, NULL, sizeof bytes) && move(self, data, NULL, bytes);
}

bool message_send(const message *self, platform_peer *line, const patience *waiting, fault *why)
{
    transfer out = {line, waiting, why};
    uint64_t count = self->part_count;
    char *text = json_dumps(self->body, JSON_COMPACT);
    bool is_sent = MADE(text, why) && move(&out, &count, NULL, sizeof count) &&
                   send_counted(&out, text, strlen(text));
    free(text);
    for (size_t index = 0; index < count && is_sent; index++)
        is_sent = send_counted(&out, self->parts[index].data, self->parts[index].bytes);
    return is_sent;
}

static bool receive_count(const transfer *self, uint64_t most, uint64_t *count)
{
    return move(self, NULL, count, sizeof *count) &&
           (*count <= most || FAIL(self->why, CAUSE_INTERNAL, NULL, "a message is too large"));
}

static bool receive_body(const transfer *self, json_t **body)
{
    uint64_t bytes = 0;
    TRY(receive_count(self, MOST_BODY_BYTES, &bytes));
    char *text = malloc(bytes + 1);
    bool is_received = MADE(text, self->why) && move(self, NULL, text, bytes);
    if (is_received)
        *body = json_loadb(text, bytes, JSON_ALLOW_NUL, NULL);
    free(text);
    return is_received && (json_is_object(*body) ||
                           FAIL(self->why, CAUSE_INTERNAL, NULL, "a message is not readable"));
}

bool message_receive(message *self, platform_peer *line, uint64_t most, const patience *waiting,
                     fault *why)
{
    transfer in = {line, waiting, why};
    uint64_t count = 0, bytes = 0;
    *self = (message){0};
    TRY(receive_count(&in, MOST_PARTS, &count) && receive_body(&in, &self->body));
    for (size_t index = 0; index < count; index++, most -= bytes) {
        block part;
        report outcome = {0};
        TRY(receive_count(&in, most, &bytes) && MADE(block_create(&part, bytes, &outcome), why));
        TRY(message_attach(self, &part, why) && move(&in, NULL, self->parts[index].data, bytes));
    }
    return true;
}

/* ---- Arrays ---- */

json_t *layout_view(const array *values)
{
    const array_style *style = &values->style;
    /* clang-format off */
    return json_pack("{si si sI so sb sb sb ss}",
        "type", (int)values->element.type,
        "lanes", (int)values->element.lanes,
        "element_bytes", (json_int_t)values->element.bytes,
        "shape", view_shape(&values->shape),
        "folded", style->folded,
        "channels", style->channels,
        "deep", style->deep,
        "fields", style->fields);
    /* clang-format on */
}

static bool is_sound(const array *values)
{
    element kind = values->element;
    if (kind.type > WEFT_TYPE_DOUBLE || kind.lanes < 1 || kind.lanes > 16 ||
        kind.bytes < kind.lanes * scalar_bytes(kind.type) || kind.bytes == 0)
        return false;
    return shape_count(&values->shape) <= values->memory.bytes / kind.bytes;
}

bool layout_read(const json_t *layout, array *values, fault *why)
{
    const json_t *axes = json_object_get(layout, "shape");
    values->element = (element){integer_at(layout, "type"), integer_at(layout, "lanes"),
                                integer_at(layout, "element_bytes")};
    values->shape = (shape){0};
    FOR_EACH_ITEM (axis, axes)
        if (values->shape.rank < SHAPE_MAX_RANK)
            values->shape.axes[values->shape.rank++] = json_integer_value(axis);
    array_style *style = &values->style;
    style->folded = flag_at(layout, "folded");
    style->channels = flag_at(layout, "channels");
    style->deep = flag_at(layout, "deep");
    snprintf(style->fields, sizeof style->fields, "%s", text_at(layout, "fields"));
    return is_sound(values) || FAIL(why, CAUSE_INTERNAL, NULL, "the stored array is damaged");
}
