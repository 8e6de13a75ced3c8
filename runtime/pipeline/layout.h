/* One way to run a pipeline: its launches, their order, and the memory of its temporaries.
 *
 * Each stage starts as a step. The planner's passes then drop, join, order and rewrite steps, all
 * under arena_run(), in time that is linear in their number. */
#ifndef WEFT_PIPELINE_LAYOUT_H
#define WEFT_PIPELINE_LAYOUT_H

#include "pipeline/pipeline.h"

enum {
    MAX_LANES = 4, /* Queues on one device. */
    MAX_JOINED_OPERATIONS = 4000,
    MAX_ELEMENT_BYTES = 256 /* Of a work-item's part that becomes a variable. */
};

typedef struct place {
    const char *selector;
    device_choice choice;
    weft_queue *queues[MAX_LANES];
} place;

/* A step with its buffers. */
typedef struct turn {
    weft_launch *launch;     /* Or else, */
    vendor_product *product; /* for a vendor's library. */
    command *command;
    bool is_started;
} turn;

/* Why a stage did not join the one before it. They may yet be fused in another way. */
typedef struct separation {
    const stage *earlier, *later;
    const char *why;
} separation;

typedef struct step {
    fusion_kernel *code; /* Has no function if the kernel must be launched as it is. */
    const stage *origin; /* The first. */
    LIST(const stage *) stages;
    LIST(separation) separations;
    text notes;
    place *place;
    uint32_t lane;
    const recipe_step *product; /* If it is for a vendor's library. It then has no function. */
    turn turns[2];              /* For the even and, if buffers swap, the odd times round. */
    weft_arg *args;             /* Room for one for each port. */
} step;

typedef LIST(step *) steps;

/* Steps that run together, some number of times. */
typedef struct segment {
    steps steps;
    repeat repeat;
} segment;

/* A stage that is a routine, whose buffers must be checked whenever they change. */
typedef struct expansion {
    const stage *stage;
    const written_recipe *recipe;
    size_t segment;
} expansion;

/* What the layout makes of a symbol. */
typedef struct holding {
    bool is_swapped;
    uint32_t readers, writers; /* Steps, as layout_count_users() last found. */
    weft_buffer *buffer;       /* A temporary's memory, or a routine's table. */
} holding;

typedef struct layout {
    arena memory;
    weft_context *context;
    graph graph; /* The pipeline's, with more symbols for what routines need. */
    weft_optimizations flags;
    ir_module *module;
    LIST(place *) places; /* The first is the plan's own. */
    LIST(segment) segments;
    LIST(expansion) expansions;
    LIST(holding) holdings; /* One for each symbol. */
    text notes;             /* On the pipeline as a whole. */
    uint64_t temporary_bytes;
    uint32_t queue_count;
    LIST(handle *) handles; /* All that was made of the core, in order. */
} layout;

#define FOR_EACH_STEP(each, part, whole)                                                           \
    for (segment * (part) = (whole)->segments.items;                                               \
         (part) && (part) != (whole)->segments.items + (whole)->segments.count; (part)++)          \
        for (step **at_ = (part)->steps.items, *(each);                                            \
             at_ && at_ != (part)->steps.items + (part)->steps.count && ((each) = *at_); at_++)

/* The ports of a step's code that are bound to a buffer which it uses. */
#define FOR_EACH_BUFFER(port, of)                                                                  \
    for (const fusion_port *(port) = layout_next_buffer((of)->code, NULL); (port);                 \
         (port) = layout_next_buffer((of)->code, port))

const fusion_port *layout_next_buffer(const fusion_kernel *code, const fusion_port *after);

static inline bool port_reads(const fusion_port *port)
{
    return port->parameter.access & WEFT_ACCESS_READ;
}

static inline bool port_writes(const fusion_port *port)
{
    return port->parameter.access & WEFT_ACCESS_WRITE;
}

static inline const symbol *layout_symbol(const layout *l, uint32_t name)
{
    return &l->graph.symbols.items[name];
}

static inline unsigned segment_turns(const segment *part)
{
    return part->repeat.swap_count && part->repeat.times > 1 ? 2 : 1;
}

/* The symbol whose buffer stands for `name` in a turn. */
static inline uint32_t segment_rename(const segment *part, uint32_t name, unsigned turn_number)
{
    for (size_t i = 0; i < 2 * part->repeat.swap_count && turn_number; i++)
        if (part->repeat.swaps[i] == name)
            return part->repeat.swaps[i ^ 1];
    return name;
}

static inline uint64_t step_items(const step *s)
{
    return s->code->range.global[0] * s->code->range.global[1] * s->code->range.global[2];
}

/* ---- steps.c ---- */

/* Makes a step of each stage, and of the zeroing and exchanging that the pipeline implies. */
void layout_make_steps(layout *l, const char *selector);
place *layout_find_place(layout *l, const stage *from);

/* Unless `status` is WEFT_OK, fails the arena with the stage and the thread's message. */
void layout_require(layout *l, const stage *from, weft_status status);

/* Adds a step for a stage that is a kernel, unless it would do nothing. */
void layout_add_step(layout *l, segment *part, const stage *from);

/* A step without code, and code without a function, for a stage that cannot be rewritten. */
step *layout_begin_step(layout *l, const stage *from, place *where);
fusion_kernel *layout_leave_as_it_is(layout *l, const stage *from, const char *name, size_t count);

void layout_count_users(layout *l);
void layout_compact(steps *sequence); /* Closes up the NULL entries. */
void layout_drop_dead_stages(layout *l);
void layout_drop_dead_arguments(layout *l);

/* Makes room to keep a handle, before it is made. */
void layout_expect_handle(layout *l);
/* Takes over a handle that a call has just made, or fails the arena as the call did. */
void layout_keep(layout *l, weft_status status, void *made);

/* ---- routines.c ---- */

/* Adds the steps of a routine's recipe for the stage's device. */
void layout_add_routine(layout *l, segment *part, const stage *from);

/* Fails if the application's buffers overlap in a way that a routine cannot take. */
weft_status layout_check_routines(const layout *l, const weft_arg *values);

/* ---- order.c, fuse.c ---- */

/* Orders each segment's steps, and joins neighbours. */
void layout_order_and_join(layout *l);

/* Why `next` cannot join the steps of `group` in one launch, or NULL. Sets `shares` if a buffer
 * carries data between them. */
const char *layout_why_apart(layout *l, const steps *group, const step *next, bool *shares);
step *layout_join(layout *l, const segment *part, const steps *group);

/* Why `next` and the `count` members would be too much for one launch, or NULL. */
const char *layout_exceeded_limit(const step *const *members, size_t count, const step *next);

/* A step that has the stages and notes of the members, and no code yet. */
step *layout_merge_steps(layout *l, const step *const *members, size_t count, const step *like);

/* ---- nest.c ---- */

/* Runs element-wise steps where their elements are stored or loaded, where that pays. */
void layout_recompute(layout *l);

/* ---- memory.c ---- */

void layout_split_fields(layout *l);
void layout_allocate(layout *l);

/* ---- launches.c ---- */

void layout_assign_queues(layout *l);

/* `values` has an argument for each symbol of the pipeline that is not a temporary. */
void layout_create_launches(layout *l, const weft_arg *values);
weft_status layout_bind(layout *l, const weft_arg *values);
weft_status layout_run(layout *l);

/* ---- report.c ---- */

void layout_explain(const layout *l, text *out);

/* Fills in all but `compile_seconds` and `explanation`. */
void layout_describe(const layout *l, arena *memory, weft_plan_info *info);

#endif
