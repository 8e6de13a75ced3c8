/* A target gives one input to a parser, and aborts if a promise is broken. libfuzzer.c drives it in
 * a search for faults, and replay.c over files. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <weft/weft.h>

typedef struct fuzz_target {
    const char *name;
    void (*run)(const uint8_t *data, size_t bytes);
    bool is_text;
} fuzz_target;

/* Those of this program, ending with a zeroed one. */
extern const fuzz_target fuzz_targets[];

/* The one that $FUZZ_TARGET names. */
const fuzz_target *fuzz_chosen_target(void);

_Noreturn void fuzz_fail(const char *promise, const char *detail, const char *file, int line);
#define PROMISE(condition, detail)                                                                 \
    ((condition) ? (void)0 : fuzz_fail(#condition, detail, __FILE__, __LINE__))

/* Whether a call succeeded. It may refuse its input, but with a message, and not as Weft's fault.
 */
bool fuzz_accepted(weft_status status);

/* One for the whole process, with no cache and no device but `reference`. */
weft_context *fuzz_context(void);

/* A copy with a zero byte after it, to be freed. */
char *fuzz_text(const uint8_t *data, size_t bytes);

#endif
