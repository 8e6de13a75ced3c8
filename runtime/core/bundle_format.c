/* A bundle as bytes: a header, an index and the binaries.
 *
 * Each part of the index has one function that both reads and writes it, so the two cannot differ.
 * Applications keep bundles for good: a change here is a new version, beside this one. */
#include "core/bundle.h"

#include <string.h>
#include <xxhash.h>

enum {
    FORMAT_VERSION = 1,
    MAX_DEPTH = 128,    /* Of records inside one another. */
    MAX_BYTES = 1 << 30 /* Of a type, or a block of constants. */
};

/* Every machine that Weft runs on is little-endian. */
typedef struct header {
    char magic[8];
    uint64_t version;
    uint64_t index_bytes, binary_bytes;
    uint64_t checksum; /* Of the index. */
} header;

static const char magic[8] = {'W', 'E', 'F', 'T', 'B', 'N', 'D', 'L'};

/* Bundled code has these built in. If one must change, version 1 needs a translation. */
_Static_assert(sizeof(compiler_constants) == 104 &&
                   offsetof(compiler_constants, global_offset) == 24 &&
                   offsetof(compiler_constants, group_count) == 48 &&
                   offsetof(compiler_constants, first_group) == 72,
               "the start of the constants");
_Static_assert(sizeof(records_header) == 16 && RECORDS_MAX_SLOTS == 1 << 19 &&
                   RECORD_OFFSET_BITS == 40 && RECORD_FIRST_PARAMETER == 1 &&
                   RECORD_FIRST_TABLE == 2048,
               "the records of printf and launch_kernel");
_Static_assert(COMPILER_WIDE_ALIGNMENT == 16 && COMPILER_SMALL_RANGE == 1 << 30 &&
                   IR_SMALL_BUFFER_BYTES == 2032 << 20,
               "what a shape takes for granted");
_Static_assert(COMPILER_BUFFER_DISPLACED == 2 && COMPILER_BUFFER_OPTIONAL == 3 &&
                   HIDDEN_LAUNCHES == 1 && HIDDEN_GRID_STATE == 3 && IR_I8 == 2 && IR_F64 == 9 &&
                   IR_READ_ONLY == 13,
               "the numbers that the index holds");

typedef struct codec {
    arena *memory;
    text *out; /* NULL when reading. */
    const char *next, *end;
    LIST(const weft_record *) records; /* Those that are complete. */
} codec;

uint64_t bundle_checksum(const void *data, size_t bytes)
{
    return XXH3_64bits(data, bytes);
}

static void check(const codec *c, bool holds, const char *fault)
{
    if (!holds)
        arena_fail(c->memory, c->out ? WEFT_ERROR_INTERNAL : WEFT_ERROR_ARGUMENT,
                   "the bundle is damaged: %s", fault);
}

/* ---- Numbers, strings and lists. Each function gives what it has read or written. ---- */

static uint64_t code_number(codec *c, uint64_t value, uint64_t most)
{
    if (c->out) {
        for (uint64_t rest = value, more = 1; more; rest = more) {
            more = rest >> 7;
            text_append(c->out, &(char){(char)((rest & 0x7f) | (more ? 0x80 : 0))}, 1);
        }
    } else {
        value = 0;
        for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
            check(c, c->next < c->end && shift < 64, "a number has no end");
            byte = (unsigned char)*c->next++;
            value |= (uint64_t)(byte & 0x7f) << shift;
        }
    }
    check(c, value <= most, "a number is out of range");
    return value;
}

#define CODE(c, field, most) ((field) = (__typeof__(field))code_number(c, (uint64_t)(field), most))

/* Each item takes a byte or more, so a count never asks for much more memory than the index has. */
static size_t code_count(codec *c, size_t count)
{
    return code_number(c, count, c->out ? SIZE_MAX : (size_t)(c->end - c->next));
}

