/* Lists the devices with their memory. */
#include <weft/weft.h>

#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    weft_context *context = NULL;
    const weft_device *const *devices = NULL;
    size_t count = 0;
    bool failed =
        weft_context_create(NULL, &context) || weft_context_devices(context, &devices, &count);
    if (failed)
        (void)fprintf(stderr, "%s\n", weft_error_message());
    for (size_t i = 0; i < count; i++)
        printf("%-12s %8" PRIu64 " MiB  %s\n", devices[i]->id, devices[i]->memory_bytes >> 20,
               devices[i]->name);
    weft_context_destroy(context);
    return failed;
}
