/* JSON descriptions of what the runtime has. Each call returns a new reference, or NULL if memory
 * ran out. */
#ifndef API_VIEWS_VIEWS_H
#define API_VIEWS_VIEWS_H

#include <jansson.h>
#include <weft/weft.h>

struct array;
struct pipeline_file;
struct shape;

/* {"devices": [...]}, {"plugins": [...]} and {"kernels": [...]} */
json_t *view_devices(const weft_device *const *devices, size_t count);
json_t *view_plugins(const weft_plugin_info *const *plugins, size_t count);
json_t *view_kernels(const weft_kernel *const *kernels, size_t count);

/* A list of what a user may give to a pipeline, as for a kernel. */
json_t *view_pipeline_arguments(const struct pipeline_file *file);

/* A buffer's type and shape, and a summary of its values. */
json_t *view_array(const char *name, const struct array *values);
json_t *view_shape(const struct shape *extent);

/* The names of the flags that are set. */
json_t *view_features(weft_features features);
json_t *view_optimizations(weft_optimizations flags);

/* A string from text that may not be UTF-8, such as a path. If it is not, '?' stands for each byte
 * outside ASCII. */
json_t *view_text(const char *text);
json_t *view_bytes(const char *text, size_t bytes);

/* Appends `item` to `list` and returns the list. If either is NULL, frees both and returns NULL. */
json_t *view_append(json_t *list, json_t *item);

/* The words that the views use. */
const char *view_device_kind_name(weft_device_kind kind);
const char *view_plugin_status_name(weft_plugin_status status);
const char *view_access_name(weft_access access);

#endif