static const char *code_bytes(codec *c, const char *data, size_t bytes)
{
    if (c->out) {
        text_append(c->out, bytes ? data : "", bytes);
        return data;
    }
    check(c, bytes <= (size_t)(c->end - c->next), "a string has no end");
    c->next += bytes;
    return c->next - bytes;
}

static const char *code_string(codec *c, const char *string)
{
    const char *end = c->out ? string + strlen(string) : memchr(c->next, 0, c->end - c->next);
    check(c, end, "a string has no end");
    return code_bytes(c, string, (size_t)(end - (c->out ? string : c->next)) + 1);
}

static const char *code_string_or_null(codec *c, const char *string)
{
    const char *coded = code_string(c, string ? string : "");
    return *coded ? coded : NULL;
}

/* What is written belongs to the writer alone, so it does no harm to store the same values. */
static void *items_to_code(const codec *c, const void *items, size_t count, size_t size)
{
    return c->out ? (void *)items : arena_allocate(c->memory, count + 1, size);
}

/* Gives the items to code, in the place of the pointer `items`. */
#define ITEMS(c, type, items, count)                                                               \
    ((type *)((items) = items_to_code(c, items, count, sizeof(type))))
#define COUNTED(c, type, items, count)                                                             \
    ((count) = code_count(c, count), ITEMS(c, type, items, count))

static void code_strings(codec *c, const char **strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strings[i] = code_string(c, strings[i]);
}

static size_t code_alignment(codec *c, size_t alignment)
{
    CODE(c, alignment, MAX_BYTES);
    check(c, alignment && !(alignment & (alignment - 1)), "an alignment is no power of two");
    return alignment;
}

/* ---- Kernels ---- */

static const weft_record *code_record(codec *c, const weft_record *record, unsigned depth);

static void code_field(codec *c, weft_field *field, unsigned depth)
{
    field->size = sizeof *field;
    field->name = code_string(c, field->name);
    CODE(c, field->offset, MAX_BYTES);
    CODE(c, field->type, WEFT_TYPE_DOUBLE);
    CODE(c, field->lanes, 16);
    field->record = code_record(c, field->record, depth + 1);
    uint64_t *lengths = COUNTED(c, uint64_t, field->lengths, field->length_count);
    for (size_t i = 0; i < field->length_count; i++)
        CODE(c, lengths[i], UINT64_MAX);
}

/* 0 for none, 1 for one that follows, or 2 plus the number of an earlier one. */
static const weft_record *code_record(codec *c, const weft_record *record, unsigned depth)
{
    size_t number = record != NULL;
    for (size_t i = 0; i < c->records.count && number == 1; i++)
        number = c->records.items[i] == record ? 2 + i : 1;
    CODE(c, number, c->records.count + 1);
    if (number != 1)
        return number ? c->records.items[number - 2] : NULL;
    check(c, depth <= MAX_DEPTH, "structs nest too deeply");
    weft_record *own = ITEMS(c, weft_record, record, 0);
    own->size = sizeof *own;
    own->name = code_string(c, own->name);
    CODE(c, own->is_union, 1);
    CODE(c, own->bytes, MAX_BYTES);
    own->alignment = code_alignment(c, own->alignment);
    const weft_field **fields = COUNTED(c, const weft_field *, own->fields, own->field_count);
    for (size_t i = 0; i < own->field_count; i++)
        code_field(c, ITEMS(c, weft_field, fields[i], 0), depth);
    LIST_PUSH(c->memory, &c->records, own);
    return own;
}

static void code_parameter(codec *c, weft_parameter *parameter)
{
    parameter->size = sizeof *parameter;
    parameter->hint = "";
    parameter->name = code_string(c, parameter->name);
    parameter->type_name = code_string(c, parameter->type_name);
    CODE(c, parameter->kind, WEFT_ARG_LOCAL);
    CODE(c, parameter->type, WEFT_TYPE_DOUBLE);
    CODE(c, parameter->lanes, 16);
    CODE(c, parameter->bytes, MAX_BYTES);
    parameter->alignment = code_alignment(c, parameter->alignment);
    CODE(c, parameter->access, WEFT_ACCESS_READ_WRITE);
    parameter->record = code_record(c, parameter->record, 0);
}

