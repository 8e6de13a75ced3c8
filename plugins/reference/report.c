/* Says where a kernel went wrong. */
#include "plugins/reference/machine.h"

#include <inttypes.h>

const step *current_step(const machine *m)
{
    const step *s = m->item->at;
    while (!s->node->location.line && s->caller)
        s = &m->program->steps.items[m->item->registers[s->caller].bits];
    return s;
}

const char *describe_place(machine *m, const step *s)
{
    const ir_module *module = m->program->module;
    ir_location at = s->node->location;
    const char *file = module->files.count ? module->files.items[at.file] : m->request->name;
    return at.line ? arena_format(&m->scratch, "%s:%u:%u", file, at.line, at.column) : file;
}

const char *describe_item(machine *m, uint64_t number)
{
    const uint32_t *group_size = m->program->module->group_size;
    uint64_t group = number / m->group_items, item = number % m->group_items;
    uint64_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = item % group_size[axis];
        global[axis] = m->dispatch->origin[axis] +
                       group % m->dispatch->group_count[axis] * group_size[axis] + local[axis];
        item /= group_size[axis];
        group /= m->dispatch->group_count[axis];
    }
    return arena_format(&m->scratch,
                        "work-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ") with local id (%" PRIu64
                        ", %" PRIu64 ", %" PRIu64 ")",
                        global[0], global[1], global[2], local[0], local[1], local[2]);
}

void report(machine *m, const char *format, ...)
{
    text fault = {.memory = &m->scratch};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&fault, format, arguments);
    va_end(arguments);
    arena_fail(&m->scratch, WEFT_ERROR_KERNEL, "%s: in %s: %s", describe_place(m, current_step(m)),
               describe_item(m, m->item->number), fault.data);
}
