/* weft devices */
#include "api/cli/command.h"
#include "api/views/views.h"

static void print_route(const weft_device *device, int indent)
{
    const int width = 14 - indent;
    if (device->driver[0])
        printf("%*s%-*s%s\n", indent, "", width, "driver", device->driver);
    printf("%*s%-*s", indent, "", width, "native");
    print_features(device->features & ~device->emulated_features);
    printf("\n%*s%-*s", indent, "", width, "emulated");
    print_features(device->emulated_features);
    if (device->warning[0])
        printf("\n%*s%-*s%s", indent, "", width, "warning", device->warning);
    putchar('\n');
}

static void print_device(const weft_device *device)
{
    printf("%-14s%s\n", device->id, device->name);
    printf("  kind        %s%s", view_device_kind_name(device->kind),
           device->software ? " (software)" : "");
    if (device->compute_units)
        printf(", %u compute unit%s", device->compute_units, device->compute_units == 1 ? "" : "s");
    printf(", %.1f GiB\n", (double)device->memory_bytes / (1 << 30));
    if (device->pci_address[0])
        printf("  address     %s\n", device->pci_address);
    if (device->uuid[0])
        printf("  uuid        %s\n", device->uuid);
    print_route(device, 2);
    for (size_t index = 1; index < device->route_count; index++) {
        printf("  route       %s\n", device->routes[index]->id);
        print_route(device->routes[index], 4);
    }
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
        if (devices[index] == devices[index]->routes[0])
            print_device(devices[index]);
    return EXIT_OK;
}

const command command_devices = {
    .name = "devices",
    .summary = "List the devices, with their memory and features",
    .options = (const option *const[]){&option_json, NULL},
    .run = list_devices,
};
