/* The functions in the plugin's table, by the file that has them. plugin.h says what they do. */
#ifndef WEFT_VULKAN_SLOTS_H
#define WEFT_VULKAN_SLOTS_H

#include <weft/plugin.h>

/* driver.c */
weft_status vulkan_driver_open(const weft_plugin_host *host, weft_plugin_driver **result,
                               uint32_t *device_count, weft_plugin_error *error);
void vulkan_driver_close(weft_plugin_driver *driver);
const weft_device_description *vulkan_device_describe(weft_plugin_driver *driver, uint32_t index);

/* sensors.c */
weft_status vulkan_device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error);

/* device.c */
weft_status vulkan_device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **result, weft_plugin_error *error);
void vulkan_device_close(weft_plugin_device *device);

/* kernel.c */
weft_status vulkan_kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **result, weft_plugin_error *error);
weft_status vulkan_kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **result,
                               weft_plugin_error *error);
weft_status vulkan_kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error);
const char *vulkan_kernel_explain(weft_plugin_device *device, weft_plugin_kernel *kernel);
void vulkan_kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel);

/* bundler.c */
extern const weft_plugin_bundler vulkan_bundler;

/* memory.c */
weft_status vulkan_memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error);
weft_status vulkan_memory_allocate_unified(weft_plugin_device *device, uint64_t bytes,
                                           weft_plugin_memory **memory, void **host,
                                           weft_plugin_error *error);
weft_status vulkan_memory_write(weft_plugin_device *device, const weft_binding *to,
                                const void *from, weft_plugin_error *error);
weft_status vulkan_memory_read(weft_plugin_device *device, const weft_binding *from, void *to,
                               weft_plugin_error *error);

/* pool.c */
void vulkan_memory_free(weft_plugin_device *device, weft_plugin_memory *memory);

/* commands.c */
weft_status vulkan_dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *dispatch, weft_plugin_error *error);
weft_status vulkan_memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const weft_binding *from,
                               weft_plugin_error *error);
weft_status vulkan_memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const void *pattern, size_t pattern_bytes,
                               weft_plugin_error *error);

/* queue.c */
weft_status vulkan_queue_create(weft_plugin_device *device, weft_plugin_queue **result,
                                weft_plugin_error *error);
void vulkan_queue_destroy(weft_plugin_device *device, weft_plugin_queue *queue);
weft_status vulkan_event_record(weft_plugin_device *device, weft_plugin_queue *queue,
                                weft_plugin_event **result, weft_plugin_error *error);
weft_status vulkan_event_poll(weft_plugin_device *device, weft_plugin_event *event, bool wait,
                              bool *done, weft_plugin_error *error);
weft_status vulkan_event_elapsed(weft_plugin_device *device, weft_plugin_event *start,
                                 weft_plugin_event *end, double *seconds, weft_plugin_error *error);
void vulkan_event_destroy(weft_plugin_device *device, weft_plugin_event *event);

#endif
