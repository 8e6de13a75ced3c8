/* Matrix products through cuBLAS, which is loaded for the first one that it can serve.
 *
 * cuBLAS reads matrices by columns, so to it a row-major matrix is its own transpose. Since the
 * transpose of a * b is the product of their transposes the other way round, it is given b and then
 * a, with m and n swapped. Nothing is copied. */
#include "platform/environment.h"
#include "platform/libraries.h"
#include "plugins/cuda/device.h"

#include <limits.h>

/* Some of cuBLAS's kernels put the batch on an axis of the grid, which has no more than this. */
enum { MAX_BATCHES = 65535 };

/* What cuBLAS offers with sums of 32 bits or more. */
static const struct format {
    weft_type type, result_type;
    unsigned blas_type, blas_result_type, sums;
    uint32_t bytes, result_bytes;
    uint32_t oldest_chip;
} formats[] = {
    {WEFT_TYPE_FLOAT, WEFT_TYPE_FLOAT, BLAS_FLOAT, BLAS_FLOAT, BLAS_FLOAT_SUMS, 4, 4, 50},
    {WEFT_TYPE_DOUBLE, WEFT_TYPE_DOUBLE, BLAS_DOUBLE, BLAS_DOUBLE, BLAS_DOUBLE_SUMS, 8, 8, 50},
    {WEFT_TYPE_HALF, WEFT_TYPE_HALF, BLAS_HALF, BLAS_HALF, BLAS_FLOAT_SUMS, 2, 2, 53},
    {WEFT_TYPE_HALF, WEFT_TYPE_FLOAT, BLAS_HALF, BLAS_FLOAT, BLAS_FLOAT_SUMS, 2, 4, 53},
    {WEFT_TYPE_BFLOAT16, WEFT_TYPE_BFLOAT16, BLAS_BFLOAT, BLAS_BFLOAT, BLAS_FLOAT_SUMS, 2, 2, 80},
    {WEFT_TYPE_BFLOAT16, WEFT_TYPE_FLOAT, BLAS_BFLOAT, BLAS_FLOAT, BLAS_FLOAT_SUMS, 2, 4, 80},
    {WEFT_TYPE_CHAR, WEFT_TYPE_INT, BLAS_CHAR, BLAS_INT, BLAS_INT_SUMS, 1, 4, 61},
};

/* cuBLAS opens libcuda.so.1 by itself, so it would not see the memory of another driver. */
void blas_find(blas *found, int driver_version, int chip)
{
    *found = (blas){.lock = PTHREAD_MUTEX_INITIALIZER};
    const char *chosen = platform_variable("WEFT_CUBLAS");
    if (chosen)
        found->is_usable = platform_examine_library(chosen, &found->file);
    else if (!platform_variable("WEFT_CUDA_DRIVER"))
        found->is_usable =
            vendor_find_library(PLATFORM_IS_WINDOWS ? "cublas64_%d.dll" : "libcublas.so.%d",
                                PLATFORM_IS_WINDOWS ? "cublas64_11.dll" : "libcublas.so.11",
                                driver_version, chip, &found->file);
}

void blas_close(blas *closed)
{
    if (closed->handle)
        closed->api.destroy(closed->handle);
    closed->handle = NULL;
}

/* ---- What it can do ---- */

static bool fits(uint64_t rows, uint64_t columns)
{
    return rows <= INT_MAX / columns;
}

/* cuBLAS documents these as what its matrix units need. It has kernels for some other cases, but
 * which ones differs from chip to chip, and it does not say until it is too late to fall back. */
static bool suits_integer_kernels(const weft_gemm *product)
{
    return !product->transposes_a && product->transposes_b && product->k % 4 == 0 &&
           product->n % 4 == 0 && product->a.offset % 4 == 0 && product->b.offset % 4 == 0 &&
           product->alpha == 1 && (product->beta == 0 || product->beta == 1);
}

static const struct format *find_format(const weft_plugin_device *device, const weft_gemm *product)
{
    if (!fits(product->m, product->k) || !fits(product->k, product->n) ||
        !fits(product->m, product->n) ||
        (product->type == WEFT_TYPE_CHAR && !suits_integer_kernels(product)))
        return NULL;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (formats[i].type == product->type && formats[i].result_type == product->result_type &&
            formats[i].oldest_chip <= device->target.dialect_version)
            return &formats[i];
    return NULL;
}

/* ---- Starting it ---- */

static weft_status check(gpu_result result, const char *action, weft_plugin_error *error)
{
    switch (result) {
    case BLAS_SUCCESS:
        return WEFT_OK;
    case BLAS_OUT_OF_MEMORY:
        return weft_plugin_fail(error, WEFT_ERROR_MEMORY, "cuBLAS lacks the memory to %s", action);
    case BLAS_WRONG_CHIP:
    case BLAS_NOT_SUPPORTED:
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "this cuBLAS cannot %s on this GPU (status %u): update it, or "
                                "leave out the optimisation BackendSpecific",
                                action, result);
    default:
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cuBLAS failed to %s (status %u)", action,
                                result);
    }
}

