/* One table declares each setting, for the command line, the file, the help and the API. */
#include "api/rest/base/settings.h"

#include "api/rest/base/files.h"
#include "api/rest/base/members.h"
#include "platform/daemon.h"
#include "platform/environment.h"

#include <ctype.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum setting_kind { SWITCH, TEXT, LIST, COUNT, BYTES, REAL } setting_kind;

typedef struct setting {
    const char *name;
    const char *value; /* What the help calls it. */
    setting_kind kind;
    size_t offset;
    const char *preset;
    double least, most;
    const char *help;
} setting;

#define USUAL_STATE                                                                                \
    PLATFORM_PICK("~/.local/state/weft", "~/Library/Application Support/weft",                     \
                  "%LOCALAPPDATA%/weft/state")
#define AT(field) offsetof(settings, field)

/* SQLite holds no value of 10^9 bytes, which bounds max-data. */
/* clang-format off */
static const setting known[] = {
    {"config", "FILE", TEXT, AT(config), .help = "Read settings from lines of NAME = VALUE"},
    {"listen", "HOST:PORT", TEXT, AT(listen), "127.0.0.1:7470", .help = "Where to serve"},
    {"state-dir", "DIR", TEXT, AT(state_dir),
     .help = "For the database and tokens (default: " USUAL_STATE ")"},
    {"allow-jobs", "", SWITCH, AT(allow_jobs), .help = "Let the admin token run code on devices"},
    {"print-link", "", SWITCH, AT(print_link), .help = "Print a link that signs in as admin"},
    {"metrics-listen", "HOST:PORT", TEXT, AT(metrics_listen),
     .help = "Also serve /metrics alone there, with no token"},
    {"admin-token-file", "FILE", TEXT, AT(admin_token_file), .help = "In place of DIR/admin.token"},
    {"viewer-token-file", "FILE", TEXT, AT(viewer_token_file),
     .help = "In place of DIR/viewer.token"},
    {"tls-certificate", "FILE", TEXT, AT(tls_certificate), .help = "Serve HTTPS, with this PEM chain"},
    {"tls-key", "FILE", TEXT, AT(tls_key), .help = "Its private key"},
    {"allow-plain-http", "", SWITCH, AT(allow_plain_http),
     .help = "Serve other machines without TLS"},
    {"allow-host", "NAME", LIST, AT(allowed_hosts),
     .help = "Accept this name in Host and Origin; may be repeated"},
    {"workers", "N", COUNT, AT(workers), "2", 1, 64, "Jobs that run at once"},
    {"max-connections", "N", COUNT, AT(max_connections), "256", 1, 10000, "For each listener"},
    {"max-queue", "N", COUNT, AT(max_queue), "64", 1, 100000, "Jobs and benchmarks that wait"},
    {"max-body", "BYTES", BYTES, AT(max_body), "4M", 1024, 64 << 20, "Of a JSON request"},
    {"max-source", "BYTES", BYTES, AT(max_source), "1M", 1, 16 << 20, "Of a source file"},
    {"max-data", "BYTES", BYTES, AT(max_data), "256M", 1, 900 << 20,
     "Of an upload, or of a job's outputs"},
    {"max-storage", "BYTES", BYTES, AT(max_storage), "1G", 1, 1e15, "Of all that is stored"},
    {"max-job-memory", "BYTES", BYTES, AT(max_job_memory), "2G", 64 << 20, 1e15,
     "Resident in one worker"},
    {"max-job-seconds", "S", REAL, AT(max_job_seconds), "60", 0.01, 1e7,
     "For a job, or for compiling"},
    {"keep-jobs", "N", COUNT, AT(keep_jobs), "1000", 1, 1e6,
     "Finished jobs to keep, and as many benchmarks"},
    {"keep-days", "DAYS", REAL, AT(keep_days), "7", 0.00001, 1e5, "To keep a finished job"},
    {"probe-seconds", "S", REAL, AT(probe_seconds), "15", 0.1, 600, "For a plugin to start"},
    {"sample-seconds", "S", REAL, AT(sample_seconds), "2", 0.05, 3600,
     "Between readings of the sensors"},
    {"drain-seconds", "S", REAL, AT(drain_seconds), "30", 0, 1e7,
     "For jobs to finish at " PLATFORM_STOP_NAME},
};
/* clang-format on */

#define FOR_EACH_SETTING(entry)                                                                    \
    for (const setting *(entry) = known; (entry) < known + sizeof known / sizeof *known; (entry)++)
#define FIELD(type, self, entry) (*(type *)((char *)(self) + (entry)->offset))
#define WRONG(why, ...) FAIL(why, CAUSE_ARGUMENT, NULL, __VA_ARGS__)

/* ---- Values ---- */

static bool set_number(settings *self, const setting *entry, const char *text, fault *why)
{
    static const char units[] = "KMGT";
    char *end;
    double value = strtod(text, &end);
    const char *unit =
        entry->kind == BYTES && *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value *= (double)(UINT64_C(1) << 10 * (unit - units + 1));
        end++;
    }
    if (!isdigit((unsigned char)*text) || *end || value < entry->least || value > entry->most ||
        (entry->kind == COUNT && value != (double)(uint64_t)value))
        return WRONG(why, "%s takes a %snumber from %.15g to %.15g%s, not '%s'", entry->name,
                     entry->kind == COUNT ? "whole " : "", entry->least, entry->most,
                     entry->kind == BYTES ? ", which may end in K, M, G or T" : "", text);
    if (entry->kind == REAL)
        FIELD(double, self, entry) = value;
    else
        FIELD(uint64_t, self, entry) = (uint64_t)value;
    return true;
}

