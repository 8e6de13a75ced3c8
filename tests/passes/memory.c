/* The passes that move, merge and drop accesses, and what must stop them. */
#include "tests/passes/expect.h"

#include <criterion/criterion.h>

static void forward(ir_function *function)
{
    pass_forward_accesses(function);
}

#define STORING "function @f(%p: local, %q: local, %g: global, %x: i32, %c: bool) -> (i32) {\n"

Test(forward, looks_past_stores_to_other_places)
{
#define BETWEEN                                                                                    \
    " store %p, i32 1, %x\n %next = offset %p, 8\n store %next, %x\n if %c { store %g, %x }\n"     \
    " %at = offset %p, 4\n"
    expect(forward, STORING BETWEEN " %r: i32 = load %at\n return %r\n}",
           STORING BETWEEN " return %x\n}");
}

Test(forward, stops_where_memory_may_have_changed)
{
    static const char *const changes[] = {
        "store %q, i32 1",
        "store %p, i16 1",
        "%last = offset %p, 3\n store %last, i8 1",
        "%before = offset %p, -6\n store %before, i64 1",
        "%again = offset %p, 2\n store %again, f32 1",
        "if %c { store %p, i32 1 }",
        "store %p, i32 1 volatile",
        "%flag: i32 = load %g volatile",
        "barrier local",
        "if %c { fence local }",
        NULL,
    };
    expect_each_unchanged(forward, STORING " store %p, %x", changes,
                          "%r: i32 = load %p\n return %r\n}");
    expect_unchanged(forward, STORING " store %p, %x\n %r: i32 = load %p volatile\n return %r\n}");
}

Test(forward, knows_nothing_in_a_loop_from_before_it)
{
    expect_unchanged(forward,
                     STORING " store %p, %x\n"
                             " %r: i32 = loop $l () {\n %v: i32 = load %p\n if %c { break $l %v }\n"
                             " store %p, i32 1\n continue\n }\n return %r\n}");
}

Test(forward, drops_a_store_only_if_nothing_can_see_it)
{
    expect(forward,
           STORING " store %p, %x\n if %c { store %g, %x }\n store %p, i32 1, 2\n return %x\n}",
           STORING " if %c { store %g, %x }\n store %p, i32 1, 2\n return %x\n}");
    static const char *const sights[] = {"%v: i32 = load %q",          "if %c { %v: i8 = load %p }",
                                         "if %c { return 0 }",         "barrier local",
                                         "%v: i32 = atomic add %g, 1", NULL};
    expect_each_unchanged(forward, STORING " store %p, %x", sights,
                          "store %p, i32 1\n return %x\n}");
    static const char *const covers[] = {"store %p, i16 1", "if %c { store %p, i32 1 }",
                                         "store %p, i32 1 volatile", NULL};
    expect_each_unchanged(forward, STORING " store %p, %x", covers, "return %x\n}");
}

/* %a0 and %a1 are the neighbours a[2 * i] and a[2 * i + 1], for an int i. */
#define PAIR(facts, alignment)                                                                     \
    "kernel @f group 64 1 1 " facts "\n binding @a global 0 align " alignment "\n"                 \
    "binding @b global 1 align 16\n function @f() {\n %id: i32 = local_id x\n"                     \
    "%even = mul %id, 2\n %odd = add %even, 1\n"                                                   \
    "%w0: i64 = sext %even\n %b0 = mul %w0, 4\n %a0 = offset @a, %b0\n"                            \
    "%w1: i64 = sext %odd\n %b1 = mul %w1, 4\n %a1 = offset @a, %b1\n"
#define USUAL PAIR("small_buffers disjoint_buffers", "16")
#define LOAD_BOTH                                                                                  \
    "%y: i32 = load %a1\n store @b, %y\n %x: i32 = load %a0\n store @b, %x\n return\n}"

static void merge(ir_function *function)
{
    pass_merge_accesses(function, PASS_FOR_THREADS);
}

static void merge_for_lanes(ir_function *function)
{
    pass_merge_accesses(function, PASS_FOR_LANES);
}

Test(merge, puts_loads_at_the_first_and_stores_at_the_last)
{
    expect(merge, USUAL LOAD_BOTH,
           USUAL "%p = offset %a1, i64 -4\n %x: i32, %y: i32 = load_wide %p align 8\n"
                 "store @b, %y\n store @b, %x\n return\n}");
    expect(merge, USUAL "store %a1, i32 1\n %x: i32 = load @b\n store %a0, %x\n return\n}",
           USUAL "%x: i32 = load @b\n store %a0, %x, 1 align 8\n return\n}");
}

Test(merge, needs_proof_of_distance_alignment_and_independence)
{
    /* In a large buffer, the second index may have wrapped. */
    expect_unchanged(merge, PAIR("disjoint_buffers", "16") LOAD_BOTH);
    expect_unchanged(merge, PAIR("small_buffers disjoint_buffers", "4") LOAD_BOTH);
    expect_unchanged(merge, PAIR("small_buffers", "16") LOAD_BOTH);
    static const char *const before_load[] = {"store %a1, i16 1", "store @a, i32 1", "fence global",
                                              "%c = eq %x, 0\n if %c { return }", NULL};
    expect_each_unchanged(merge, USUAL "%x: i32 = load %a0", before_load,
                          "%y: i32 = load %a1\n return\n}");
    static const char *const after_store[] = {"%x: i8 = load %a0", "%x: i32 = load @a",
                                              "store %a0, i8 1", "%x: i32 = load @b volatile",
                                              NULL};
    expect_each_unchanged(merge, USUAL "store %a0, i32 1", after_store,
                          "store %a1, i32 2\n return\n}");
}

