/* What each of Direct3D's errors means to the user. */
#include "plugins/directcompute/directcompute.h"

#define CAUSE(result, status, text)                                                                \
    {                                                                                              \
        result, status, text " (" #result ")"                                                      \
    }

static const struct {
    HRESULT result;
    weft_status status;
    const char *text;
} causes[] = {
    CAUSE(E_OUTOFMEMORY, WEFT_ERROR_MEMORY, "out of memory"),
    CAUSE(E_INVALIDARG, WEFT_ERROR_DEVICE, "Direct3D refused it"),
    CAUSE(DXGI_ERROR_UNSUPPORTED, WEFT_ERROR_DEVICE, "the driver does not support it"),
    CAUSE(DXGI_ERROR_NOT_CURRENTLY_AVAILABLE, WEFT_ERROR_DEVICE,
          "Windows does not offer it to this session"),
    CAUSE(DXGI_ERROR_DEVICE_HUNG, WEFT_ERROR_DEVICE,
          "the GPU hung, perhaps in a kernel that ran too long"),
    CAUSE(DXGI_ERROR_DEVICE_RESET, WEFT_ERROR_DEVICE, "the GPU was reset"),
    CAUSE(DXGI_ERROR_DEVICE_REMOVED, WEFT_ERROR_DEVICE,
          "the GPU was unplugged, or its driver was replaced"),
    CAUSE(DXGI_ERROR_DRIVER_INTERNAL_ERROR, WEFT_ERROR_DEVICE, "the driver failed"),
};

static weft_status explain(HRESULT result, const char *action, const char *preface,
                           weft_plugin_error *error)
{
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i].result == result)
            return weft_plugin_fail(error, causes[i].status, "cannot %s: %s%s", action, preface,
                                    causes[i].text);
    return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot %s: %sDirect3D gave 0x%08lx", action,
                            preface, (unsigned long)result);
}

weft_status directcompute_fail(HRESULT result, const char *action, weft_plugin_error *error)
{
    return explain(result, action, "", error);
}

/* Most calls on a removed device seem to succeed, and a read then gives zeros. */
weft_status directcompute_status(weft_plugin_device *device, HRESULT result, const char *action,
                                 weft_plugin_error *error)
{
    HRESULT reason = ID3D11Device_GetDeviceRemovedReason(device->handle);
    if (SUCCEEDED(reason))
        return SUCCEEDED(result) ? WEFT_OK : directcompute_fail(result, action, error);
    explain(reason, action,
            "the device was removed, and only a new context can use it again: ", error);
    return WEFT_ERROR_DEVICE;
}