static weft_status load(blas *used, weft_plugin_error *error)
{
    const char *cause = NULL;
    void *library = platform_load(used->file.path, &cause);
    if (!library)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "cannot load cuBLAS: %s", cause);
#define BLAS(name, symbol, ...)                                                                    \
    if (!platform_resolve(library, #symbol, &used->api.name))                                      \
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "%.1024s lacks %s",                 \
                                used->file.path, #symbol);
#include "plugins/cuda/vendor.def"
    return WEFT_OK;
}

/* By default, cuBLAS may add the parts of a long sum in the result's own narrow type. */
static gpu_result create_handle(blas *used)
{
    blas_handle made = NULL;
    GPU_TRY(used->api.create(&made));
    used->handle = made;
    gpu_result result = used->api.set_math(made, BLAS_KEEPS_SUMS_WIDE);
    if (result != BLAS_SUCCESS)
        blas_close(used);
    return result;
}

static weft_status start(weft_plugin_device *device, weft_plugin_error *error)
{
    weft_status status = load(&device->own->blas, error);
    int previous = 0;
    if (status == WEFT_OK)
        status = device_check(device, device_enter(device, &previous), "start cuBLAS", error);
    if (status != WEFT_OK)
        return status;
    return check(device_leave(device, previous, create_handle(&device->own->blas)), "start", error);
}

/* A cuBLAS that does not start leaves the work to Weft's kernels, with a warning. */
const char *gemm_library(weft_plugin_device *device, const weft_gemm *product)
{
    blas *used = &device->own->blas;
    if (!find_format(device, product))
        return NULL;
    weft_plugin_error error;
    pthread_mutex_lock(&used->lock);
    weft_status status = used->is_usable && !used->handle ? start(device, &error) : WEFT_OK;
    if (status != WEFT_OK && status != WEFT_ERROR_MEMORY)
        used->is_usable = false;
    bool is_ready = used->handle != NULL;
    pthread_mutex_unlock(&used->lock);
    if (status != WEFT_OK)
        device->driver->host->log(device->driver->host->log_user, WEFT_LOG_WARNING, error.message);
    return is_ready ? "cuBLAS" : NULL;
}

/* ---- Products ---- */

typedef union factor {
    float single;
    double wide;
    int32_t integer;
} factor;

static factor factor_of(const struct format *format, double value)
{
    return format->sums == BLAS_DOUBLE_SUMS ? (factor){.wide = value}
           : format->sums == BLAS_INT_SUMS  ? (factor){.integer = (int32_t)value}
                                            : (factor){.single = (float)value};
}

static void *address_of(const weft_binding *matrices, uint64_t offset)
{
    return (void *)(uintptr_t)(binding_address(matrices) + offset);
}

static gpu_result multiply(const blas *used, const struct format *format, const weft_gemm *product)
{
    const int m = (int)product->m, n = (int)product->n, k = (int)product->k;
    const factor alpha = factor_of(format, product->alpha), beta = factor_of(format, product->beta);
    /* TF32 keeps only 10 bits of each operand's fraction. */
    bool may_round =
        product->type == WEFT_TYPE_FLOAT && (product->optimizations & WEFT_OPT_MATH_OPTIMIZATION);
    for (uint64_t done = 0; done < product->batches; done += MAX_BATCHES) {
        uint64_t left = product->batches - done;
        GPU_TRY(used->api.multiply(
            used->handle, product->transposes_b ? BLAS_TRANSPOSED : BLAS_AS_STORED,
            product->transposes_a ? BLAS_TRANSPOSED : BLAS_AS_STORED, n, m, k, &alpha,
            address_of(&product->b, done * k * n * format->bytes), format->blas_type,
            product->transposes_b ? k : n, (long long)k * n,
            address_of(&product->a, done * m * k * format->bytes), format->blas_type,
            product->transposes_a ? m : k, (long long)m * k, &beta,
            address_of(&product->c, done * m * n * format->result_bytes), format->blas_result_type,
            n, (long long)m * n, left < MAX_BATCHES ? (int)left : MAX_BATCHES,
            may_round ? BLAS_TF32_SUMS : format->sums, BLAS_ANY_METHOD));
    }
    return BLAS_SUCCESS;
}

/* The handle outlives the stream, so it does not keep it. */
static gpu_result multiply_on(blas *used, gpu_stream stream, const struct format *format,
                              const weft_gemm *product)
{
    pthread_mutex_lock(&used->lock);
    gpu_result result = used->api.set_stream(used->handle, stream);
    if (result == BLAS_SUCCESS)
        result = multiply(used, format, product);
    used->api.set_stream(used->handle, NULL);
    pthread_mutex_unlock(&used->lock);
    return result;
}

weft_status gemm(weft_plugin_device *device, weft_plugin_queue *queue, const weft_gemm *product,
                 weft_plugin_error *error)
{
    if (!gemm_library(device, product))
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "cuBLAS cannot serve this product");
    int previous = 0;
    weft_status status =
        device_check(device, device_enter(device, &previous), "multiply matrices", error);
    if (status != WEFT_OK)
        return status;
    gpu_result result =
        multiply_on(&device->own->blas, queue_stream(queue), find_format(device, product), product);
    return check(device_leave(device, previous, result), "multiply these matrices", error);
}
