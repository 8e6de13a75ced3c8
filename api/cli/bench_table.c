/* A benchmark's results, and a comparison, as tables that fit in 100 columns. */
#include "api/benchmark/document.h"
#include "api/cli/bench.h"

#include <math.h>
#include <string.h>

#define WIDE_SPREAD 0.2

/* ---- Cells. Each is "-" for NaN. ---- */

typedef struct cell {
    char text[48];
} cell;

/* Three significant digits, and no exponent. */
static cell digits(double value, const char *suffix, const char *unit)
{
    cell made = {"-"};
    int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.09995 ? 2 : 4;
    if (!isnan(value))
        snprintf(made.text, sizeof made.text, "%.*f%s%s", decimals, value, suffix, unit);
    return made;
}

static cell quantity(double value, const char *unit)
{
    static const char *const prefixes[] = {" n", " u", " m", " ", " k", " M", " G", " T", " P"};
    enum { PLAIN = 3, LAST = sizeof prefixes / sizeof *prefixes - 1 };
    size_t prefix = PLAIN;
    for (; value > 0 && value < 0.9995 && prefix > 0; prefix--)
        value *= 1000;
    for (; value >= 999.5 && prefix < LAST && strcmp(unit, "s") != 0; prefix++)
        value /= 1000;
    return value == 0 ? (cell){"none"} : digits(value, prefixes[prefix], unit);
}

static cell percentage(double share)
{
    cell made = {"-"};
    if (!isnan(share))
        snprintf(made.text, sizeof made.text, "%.*f%%", share < 0.0995, 100 * share);
    return made;
}

static cell times(double ratio)
{
    return digits(ratio, "x", "");
}

/* A device that wins at the smallest size might win at smaller ones. */
static cell break_even(const weft_measurement *measured, double elements)
{
    cell made = {"not reached"};
    if (isfinite(elements))
        snprintf(made.text, sizeof made.text, "%s%.0f",
                 elements == (double)measured->curve[0]->elements ? "<= " : "", elements);
    return made;
}

/* ---- Results ---- */

static void print_ceiling(const weft_measurement *measured)
{
    printf("%-20s%13s%8s\n", measured->problem, quantity(measured->value, measured->unit).text,
           percentage(measured->spread).text);
}

static void print_workload(const weft_measurement *measured)
{
    printf("%-20s%13s%8s%10s%8s%s%s\n", measured->problem,
           quantity(measured->value, measured->unit).text, percentage(measured->spread).text,
           quantity(measured->seconds, "s").text, percentage(measured->ceiling_share).text,
           measured->ceiling[0] ? " of " : "", measured->ceiling);
}

static void print_against_scalar(const weft_measurement *measured)
{
    printf("%9s%12s%12s%12s%11s%11s\n", times(measured->speedup).text,
           break_even(measured, measured->break_even).text,
           times(measured->speedup_with_transfers).text,
           break_even(measured, measured->break_even_with_transfers).text,
           quantity(measured->transfer_seconds, "s").text,
           quantity(measured->compile_seconds, "s").text);
}

typedef struct table {
    const char *heading;
    void (*print_row)(const weft_measurement *measured);
    bool has_ceilings, lists_unmeasured;
} table;

static const table tables[] = {
    {"  Ceiling            Problem                    Result  Spread", print_ceiling, true, true},
    {"  Workload           Problem                      Rate  Spread       Run   Share",
     print_workload, false, true},
    {"                        Data on the device          With transfers\n"
     "  Against scalar C    Speed-up  Break-even    Speed-up  Break-even   Transfer    Compile",
     print_against_scalar, false, false},
};

