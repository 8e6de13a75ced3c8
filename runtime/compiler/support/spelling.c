#include "compiler/support/spelling.h"

#include <stdint.h>
#include <string.h>

enum { MAX_SUGGESTED_LENGTH = 48 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t costs[MAX_SUGGESTED_LENGTH + 1][MAX_SUGGESTED_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t cost = i + j;
            if (i && j)
                cost = least(least(costs[i - 1][j], costs[i][j - 1]) + 1,
                             costs[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = least(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = (uint8_t)cost;
        }
    }
    return costs[a_length][b_length];
}

void suggest(suggestion *search, const char *candidate)
{
    size_t wrong_length = strlen(search->wrong), length = strlen(candidate);
    if (wrong_length > MAX_SUGGESTED_LENGTH || length > MAX_SUGGESTED_LENGTH)
        return;
    size_t distance = edit_distance(search->wrong, wrong_length, candidate, length);
    if (distance && distance <= wrong_length / 3 &&
        (!search->best || distance < search->distance)) {
        search->best = candidate;
        search->distance = distance;
    }
}
