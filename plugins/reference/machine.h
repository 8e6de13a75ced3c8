/* The state of one dispatch.
 *
 * Groups run one after another. Within a group, each work-item runs in turn until it finishes or
 * reaches a barrier. The first fault ends the dispatch, by failing `scratch`. */
#ifndef WEFT_REFERENCE_MACHINE_H
#define WEFT_REFERENCE_MACHINE_H

#include "plugins/reference/program.h"

#include <weft/plugin.h>

/* An address is an object's number, shifted by this much, plus a signed displacement. So a pointer
 * that was an integer, or lay in memory, still knows its object. */
enum { WINDOW_BITS = 40 };
#define MAX_OBJECT_BYTES (UINT64_C(1) << (WINDOW_BITS - 2))

/* Where unset bits came from. Zeroed, it means that nothing has read them yet. */
typedef struct provenance {
    uint32_t reader : 31; /* The step that first read them, plus one. */
    uint32_t is_computed : 1;
} provenance;

typedef struct value {
    uint64_t bits;
    uint64_t unset;  /* Which of the bits the kernel never gave a value. */
    uint32_t object; /* A pointer's. */
    provenance source;
} value;

/* Memory that starts unset. Each array has an entry for each byte. */
typedef struct storage {
    uint8_t *data, *unset;
    provenance *sources;
} storage;

/* Who has accessed each part of some memory. */
typedef struct history {
    struct history_page **pages;
    bool is_per_group;
} history;

typedef struct object {
    const char *name;
    ir_type space;
    bool is_writable;
    uint64_t address, bytes;
    storage contents; /* Only `data` for global memory, and nothing for private memory. */
    uint64_t start;   /* In `history`, or in a work-item's private memory. */
    history *history; /* NULL where no race is possible. */
} object;

typedef struct work_item {
    uint64_t number; /* Counts through the dispatch, group by group. */
    uint32_t local_id[3];
    const step *at;
    value *registers;
    storage private_memory;
    struct work_item *next;
} work_item;

typedef struct machine {
    arena scratch;
    struct allocation *allocations;
    const program *program;
    const weft_compile_request *request;
    const weft_dispatch *dispatch;

    /* Null, the module's objects, the program's variables, then unions of overlapping bindings. */
    object *objects;
    uint32_t object_count;
    const char **unset_names; /* By step: the object whose unset bytes it last read. */

    uint32_t group_items;
    uint32_t group_id[3];
    uint64_t first_item; /* Of the running group. */
    uint32_t phase;      /* How many barriers it has passed. */
    work_item *item, *spare_items;
} machine;

static inline uint32_t module_object_number(const ir_object *declared)
{
    return 1 + declared->id;
}

static inline uint32_t variable_number(const machine *m, uint32_t variable)
{
    return 1 + (uint32_t)m->program->module->objects.count + variable;
}

static inline value pointer_to(const machine *m, uint32_t number)
{
    return (value){.bits = m->objects[number].address, .object = number};
}

static inline uint64_t type_mask(ir_type type)
{
    return UINT64_MAX >> (64 - ir_type_bits(type));
}

/* ---- Groups and work-items (machine.c) ---- */

/* Of `request`, only the name, the bindings and the size of the constants are used. */
weft_status machine_dispatch(const program *code, const weft_compile_request *request,
                             const weft_dispatch *dispatch, weft_plugin_error *error);

/* Zeroed memory that lasts as long as the dispatch, and may outgrow an arena. */
void *machine_allocate(machine *m, uint64_t count, size_t size) __attribute__((returns_nonnull));

/* ---- Steps (execute.c) ---- */

/* Runs the current work-item. Returns true if it waits at a barrier, and false once it is done. */
bool execute(machine *m);

/* ---- Objects (objects.c) and accesses (access.c) ---- */

void objects_create(machine *m);
uint32_t object_at(const machine *m, uint64_t address); /* 0, the null object, if there is none. */

storage storage_create(machine *m, uint64_t bytes);
void storage_unset(storage contents, uint64_t start, uint64_t bytes);

void access_load(machine *m, const step *load);
void access_store(machine *m, const step *store);
void access_atomic(machine *m, const step *atomic);

/* ---- Races (races.c) ---- */

typedef enum access_kind {
    ACCESS_READ,
    ACCESS_VOLATILE_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC,
    ACCESS_KIND_COUNT
} access_kind;

extern const char *const access_names[ACCESS_KIND_COUNT];

history *history_create(machine *m, uint64_t bytes, bool is_per_group);

/* Checks and records an access before it happens. `written` is for a plain write, or else NULL. */
void history_add(machine *m, const object *target, uint64_t offset, uint64_t bytes,
                 access_kind kind, const uint8_t *written);

/* ---- Unset values (unset.c) ---- */

/* The source of an unset value that the current step reads. */
provenance unset_source(const machine *m, provenance source);

/* Works out which bits of a pure step's result are unset, given that some operand's are. */
void unset_propagate(const machine *m, const step *s, value *result);

/* `use` completes "an uninitialised value ...". */
_Noreturn void unset_report(machine *m, const value *culprit, const char *use);

/* ---- Messages (report.c) ---- */

/* The current step, or the call that led to it if it has no place in the user's source. */
const step *current_step(const machine *m);

const char *describe_place(machine *m, const step *s);
const char *describe_item(machine *m, uint64_t number);

/* Ends the dispatch with WEFT_ERROR_KERNEL, adding the current place and work-item. */
_Noreturn void report(machine *m, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