static void code_location(codec *c, const ir_module *module, ir_location *location)
{
    check(c, CODE(c, location->file, UINT16_MAX) < module->files.count, "a place is in no file");
    CODE(c, location->line, UINT32_MAX);
    CODE(c, location->column, UINT16_MAX);
}

static void code_kernel(codec *c, const ir_module *module, compiler_kernel *facts)
{
    front_kernel *signature = &facts->signature;
    signature->name = code_string(c, signature->name);
    code_location(c, module, &signature->location);
    signature->refusal = code_string_or_null(c, signature->refusal);
    for (int axis = 0; axis < 3; axis++)
        CODE(c, signature->required_local[axis], UINT32_MAX);
    const uint32_t *size = signature->required_local;
    check(c, !size[0] == !size[1] && !size[0] == !size[2], "a local size has a zero");
    CODE(c, facts->sees_group, 1);
    CODE(c, facts->dimensions, 3);
    CODE(c, facts->features, UINT64_MAX);
    CODE(c, facts->local_memory_bytes, UINT64_MAX);
    CODE(c, facts->private_memory_bytes, UINT64_MAX);
    COUNTED(c, weft_parameter, signature->parameters, signature->parameter_count);
    ir_type *spaces = ARENA_ARRAY(c->memory, ir_type, signature->parameter_count + 1);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        code_parameter(c, &signature->parameters[i]);
        if (signature->function && signature->parameters[i].kind == WEFT_ARG_BUFFER)
            spaces[i] = compiler_parameter_space(facts, i);
        CODE(c, spaces[i], IR_READ_ONLY);
    }
    facts->spaces = spaces;
}

/* ---- printf and launch_kernel ---- */

/* Says whether the site prints a string. */
static bool code_pieces(codec *c, record_site *site)
{
    size_t count = 0, slots = 1;
    while (c->out && site->pieces[count++].conversion)
        continue;
    print_piece *pieces = COUNTED(c, print_piece, site->pieces, count);
    bool prints_string = false;
    for (size_t i = 0; i < count; i++) {
        pieces[i].text = code_string(c, pieces[i].text);
        if (!CODE(c, pieces[i].conversion, 'z'))
            continue;
        pieces[i].format = code_string(c, pieces[i].format);
        check(c, CODE(c, pieces[i].type, IR_READ_ONLY) != IR_VOID, "printf has no type");
        slots += CODE(c, pieces[i].lanes, 16);
        prints_string |= pieces[i].conversion == 's';
    }
    check(c, count && !pieces[count - 1].conversion && slots <= site->slots,
          "a call of printf is malformed");
    return prints_string;
}

static void code_tables(codec *c, ir_module *module)
{
    COUNTED(c, ir_object *, module->objects.items, module->objects.count);
    for (size_t i = 0; i < module->objects.count; i++) {
        ir_object *table = ITEMS(c, ir_object, module->objects.items[i], 0);
        size_t bytes = code_count(c, table->data ? table->bytes : 0);
        const char *data = code_bytes(c, (const char *)table->data, bytes);
        if (bytes) {
            table->data = (const uint8_t *)data;
            table->bytes = bytes;
        }
    }
}

static void code_sites(codec *c, compiler_unit *unit, ir_module *module)
{
    record_site *sites = COUNTED(c, record_site, unit->sites, unit->site_count);
    bool prints_string = false;
    for (record_site *site = sites; site < sites + unit->site_count; site++) {
        code_location(c, module, &site->location);
        check(c, CODE(c, site->slots, RECORD_MAX_SLOTS), "a call has no record");
        site->child = code_string_or_null(c, site->child);
        if (site->child)
            CODE(c, site->dimensions, 3);
        else
            prints_string |= code_pieces(c, site);
    }
    if (prints_string)
        code_tables(c, module);
}

