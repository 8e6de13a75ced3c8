/* The JSON shapes of devices, plugins and kernels. Scripts rely on them, so they only gain keys. */
#include "api/views/views.h"

#include "api/formats/statistics.h"
#include "api/hints/hint.h"
#include "api/pipeline/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_IN(names, value)                                                                      \
    ((size_t)(value) < sizeof(names) / sizeof *(names) ? (names)[value] : "unknown")

const char *view_device_kind_name(weft_device_kind kind)
{
    static const char *const names[] = {"cpu", "discrete_gpu", "integrated_gpu", "accelerator"};
    return NAME_IN(names, kind);
}

const char *view_plugin_status_name(weft_plugin_status status)
{
    static const char *const names[] = {"ready", "unavailable", "failed", "disabled"};
    return NAME_IN(names, status);
}

const char *view_access_name(weft_access access)
{
    static const char *const names[] = {"none", "read", "write", "read_write"};
    return NAME_IN(names, access);
}

static const char *argument_kind_name(weft_arg_kind kind)
{
    static const char *const names[] = {"value", "buffer", "local"};
    return NAME_IN(names, kind);
}

json_t *view_bytes(const char *text, size_t bytes)
{
    json_t *string = json_stringn(text, bytes);
    char *ascii = string ? NULL : malloc(bytes + 1);
    if (!ascii)
        return string;
    memcpy(ascii, text, bytes);
    for (size_t index = 0; index < bytes; index++)
        if ((unsigned char)ascii[index] > 127)
            ascii[index] = '?';
    string = json_stringn(ascii, bytes);
    free(ascii);
    return string;
}

json_t *view_text(const char *text)
{
    return view_bytes(text, strlen(text));
}

json_t *view_append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *view_flags(uint64_t flags, const char *(*name_of)(uint64_t flag))
{
    json_t *names = json_array();
    for (uint64_t flag = 1; flag != 0; flag <<= 1)
        if ((flags & flag) && name_of(flag))
            names = view_append(names, json_string(name_of(flag)));
    return names;
}

json_t *view_features(weft_features features)
{
    return view_flags(features, weft_feature_name);
}

json_t *view_optimizations(weft_optimizations flags)
{
    return view_flags(flags, weft_optimization_name);
}

json_t *view_shape(const shape *extent)
{
    json_t *axes = json_array();
    for (size_t axis = 0; axis < extent->rank; axis++)
        axes = view_append(axes, json_integer((json_int_t)extent->axes[axis]));
    return axes;
}

/* JSON has no infinities, and jansson no integers past 2^63. */
static json_t *view_number(number value, bool known)
{
    if (!known || !isfinite(value.real))
        return json_null();
    if (!value.integer || value.magnitude > INT64_MAX)
        return json_real(value.real);
    return json_integer(value.negative ? -(json_int_t)value.magnitude
                                       : (json_int_t)value.magnitude);
}

static json_t *view_sizes(const uint32_t sizes[3])
{
    return json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]);
}

static json_t *view_choices(const weft_parameter *parameter)
{
    json_t *names = json_array();
    for (const char *const *choice = parameter->choices; choice && *choice; choice++)
        names = view_append(names, view_text(*choice));
    return names;
}

/* clang-format off */

json_t *view_array(const char *name, const array *values)
{
    weft_type type = values->element.type;
    summary facts = array_summarise(values);
    bool known = facts.numbers > 0;
    return json_pack("{so ss so so so so sI}",
        "name", view_text(name),
        "type", element_name(values->element).text,
        "shape", view_shape(&values->shape),
        "min", view_number(scalar_load(type, &facts.minimum), known),
        "max", view_number(scalar_load(type, &facts.maximum), known),
        "mean", view_number(number_from_real(facts.mean), known),
        "nans", (json_int_t)facts.nans);
}

