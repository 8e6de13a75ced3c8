/* The outcome of a run, for people and for scripts. */
#include "api/cli/results.h"

#include "api/formats/statistics.h"
#include "api/views/views.h"

#include <inttypes.h>

/* ---- Text ---- */

static void print_element(const array *values, size_t index)
{
    uint32_t lanes = values->element.lanes;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const void *value = array_scalar(values, index * lanes + lane);
        printf("%s%s",
               lane > 0    ? ", "
               : lanes > 1 ? "("
                           : "",
               scalar_print(values->element.type, value).text);
    }
    if (lanes > 1)
        putchar(')');
}

/* Prints all of a short array, and both ends of a long one. */
static void print_elements(const array *values)
{
    size_t count = array_length(values);
    size_t each_end = values->element.lanes == 1 ? 4 : 1;
    fputs("  [", stdout);
    for (size_t index = 0; index < count; index++) {
        if (index == each_end && count > 4 * each_end) {
            fputs(", ...", stdout);
            index = count - each_end;
        }
        fputs(index ? ", " : "", stdout);
        print_element(values, index);
    }
    puts("]");
}

static void print_buffer(const argument *item)
{
    const array *values = &item->values;
    weft_type type = values->element.type;
    summary facts = array_summarise(values);
    printf("%s: %s %s", item->parameter->name, shape_print(&values->shape).text,
           element_name(values->element).text);
    if (facts.numbers > 0)
        printf(", min %s, max %s, mean %.7g", scalar_print(type, &facts.minimum).text,
               scalar_print(type, &facts.maximum).text, facts.mean);
    if (facts.nans > 0)
        printf(", %zu NaN", facts.nans);
    putchar('\n');
    if (type != WEFT_TYPE_BYTES)
        print_elements(values);
}

void results_print_buffers(const arguments *all)
{
    for (size_t index = 0; index < all->count; index++)
        if (argument_is_written(&all->items[index]))
            print_buffer(&all->items[index]);
}

static void print_seconds(const char *before, double seconds)
{
    if (seconds < 1e-3)
        printf("%s%.1f us", before, seconds * 1e6);
    else if (seconds < 1)
        printf("%s%.2f ms", before, seconds * 1e3);
    else
        printf("%s%.2f s", before, seconds);
}

static void print_launch(const results *run)
{
    const weft_launch_info *launch = run->launch;
    if (run->range) {
        for (uint32_t axis = 0; axis < run->range->dimensions; axis++)
            printf("%s%" PRIu64, axis ? "," : " over ", run->range->global[axis]);
        fputs(" work-items", stdout);
    } else if (*launch->vendor_library) {
        printf(" in %s", launch->vendor_library);
    } else {
        printf(" in %" PRIu64 " launch%s", launch->launches, launch->launches == 1 ? "" : "es");
    }
    print_seconds(launch->is_cached ? ": compile (cached) " : ": compile ", run->compile_seconds);
    print_seconds(", transfer ", run->transfer_seconds);
}

/* The first that serves a step, or "". */
static const char *plan_vendor_library(const weft_plan_info *plan)
{
    for (size_t index = 0; index < plan->step_count; index++)
        if (*plan->steps[index]->vendor_library)
            return plan->steps[index]->vendor_library;
    return "";
}

static void print_plan(const weft_plan_info *plan)
{
    printf(" in %" PRIu64 " launch%s, with %" PRIu64 " bytes of temporaries", plan->launches,
           plan->launches == 1 ? "" : "es", plan->temporary_bytes);
    if (*plan_vendor_library(plan))
        printf(", using %s", plan_vendor_library(plan));
    print_seconds(": compile ", plan->compile_seconds);
}

void results_print(const results *run)
{
    const arguments *all = run->arguments;
    if (run->explain)
        fputs(run->explanation, stdout);
    for (const argument *item = all->items; item < all->items + all->count; item++)
        if (run->check->wanted && argument_is_written(item))
            printf("verified: '%s' matches the reference device within a tolerance of %g\n",
                   item->parameter->name, verify_tolerance(run->check, item));
    printf("%s ran on %s", all->kernel->name, run->device->id);
    if (run->plan)
        print_plan(run->plan);
    else
        print_launch(run);
    print_seconds(run->repeats ? ", min " : ", run ", run->min_seconds);
    if (run->repeats) {
        print_seconds(", median ", run->median_seconds);
        printf(" of %" PRIu64 " repeats", run->repeats);
    }
    putchar('\n');
}

/* ---- JSON ---- */

json_t *results_view_buffers(const arguments *all)
{
    json_t *list = json_array();
    for (size_t index = 0; index < all->count; index++)
        if (argument_is_written(&all->items[index]))
            list = view_append(
                list, view_array(all->items[index].parameter->name, &all->items[index].values));
    return list;
}

static json_t *view_verification(const results *run)
{
    const arguments *all = run->arguments;
    json_t *list = json_array();
    for (const argument *item = all->items; item < all->items + all->count; item++)
        if (argument_is_written(item))
            list = view_append(list, json_pack("{so sf}", "name", view_text(item->parameter->name),
                                               "tolerance", verify_tolerance(run->check, item)));
    return list;
}

static json_t *view_launch(const results *run)
{
    json_t *global = run->range ? json_array() : json_null();
    for (uint32_t axis = 0; run->range && axis < run->range->dimensions; axis++)
        global = view_append(global, json_integer((json_int_t)run->range->global[axis]));
    /* clang-format off */
    return json_pack("{so so sI sb}",
        "kernel", view_text(run->arguments->kernel->name),
        "global", global,
        "launches", (json_int_t)run->launch->launches,
        "cached", run->launch->is_cached);
    /* clang-format on */
}

static json_t *view_plan(const results *run)
{
    /* clang-format off */
    return json_pack("{so sI sI}",
        "pipeline", view_text(run->arguments->kernel->name),
        "launches", (json_int_t)run->plan->launches,
        "temporary_bytes", (json_int_t)run->plan->temporary_bytes);
    /* clang-format on */
}

static json_t *view_run(const results *run)
{
    const char *vendor = run->plan ? plan_vendor_library(run->plan) : run->launch->vendor_library;
    /* clang-format off */
    return json_pack("{so so sI s{sf sf sf sf} sO* sO* so* so*}",
        "device", view_text(run->device->id),
        "vendor_library", view_text(vendor),
        "repeats", (json_int_t)run->repeats,
        "seconds",
            "compile", run->compile_seconds,
            "transfer", run->transfer_seconds,
            "min", run->min_seconds,
            "median", run->median_seconds,
        "outputs", run->summaries,
        "printed", run->printed,
        "verified", run->check->wanted ? view_verification(run) : NULL,
        "explanation", run->explain ? view_text(run->explanation) : NULL);
    /* clang-format on */
}

json_t *results_view(const results *run)
{
    json_t *view = run->plan ? view_plan(run) : view_launch(run);
    if (json_object_update_new(view, view_run(run)) == 0)
        return view;
    json_decref(view);
    return NULL;
}