/* ---- Code ---- */

static void code_shape(codec *c, compiler_variant *shape, size_t parameter_count)
{
    for (int axis = 0; axis < 3; axis++)
        check(c, CODE(c, shape->group_size[axis], UINT16_MAX), "a local size has a zero");
    CODE(c, shape->padded, 1);
    CODE(c, shape->small_buffers, 1);
    CODE(c, shape->disjoint_buffers, 1);
    CODE(c, shape->aligned_buffers, 1);
    CODE(c, shape->small_range, 1);
    uint64_t *arguments = ITEMS(c, uint64_t, shape->arguments, parameter_count);
    for (size_t i = 0; i < parameter_count; i++)
        CODE(c, arguments[i], UINT64_MAX);
}

static bool is_in_constants(const compiler_output *output, uint64_t place, uint64_t bytes)
{
    return place >= sizeof(compiler_constants) && place + bytes <= output->request.constant_bytes;
}

/* Buffers have the first bindings, in order. */
static void code_places(codec *c, compiler_output *output, const front_kernel *signature)
{
    size_t count = signature->parameter_count;
    int32_t *places = ITEMS(c, int32_t, output->places, count);
    uint32_t *displacements = ITEMS(c, uint32_t, output->displacement_places, count);
    output->hidden.first = 0;
    for (size_t i = 0; i < count; i++) {
        const weft_parameter *parameter = &signature->parameters[i];
        if (parameter->kind == WEFT_ARG_VALUE) {
            check(c, is_in_constants(output, CODE(c, places[i], MAX_BYTES), parameter->bytes),
                  "a value is outside the constants");
        } else if (parameter->kind == WEFT_ARG_LOCAL) {
            places[i] = COMPILER_NO_PLACE;
        } else {
            places[i] = (int32_t)output->hidden.first++;
            CODE(c, displacements[i], MAX_BYTES);
            check(c, !displacements[i] || is_in_constants(output, displacements[i], 8),
                  "a displacement is outside the constants");
        }
    }
}

static void code_output(codec *c, compiler_output *output, const front_kernel *signature)
{
    weft_compile_request *request = &output->request;
    request->entry = code_string(c, request->entry);
    check(c, CODE(c, request->constant_bytes, MAX_BYTES) >= sizeof(compiler_constants),
          "the constants have no room for the range");
    CODE(c, request->scratch_bytes, UINT64_MAX);
    code_places(c, output, signature);
    compiler_hidden *hidden = &output->hidden;
    CODE(c, hidden->count, HIDDEN_BUFFER_COUNT);
    for (uint32_t i = 0; i < hidden->count; i++)
        check(c, CODE(c, hidden->buffers[i], HIDDEN_GRID_STATE) != HIDDEN_FAULT,
              "its code checks bounds");
    CODE(c, hidden->group_state_bytes, UINT64_MAX);
    request->binding_count = hidden->first + hidden->count;
    weft_access *bindings = ITEMS(c, weft_access, request->bindings, request->binding_count);
    for (uint32_t i = 0; i < request->binding_count; i++)
        CODE(c, bindings[i], WEFT_ACCESS_READ_WRITE);
    output->report = code_string(c, output->report);
}

static void code_code(codec *c, const bundle *all, bundle_code *code)
{
    check(c, CODE(c, code->target, UINT32_MAX) < all->targets.count, "code is for no target");
    check(c, CODE(c, code->kernel, UINT32_MAX) < all->unit.kernel_count, "code is for no kernel");
    const front_kernel *signature = &all->unit.kernels[code->kernel].signature;
    code_shape(c, &code->shape, signature->parameter_count);
    code_output(c, &code->output, signature);
    CODE(c, code->offset, all->binary_bytes);
    CODE(c, code->bytes, all->binary_bytes - code->offset);
    CODE(c, code->checksum, UINT64_MAX);

    weft_compile_request *request = &code->output.request;
    request->size = sizeof *request;
    request->name = signature->name;
    request->source = "";
    request->optimizations = all->unit.optimizations;
    memcpy(request->group_size, code->shape.group_size, sizeof request->group_size);
}

