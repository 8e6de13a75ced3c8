/* The order in which the daemon's parts start and stop. */
#include "api/rest/service.h"

#include "api/rest/base/files.h"
#include "api/rest/base/log.h"
#include "api/rest/built.h"
#include "platform/machine.h"
#include "platform/program.h"

#include <stdlib.h>
#include <string.h>

/* The build tree has it beside the program, and an installation may have been moved. */
static char *find_web_folder(void)
{
    static const char *const places[] = {"web", "../share/weft/web"};
    char program[PLATFORM_PATH_BYTES];
    bool is_found = platform_program_path(program) == 0;
    for (size_t index = 0; is_found && index < sizeof places / sizeof *places; index++) {
        char *folder =
            platform_format("%.*s%s", (int)platform_folder_length(program), program, places[index]);
        if (!folder || platform_exists(folder))
            return folder;
        free(folder);
    }
    return strdup(installed_web_folder);
}

bool service_create(service *self, const settings *given, fault *why)
{
    *self = (service){.settings = given,
                      .started = platform_time(),
                      .web_folder = find_web_folder(),
                      .crew = {.settings = given},
                      .events = events_create()};
    snprintf(self->host, sizeof self->host, "%s", platform_name_machine().host);
    tokens_create(&self->tokens);
    desk_create(&self->desk, &self->crew);
    bool changed;
    TRY(MADE(self->web_folder && self->events, why));
    TRY(folder_claim(given->state_dir, why));
    TRY(tokens_load(&self->tokens, given, &changed, why));
    TRY(store_open(given, &self->store, why));
    TRY(inventory_create(&self->crew, self->store, self->events, &self->inventory, why));
    self->desk.inventory = self->inventory;
    TRY(sensors_create(&self->crew, self->inventory, self->events, &self->sensors, why));
    return scheduler_create(&self->crew, self->inventory, self->store, self->events,
                            &self->scheduler, why);
}

void service_close(service *self)
{
    self->is_stopping = self->crew.is_dismissed = true;
    inventory_close(self->inventory);
    scheduler_close(self->scheduler);
    if (self->events)
        events_dismiss(self->events, true);
}

void service_destroy(service *self)
{
    desk_destroy(&self->desk);
    scheduler_destroy(self->scheduler);
    sensors_destroy(self->sensors);
    inventory_destroy(self->inventory);
    store_close(self->store);
    events_destroy(self->events);
    tokens_destroy(&self->tokens);
    free(self->web_folder);
}

void service_reload(service *self)
{
    fault why;
    bool changed = false;
    if (tokens_load(&self->tokens, self->settings, &changed, &why))
        log_line("reloaded the tokens");
    else
        log_line("the tokens stay as they were: %s", why.text);
    /* A stream must not outlive the token that opened it. */
    if (changed)
        events_dismiss(self->events, false);
    inventory_request(self->inventory);
}

bool service_check_jobs(const service *self, fault *why)
{
    return self->settings->allow_jobs ||
           FAIL(
               why, CAUSE_FORBIDDEN, NULL,
               "jobs are off, so this daemon runs nothing on a device; start it with --allow-jobs");
}
