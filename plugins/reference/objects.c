/* Gives each of a dispatch's objects its memory, its address and its history.
 *
 * Bindings that overlap are parts of one further object. They take their addresses and history from
 * it, so their pointers compare and race as the memory does. */
#include "plugins/reference/machine.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_ALIGNMENT = 1 << 16 }; /* A binding's address is its host address, modulo this. */

/* Objects lie unevenly in their windows, so that a wild offset is unlikely to reach another one. */
static uint64_t window_address(uint32_t number)
{
    return ((uint64_t)number << WINDOW_BITS) +
           (uint64_t)(number * 0x9e3779b1U >> 12) * KEPT_ALIGNMENT;
}

uint32_t object_at(const machine *m, uint64_t address)
{
    uint64_t number = (address + (UINT64_C(1) << (WINDOW_BITS - 1))) >> WINDOW_BITS;
    return number < m->object_count ? (uint32_t)number : 0;
}

storage storage_create(machine *m, uint64_t bytes)
{
    return (storage){machine_allocate(m, bytes, 1), machine_allocate(m, bytes, 1),
                     machine_allocate(m, bytes, sizeof(provenance))};
}

void storage_unset(storage contents, uint64_t start, uint64_t bytes)
{
    memset(contents.data + start, 0, bytes);
    memset(contents.unset + start, 0xff, bytes);
    memset(contents.sources + start, 0, bytes * sizeof(provenance));
}

static object *add_object(machine *m, const char *name, ir_type space, uint64_t bytes)
{
    object *added = &m->objects[m->object_count];
    *added = (object){.name = name,
                      .space = space,
                      .is_writable = space != IR_READ_ONLY,
                      .address = window_address(m->object_count),
                      .bytes = bytes};
    m->object_count++;
    return added;
}

static object *add_module_object(machine *m, const ir_object *declared)
{
    object *added = add_object(m, declared->name, declared->space, declared->bytes);
    switch (declared->kind) {
    case IR_OBJECT_VARIABLE: /* Only a shape. */
        added->bytes = 0;
        break;
    case IR_OBJECT_SHARED:
        added->contents = storage_create(m, added->bytes);
        added->history = history_create(m, added->bytes, true);
        break;
    case IR_OBJECT_TABLE:
        added->contents.data = (uint8_t *)declared->data;
        break;
    case IR_OBJECT_CONSTANTS:
        added->contents.data = (uint8_t *)m->dispatch->constants;
        added->bytes = m->request->constant_bytes;
        break;
    case IR_OBJECT_BINDING: {
        const weft_binding *binding = &m->dispatch->bindings[declared->binding];
        added->contents.data = binding->bytes ? (uint8_t *)binding->memory + binding->offset : NULL;
        added->bytes = binding->bytes;
        added->is_writable &= (m->request->bindings[declared->binding] & WEFT_ACCESS_WRITE) != 0;
        break;
    }
    }
    return added;
}

static uintptr_t host_address(const object *binding)
{
    return (uintptr_t)binding->contents.data;
}

static int compare_host_addresses(const void *left, const void *right)
{
    const object *a = *(object *const *)left, *b = *(object *const *)right;
    if (host_address(a) != host_address(b))
        return host_address(a) < host_address(b) ? -1 : 1;
    return (a > b) - (a < b);
}

/* Places the first of `bindings` and all that overlap it, and returns how many those are. */
static size_t place_overlapping(machine *m, object *const *bindings, size_t available)
{
    uintptr_t start = host_address(bindings[0]);
    object *whole = bindings[0];
    size_t count = 1;
    for (; count < available && host_address(bindings[count]) - start < whole->bytes; count++) {
        if (count == 1) {
            whole = add_object(m, whole->name, IR_GLOBAL, whole->bytes);
            whole->contents = bindings[0]->contents;
            whole->is_writable = bindings[0]->is_writable;
        }
        uint64_t end = host_address(bindings[count]) - start + bindings[count]->bytes;
        whole->bytes = end > whole->bytes ? end : whole->bytes;
        whole->is_writable |= bindings[count]->is_writable;
    }
    whole->address += start % KEPT_ALIGNMENT;
    if (whole->is_writable)
        whole->history = history_create(m, whole->bytes, false);
    for (size_t i = 0; i < count; i++) {
        bindings[i]->start = host_address(bindings[i]) - start;
        bindings[i]->address = whole->address + bindings[i]->start;
        bindings[i]->history = whole->history;
    }
    return count;
}

void objects_create(machine *m)
{
    const program *code = m->program;
    size_t declared = code->module->objects.count;
    m->objects = machine_allocate(m, 1 + 2 * declared + code->variables.count, sizeof(object));
    add_object(m, "null", IR_VOID, 0);

    object **bindings = (object **)machine_allocate(m, declared, sizeof(object *));
    size_t binding_count = 0;
    for (size_t i = 0; i < declared; i++) {
        object *added = add_module_object(m, code->module->objects.items[i]);
        if (code->module->objects.items[i]->kind == IR_OBJECT_BINDING)
            bindings[binding_count++] = added;
    }
    for (size_t i = 0; i < code->variables.count; i++) {
        const private_variable *variable = &code->variables.items[i];
        add_object(m, variable->object->name, IR_PRIVATE, variable->object->bytes)->start =
            variable->start;
    }
    qsort((void *)bindings, binding_count, sizeof(object *), compare_host_addresses);
    for (size_t i = 0; i < binding_count;)
        i += place_overlapping(m, bindings + i, binding_count - i);
}
