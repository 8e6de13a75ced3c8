/* Seeded pipelines, full of hazards, under random flags and against no optimisation at all.
 *
 * PIPELINE_SEEDS and PIPELINE_DEVICE make a longer run, or one on another device. */
#include "tests/pipeline/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How a kernel uses each buffer: reads, writes, or updates it, at one or (in capitals) four floats
 * for each work-item; or writes only some (`p`). */
static const struct {
    const char *name, *uses, *more;
    unsigned items; /* 0: any range will do. */
    bool works_in_place;
} kernels[] = {
    {"scale", "rw", "0.5", 0, true},     {"scale", "rw", "s", 0, true},
    {"add", "rrw", "", 0, true},         {"add", "rrw", "", 0, true},
    {"increment", "u", "", 0, true},     {"both", "rww", "", 0, true},
    {"reverse", "rw", "", 0, false},     {"rotate_left", "rw", "", 0, false},
    {"watched", "rw", "", 0, true},      {"accumulate", "ru", "", 0, false},
    {"guarded", "rw", "1024", 0, true},  {"guarded", "rp", "100", 0, true},
    {"if_odd", "rp", "", 0, true},       {"in_sixteens", "rw", "", 0, true},
    {"spread", "rW", "", ITEMS, false},  {"gather", "Rw", "", ITEMS, false},
    {"tree_sum", "rp", "%64", 0, false}, {"strided_sum", "Sw", "256", 16, false},
};

static const char names[] = "xyzabcd";
enum { NAMES = sizeof names - 1, OUTPUTS_END = 3 };

typedef struct generator {
    uint64_t state;
    unsigned defined[NAMES]; /* How many floats of each buffer have a value. */
    unsigned newest, items;
    bool mixes_outputs; /* They could not be the same memory without a race. */
    char story[2048];
} generator;

static unsigned draw(generator *g, unsigned count)
{
    g->state = g->state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(g->state >> 33) % count;
}

static void tell(generator *g, const char *words)
{
    size_t length = strlen(g->story);
    (void)snprintf(g->story + length, sizeof g->story - length, "%s; ", words);
}

/* Returns false if the choices did not make a sound stage. */
static bool try_stage(generator *g, rig *r)
{
    unsigned which = draw(g, sizeof kernels / sizeof *kernels), defined[NAMES], used = 0,
             newest = 0;
    unsigned items = kernels[which].items ? kernels[which].items : g->items;
    memcpy(defined, g->defined, sizeof defined);
    char line[128];
    int length = snprintf(line, sizeof line, "%s", kernels[which].name);
    for (const char *use = kernels[which].uses; *use; use++) {
        bool only_reads = strchr("rRS", *use), only_writes = strchr("wW", *use);
        unsigned name = !only_writes && draw(g, 3) ? g->newest : draw(g, NAMES);
        unsigned floats = *use == 'S' ? ITEMS : strchr("RW", *use) ? 4 * items : items;
        if ((!only_writes && g->defined[name] < floats) || (!only_reads && name == 0) ||
            ((used >> name & 1) && !kernels[which].works_in_place))
            return false;
        used |= 1U << name;
        defined[name] = defined[name] > floats ? defined[name] : floats;
        newest = name;
        length += snprintf(line + length, sizeof line - (size_t)length, " %c", names[name]);
    }
    (void)snprintf(line + length, sizeof line - (size_t)length, " %s /%u", kernels[which].more,
                   items);
    MUST(rig_add(r, line));
    tell(g, line);
    memcpy(g->defined, defined, sizeof defined);
    g->newest = newest;
    g->mixes_outputs |= (used & 6) == 6;
    return true;
}

static unsigned add_stages(generator *g, rig *r, unsigned most)
{
    unsigned count = 1 + draw(g, most);
    for (unsigned i = 0; i < count; i += try_stage(g, r)) {
        if (draw(g, 12) == 0)
            g->items = (unsigned[]){64, ITEMS, ITEMS, FLOATS}[draw(g, 4)];
    }
    return count;
}

static void add_repeat(generator *g, rig *r)
{
    unsigned count = add_stages(g, r, 3), a = 1 + draw(g, NAMES - 1), b = 1 + draw(g, NAMES - 1);
    unsigned times = 1 + draw(g, 4);
    bool swaps = a != b && g->defined[a] && g->defined[a] == g->defined[b];
    const char *pair[] = {(char[]){names[a], 0}, (char[]){names[b], 0}};
    MUST(weft_pipeline_repeat(r->pipeline, count, times, pair, swaps));
    g->mixes_outputs |= swaps;
    char words[64];
    (void)snprintf(words, sizeof words, "the last %u %u times, swapping %s %s", count, times,
                   swaps ? pair[0] : "-", swaps ? pair[1] : "-");
    tell(g, words);
}

static void add_ending(generator *g, rig *r)
{
    for (const char *output = "yz"; *output; output++) {
        unsigned from = *output == 'y' ? g->newest : OUTPUTS_END + draw(g, NAMES - OUTPUTS_END);
        from = g->defined[from] && from >= OUTPUTS_END ? from : 0;
        char line[64];
        (void)snprintf(line, sizeof line, "add %c %c %c /%u", names[from], *output, *output,
                       g->defined[from] < g->items ? g->defined[from] : g->items);
        MUST(rig_add(r, line));
        tell(g, line);
    }
}

static void draw_flags(generator *g, char *flags, size_t size)
{
    int length = snprintf(flags, size, "default");
    unsigned rarity = 2 + draw(g, 12);
    for (weft_optimizations flag = 1; flag < WEFT_OPT_COMPREHENSIVE; flag *= 2) {
        if (draw(g, rarity) == 0)
            length += snprintf(flags + length, size - (size_t)length, ",-%s",
                               weft_optimization_name(flag));
    }
}

/* Returns how many launches the flags saved. */
static uint64_t check_seed(uint64_t seed, const char *device)
{
    generator g = {seed, {FLOATS, FLOATS, FLOATS}, .items = ITEMS};
    rig r;
    rig_open(&r);
    add_stages(&g, &r, 7);
    if (draw(&g, 3) == 0) {
        add_repeat(&g, &r);
        add_stages(&g, &r, 2);
    }
    add_ending(&g, &r);
    if (!g.mixes_outputs && draw(&g, 4) == 0) {
        r.z = r.y;
        tell(&g, "z is y");
    }
    char flags[512];
    draw_flags(&g, flags, sizeof flags);
    outcome plain = rig_run(&r, "reference", "None"), planned = rig_run(&r, device, flags);
    cr_assert_eq(first_difference(&planned, &plain), FLOATS, "seed %u on %s with %s: %s\n%s",
                 (unsigned)seed, device, flags, g.story, planned.explanation);
    weft_context_destroy(r.context);
    return plain.info.launches - planned.info.launches;
}

static void check_seeds(const char *device, unsigned count)
{
    const char *asked = getenv("PIPELINE_SEEDS");
    count = asked ? (unsigned)strtoul(asked, NULL, 10) : count;
    uint64_t saved = 0;
    for (uint64_t seed = 0; seed < count; seed++)
        saved += check_seed(seed, device);
    cr_expect_gt(saved, count, "too few stages were fused for this to prove much");
}

Test(generated, agree_on_reference)
{
    check_seeds("reference", 300);
}

Test(generated, agree_on_a_device)
{
    const char *device = getenv("PIPELINE_DEVICE");
    check_seeds(device ? device : TEST_DEVICE, 30);
}
