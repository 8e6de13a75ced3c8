/* One pass of a reduction: each group of ITEMS work-items folds `span` elements of the type T into
 * one of the type OUT, working in the type FOLD. The order is fixed, so the result is too.
 *
 * One of SUM, DOT, MIN, MAX and ARGMAX is defined. NEUTRAL is the value that changes nothing. */
#include "wide.cl"

typedef struct state {
    FOLD value;
    uint place; /* Only ARGMAX has a use for it. */
} state;

static state combine(state a, state b)
{
#if defined(SUM) || defined(DOT)
    a.value += b.value;
#elif defined(MIN)
    a.value = (b.value < a.value) | (b.value != b.value) ? b.value : a.value;
#elif defined(MAX)
    a.value = (b.value > a.value) | (b.value != b.value) ? b.value : a.value;
#else
    bool b_holds = (b.value >= a.value) | (b.value != b.value);
    bool a_holds = (a.value >= b.value) | (a.value != a.value);
    bool b_wins = b_holds & (!a_holds | (b.place < a.place));
    a.value = b_wins ? b.value : a.value;
    a.place = b_wins ? b.place : a.place;
#endif
    return a;
}

static state term(T p, T q, global const uint *places, uint i)
{
    state made = {(FOLD)p, places ? places[i] : i};
#ifdef DOT
    made.value *= (FOLD)q;
#endif
    return made;
}

/* The span is cut into UNROLL stretches, and a round is one load from each by every work-item. It
 * is folded by itself first, which keeps the loads independent of each other and the chains of
 * roundings short. */
static state fold_own_share(global const T *x, global const T *y, global const uint *places,
                            uint first, uint end)
{
    const uint step = ITEMS * WIDTH, own = get_local_id(0);
    const uint stretch = (end - first) / (step * UNROLL) * step;
    state total = {NEUTRAL, UINT_MAX};
    for (uint at = first; at < first + stretch; at += step) {
        state folded = total;
        for (uint load = 0; load < UNROLL; load++) {
            uint i = at + load * stretch + own * WIDTH;
            part p = load_part(x, i), q = load_part(y, i);
            for (uint j = 0; j < WIDTH; j++) {
                state next = term(p.at[j], q.at[j], places, i + j);
                folded = load + j ? combine(folded, next) : next;
            }
        }
        total = combine(total, folded);
    }
    for (first += UNROLL * stretch; first < end; first += ITEMS) {
        uint i = first + own;
        if (i < end)
            total = combine(total, term(x[i], y[i], places, i));
    }
    return total;
}

/* The first work-item gets the result. Two steps of FAN take fewer barriers than halving does. */
static state fold_group(state total, local FOLD *values, local uint *places)
{
    const uint own = get_local_id(0);
    for (uint live = ITEMS; live > 1; live = (live + FAN - 1) / FAN) {
        const uint next = (live + FAN - 1) / FAN;
        if (own < live) {
            values[own] = total.value;
#ifdef ARGMAX
            places[own] = total.place;
#endif
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < next) {
            for (uint i = next; i < live; i += next) {
                state other = {values[own + i], 0};
#ifdef ARGMAX
                other.place = places[own + i];
#endif
                total = combine(total, other);
            }
        }
    }
    return total;
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void reduce(global const T *x, global OUT *out, uint length, uint span
#if defined(DOT)
            , global const T *y
#elif defined(ARGMAX)
            , global const uint *places, global uint *out_places
#endif
)
{
#ifndef DOT
    global const T *y = x;
#endif
#ifdef ARGMAX
    local uint shared_places[ITEMS];
#else
    global const uint *places = 0;
    local uint *shared_places = 0;
#endif
    local FOLD shared_values[ITEMS];
    const uint group = get_group_id(0), first = group * span;
    state total = fold_own_share(x, y, places, first, min(first + span, length));
    total = fold_group(total, shared_values, shared_places);
    if (get_local_id(0) == 0) {
        out[group] = (OUT)total.value;
#ifdef ARGMAX
        out_places[group] = total.place;
#endif
    }
}