Test(merge, for_lanes_needs_no_alignment_but_a_full_stride)
{
    expect(merge_for_lanes,
           PAIR("small_buffers", "4") "store %a0, i32 1\n store %a1, i32 2\n return\n}",
           PAIR("small_buffers", "4") "store %a0, i32 1, 2\n return\n}");
    expect_unchanged(merge_for_lanes,
                     USUAL "%p = offset %a0, 2\n store %a0, i16 1\n store %p, i16 2\n return\n}");
}

static void sink(ir_function *function)
{
    pass_sink_stores(function);
    pass_drop_dead_code(function);
}

#define BRANCHING "function @f(%p: global, %q: global, %x: i32, %c: bool) {\n"
#define FIRST_ARM BRANCHING "if %c { %a = offset %p, %x\n store %a, i32 1 } else {\n"

Test(sink, makes_one_store_with_the_lesser_alignment)
{
    expect(sink, FIRST_ARM "%b = offset %p, %x\n store %b, %x align 1 }\n return\n}",
           BRANCHING "%v: i32 = if %c { break i32 1 } else { break %x }\n"
                     "%a = offset %p, %x\n store %a, %v align 1\n return\n}");
}

Test(sink, needs_the_same_store_last_on_every_way)
{
    static const char *const others[] = {
        "store %p, %x",
        "%b = offset %q, %x\n store %b, %x",
        "%b = offset %p, %x\n store %b, i16 1",
        "%b = offset %p, %x\n store %b, %x, %x",
        "%b = offset %p, %x\n store %b, %x volatile",
        "%b = offset %p, %x\n store %b, %x\n fence global",
        "%b = offset %p, %x\n store %b, %x\n %y: i32 = load %q\n store %q, %y",
        "%b = offset %p, %x\n store %b, %x\n return",
        NULL,
    };
    expect_each_unchanged(sink, FIRST_ARM, others, "}\n return\n}");
    expect_unchanged(sink,
                     BRANCHING "if %c { %a: global = load %p\n store %a, %x } else {\n"
                               "store %p, %q\n %b: global = load %p\n store %b, %x }\n return\n}");
}

static void schedule(ir_function *function)
{
    pass_schedule_loads(function);
}

Test(schedule, takes_the_address_along_and_waits_for_what_it_needs)
{
#define START "function @f(%p: global, %l: local, %i: i32) {\n %x: i32 = load %p\n"
    expect(schedule,
           START
           "%s = mul %x, %x\n store %l, %s\n %q = offset %p, %i\n %y: i32 = load %q\n return\n}",
           START
           "%q = offset %p, %i\n %y: i32 = load %q\n %s = mul %x, %x\n store %l, %s\n return\n}");
    static const char *const obstacles[] = {
        "%s = mul %i, %i\n %q = offset %p, %x", "store %p, %i\n %q = offset %p, %i",
        "barrier local\n %q = offset %p, %i",
        "%c = eq %i, 0\n if %c { return }\n %q = offset %p, %i", NULL};
    expect_each_unchanged(schedule, START, obstacles, "%y: i32 = load %q\n return\n}");
}

static void hoist(ir_function *function)
{
    pass_hoist(function);
    pass_promote(function);
}

#define COUNTING "function @f(%p: global, %q: global, %l: local, %n: i32) {\n"
#define LOOP "loop $l (%i: i32 = 0) {\n %done = sle %n, %i\n if %done { break $l }\n"
#define END_LOOP "%next = add %i, 1\n continue %next\n }\n"

Test(hoist, puts_a_load_behind_a_copy_of_the_loops_test)
{
    expect(hoist,
           COUNTING LOOP "%x: i32 = load %p\n %at = offset %l, %i\n store %at, %x\n" END_LOOP
                         "return\n}",
           COUNTING
           "block $b {\n %none = sle %n, 0\n if %none { break $b }\n %x: i32 = load %p\n" LOOP
           "%at = offset %l, %i\n store %at, %x\n" END_LOOP "}\n return\n}");
}

Test(hoist, leaves_what_may_change_or_never_happen)
{
    static const char *const bodies[] = {
        "%x: i32 = load %p\n store %q, %x",
        "%x: i32 = load %p volatile",
        "%x: i32 = load %p\n %old: i32 = atomic add %l, 1",
        "%x: i32 = load %p\n barrier global",
        "%c = eq %i, 5\n if %c { %x: i32 = load %p }",
        "%c = eq %i, 5\n if %c { store %p, %i }",
        "%x: i16 = load %p\n store %p, %i",
        "store %p, %i\n %c = eq %i, 5\n if %c { return }",
        "%c = eq %i, 5\n if %c { %x: i32 = load %p }\n store %p, %i",
        NULL,
    };
    expect_each_unchanged(hoist, COUNTING LOOP, bodies, END_LOOP "return\n}");
}