static bool set(settings *self, const setting *entry, const char *text, fault *why)
{
    if (!*text)
        return WRONG(why, "%s needs a value", entry->name);
    switch (entry->kind) {
    case SWITCH:
        FIELD(bool, self, entry) = strcmp(text, "true") == 0;
        return FIELD(bool, self, entry) || strcmp(text, "false") == 0 ||
               WRONG(why, "%s is true or false, not '%s'", entry->name, text);
    case TEXT:
        free(FIELD(char *, self, entry));
        return MADE(FIELD(char *, self, entry) = strdup(text), why);
    case LIST:
        if (text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")])
            return WRONG(why, "%s takes one name with no scheme or port, not '%s'", entry->name,
                         text);
        return MADE(json_array_append_new(FIELD(json_t *, self, entry), json_string(text)) == 0,
                    why);
    default:
        return set_number(self, entry, text, why);
    }
}

static const setting *find(const char *name, size_t length)
{
    FOR_EACH_SETTING (entry)
        if (strlen(entry->name) == length && memcmp(entry->name, name, length) == 0)
            return entry;
    return NULL;
}

/* ---- The file ---- */

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

static bool read_line(settings *self, char *line, fault *why)
{
    if (!*line || *line == '#')
        return true;
    char *equals = strchr(line, '=');
    if (!equals)
        return WRONG(why, "expected NAME = VALUE");
    *equals = '\0';
    const char *name = trim(line);
    const setting *entry = find(name, strlen(name));
    if (!entry || entry->offset == AT(config))
        return WRONG(why, "unknown setting '%s'", name);
    return set(self, entry, trim(equals + 1), why);
}

static bool read_lines(settings *self, char *text, size_t bytes, fault *why)
{
    if (strlen(text) != bytes)
        return WRONG(why, "%s has zero bytes in it; save it as UTF-8", self->config);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    for (size_t count = 1; text; count++) {
        char *line = text;
        if ((text = strchr(line, '\n')))
            *text++ = '\0';
        fault inner;
        if (!read_line(self, trim(line), &inner))
            return WRONG(why, "%s:%zu: %s", self->config, count, inner.text);
    }
    return true;
}

static bool read_file(settings *self, fault *why)
{
    encoded file;
    bool is_read = file_read(self->config, 1 << 20, &file, why) &&
                   read_lines(self, (char *)file.head, file.head_bytes, why);
    encoded_free(&file);
    return is_read;
}

/* ---- The command line ---- */

static bool read_words(settings *self, char **words, size_t count, bool wants_config, fault *why)
{
    for (size_t index = 0; index < count; index++) {
        const char *word = words[index];
        size_t length = strcspn(word, "=");
        const setting *entry = strncmp(word, "--", 2) == 0 ? find(word + 2, length - 2) : NULL;
        if (!entry)
            return WRONG(why, "unknown option '%.*s'; see 'weftd --help'", (int)length, word);
        bool has_next = index + 1 < count && strncmp(words[index + 1], "--", 2) != 0;
        const char *value = word[length]            ? word + length + 1
                            : entry->kind == SWITCH ? "true"
                            : has_next              ? words[++index]
                                                    : "";
        if (wants_config == (entry->offset == AT(config)))
            TRY(set(self, entry, value, why));
    }
    return true;
}

bool settings_read(settings *self, char **words, size_t count, fault *why)
{
    *self = (settings){.allowed_hosts = json_array()};
    platform_user_folder(PLATFORM_STATE, "weft", &self->state_dir);
    FOR_EACH_SETTING (entry)
        TRY(!entry->preset || set(self, entry, entry->preset, why));
    TRY(read_words(self, words, count, true, why));
    TRY(!self->config || read_file(self, why));
    TRY(read_words(self, words, count, false, why));
    if (!self->tls_certificate != !self->tls_key)
        return WRONG(why, "TLS needs both tls-certificate and tls-key");
    return self->state_dir || WRONG(why, "there is no home folder, so give --state-dir");
}

void settings_free(settings *self)
{
    FOR_EACH_SETTING (entry)
        if (entry->kind == TEXT)
            free(FIELD(char *, self, entry));
    json_decref(self->allowed_hosts);
}

void settings_print_help(void)
{
    puts("Usage: weftd [OPTION...]\n\n"
         "Serves this machine's devices, kernels and benchmarks over REST and on a dashboard.\n\n"
         "Options:");
    FOR_EACH_SETTING (entry) {
        printf("  --%s %-*s%s", entry->name, 25 - (int)strlen(entry->name), entry->value,
               entry->help);
        if (entry->preset)
            printf(" (default: %s)", entry->preset);
        putchar('\n');
    }
    puts("\nBYTES may end in K, M, G or T. " PLATFORM_RELOAD_NAME
         " reloads the tokens and rescans the plugins.\n" PLATFORM_STOP_NAME
         " lets the jobs finish, and then stops. 'weftd --version' prints the version.");
}

json_t *settings_view_limits(const settings *self)
{
    json_t *limits = json_pack("{si}", "max_json_depth", MAX_JSON_DEPTH);
    FOR_EACH_SETTING (entry) {
        if (entry->kind < COUNT)
            continue;
        char name[32];
        snprintf(name, sizeof name, "%s", entry->name);
        for (char *dash = name; (dash = strchr(dash, '-'));)
            *dash = '_';
        member_set(limits, name,
                   entry->kind == REAL ? json_real(FIELD(double, self, entry))
                                       : json_integer((json_int_t)FIELD(uint64_t, self, entry)));
    }
    return limits;
}
