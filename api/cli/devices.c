/* weft devices */
#include "api/cli/command.h"
#include "api/views/views.h"

static void print_device(const weft_device *device)
{
    printf("%-14s%s\n", device->id, device->name);
    printf("  kind        %s%s, %u compute unit%s, %.1f GiB\n", view_device_kind_name(device->kind),
           device->software ? " (software)" : "", device->compute_units,
           device->compute_units == 1 ? "" : "s", (double)device->memory_bytes / (1 << 30));
    if (device->driver[0])
        printf("  driver      %s\n", device->driver);
    fputs("  native      ", stdout);
    print_features(device->features & ~device->emulated_features);
    if (device->emulated_features) {
        fputs("\n  emulated    ", stdout);
        print_features(device->emulated_features);
    }
    if (device->warning[0])
        printf("\n  warning     %s", device->warning);
    putchar('\n');
}

static exit_status list_devices(const call *line, weft_context *context)
{
    const weft_device *const *devices;
    size_t count;
    TRY(check_status(weft_context_devices(context, &devices, &count)));
    if (count == 0)
        NOTICE("there are no devices; 'weft plugins' says why");
    if (call_option(line, &option_json))
        return print_json(view_devices(devices, count));
    for (size_t index = 0; index < count; index++)
        print_device(devices[index]);
    return EXIT_OK;
}

const command command_devices = {
    .name = "devices",
    .summary = "List the devices, with their memory and features",
    .options = (const option *const[]){&option_json, NULL},
    .run = list_devices,
};
