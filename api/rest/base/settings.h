/* The daemon's settings, from its command line and its configuration file. */
#ifndef API_REST_BASE_SETTINGS_H
#define API_REST_BASE_SETTINGS_H

#include "api/rest/base/fault.h"

#include <stdint.h>

enum {
    MAX_JSON_DEPTH = 32,
    TRANSFERS_AT_ONCE = 4 /* Of the largest size, in memory on their way in; and as many out. */
};

/* docs/daemon.md and `weftd --help` say what each means. A text that is not set is NULL. */
typedef struct settings {
    char *config, *listen, *metrics_listen, *state_dir;
    char *admin_token_file, *viewer_token_file, *tls_certificate, *tls_key;
    json_t *allowed_hosts;
    bool allow_jobs, allow_plain_http, print_link;
    uint64_t workers, max_connections, max_queue, keep_jobs;
    uint64_t max_body, max_source, max_data, max_storage, max_job_memory;
    double max_job_seconds, keep_days, probe_seconds, sample_seconds, drain_seconds;
} settings;

/* The command line wins over the file. Free the settings in any case. */
bool settings_read(settings *self, char **words, size_t count, fault *why);
void settings_free(settings *self);

void settings_print_help(void);

/* The limits, by name. */
json_t *settings_view_limits(const settings *self);

#endif
