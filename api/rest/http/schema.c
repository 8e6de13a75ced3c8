/* As much of JSON Schema as the document's requests use. */
#include "api/rest/http/schema.h"

#include "api/rest/base/members.h"
#include "api/rest/base/settings.h"

#include <stdio.h>

/* The pattern goes on from the field's name. */
#define INVALID(why, field, pattern, ...)                                                          \
    FAIL(why, CAUSE_ARGUMENT, field, "%s " pattern, *(field) ? (field) : "the body", __VA_ARGS__)

json_t *schema_resolve(json_t *document, json_t *part)
{
    const char *path = text_at_or(part, "$ref", NULL);
    if (!path)
        return part;
    for (part = document; (path = strchr(path, '/'));) {
        path++;
        part = json_object_getn(part, path, strcspn(path, "/"));
    }
    return part;
}

static bool has_type(const json_t *schema, const json_t *value)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null"};
    return !json_object_get(schema, "type") ||
           member_is(schema, "type", names[json_typeof(value)]) ||
           (json_is_integer(value) && member_is(schema, "type", "number"));
}

/* The choices of a "oneOf" differ in type. Gives NULL if none has the value's. */
static json_t *choose(json_t *document, json_t *schema, const json_t *value)
{
    schema = schema_resolve(document, schema);
    const json_t *choices = json_object_get(schema, "oneOf");
    FOR_EACH_ITEM (choice, choices) {
        json_t *chosen = choose(document, choice, value);
        if (chosen)
            return chosen;
    }
    return !choices && has_type(schema, value) ? schema : NULL;
}

static bool check_range(const json_t *schema, const char *least, const char *most, double amount,
                        const char *unit, const char *field, fault *why)
{
    const char *verb = *unit ? "have" : "be";
    if (json_object_get(schema, least) && amount < number_at(schema, least))
        return INVALID(why, field, "must %s at least %g%s", verb, number_at(schema, least), unit);
    if (json_object_get(schema, most) && amount > number_at(schema, most))
        return INVALID(why, field, "must %s at most %g%s", verb, number_at(schema, most), unit);
    return true;
}

static bool check_text(const json_t *schema, const char *text, const char *field, fault *why)
{
    const json_t *choices = json_object_get(schema, "enum");
    if (choices && !list_has(choices, text)) {
        char known[200] = "";
        json_dumpb(choices, known, sizeof known - 1, 0);
        return INVALID(why, field, "must be one of %s", known);
    }
    size_t characters = 0;
    for (; *text; text++)
        characters += (*text & 0xc0) != 0x80;
    return check_range(schema, "minLength", "maxLength", (double)characters, " characters", field,
                       why);
}

static bool check_list(json_t *document, const json_t *schema, const json_t *list,
                       const char *field, fault *why)
{
    TRY(check_range(schema, "minItems", "maxItems", (double)json_array_size(list), " items", field,
                    why));
    FOR_EACH_ITEM (item, list) {
        char inner[sizeof why->field];
        snprintf(inner, sizeof inner, "%s[%zu]", field, item_index);
        TRY(schema_check(document, json_object_get(schema, "items"), item, inner, why));
    }
    return true;
}

static bool check_object(json_t *document, const json_t *schema, json_t *object, const char *field,
                         fault *why)
{
    char inner[sizeof why->field];
    const char *key, *dot = *field ? "." : "";
    json_t *value;
    json_object_foreach (object, key, value) {
        json_t *known = json_object_get(json_object_get(schema, "properties"), key);
        snprintf(inner, sizeof inner, "%s%s%s", field, dot, key);
        if (!known && json_is_false(json_object_get(schema, "additionalProperties")))
            return FAIL(why, CAUSE_ARGUMENT, inner, "this request has no member '%s'", inner);
        TRY(!known || schema_check(document, known, value, inner, why));
    }
    FOR_EACH_ITEM (required, json_object_get(schema, "required")) {
        snprintf(inner, sizeof inner, "%s%s%s", field, dot, json_string_value(required));
        if (!json_object_get(object, json_string_value(required)))
            return INVALID(why, inner, "%s", "is missing");
    }
    return true;
}

bool schema_check(json_t *document, json_t *schema, json_t *value, const char *field, fault *why)
{
    const json_t *chosen = choose(document, schema, value);
    if (!chosen) {
        const char *type = text_at(schema_resolve(document, schema), "type");
        return *type ? INVALID(why, field, "must be %s %s", strchr("aio", *type) ? "an" : "a", type)
                     : INVALID(why, field, "%s", "has the wrong type");
    }
    if (json_is_object(value))
        return check_object(document, chosen, value, field, why);
    if (json_is_array(value))
        return check_list(document, chosen, value, field, why);
    if (json_is_string(value))
        return check_text(chosen, json_string_value(value), field, why);
    return check_range(chosen, "minimum", "maximum", json_number_value(value), "", field, why);
}

/* This comes before parsing, so that the parser's recursion is bounded too. */
static bool is_too_deep(const char *text, size_t bytes)
{
    long depth = 0;
    bool is_quoted = false;
    for (size_t index = 0; index < bytes && depth <= MAX_JSON_DEPTH; index++) {
        char letter = text[index];
        is_quoted ^= letter == '"';
        if (is_quoted)
            index += letter == '\\';
        else
            depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    }
    return depth > MAX_JSON_DEPTH;
}

json_t *schema_parse(const encoded *body, fault *why)
{
    const char *text = body->head ? (const char *)body->head : "";
    size_t bytes = body->head_bytes;
    size_t mark = bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (is_too_deep(text, bytes)) {
        fault_set(why, CAUSE_TOO_LARGE, NULL, "JSON may nest at most %d deep", MAX_JSON_DEPTH);
        return NULL;
    }
    json_error_t error;
    json_t *value = json_loadb(text + mark, bytes - mark, JSON_REJECT_DUPLICATES, &error);
    if (!value)
        fault_set(why, CAUSE_MALFORMED, NULL,
                  "the body is not JSON in UTF-8: line %d, column %d: %s", error.line, error.column,
                  error.text);
    return value;
}
