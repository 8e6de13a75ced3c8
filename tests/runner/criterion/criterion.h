/* The part of Criterion's interface that Weft's tests use, for builds in which Criterion itself
 * cannot run. Each test has a process of its own. A message is a literal format and its values. */
#ifndef TESTS_RUNNER_CRITERION_CRITERION_H
#define TESTS_RUNNER_CRITERION_CRITERION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A test, or with no name and body, what the tests of a suite share. */
typedef struct runner_entry {
    const char *suite, *name;
    void (*body)(void);
    void (*init)(void), (*fini)(void);
    double timeout; /* In seconds. */
    struct runner_entry *next;
} runner_entry;

void runner_add(runner_entry *entry);

/* Any thread may call these. */
void runner_fail(const char *file, int line, const char *condition, const char *format, ...);
_Noreturn void runner_skip(const char *format, ...);
_Noreturn void runner_end_test(void);

#define RUNNER_ADD(function, ...)                                                                  \
    __attribute__((constructor)) static void function(void)                                        \
    {                                                                                              \
        static runner_entry entry = {__VA_ARGS__};                                                 \
        runner_add(&entry);                                                                        \
    }

#define TestSuite(group, ...)                                                                      \
    RUNNER_ADD(add_suite_##group, .suite = #group, __VA_ARGS__)                                    \
    static void add_suite_##group(void)

#define Test(group, title, ...)                                                                    \
    static void run_##group##_##title(void);                                                       \
    RUNNER_ADD(add_##group##_##title, .suite = #group, .name = #title,                             \
               .body = run_##group##_##title, __VA_ARGS__)                                         \
    static void run_##group##_##title(void)

#define cr_skip_test(...) runner_skip("" __VA_ARGS__)

/* A failed expectation lets the test go on, and a failed assertion ends it. */
#define cr_expect(condition, ...)                                                                  \
    ((condition) ? (void)0 : runner_fail(__FILE__, __LINE__, #condition, "" __VA_ARGS__))
#define cr_assert(condition, ...)                                                                  \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (runner_fail(__FILE__, __LINE__, #condition, "" __VA_ARGS__), runner_end_test()))

/* Gives 0 for equal texts, 1 for others, and -1 if either is NULL. */
int runner_compare_texts(const char *left, const char *right);
bool runner_are_close(double left, double right, double distance);

/* clang-format off */
#define cr_expect_fail(...)         cr_expect(false, __VA_ARGS__)
#define cr_expect_not(a, ...)       cr_expect(!(a), __VA_ARGS__)
#define cr_expect_null(a, ...)      cr_expect((a) == NULL, __VA_ARGS__)
#define cr_expect_not_null(a, ...)  cr_expect((a) != NULL, __VA_ARGS__)
#define cr_expect_eq(a, b, ...)     cr_expect((a) == (b), __VA_ARGS__)
#define cr_expect_neq(a, b, ...)    cr_expect((a) != (b), __VA_ARGS__)
#define cr_expect_lt(a, b, ...)     cr_expect((a) < (b), __VA_ARGS__)
#define cr_expect_leq(a, b, ...)    cr_expect((a) <= (b), __VA_ARGS__)
#define cr_expect_gt(a, b, ...)     cr_expect((a) > (b), __VA_ARGS__)
#define cr_expect_geq(a, b, ...)    cr_expect((a) >= (b), __VA_ARGS__)
#define cr_expect_str_eq(a, b, ...) cr_expect(runner_compare_texts(a, b) == 0, __VA_ARGS__)
#define cr_expect_str_neq(a, b, ...) cr_expect(runner_compare_texts(a, b) == 1, __VA_ARGS__)
#define cr_expect_str_empty(a, ...) cr_expect_str_eq(a, "", __VA_ARGS__)
#define cr_expect_arr_eq(a, b, bytes, ...) cr_expect(memcmp(a, b, bytes) == 0, __VA_ARGS__)
#define cr_expect_float_eq(a, b, by, ...)  cr_expect(runner_are_close(a, b, by), __VA_ARGS__)

#define cr_assert_fail(...)         cr_assert(false, __VA_ARGS__)
#define cr_assert_not(a, ...)       cr_assert(!(a), __VA_ARGS__)
#define cr_assert_null(a, ...)      cr_assert((a) == NULL, __VA_ARGS__)
#define cr_assert_not_null(a, ...)  cr_assert((a) != NULL, __VA_ARGS__)
#define cr_assert_eq(a, b, ...)     cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b, ...)    cr_assert((a) != (b), __VA_ARGS__)
#define cr_assert_lt(a, b, ...)     cr_assert((a) < (b), __VA_ARGS__)
#define cr_assert_leq(a, b, ...)    cr_assert((a) <= (b), __VA_ARGS__)
#define cr_assert_gt(a, b, ...)     cr_assert((a) > (b), __VA_ARGS__)
#define cr_assert_geq(a, b, ...)    cr_assert((a) >= (b), __VA_ARGS__)
#define cr_assert_str_eq(a, b, ...) cr_assert(runner_compare_texts(a, b) == 0, __VA_ARGS__)
#define cr_assert_str_neq(a, b, ...) cr_assert(runner_compare_texts(a, b) == 1, __VA_ARGS__)
#define cr_assert_str_empty(a, ...) cr_assert_str_eq(a, "", __VA_ARGS__)
#define cr_assert_arr_eq(a, b, bytes, ...) cr_assert(memcmp(a, b, bytes) == 0, __VA_ARGS__)
#define cr_assert_float_eq(a, b, by, ...)  cr_assert(runner_are_close(a, b, by), __VA_ARGS__)
/* clang-format on */

#endif
