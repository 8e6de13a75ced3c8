/* CSV tables of numbers. Decoding finds the separator, skips the headings, surveys the rows to
 * learn their shape and decimal mark, and then reads them. Whatever could be read in two ways gives
 * an error or a notice. */
#include "api/formats/csv_rows.h"
#include "api/formats/format.h"

#include <ctype.h>
#include <string.h>

/* A cell, for messages. */
typedef struct place {
    span text;
    size_t line; /* 0 for no cell. */
    size_t column;
} place;

#define PLACE_PATTERN "line %zu, column %zu: \"%.*s\""
#define PLACE_VALUES(cell) (cell).line, (cell).column, shown_bytes((cell).text), (cell).text.at

typedef struct table {
    char separator;
    csv_row heading; /* The last row above the numbers; its line is 0 if there is none. */
    csv_row body;    /* From the first row of numbers to the end. */
    size_t margin;   /* Empty columns at the left. */
    size_t rows;
    size_t columns;
    /* The first cell of each sort. */
    place needs_point;
    place needs_comma;
    place unclear_point; /* 1.234 */
    place unclear_comma; /* 1,234 */
    place zero_padded;   /* The 05 of 1,05. */
    bool has_fractions;  /* Or anything else that a number split at its comma would not have. */
} table;

static int shown_bytes(span text)
{
    return text.end - text.at < 40 ? (int)(text.end - text.at) : 40;
}

static size_t count_cells(span text, char separator)
{
    size_t count = 0;
    for (span cell; csv_next_cell(&text, separator, &cell);)
        count++;
    return count;
}

static size_t count_margin(span text, char separator)
{
    size_t count = 0;
    for (span cell; csv_next_cell(&text, separator, &cell) && cell.at == cell.end;)
        count++;
    return count;
}

/* ---- Headings ---- */

static size_t count_letters(span text)
{
    size_t count = 0;
    for (; text.at < text.end; text.at++)
        count += isalpha((unsigned char)*text.at) != 0;
    return count;
}

/* Whether a cell is a name, and not a number, a damaged number or a missing one. */
static bool is_label(span cell)
{
    plain_number plain;
    if (csv_number_respell(cell, '.', &plain) || csv_is_placeholder(cell) || *cell.at == '#')
        return false;
    size_t letters = count_letters(cell);
    if (!span_has(cell, CSV_DIGITS))
        return letters > 0 || (unsigned char)*cell.at > '~' || cell.end - cell.at > 2;
    /* "2024 results" is a title, but "12 kg" is a value. */
    return isalpha((unsigned char)*cell.at) || letters >= 3;
}

static bool is_heading(span text, char separator)
{
    bool has_label = false;
    /* Blanks do not split a title, and a row of units may have a dash for none. */
    for (span cell; csv_next_cell(&text, separator == ' ' ? '\0' : separator, &cell);) {
        if (cell.at == cell.end || (cell.at + 1 == cell.end && *cell.at == '-'))
            continue;
        if (!is_label(cell))
            return false;
        has_label = true;
    }
    return has_label;
}

/* In a single column, a blank row is saved as "", and so is a missing value. */
static bool is_gap_above_heading(csv_row row, csv_row rest, char separator)
{
    enum { MOST_ROWS = 16 }; /* Or a file of them would take quadratic time. */
    for (int count = 0; count_margin(row.text, separator) == count_cells(row.text, separator);
         count++) {
        if (count == MOST_ROWS || !csv_next_row(&rest, &row))
            return false;
        if (is_heading(row.text, separator))
            return true;
    }
    return false;
}

static bool skip_headings(table *sheet, report *outcome)
{
    csv_row rest = sheet->body;
    for (csv_row row; csv_next_row(&rest, &row); sheet->body = rest) {
        if (is_gap_above_heading(row, rest, sheet->separator))
            continue;
        if (!is_heading(row.text, sheet->separator)) {
            size_t cells = count_cells(row.text, sheet->separator);
            sheet->margin = count_margin(row.text, sheet->separator);
            if (sheet->margin == cells)
                sheet->margin = 0;
            sheet->columns = cells - sheet->margin;
            return true;
        }
        /* A row with no Latin letters may be numbers in another script. */
        if (span_has(row.text, CSV_DIGITS) || count_letters(row.text) == 0)
            report_notice(outcome, "line %zu was skipped as a heading: \"%.*s\"", row.line,
                          shown_bytes(row.text), row.text.at);
        sheet->heading = row;
    }
    return REPORT_FAILURE(outcome, "the file has no rows of numbers");
}

