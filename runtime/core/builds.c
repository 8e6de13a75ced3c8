/* A source is built once with every feature, which gives the signatures. Extension macros and the
 * type of 0.5 depend on the device, so a device with fewer features gets a build of its own when it
 * is first used. */
#include "core/bundle.h"
#include "core/program.h"

#include <stdlib.h>
#include <string.h>

static void destroy_build(struct build *build)
{
    arena_free(&build->memory);
    free(build);
}

weft_status program_build(weft_program *program, weft_features features, const compiler_unit **unit)
{
    features &= LANGUAGE_FEATURES;
    struct build *build = program->builds;
    while (build && build->features != features)
        build = build->next;
    if (build) {
        *unit = &build->unit;
        return WEFT_OK;
    }
    build = calloc(1, sizeof *build);
    if (!build)
        return FAIL_MEMORY();
    front_request request = program->request;
    request.features = features | ~LANGUAGE_FEATURES;
    if (program->bundle) {
        request.source = bundle_source(program->bundle, request.features);
        request.source_bytes = strlen(request.source);
    }
    fenv_t saved = use_default_arithmetic();
    weft_status status =
        compiler_build(&build->memory, &request, program->optimizations, &build->unit);
    fesetenv(&saved);
    if (status != WEFT_OK) {
        error_set("%s", build->memory.message);
        destroy_build(build);
        return status;
    }
    build->features = features;
    build->next = program->builds;
    program->builds = build;
    *unit = &build->unit;
    return WEFT_OK;
}

void program_forget_builds(weft_program *program)
{
    for (struct build *build = program->builds, *next; build; build = next) {
        next = build->next;
        destroy_build(build);
    }
}

/* The application prepared its arguments for `expected`. */
static bool has_parameters(const front_kernel *signature, const weft_kernel *expected)
{
    if (signature->parameter_count != expected->parameter_count)
        return false;
    for (size_t i = 0; i < expected->parameter_count; i++) {
        const weft_parameter *a = &signature->parameters[i], *b = expected->parameters[i];
        if (a->kind != b->kind || a->type != b->type || a->bytes != b->bytes)
            return false;
    }
    return true;
}

/* Names the first of `lacking`, which is not empty. */
static const char *first_feature(weft_features lacking)
{
    return lacking == FRONT_FEATURE_LONG_ATOMICS ? "AtomicOperations on 64-bit values"
                                                 : weft_feature_name(lacking & -lacking);
}

weft_features target_usable_features(const weft_target *target)
{
    return ((target->features | compiler_emulated_features(target)) & ~FRONT_FEATURE_LONG_ATOMICS) |
           (target->traits & WEFT_TARGET_LONG_ATOMICS ? FRONT_FEATURE_LONG_ATOMICS : 0);
}

weft_status kernel_check_features(const compiler_kernel *facts, const char *target_name,
                                  weft_features features)
{
    weft_features lacking = facts->features & ~features;
    if (!lacking)
        return WEFT_OK;
    const char *place = facts->feature_places[__builtin_ctzll(lacking)];
    return FAIL(WEFT_ERROR_UNSUPPORTED, "%s%skernel '%s' needs %s, which %s does not have",
                place ? place : "", place ? ": " : "", facts->signature.name,
                first_feature(lacking), target_name);
}

static weft_status fail_different(const kernel *wanted, const char *target_name,
                                  weft_features features, const char *difference)
{
    error_set("kernel '%s' %s when its source is built for %s, which lacks", wanted->info.name,
              difference, target_name);
    const char *separator = "";
    for (weft_features lacking = LANGUAGE_FEATURES & ~features; lacking; lacking &= lacking - 1) {
        error_append("%s %s", separator, first_feature(lacking));
        separator = ",";
    }
    return WEFT_ERROR_UNSUPPORTED;
}

weft_status kernel_build_for(kernel *wanted, const char *target_name, const weft_target *target,
                             kernel_build *result)
{
    if (*wanted->info.refusal)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "%s", wanted->info.refusal);
    weft_features features = target_usable_features(target);
    weft_program *program = wanted->program;
    if (!program->request.source) {
        const compiler_unit *only = &program->builds->unit;
        size_t index = (size_t)(wanted - program->kernels);
        *result = (kernel_build){only, index, &only->kernels[index]};
        return WEFT_OK;
    }
    const compiler_unit *unit = NULL;
    pthread_mutex_lock(&program->lock);
    weft_status status = program_build(program, features, &unit);
    pthread_mutex_unlock(&program->lock);
    TRY(status);
    for (size_t i = 0; i < unit->kernel_count; i++) {
        const compiler_kernel *facts = &unit->kernels[i];
        if (strcmp(facts->signature.name, wanted->info.name) != 0)
            continue;
        if (facts->signature.refusal)
            return FAIL(WEFT_ERROR_UNSUPPORTED, "%s", facts->signature.refusal);
        TRY(kernel_check_features(facts, target_name, features));
        if (!has_parameters(&facts->signature, &wanted->info))
            return fail_different(wanted, target_name, features, "has other parameters");
        *result = (kernel_build){unit, i, facts};
        return WEFT_OK;
    }
    return fail_different(wanted, target_name, features, "does not exist");
}
