/* Signal handlers. They take no context, hence the global variables. */
#include "api/cli/signals.h"

#include "platform/signals.h"

#include <stdatomic.h>

static outputs *_Atomic watched_outputs;
static const arguments *_Atomic watched_arguments;

static void abandon_outputs(void)
{
    outputs *staged = watched_outputs;
    if (staged)
        outputs_abandon(staged);
}

static void on_fault(const void *address)
{
    /* Several threads may fault at once. The first speaks, and ends them all. */
    const arguments *running = atomic_exchange(&watched_arguments, NULL);
    if (!running)
        platform_halt_thread();
    platform_say("weft: error: ");
    platform_say(arguments_owner(running));
    platform_say(" '");
    platform_say(running->kernel->name);
    platform_say("' crashed");
    for (const argument *item = running->items; item < running->items + running->count; item++) {
        if (block_surrounds(&item->values.memory, address)) {
            platform_say(", most likely by reaching outside the buffer '");
            platform_say(item->parameter->name);
            platform_say("'");
        }
    }
    platform_say(
        "\n  run it with --device reference, which checks every access and names the line\n");
    abandon_outputs();
    platform_exit(EXIT_FAILED);
}

void signals_watch_outputs(outputs *staged)
{
    watched_outputs = staged;
    if (staged && staged->count)
        platform_on_ending(abandon_outputs);
}

void signals_watch_kernel(const arguments *running)
{
    if (running)
        watched_arguments = running;
    platform_on_fault(running ? on_fault : NULL);
}