/* ---- The survey ---- */

static void note_first(place *first, place cell)
{
    if (first->line == 0)
        *first = cell;
}

static bool survey_cell(table *sheet, place cell, report *outcome)
{
    span text = cell.text;
    if (text.at == text.end)
        return REPORT_FAILURE(
            outcome, "line %zu, column %zu is empty; fill it in, write nan, or remove the line",
            cell.line, cell.column);
    plain_number plain;
    bool with_point = csv_number_respell(text, '.', &plain);
    bool with_comma = csv_number_respell(text, ',', &plain);
    if (!with_point && !with_comma)
        return REPORT_FAILURE(outcome,
                              PLACE_PATTERN " is not a number; correct it, remove its column, or "
                                            "start the line with # to leave it out",
                              PLACE_VALUES(cell));
    if (with_point != with_comma)
        note_first(with_point ? &sheet->needs_point : &sheet->needs_comma, cell);
    else if (span_has(text, ".,"))
        note_first(span_has(text, ".") ? &sheet->unclear_point : &sheet->unclear_comma, cell);

    bool later = cell.column > sheet->margin + 1;
    sheet->has_fractions |= later && (span_has(text, ".,n") || !isdigit((unsigned char)*text.at) ||
                                      text.at[-1] != sheet->separator);
    if (later && text.end - text.at > 1 && text.at[0] == '0' && isdigit((unsigned char)text.at[1]))
        note_first(&sheet->zero_padded, cell);
    return true;
}

static bool survey_row(table *sheet, csv_row row, report *outcome)
{
    place cell = {.line = row.line};
    while (csv_next_cell(&row.text, sheet->separator, &cell.text)) {
        if (++cell.column > sheet->margin) {
            if (!survey_cell(sheet, cell, outcome))
                return false;
        } else if (cell.text.at < cell.text.end) {
            return REPORT_FAILURE(outcome,
                                  PLACE_PATTERN " is below an empty cell; fill that in, or remove "
                                                "the header and the row labels",
                                  PLACE_VALUES(cell));
        }
    }
    if (cell.column != sheet->margin + sheet->columns)
        return REPORT_FAILURE(outcome,
                              "line %zu has %zu columns, but the rows above have %zu; fill in "
                              "what is missing, and quote numbers that have commas",
                              row.line, cell.column, sheet->margin + sheet->columns);
    sheet->rows++;
    return true;
}

/* Whether the separator may really be a mark within numbers, as in "1,5" or "12 000". */
static bool check_separator(const table *sheet, element kind, report *outcome)
{
    static const char fix[] = "quote the numbers, or name each column in a header";
    size_t named = sheet->heading.line ? count_cells(sheet->heading.text, sheet->separator) : 0;
    if (named == sheet->margin + sheet->columns) {
        if (count_margin(sheet->heading.text, sheet->separator) > sheet->margin)
            return REPORT_FAILURE(outcome,
                                  "line %zu gives the first column no name, so it may be a row "
                                  "index; remove it (index=False in pandas), or name it",
                                  sheet->heading.line);
        return true;
    }
    if (named > sheet->margin + sheet->columns && sheet->separator != ' ')
        report_notice(outcome, "line %zu names %zu columns, but only %zu have numbers",
                      sheet->heading.line, named, sheet->columns);
    if ((sheet->separator != ',' && sheet->separator != ' ') || sheet->has_fractions)
        return true;
    if (sheet->zero_padded.line)
        return REPORT_FAILURE(outcome, PLACE_PATTERN " may be the end of the number before it; %s",
                              PLACE_VALUES(sheet->zero_padded), fix);
    if (sheet->separator != ',' || !scalar_is_float(kind.type))
        return true;
    if (named > 0 && 2 * named == sheet->columns)
        return REPORT_FAILURE(outcome,
                              "the rows have twice as many columns as line %zu has names, so their "
                              "commas may be decimal marks; %s",
                              sheet->heading.line, fix);
    if (sheet->columns == 2 && kind.lanes != 2)
        report_notice(outcome, "read as two columns; if its commas are decimal marks, quote the "
                               "numbers");
    return true;
}

