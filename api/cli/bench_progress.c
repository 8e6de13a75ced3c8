/* The progress bar, and Ctrl-C. A signal handler takes no context, hence the global variable. */
#include "api/cli/bench.h"
#include "platform/program.h"
#include "platform/signals.h"

#include <stdatomic.h>

static atomic_bool interrupted;

static void on_interrupt(void)
{
    interrupted = true;
}

progress progress_begin(void)
{
    platform_on_interrupt(on_interrupt);
    return (progress){.is_shown = platform_terminal_columns() > 0};
}

bool progress_was_interrupted(void)
{
    return interrupted;
}

void progress_end(void)
{
    if (interrupted)
        platform_end_interrupted();
}

static void draw(progress *bar)
{
    enum { CELLS = 25 };
    char cells[CELLS + 1] = "", line[128];
    for (int cell = 0; cell < CELLS; cell++)
        cells[cell] = cell < bar->percent * CELLS / 100 ? '#' : '.';
    snprintf(line, sizeof line, "%s [%s] %3d%% %-17s", bar->device, cells, bar->percent, bar->name);
    /* A line that wraps could not be drawn over. */
    bar->width = fprintf(stderr, "\r%.*s", platform_terminal_columns() - 1, line) - 1;
}

bool progress_update(void *user, const char *name, double done)
{
    progress *bar = user;
    int percent = (int)(100 * done);
    if (bar->is_shown && (name != bar->name || percent != bar->percent)) {
        bar->name = name;
        bar->percent = percent;
        draw(bar);
    }
    return !interrupted;
}

void progress_erase(progress *bar)
{
    if (bar->name)
        fprintf(stderr, "\r%*s\r", bar->width, "");
    bar->name = NULL;
}
