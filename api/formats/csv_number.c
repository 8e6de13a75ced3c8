/* number: [sign] (digits { group digit digit digit } [mark digits] [exponent] | "nan" | "inf") */
#include "api/formats/csv_number.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define MINUS_SIGN "\xe2\x88\x92"
#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_NO_BREAK_SPACE "\xe2\x80\xaf"
#define TYPOGRAPHIC_APOSTROPHE "\xe2\x80\x99"

static bool accept(span *text, const char *token)
{
    if (text->at == text->end || tolower((unsigned char)*text->at) != (unsigned char)*token)
        return false;
    size_t bytes = strlen(token);
    if ((size_t)(text->end - text->at) < bytes || strncasecmp(text->at, token, bytes) != 0)
        return false;
    text->at += bytes;
    return true;
}

static size_t copy_digits(span *text, char **to)
{
    size_t count = 0;
    for (; text->at < text->end && isdigit((unsigned char)*text->at); count++)
        *(*to)++ = *text->at++;
    return count;
}

static void copy_sign(span *text, char **to)
{
    if (accept(text, "-") || accept(text, MINUS_SIGN))
        *(*to)++ = '-';
    else
        accept(text, "+");
}

static bool accept_group_mark(span *text, char decimal_mark)
{
    return accept(text, decimal_mark == '.' ? "," : ".") || accept(text, " ") ||
           accept(text, "'") || accept(text, NO_BREAK_SPACE) ||
           accept(text, NARROW_NO_BREAK_SPACE) || accept(text, TYPOGRAPHIC_APOSTROPHE);
}

static bool copy_finite(span *text, char decimal_mark, char **to)
{
    const char *first = text->at;
    size_t digits = copy_digits(text, to);
    bool may_group = digits >= 1 && digits <= 3 && *first != '0';
    bool grouped = false;
    for (; may_group && accept_group_mark(text, decimal_mark); grouped = true)
        if (copy_digits(text, to) != 3)
            return false;
    if (accept(text, decimal_mark == '.' ? "." : ",")) {
        *(*to)++ = '.';
        digits += copy_digits(text, to);
    }
    if (digits == 0 || grouped || !accept(text, "e"))
        return digits > 0;
    *(*to)++ = 'e';
    copy_sign(text, to);
    return copy_digits(text, to) > 0;
}

bool csv_number_respell(span cell, char decimal_mark, plain_number *plain)
{
    if ((size_t)(cell.end - cell.at) >= sizeof plain->text)
        return false;
    char *to = plain->text;
    copy_sign(&cell, &to);
    if (accept(&cell, "nan"))
        to = stpcpy(to, "nan");
    else if (accept(&cell, "infinity") || accept(&cell, "inf"))
        to = stpcpy(to, "inf");
    else if (!copy_finite(&cell, decimal_mark, &to))
        return false;
    *to = '\0';
    return cell.at == cell.end;
}