static bool choose_decimal_mark(const table *sheet, element kind, char *mark, report *outcome)
{
    *mark = sheet->needs_comma.line ? ',' : '.';
    if (sheet->needs_comma.line && sheet->needs_point.line)
        return REPORT_FAILURE(outcome,
                              PLACE_PATTERN " has a decimal comma, but " PLACE_PATTERN
                                            " has a decimal point; use one of them throughout",
                              PLACE_VALUES(sheet->needs_comma), PLACE_VALUES(sheet->needs_point));
    if (sheet->needs_comma.line || sheet->needs_point.line)
        return true;
    if (sheet->unclear_comma.line)
        return REPORT_FAILURE(outcome,
                              PLACE_PATTERN " may have a decimal comma or a thousands separator; "
                                            "use a decimal point, or no separator",
                              PLACE_VALUES(sheet->unclear_comma));
    /* A point marks thousands where semicolons are the custom, and is suspect in whole numbers. */
    if (sheet->unclear_point.line && (sheet->separator == ';' || !scalar_is_float(kind.type)))
        return REPORT_FAILURE(outcome,
                              PLACE_PATTERN " may have a decimal point or a thousands separator; "
                                            "add a 0 if it is decimal, or else remove it",
                              PLACE_VALUES(sheet->unclear_point));
    return true;
}

/* ---- Decoding and encoding ---- */

static bool read_cells(const table *sheet, char mark, array *values, report *outcome)
{
    weft_type type = values->element.type;
    size_t index = 0;
    csv_row rest = sheet->body;
    for (csv_row row; csv_next_row(&rest, &row);) {
        place cell = {.line = row.line};
        while (csv_next_cell(&row.text, sheet->separator, &cell.text)) {
            plain_number plain;
            if (++cell.column <= sheet->margin)
                continue;
            if (!csv_number_respell(cell.text, mark, &plain) ||
                scalar_parse(type, array_scalar(values, index++), plain.text) > SCALAR_ROUNDED)
                return REPORT_FAILURE(outcome, PLACE_PATTERN " does not fit %s (%s)",
                                      PLACE_VALUES(cell), scalar_name(type), scalar_range(type));
        }
    }
    return true;
}

static bool csv_decode(block *file, element kind, array *values, report *outcome)
{
    if (!format_check_numbers(kind, outcome))
        return false;
    if (memchr(file->data, '\0', file->bytes))
        return REPORT_FAILURE(outcome, "this is UTF-16 or binary data; save it as CSV in UTF-8");
    span text = {(const char *)file->data, (const char *)file->data + file->bytes};
    if (file->bytes >= 3 && memcmp(text.at, "\xef\xbb\xbf", 3) == 0)
        text.at += 3;

    table sheet = {.body = {text, 1}};
    sheet.separator = csv_find_separator(sheet.body);
    if (!skip_headings(&sheet, outcome))
        return false;
    csv_row rest = sheet.body;
    for (csv_row row; csv_next_row(&rest, &row);)
        if (!survey_row(&sheet, row, outcome))
            return false;

    char mark;
    shape extent = {2, {sheet.rows, sheet.columns}};
    if (sheet.rows == 1 || sheet.columns == 1)
        extent = (shape){1, {sheet.rows * sheet.columns}};
    return check_separator(&sheet, kind, outcome) &&
           choose_decimal_mark(&sheet, kind, &mark, outcome) &&
           array_create(values, element_of_scalar(kind.type), &extent, outcome) &&
           read_cells(&sheet, mark, values, outcome) && array_convert(values, kind, outcome);
}

static bool csv_encode(const array *values, encoded *file, report *outcome)
{
    shape extent = array_scalar_shape(values);
    size_t columns = extent.rank > 1 ? extent.axes[extent.rank - 1] : values->element.lanes;
    for (size_t index = 0, count = shape_count(&extent); index < count; index++) {
        scalar_text cell = scalar_print(values->element.type, array_scalar(values, index));
        size_t bytes = strlen(cell.text);
        cell.text[bytes] = (index + 1) % columns ? ',' : '\n';
        if (!encoded_append(file, cell.text, bytes + 1, outcome))
            return false;
    }
    return true;
}

const format format_csv = {".csv", csv_decode, format_accepts_numbers, csv_encode};
