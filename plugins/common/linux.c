/* What Linux says of a GPU and of its driver. */
#include "plugins/common/linux.h"

#include "platform/clock.h"
#include "platform/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The last part of the link to its kernel driver, which `target` holds; or "". */
static const char *read_driver(const pci_gpu *gpu, file_path *target)
{
    ssize_t bytes = readlink(files_join(gpu->folder.text, "driver").text, target->text,
                             sizeof target->text - 1);
    target->text[bytes > 0 ? bytes : 0] = '\0';
    const char *slash = strrchr(target->text, '/');
    return slash ? slash + 1 : target->text;
}

void kernel_sense(gpu_sensors *kept, const char *address, weft_sensor_sink *sink)
{
    pci_gpu gpu = {.address = address};
    gpu.folder = files_join(files_join(files_root(), "sys/bus/pci/devices").text, address);
    file_path link;
    const char *driver = read_driver(&gpu, &link);
    /* i915 has more folders, for parts of the card. The card's own has the driver's bare name. */
    if (!files_find_named(gpu.folder.text, "hwmon/hwmon*", driver, &gpu.hwmon))
        gpu.hwmon = files_join(gpu.folder.text, "hwmon");

    if (strcmp(driver, "amdgpu") == 0) {
        amd_sense(&gpu, sink);
    } else if (strcmp(driver, "i915") == 0) {
        i915_sense(kept, &gpu, platform_seconds(), sink);
    } else if (strcmp(driver, "xe") == 0) {
        xe_sense(kept, &gpu, platform_seconds(), sink);
    } else {
        finding reason = *driver ? finding_unknown("Weft reads no sensors of the driver %s", driver)
                                 : finding_unknown("%s shows no driver", gpu.folder.text);
        gpu_report_nothing(sink, reason.note);
        return;
    }
    processes_list(&gpu, sink);
}

/* Under WSL, HIP goes through /dev/dxg instead. */
weft_status gpu_check_amd_driver(weft_plugin_error *error)
{
    file_path node = files_join(files_root(), "dev/kfd");
    int failure = platform_try_access(node.text);
    if (!failure || !platform_try_access(files_join(files_root(), "dev/dxg").text))
        return WEFT_OK;
    if (failure == ENOENT)
        return weft_plugin_fail(
            error, WEFT_ERROR_UNSUPPORTED,
            "there is no AMD GPU driver (%s is missing): if there is such a GPU, "
            "load amdgpu, and give a container /dev/kfd and /dev/dri",
            node.text);
    return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                            "cannot use %s (%s): join the group that owns it, usually render",
                            node.text, strerror(failure));
}
