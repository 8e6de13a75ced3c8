/* The dashboard's files, which anyone may read. */
#include "api/rest/routes/routes.h"

#include "api/rest/base/files.h"
#include "api/rest/base/members.h"
#include "api/rest/built.h"

#include <stdlib.h>

enum { MOST_FILE_BYTES = 16 << 20 };

/* Gives NULL for a name that is not to be served, such as one that leaves the folder. */
static const char *media_type(const char *name)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".json", "application/json"},
        {".cl", "text/plain; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
    };
    const char *ending = strrchr(name, '.');
    if (!ending || name[strspn(name, plain)] || name[0] == '.' || strstr(name, "/."))
        return NULL;
    for (size_t index = 0; index < sizeof types / sizeof *types; index++)
        if (strcmp(ending, types[index][0]) == 0)
            return types[index][1];
    return NULL;
}

bool get_file(exchange *call, fault *why)
{
    const char *name = text_at_or(call->parameters, "file", "index.html");
    const char *type = media_type(name);
    char *path = platform_format("%s/%s", call->service->web_folder, name);
    encoded file = {0};
    TRY(MADE(path, why));
    bool is_elsewhere = strcmp(name, "chart.js") == 0 && !platform_exists(path);
    bool is_read =
        type && file_read(is_elsewhere ? chart_script_path : path, MOST_FILE_BYTES, &file, why);
    free(path);
    if (is_read)
        return answer_bytes(call, type, file.head, file.head_bytes, why);
    encoded_free(&file);
    return FAIL(why, CAUSE_NOT_FOUND, NULL, "the dashboard has no file '%s'", name);
}
