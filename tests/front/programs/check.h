/* Each TEST is a kernel, run by one group of four work-items. `report` counts the checks that held,
 * and keeps the line of one that did not. `zero` is a 0 that no compiler can see through. */
#define TEST(name) kernel void name(global int *report, global int *scratch, int zero)

#define CHECK(...)                                                                                 \
    ((__VA_ARGS__) ? (void)atomic_inc(report) : (void)atomic_xchg(report + 1, __LINE__))

#define CHECK_ALL(a, ...) CHECK(all((a) == (__VA_ARGS__)))

/* Sixty-four words of global memory for this work-item alone. */
#define MINE (scratch + 64 * get_global_id(0))