static json_t *view_route(const weft_device *device)
{
    return json_pack("{so so si so so so ss sb so sI sI sI sI so so sI so so so}",
        "id", view_text(device->id),
        "backend", view_text(device->plugin),
        "backend_type", (int)device->backend,
        "name", view_text(device->name),
        "driver", view_text(device->driver),
        "warning", view_text(device->warning),
        "kind", view_device_kind_name(device->kind),
        "software", device->is_software,
        "compute_units", device->compute_units ? json_integer(device->compute_units) : json_null(),
        "memory_bytes", (json_int_t)device->memory_bytes,
        "max_buffer_bytes", (json_int_t)device->max_buffer_bytes,
        "local_memory_bytes", (json_int_t)device->local_memory_bytes,
        "max_group_items", (json_int_t)device->max_group_items,
        "max_group_size", view_sizes(device->max_group_size),
        "features", view_features(device->features),
        "feature_bits", (json_int_t)device->features,
        "emulated_features", view_features(device->emulated_features),
        "pci_address", view_text(device->pci_address),
        "uuid", view_text(device->uuid));
}

static json_t *view_plugin(const weft_plugin_info *plugin)
{
    return json_pack("{so so ss so sb}",
        "name", view_text(plugin->name),
        "path", view_text(plugin->path),
        "status", view_plugin_status_name(plugin->status),
        "reason", view_text(plugin->reason),
        "unproven", plugin->is_unproven);
}

static json_t *view_parameter(const weft_parameter *parameter)
{
    return json_pack("{so so ss ss? si sI ss sb so so? so}",
        "name", view_text(parameter->name),
        "type", view_text(parameter->type_name),
        "kind", argument_kind_name(parameter->kind),
        "scalar", parameter->type == WEFT_TYPE_BYTES ? NULL : scalar_name(parameter->type),
        "lanes", (int)parameter->lanes,
        "element_bytes", (json_int_t)parameter->bytes,
        "access", view_access_name(parameter->access),
        "optional", parameter_is_optional(parameter),
        "hint", view_text(parameter->hint ? parameter->hint : ""),
        "default", parameter->default_arg && parameter->kind == WEFT_ARG_VALUE
                       ? view_number(hint_default(parameter), true) : NULL,
        "choices", view_choices(parameter));
}

static json_t *view_parameters(const weft_kernel *kernel)
{
    json_t *arguments = json_array();
    for (size_t index = 0; index < kernel->parameter_count; index++)
        arguments = view_append(arguments, view_parameter(kernel->parameters[index]));
    return arguments;
}

static json_t *view_kernel(const weft_kernel *kernel)
{
    const uint32_t *local = kernel->required_local;
    return json_pack("{so so so sI so sI so si so}",
        "name", view_text(kernel->name),
        "arguments", view_parameters(kernel),
        "features", view_features(kernel->features),
        "feature_bits", (json_int_t)kernel->features,
        "required_local", local[0] ? view_sizes(local) : json_null(),
        "local_memory_bytes", (json_int_t)kernel->local_memory_bytes,
        "refusal", view_text(kernel->refusal),
        "dimensions", (int)kernel->dimensions,
        "summary", view_text(kernel->summary));
}

/* clang-format on */

static json_t *view_device(const weft_device *best)
{
    json_t *routes = json_array();
    for (size_t index = 0; index < best->route_count; index++)
        routes = view_append(routes, view_route(best->routes[index]));
    json_t *whole = view_route(best);
    if (json_object_set_new(whole, "routes", routes) == 0)
        return whole;
    json_decref(whole);
    return NULL;
}

json_t *view_devices(const weft_device *const *devices, size_t count)
{
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        if (devices[index] == devices[index]->routes[0])
            list = view_append(list, view_device(devices[index]));
    return json_pack("{so}", "devices", list);
}

json_t *view_plugins(const weft_plugin_info *const *plugins, size_t count)
{
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        list = view_append(list, view_plugin(plugins[index]));
    return json_pack("{so}", "plugins", list);
}

json_t *view_kernels(const weft_kernel *const *kernels, size_t count)
{
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        list = view_append(list, view_kernel(kernels[index]));
    return json_pack("{so}", "kernels", list);
}

json_t *view_pipeline_arguments(const pipeline_file *file)
{
    json_t *arguments = json_array();
    for (size_t index = 0; index < file->signature.parameter_count; index++) {
        const weft_parameter *parameter = file->signature.parameters[index];
        json_t *view = view_parameter(parameter);
        json_t *usual = pipeline_file_default(file, parameter->name);
        /* Both keys are there already, so neither call needs memory. */
        json_object_set(view, "optional",
                        json_boolean(pipeline_file_is_optional(file, parameter->name)));
        if (json_is_number(usual))
            json_object_set(view, "default", usual);
        arguments = view_append(arguments, view);
    }
    return arguments;
}
