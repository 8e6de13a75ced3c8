#include "platform/paths.h"

#include <string.h>

static bool is_separator(char character)
{
    return character && strchr(PLATFORM_SEPARATORS, character);
}

static size_t drive_length(const char *path)
{
    char letter = (char)(path[0] | ('a' - 'A'));
    return letter >= 'a' && letter <= 'z' && path[1] == ':' && PLATFORM_IS_WINDOWS ? 2 : 0;
}

/* On Windows, "\name" depends on the current drive, and "C:name" on that drive's folder. */
bool platform_is_absolute(const char *path)
{
    size_t drive = drive_length(path);
    return is_separator(path[drive]) && (!PLATFORM_IS_WINDOWS || drive || is_separator(path[1]));
}

bool platform_is_rooted(const char *path)
{
    return is_separator(*path) || drive_length(path);
}

size_t platform_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > drive_length(path) && !is_separator(path[length - 1]))
        length--;
    return length;
}
