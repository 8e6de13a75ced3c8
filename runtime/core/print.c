/* Turns the records of printf into text. */
#include "core/sequence.h"
#include "platform/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct printer {
    const compiler_unit *unit;
    const record_site *site;
    const uint64_t *values;
    text out;
} printer;

static const char *find_string(printer *p, uint64_t slot)
{
    record_pointer pointer = record_read_pointer(slot);
    const ir_module *module = p->unit->module;
    uint64_t id = pointer.origin - RECORD_FIRST_TABLE, offset = (uint64_t)pointer.offset;
    const ir_object *table = id < module->objects.count ? module->objects.items[id] : NULL;
    if (!table || !table->data || offset >= table->bytes)
        arena_fail(p->out.memory, WEFT_ERROR_KERNEL,
                   "printf was given a '%%s' that is not a string literal");
    const char *start = (const char *)table->data + offset;
    size_t room = table->bytes - offset;
    return strnlen(start, room) < room ? start : arena_copy(p->out.memory, start, room);
}

/* Devices differ in the sign of the NaNs that they make. */
static void print_real(printer *p, const char *format, double value)
{
    value = isnan(value) ? fabs(value) : value;
    char usual[64], *digits = usual;
    int length = platform_print_real(usual, sizeof usual, format, value);
    if (length >= (int)sizeof usual) {
        digits = arena_allocate(p->out.memory, (size_t)length + 1, 1);
        length = platform_print_real(digits, (size_t)length + 1, format, value);
    }
    if (length < 0)
        arena_fail(p->out.memory, WEFT_ERROR_MEMORY, "out of memory");
    text_append(&p->out, digits, (size_t)length);
}

static void print_value(printer *p, const print_piece *piece, uint64_t slot)
{
    char address[sizeof "0x" + 2 * sizeof slot];
    uint64_t bits = slot & UINT64_MAX >> (64 - ir_type_bits(piece->type));
    if (piece->conversion == 's') {
        text_print(&p->out, piece->format, find_string(p, slot));
    } else if (piece->conversion == 'p') {
        (void)snprintf(address, sizeof address, "0x%" PRIx64, slot);
        text_print(&p->out, piece->format, address);
    } else if (piece->conversion == 'c') {
        text_print(&p->out, piece->format, (unsigned char)slot);
    } else if (ir_is_float(piece->type)) {
        print_real(p, piece->format, ir_bits_to_double(piece->type, bits));
    } else if (piece->conversion == 'd' || piece->conversion == 'i') {
        text_print(&p->out, piece->format, (long long)ir_bits_to_signed(piece->type, bits));
    } else {
        text_print(&p->out, piece->format, (unsigned long long)bits);
    }
}

static void format_record(void *data)
{
    printer *p = data;
    p->out.length = 0;
    for (const print_piece *piece = p->site->pieces; piece; piece++) {
        text_append(&p->out, piece->text, strlen(piece->text));
        if (!piece->conversion)
            break;
        for (unsigned lane = 0; lane < piece->lanes; lane++) {
            text_append(&p->out, ",", lane > 0);
            print_value(p, piece, *p->values++);
        }
    }
}

static void deliver(const weft_context *context, const char *data, size_t bytes)
{
    if (context->print)
        context->print(context->print_user, data, bytes);
    else
        (void)fwrite(data, 1, bytes, stdout);
}

/* The application's function is called with its own rounding mode. */
static weft_status print_batch(const weft_context *context, const compiler_unit *unit,
                               const record_batch *batch)
{
    arena memory = {0};
    printer p = {unit, .out = {.memory = &memory}};
    weft_status status = WEFT_OK;
    for (size_t next = 0;
         status == WEFT_OK && (p.site = record_read(batch, unit, &next, &p.values));) {
        fenv_t saved = use_default_arithmetic();
        status = arena_run(&memory, format_record, &p);
        fesetenv(&saved);
        if (status != WEFT_OK) {
            error_set("%s", memory.message);
            record_blame(unit, p.site);
        } else if (p.out.length) {
            deliver(context, p.out.data, p.out.length);
        }
    }
    arena_free(&memory);
    return status;
}

static void tell_of_dropped(const weft_context *context, uint64_t calls)
{
    char line[128];
    int length = snprintf(
        line, sizeof line, "weft: printf's buffer of %d MiB was full, so %" PRIu64 " %s dropped\n",
        SCRATCH_RECORDS_BYTES >> 20, calls, calls == 1 ? "call was" : "calls were");
    deliver(context, line, (size_t)length);
}

weft_status print_records(const weft_context *context, const compiler_unit *unit,
                          const record_batch *batch)
{
    if (!batch->header.used)
        return WEFT_OK;
    weft_status status = print_batch(context, unit, batch);
    if (batch->header.dropped)
        tell_of_dropped(context, batch->header.dropped);
    if (!context->print)
        (void)fflush(stdout);
    return status;
}
