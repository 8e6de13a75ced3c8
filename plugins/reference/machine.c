/* Runs a dispatch's groups, and checks that each one's work-items meet at the same barriers. */
#include "plugins/reference/machine.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>

struct allocation {
    struct allocation *next;
    max_align_t data[];
};

void *machine_allocate(machine *m, uint64_t count, size_t size)
{
    struct allocation *added = calloc(1, sizeof *added + count * size);
    if (!added)
        arena_fail(&m->scratch, WEFT_ERROR_MEMORY, "out of memory while checking '%s'",
                   m->request->name);
    added->next = m->allocations;
    m->allocations = added;
    return added->data;
}

static value preset_value(const machine *m, const ir_node *node)
{
    if (node->op == IR_ADDRESS)
        return pointer_to(m, module_object_number(node->object));
    return (value){.bits = node->bits,
                   .unset = node->op == IR_UNDEFINED ? type_mask(node->type) : 0};
}

static work_item *create_item(machine *m)
{
    const program *code = m->program;
    work_item *item = machine_allocate(m, 1, sizeof *item);
    item->registers = machine_allocate(m, code->register_count, sizeof(value));
    item->private_memory = storage_create(m, code->private_bytes);
    for (size_t i = 0; i < code->presets.count; i++)
        item->registers[code->presets.items[i].place] =
            preset_value(m, code->presets.items[i].node);
    return item;
}

static work_item *start_item(machine *m, uint32_t index)
{
    const uint32_t *size = m->program->module->group_size;
    work_item *item = m->spare_items ? m->spare_items : create_item(m);
    m->spare_items = item->next;
    item->number = m->first_item + index;
    item->local_id[0] = index % size[0];
    item->local_id[1] = index / size[0] % size[1];
    item->local_id[2] = index / size[0] / size[1];
    item->at = m->program->steps.items;
    return item;
}

static void check_same_barrier(machine *m, const work_item *first, const work_item *item)
{
    const step *barrier = item->at;
    if (first->at != barrier)
        report(m, "divergent barrier: %s waits at another one, at %s",
               describe_item(m, first->number), describe_place(m, first->at));
    for (uint32_t i = 0; i < barrier->count; i++) {
        uint64_t own = item->registers[barrier->operands[i]].bits;
        uint64_t other = first->registers[barrier->operands[i]].bits;
        if (own != other)
            report(m,
                   "divergent barrier: it is reached in iteration %" PRIu64
                   " of a loop, but by %s in iteration %" PRIu64,
                   own, describe_item(m, first->number), other);
    }
}

typedef struct item_queue {
    work_item *first, *last;
} item_queue;

static void run_item(machine *m, work_item *item, item_queue *waiting)
{
    m->item = item;
    if (!execute(m)) {
        item->next = m->spare_items;
        m->spare_items = item;
        return;
    }
    if (waiting->first)
        check_same_barrier(m, waiting->first, item);
    *(waiting->last ? &waiting->last->next : &waiting->first) = item;
    waiting->last = item;
    item->next = NULL;
}

static void run_group(machine *m)
{
    const ir_module *module = m->program->module;
    for (size_t i = 0; i < module->objects.count; i++) {
        const object *shared = &m->objects[module_object_number(module->objects.items[i])];
        if (shared->space == IR_LOCAL)
            storage_unset(shared->contents, 0, shared->bytes);
    }
    m->phase = 0;
    item_queue waiting = {0};
    for (uint32_t i = 0; i < m->group_items; i++)
        run_item(m, start_item(m, i), &waiting);
    while (waiting.first) {
        work_item *next = waiting.first;
        waiting = (item_queue){0};
        m->phase++;
        while (next) {
            work_item *item = next;
            next = item->next;
            item->at++;
            run_item(m, item, &waiting);
        }
    }
    m->first_item += m->group_items;
}

static void run_groups(void *data)
{
    machine *m = data;
    const uint32_t *size = m->program->module->group_size, *count = m->dispatch->group_count;
    m->group_items = size[0] * size[1] * size[2];
    m->unset_names = machine_allocate(m, m->program->steps.count, sizeof(const char *));
    objects_create(m);
    uint32_t *id = m->group_id;
    for (id[2] = 0; id[2] < count[2]; id[2]++) {
        for (id[1] = 0; id[1] < count[1]; id[1]++) {
            for (id[0] = 0; id[0] < count[0]; id[0]++)
                run_group(m);
        }
    }
}

weft_status machine_dispatch(const program *code, const weft_compile_request *request,
                             const weft_dispatch *dispatch, weft_plugin_error *error)
{
    machine m = {.program = code, .request = request, .dispatch = dispatch};
    /* The application may round differently, trap, or flush subnormals to zero. */
    fenv_t application;
    (void)fegetenv(&application);
    (void)fesetenv(FE_DFL_ENV);
    weft_status status = arena_run(&m.scratch, run_groups, &m);
    (void)fesetenv(&application);
    while (m.allocations) {
        struct allocation *done = m.allocations;
        m.allocations = done->next;
        free(done);
    }
    arena_free(&m.scratch);
    return status == WEFT_OK ? status : weft_plugin_fail(error, status, "%s", m.scratch.message);
}