static void print_table(const table *form, const weft_benchmark *run)
{
    size_t rows = 0;
    for (size_t index = 0; index < run->measurement_count; index++) {
        const weft_measurement *measured = run->measurements[index];
        bool has_figures = measured->outcome == WEFT_OUTCOME_MEASURED;
        if (measured->is_ceiling != form->has_ceilings || !(has_figures || form->lists_unmeasured))
            continue;
        if (rows++ == 0)
            printf("\n%s\n", form->heading);
        printf("  %-19s", measured->name);
        if (has_figures)
            form->print_row(measured);
        else
            printf("%s: %s\n", measured->outcome == WEFT_OUTCOME_FAILED ? "FAILED" : "skipped",
                   measured->reason);
    }
}

static void print_notes(const weft_benchmark *run)
{
    putchar('\n');
    size_t steady = 0, unsteady = 0;
    for (size_t index = 0; index < run->measurement_count; index++) {
        const weft_measurement *measured = run->measurements[index];
        steady += measured->spread <= WIDE_SPREAD;
        unsteady += measured->spread > WIDE_SPREAD;
        if (measured->outcome == WEFT_OUTCOME_MEASURED && measured->reason[0])
            printf("  %s: %s.\n", measured->name, measured->reason);
        if (measured->vendor_library[0])
            printf("  %s: run by %s.\n", measured->name, measured->vendor_library);
    }
    if (unsteady > steady)
        printf("  Most spreads are over %.0f%%: the machine may be busy.\n", 100 * WIDE_SPREAD);
    printf("  Took %.1f s. The profile that auto uses was %s.\n", run->seconds,
           run->refreshed_profile ? "refreshed" : "left as it is");
}

void bench_print_results(const weft_benchmark *run)
{
    const weft_device *device = run->device;
    printf("%s: %s%s\n", device->id, device->name, device->is_software ? " (software)" : "");
    for (size_t index = 0; index < sizeof tables / sizeof *tables; index++)
        print_table(&tables[index], run);
    print_notes(run);
}

/* ---- Comparisons ---- */

/* A saved file's text must not steer the terminal. */
static void print_member(const char *before, const json_t *object, const char *key)
{
    fputs(before, stdout);
    for (const char *text = member_text(object, key); *text; text++)
        putchar((unsigned char)*text < ' ' || *text == '\x7f' ? '?' : *text);
}

static void print_change(const json_t *change)
{
    const char *unit = member_text(change, "unit"), *verdict = member_text(change, "verdict");
    double before = member_number(change, "before"), after = member_number(change, "after");
    double ratio = member_number(change, "ratio");
    if (isnan(before) && isnan(after))
        return;
    printf("  %-19s%13s%15s  ", member_text(change, "name"), quantity(before, unit).text,
           quantity(after, unit).text);
    if (isnan(ratio))
        printf("not compared: %s\n", member_text(change, "reason"));
    else if (strcmp(verdict, "tie") == 0)
        printf("tie, within %s\n", percentage(member_number(change, "margin")).text);
    else
        printf("%s %s\n", times(fmax(ratio, 1 / ratio)).text, verdict);
}

static void print_pair(const json_t *pair)
{
    const json_t *before = json_object_get(pair, "before");
    print_member("\n  ", json_object_get(pair, "after"), "id");
    if (json_is_null(before)) {
        puts(" is not in the saved run.");
        return;
    }
    print_member(" against ", before, "id");
    print_member(": ", before, "name");
    printf("\n  %-19s%13s%15s\n", "Measurement", "Before", "Now");
    const json_t *changes = json_object_get(pair, "measurements");
    for (size_t index = 0; index < json_array_size(changes); index++)
        print_change(json_array_get(changes, index));
}

void bench_print_comparison(const json_t *comparison)
{
    const json_t *before = json_object_get(comparison, "before");
    print_member("\nCompared with the run of ", before, "time");
    print_member(" on ", before, "host");
    print_member(", by Weft ", before, "weft");
    putchar('\n');
    const json_t *pairs = json_object_get(comparison, "devices");
    for (size_t index = 0; index < json_array_size(pairs); index++)
        print_pair(json_array_get(pairs, index));
}
