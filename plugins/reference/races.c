/* Finds data races.
 *
 * Two accesses are ordered if one work-item made both, or if a barrier of their group lies between
 * them. Work-items run in turn, so one record for each kind of access is enough: the oldest that is
 * not ordered before the present. Whatever would race with a newer one races with that one too.
 *
 * Records are made a page at a time, and each covers as many bytes as the page's accesses allow. */
#include "plugins/reference/machine.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE_BYTES = 512, LARGEST_CELL_BYTES = 16 };

typedef struct record {
    uint64_t item;
    uint32_t phase;
    uint32_t step; /* Plus one, so a zeroed record is empty. */
} record;

typedef struct history_page {
    unsigned cell_shift;
    record *records[ACCESS_KIND_COUNT];
} history_page;

const char *const access_names[ACCESS_KIND_COUNT] = {"read", "volatile read", "write",
                                                     "atomic update"};

/* A volatile read is how OpenCL C 1.2 spells an atomic load, as before a compare-and-swap loop. */
static const unsigned rivals[ACCESS_KIND_COUNT] = {
    [ACCESS_READ] = 1 << ACCESS_WRITE | 1 << ACCESS_ATOMIC,
    [ACCESS_VOLATILE_READ] = 1 << ACCESS_WRITE,
    [ACCESS_WRITE] = (1 << ACCESS_KIND_COUNT) - 1,
    [ACCESS_ATOMIC] = 1 << ACCESS_READ | 1 << ACCESS_WRITE,
};

history *history_create(machine *m, uint64_t bytes, bool is_per_group)
{
    history *created = machine_allocate(m, 1, sizeof *created);
    created->pages =
        (history_page **)machine_allocate(m, bytes / PAGE_BYTES + 1, sizeof(history_page *));
    created->is_per_group = is_per_group;
    return created;
}

static void split_cells(machine *m, history_page *page, unsigned shift)
{
    for (int kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        const record *coarse = page->records[kind];
        if (!coarse)
            continue;
        page->records[kind] = machine_allocate(m, PAGE_BYTES >> shift, sizeof(record));
        for (unsigned i = 0; i < (unsigned)PAGE_BYTES >> shift; i++)
            page->records[kind][i] = coarse[i >> (page->cell_shift - shift)];
    }
    page->cell_shift = shift;
}

/* The page of `position`, with cells of at most 1 << `shift` bytes and records of `kind`. */
static history_page *find_page(machine *m, history *past, uint64_t position, unsigned shift,
                               access_kind kind)
{
    history_page **slot = &past->pages[position / PAGE_BYTES];
    if (!*slot) {
        *slot = machine_allocate(m, 1, sizeof **slot);
        (*slot)->cell_shift = shift;
    }
    history_page *page = *slot;
    if (shift < page->cell_shift)
        split_cells(m, page, shift);
    if (!page->records[kind])
        page->records[kind] = machine_allocate(m, PAGE_BYTES >> page->cell_shift, sizeof(record));
    return page;
}

static bool is_concurrent(const machine *m, const history *past, const record *earlier)
{
    if (!earlier->step || earlier->item == m->item->number)
        return false;
    return earlier->item < m->first_item ? !past->is_per_group : earlier->phase == m->phase;
}

static _Noreturn void report_race(machine *m, const object *target, uint64_t offset,
                                  access_kind kind, access_kind earlier_kind, const record *earlier)
{
    report(m, "data race: the %s at offset %" PRIu64 " of '%s' races with the %s at %s by %s, %s",
           access_names[kind], offset, target->name, access_names[earlier_kind],
           describe_place(m, &m->program->steps.items[earlier->step - 1]),
           describe_item(m, earlier->item),
           earlier->item < m->first_item ? "which is in another group"
                                         : "with no barrier between them");
}

void history_add(machine *m, const object *target, uint64_t offset, uint64_t bytes,
                 access_kind kind, const uint8_t *written)
{
    history *past = target->history;
    uint64_t start = target->start + offset;
    unsigned shift = (unsigned)__builtin_ctzll(start | bytes | LARGEST_CELL_BYTES);
    record now = {m->item->number, m->phase, 1 + (uint32_t)(m->item->at - m->program->steps.items)};
    for (uint64_t done = 0; done < bytes;) {
        const history_page *page = find_page(m, past, start + done, shift, kind);
        size_t cell = (start + done) % PAGE_BYTES >> page->cell_shift;
        size_t cell_bytes = (size_t)1 << page->cell_shift;
        for (access_kind other = 0; other < ACCESS_KIND_COUNT; other++) {
            if (!(rivals[kind] >> other & 1) || !page->records[other] ||
                !is_concurrent(m, past, &page->records[other][cell]))
                continue;
            bool repeats_write =
                written && other == ACCESS_WRITE &&
                memcmp(written + done, target->contents.data + offset + done, cell_bytes) == 0;
            if (!repeats_write)
                report_race(m, target, offset + done, kind, other, &page->records[other][cell]);
        }
        if (!is_concurrent(m, past, &page->records[kind][cell]))
            page->records[kind][cell] = now;
        done += cell_bytes;
    }
}
