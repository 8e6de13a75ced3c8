/* weftd. This process speaks HTTP and loads no plugin; worker/ is the same program in its other
 * role. */
#include "api/rest/base/log.h"
#include "api/rest/http/server.h"
#include "api/rest/worker/workshop.h"
#include "platform/daemon.h"
#include "platform/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_WRONG_CALL = 2, EXPIRY_SECONDS = 600 };

static void print_addresses(service *running, const server *api, const server *metrics)
{
    if (metrics)
        printf("weftd: metrics on %s\n", server_url(metrics));
    printf("weftd: listening on %s\n", server_url(api));
    if (running->settings->print_link) {
        char *encoded_token = percent_encode(running->tokens.admin.text);
        if (encoded_token)
            printf("weftd: sign in at %s/#token=%s\n", server_url(api), encoded_token);
        free(encoded_token);
    }
    fflush(stdout);
}

static void serve(service *running)
{
    double expired = platform_seconds();
    for (platform_request asked; (asked = platform_take_request(0.99)) != PLATFORM_STOP;) {
        if (asked == PLATFORM_RELOAD)
            service_reload(running);
        desk_tidy(&running->desk);
        if (platform_seconds() - expired < EXPIRY_SECONDS)
            continue;
        fault why;
        expired = platform_seconds();
        if (!store_expire(running->store, &why))
            log_line("cannot delete old jobs: %s", why.text);
    }
}

/* A second signal cuts it short. */
static void drain(service *running)
{
    double deadline = platform_seconds() + running->settings->drain_seconds;
    bool is_empty = scheduler_drain(running->scheduler);
    running->is_stopping = true;
    if (!is_empty)
        log_line("waiting up to %g seconds for jobs", running->settings->drain_seconds);
    while (!scheduler_drain(running->scheduler) && platform_seconds() < deadline &&
           platform_take_request(0.02) != PLATFORM_STOP)
        continue;
}

static bool run(const settings *given, fault *why)
{
    service running;
    server *api = NULL, *metrics = NULL;
    int cause = platform_prepare_daemon();
    if (cause)
        return FAIL(why, CAUSE_INTERNAL, NULL, "cannot watch for signals: %s", strerror(cause));
    bool is_started = service_create(&running, given, why) &&
                      server_start(&running, given->listen, false, &api, why) &&
                      (!given->metrics_listen ||
                       server_start(&running, given->metrics_listen, true, &metrics, why));
    if (is_started) {
        print_addresses(&running, api, metrics);
        platform_announce_ready();
        serve(&running);
        drain(&running);
    }
    service_close(&running);
    server_stop(metrics);
    server_stop(api);
    service_destroy(&running);
    return is_started;
}

static bool has_word(char **words, const char *wanted)
{
    while (*words && strcmp(*words, wanted) != 0)
        words++;
    return *words != NULL;
}

int main(int count, char **words)
{
    if (!platform_start_program(&count, &words))
        return EXIT_FAILURE;
    if (count == 2 && has_word(words + 1, PLATFORM_WORKER_FLAG))
        return workshop_run();
    if (has_word(words, "--help") || has_word(words, "-h")) {
        settings_print_help();
        return EXIT_SUCCESS;
    }
    if (has_word(words, "--version")) {
        printf("weftd %s\n", weft_version());
        return EXIT_SUCCESS;
    }
    settings given;
    fault why;
    bool is_read = settings_read(&given, words + 1, count - 1, &why);
    bool has_run = is_read && run(&given, &why);
    settings_free(&given);
    if (has_run)
        return EXIT_SUCCESS;
    log_line("error: %s", why.text);
    return !is_read || why.cause == CAUSE_ARGUMENT ? EXIT_WRONG_CALL : EXIT_FAILURE;
}
