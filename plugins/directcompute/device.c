/* Opens and closes a device, and waits for it. */
#include "plugins/directcompute/directcompute.h"

#include "platform/clock.h"

#include <stdlib.h>

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

/* A wait yields at first. Then it sleeps for an eighth of its age, up to a limit. */
#define YIELDING_SECONDS 200e-6
#define LONGEST_SLEEP_SECONDS 2e-3

/* Without the flag, Windows resets the GPU once a kernel has run for two seconds, even if nothing
 * else wants it. */
HRESULT directcompute_create_device(const weft_plugin_driver *driver,
                                    const directcompute_adapter *adapter, ID3D11Device **device)
{
    static const D3D_FEATURE_LEVEL levels[] = {D3D_FEATURE_LEVEL_11_1, D3D_FEATURE_LEVEL_11_0};
    return driver->create_device((IDXGIAdapter *)adapter->handle, D3D_DRIVER_TYPE_UNKNOWN, NULL,
                                 D3D11_CREATE_DEVICE_DISABLE_GPU_TIMEOUT, levels,
                                 sizeof levels / sizeof *levels, D3D11_SDK_VERSION, device, NULL,
                                 NULL);
}

weft_status directcompute_device_open(weft_plugin_driver *driver, uint32_t index,
                                      weft_plugin_device **device, weft_plugin_error *error)
{
    ID3D11Device *handle = NULL;
    weft_plugin_device *made = malloc(sizeof *made);
    HRESULT result = made ? directcompute_create_device(driver, &driver->adapters[index], &handle)
                          : E_OUTOFMEMORY;
    if (FAILED(result)) {
        free(made);
        return directcompute_fail(result, "open the device", error);
    }
    *made = (weft_plugin_device){&driver->compiler, handle, .stage_lock = SRWLOCK_INIT,
                                 .lock = SRWLOCK_INIT};
    ID3D11Device_GetImmediateContext(handle, &made->context);
    *device = made;
    return WEFT_OK;
}

void directcompute_device_close(weft_plugin_device *device)
{
    directcompute_free_spare_events(device);
    for (int i = 0; i < STAGE_COUNT; i++)
        release_object(device->stages[i]);
    release_object(device->scratch);
    ID3D11DeviceContext_ClearState(device->context);
    ID3D11DeviceContext_Flush(device->context);
    release_object(device->context);
    release_object(device->handle);
    free(device);
}

/* ---- Waiting ---- */

/* Sleep() takes at least a tick of the system's clock, which is usually 16 ms. */
static void give_way(double waited, HANDLE *timer)
{
    if (waited < YIELDING_SECONDS) {
        SwitchToThread();
        return;
    }
    if (!*timer)
        *timer = CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION,
                                        TIMER_ALL_ACCESS);
    double seconds = waited / 8 < LONGEST_SLEEP_SECONDS ? waited / 8 : LONGEST_SLEEP_SECONDS;
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(seconds * 1e7)};
    if (*timer && SetWaitableTimer(*timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(*timer, INFINITE);
    else
        Sleep(1);
}

HRESULT directcompute_poll(weft_plugin_device *device, directcompute_probe *probe, void *subject,
                           bool wait)
{
    HANDLE timer = NULL;
    HRESULT result = S_FALSE;
    for (double began = platform_seconds();; give_way(platform_seconds() - began, &timer)) {
        AcquireSRWLockExclusive(&device->lock);
        result = probe(device->context, subject);
        ReleaseSRWLockExclusive(&device->lock);
        if (result != S_FALSE || !wait)
            break;
        result = ID3D11Device_GetDeviceRemovedReason(device->handle);
        if (FAILED(result))
            break;
    }
    if (timer)
        CloseHandle(timer);
    return result;
}
