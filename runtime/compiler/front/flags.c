/* The start of a compilation: its state, and the options of OpenCL's clBuildProgram(). */
#include "compiler/front/preprocessor.h"

#include <string.h>

/* These allow what Weft never does, or ask for what it always does. */
static const char *const flags_without_effect[] = {"-cl-denorms-are-zero", "-cl-finite-math-only",
                                                   "-cl-kernel-arg-info",  "-cl-mad-enable",
                                                   "-cl-no-signed-zeros",  "-cl-strict-aliasing"};

static bool is(const char *flag, const char *spelling)
{
    return strcmp(flag, spelling) == 0;
}

static void add_directive(compilation *state, const char *flag, const char *value)
{
    text *directives = &state->private_state->flag_directives;
    if (strpbrk(value, "\r\n") || value[strlen(value) - 1] == '\\')
        arena_fail(state->memory, WEFT_ERROR_ARGUMENT,
                   "the value of the flag '-%c%s' must be one whole line", flag[1], value);
    int name_length = (int)strcspn(value, "=");
    if (flag[1] == 'U')
        text_print(directives, "#undef %s\n", value);
    else
        text_print(directives, "#define %.*s %s\n", name_length, value,
                   value[name_length] ? value + name_length + 1 : "1");
}

/* Reads -D, -U or -I, whose value may be the next flag. Returns the last flag that it used. */
static const char *const *read_valued_flag(compilation *state, const char *const *flags)
{
    const char *flag = *flags;
    const char *value = flag[2] ? flag + 2 : *++flags;
    while (value && *value == ' ')
        value++;
    if (!value || !*value)
        arena_fail(state->memory, WEFT_ERROR_ARGUMENT, "the flag '%.2s' needs %s", flag,
                   flag[1] == 'I' ? "a folder" : "a macro's name");
    if (flag[1] == 'I')
        LIST_PUSH(state->memory, &state->private_state->include_folders, value);
    else
        add_directive(state, flag, value);
    return flags;
}

static bool read_switch(compilation *state, const char *flag)
{
    front_flags *flags = &state->flags;
    for (size_t i = 0; i < COUNT_OF(flags_without_effect); i++) {
        if (is(flag, flags_without_effect[i]))
            return true;
    }
    if (is(flag, "-w"))
        flags->no_warnings = true;
    else if (is(flag, "-Werror"))
        flags->warnings_are_errors = true;
    else if (is(flag, "-cl-single-precision-constant"))
        flags->single_precision_constant = true;
    else if (is(flag, "-cl-fp32-correctly-rounded-divide-sqrt"))
        state->module->exact_division = true;
    else if (is(flag, "-cl-opt-disable"))
        flags->no_optimization = true;
    else if (is(flag, "-cl-unsafe-math-optimizations"))
        flags->relaxed_math = true;
    else if (is(flag, "-cl-fast-relaxed-math"))
        flags->relaxed_math = state->private_state->fast_relaxed_math = true;
    else if (is(flag, "-cl-std=CL1.0") || is(flag, "-cl-std=CL1.1") || is(flag, "-cl-std=CL1.2"))
        state->private_state->language_version = 100 + 10 * (flag[strlen(flag) - 1] - '0');
    else
        return false;
    return true;
}

static void ignore_flag(compilation *state, const char *flag)
{
    const char *reason = "OpenCL 1.2 has no such flag";
    /* Many kernels that are built as a later version use nothing of it. */
    if (is(flag, "-cl-std=CL2.0") || is(flag, "-cl-std=CL3.0"))
        reason = "the language is OpenCL C 1.2";
    else if (strncmp(flag, "-cl-std=", strlen("-cl-std=")) == 0)
        arena_fail(state->memory, WEFT_ERROR_ARGUMENT,
                   "'%s' names no version of OpenCL C; Weft's is -cl-std=CL1.2", flag);
    front_warning(state, NO_LOCATION, "the flag '%s' is ignored: %s", flag, reason);
}

static void read_flags(compilation *state, const char *const *flags)
{
    LIST(const char *) unknown = {0};
    for (; flags && *flags; flags++) {
        const char *flag = *flags;
        if (flag[0] != '-')
            arena_fail(state->memory, WEFT_ERROR_ARGUMENT,
                       "'%s' is not a compiler flag: those start with '-'", flag);
        if (flag[1] == 'D' || flag[1] == 'U' || flag[1] == 'I')
            flags = read_valued_flag(state, flags);
        else if (strchr(flag, ' '))
            arena_fail(state->memory, WEFT_ERROR_ARGUMENT,
                       "'%s' holds several compiler flags: give each as a string of its own", flag);
        else if (!read_switch(state, flag))
            LIST_PUSH(state->memory, &unknown, flag);
    }
    /* Only now is it known whether warnings are wanted. */
    for (size_t i = 0; i < unknown.count; i++)
        ignore_flag(state, unknown.items[i]);
}

compilation *compilation_create(arena *memory, const front_request *request)
{
    compilation *state = ARENA_NEW(memory, compilation);
    state->memory = memory;
    state->request = request;
    state->module = ir_module_create(memory);
    state->warnings.memory = memory;
    text_append(&state->warnings, "", 0);
    state->private_state = ARENA_NEW(memory, compilation_private);
    state->private_state->flag_directives.memory = memory;
    state->private_state->language_version = 120;
    lexer_index_punctuators(state->private_state);
    read_flags(state, request->flags);
    return state;
}