static void code_index(codec *c, bundle *all)
{
    all->name = code_string(c, all->name);
    CODE(c, all->unit.optimizations, UINT64_MAX);
    COUNTED(c, const char *, all->flags.items, all->flags.count);
    code_strings(c, all->flags.items, all->flags.count);
    COUNTED(c, const char *, all->sources.items, all->sources.count);
    code_strings(c, all->sources.items, all->sources.count);
    for (size_t i = 0; i < BUNDLE_FEATURE_SETS; i++)
        check(c, CODE(c, all->source_numbers[i], UINT32_MAX) < all->sources.count,
              "a source is missing");

    ir_module *module = ITEMS(c, ir_module, all->unit.module, 0);
    COUNTED(c, const char *, module->files.items, module->files.count);
    code_strings(c, module->files.items, module->files.count);
    compiler_kernel *kernels =
        COUNTED(c, compiler_kernel, all->unit.kernels, all->unit.kernel_count);
    for (size_t i = 0; i < all->unit.kernel_count; i++)
        code_kernel(c, module, &kernels[i]);
    code_sites(c, &all->unit, module);

    bundle_target *targets = COUNTED(c, bundle_target, all->targets.items, all->targets.count);
    for (size_t i = 0; i < all->targets.count; i++) {
        targets[i].plugin = code_string(c, targets[i].plugin);
        targets[i].name = code_string(c, targets[i].name);
    }
    bundle_code *codes = COUNTED(c, bundle_code, all->codes.items, all->codes.count);
    for (size_t i = 0; i < all->codes.count; i++)
        code_code(c, all, &codes[i]);
}

void bundle_write(bundle *written, text *out)
{
    text index = {.memory = out->memory};
    code_index(&(codec){.memory = out->memory, .out = &index}, written);
    header head = {.version = FORMAT_VERSION,
                   .index_bytes = index.length,
                   .binary_bytes = written->binary_bytes,
                   .checksum = bundle_checksum(index.data, index.length)};
    memcpy(head.magic, magic, sizeof magic);
    text_append(out, (const char *)&head, sizeof head);
    text_append(out, index.data, index.length);
    text_append(out, written->binaries, written->binary_bytes);
}

/* A binary's checksum is tested when it is loaded, so a start touches only those that it uses. */
bundle *bundle_read(arena *memory, const void *data, size_t bytes)
{
    header head;
    if (bytes < sizeof head || memcmp(data, magic, sizeof magic) != 0)
        arena_fail(memory, WEFT_ERROR_ARGUMENT, "the data is not a bundle of Weft's");
    memcpy(&head, data, sizeof head);
    if (head.version != FORMAT_VERSION)
        arena_fail(memory, WEFT_ERROR_UNSUPPORTED,
                   "the bundle has format %llu, and Weft %s reads format %d: upgrade Weft",
                   (unsigned long long)head.version, weft_version(), FORMAT_VERSION);
    codec c = {.memory = memory, .next = (const char *)data + sizeof head};
    size_t room = bytes - sizeof head;
    check(&c, head.index_bytes <= room && head.binary_bytes == room - head.index_bytes,
          "its length is not what its header says");
    c.end = c.next + head.index_bytes;
    check(&c, head.checksum == bundle_checksum(c.next, head.index_bytes), "its checksum is wrong");
    bundle *all = ARENA_NEW(memory, bundle);
    all->binaries = c.end;
    all->binary_bytes = head.binary_bytes;
    code_index(&c, all);
    check(&c, c.next == c.end, "its index has bytes to spare");
    return all;
}
