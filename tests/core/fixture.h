/* What the core's tests share: a scratch folder for plugins and the cache, and short ways to make
 * things. Each test runs in its own process. */
#ifndef WEFT_TESTS_CORE_FIXTURE_H
#define WEFT_TESTS_CORE_FIXTURE_H

#include "tests/core/mock.h"
#include "tests/system.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

#define OK(call) check_status(call, WEFT_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define CONTAINS(whole, part) check_contains(whole, part, __FILE__, __LINE__)
void check_status(weft_status got, weft_status wanted, const char *words, const char *file,
                  int line);
void check_contains(const char *whole, const char *part, const char *file, int line);

/* The arguments of a launch, and their count. */
#define ARGS(...) (weft_arg[]){__VA_ARGS__}, COUNT_OF(((weft_arg[]){__VA_ARGS__}))
#define RANGE(items)                                                                               \
    (weft_range[])                                                                                 \
    {                                                                                              \
        weft_range_1d(items)                                                                       \
    }

#define CORE_SUITE(name) TestSuite(name, .init = set_up, .fini = tear_down, .timeout = 60)
void set_up(void);
void tear_down(void);

extern weft_context *context;
extern mock *gpu;   /* "gpu": its own memory and queues. */
extern mock *host;  /* "host": host memory and no queues. */
extern mock *plain; /* "plain": its own memory, and no queues, fills or copies. */
extern char logged[8192];
extern weft_preference preference; /* Of the next context. */

/* One device of each of those. */
extern const char *const every_device[3];

/* A path in the scratch folder, valid for the next few calls. */
const char *scratch(const char *name);
void write_file(const char *name, const void *data, size_t bytes);
void write_text(const char *name, const char *text);
/* Copies the first `limit` bytes of one of the tests' libraries into the scratch folder. */
void copy_library(const char *library, const char *name, size_t limit);

/* Puts another mock in the scratch folder as NAME.so, or NAME.dll. */
mock *add_mock(const char *name);

/* One with a single device, which hides the installed plugin of that name. */
mock *stand_in(const char *name, weft_backend backend);

/* These take effect in the next context. */
void use_host_memory(mock *changed);
void drop_queues(mock *changed);

/* Replaces `context`, and checks that the old one left nothing in the mocks. */
void new_context(void);
void end_context(void);

weft_queue *make_queue(const char *selector);
weft_program *make_program(const char *source);
const weft_kernel *make_kernel(const char *source);
weft_buffer *make_buffer(size_t bytes);
weft_buffer *slice_ints(weft_buffer *parent, size_t first, size_t count);
const weft_device *find_device(const char *selector);

/* Holds first, first + 1, ... */
weft_buffer *make_ints(size_t count, int first);
int read_int(weft_buffer *buffer, size_t index);
void expect_ints(weft_buffer *buffer, int first);

/* add(global int *x, int amount), and move(global int *to, global const int *from) */
extern const char add_source[], move_source[];

/* One work-item for each int of the buffer. */
weft_launch *make_add(weft_queue *queue, weft_buffer *buffer, int amount);
weft_launch *make_move(weft_queue *queue, weft_buffer *to, weft_buffer *from);

#endif
