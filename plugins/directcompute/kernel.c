/* Kernels, which are saved as their DXBC, and their dispatches. */
#include "plugins/directcompute/directcompute.h"

#include <stdlib.h>
#include <string.h>

enum { ROW_BYTES = 16 }; /* Of a constant buffer. */

struct weft_plugin_kernel {
    ID3D11ComputeShader *shader;
    ID3D11Buffer *constants; /* Each dispatch discards what it held. */
    uint32_t constant_bytes, binding_count;
    uint32_t writable_count, readable_count; /* Of registers. */
    const char *code;
    size_t code_bytes;
    int32_t registers[]; /* As in the request. The code follows. */
};

static weft_plugin_kernel *allocate(const weft_compile_request *request, const void *code,
                                    size_t code_bytes)
{
    size_t register_bytes = request->binding_count * sizeof *request->registers;
    weft_plugin_kernel *made = malloc(sizeof *made + register_bytes + code_bytes);
    if (!made)
        return NULL;
    *made = (weft_plugin_kernel){
        .constant_bytes = request->constant_bytes,
        .binding_count = request->binding_count,
        .code = memcpy((char *)made->registers + register_bytes, code, code_bytes),
        .code_bytes = code_bytes,
    };
    for (uint32_t i = 0; i < request->binding_count; i++) {
        int32_t place = made->registers[i] = request->registers[i];
        uint32_t *count = place >= 0 ? &made->writable_count : &made->readable_count;
        uint32_t needed = place >= 0 ? place + 1 : -place;
        *count = needed > *count ? needed : *count;
    }
    return made;
}

static HRESULT create_objects(ID3D11Device *device, weft_plugin_kernel *kernel)
{
    HRESULT result = ID3D11Device_CreateComputeShader(device, kernel->code, kernel->code_bytes,
                                                      NULL, &kernel->shader);
    if (FAILED(result))
        return result;
    D3D11_BUFFER_DESC shape = {
        .ByteWidth = (kernel->constant_bytes + ROW_BYTES - 1) / ROW_BYTES * ROW_BYTES,
        .Usage = D3D11_USAGE_DYNAMIC,
        .BindFlags = D3D11_BIND_CONSTANT_BUFFER,
        .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE,
    };
    return ID3D11Device_CreateBuffer(device, &shape, NULL, &kernel->constants);
}

/* DXBC suits any driver, and Direct3D checks its hash. */
weft_status directcompute_kernel_load(weft_plugin_device *device,
                                      const weft_compile_request *request, const void *binary,
                                      size_t bytes, weft_plugin_kernel **kernel,
                                      weft_plugin_error *error)
{
    weft_plugin_kernel *made = allocate(request, binary, bytes);
    HRESULT result = made ? create_objects(device->handle, made) : E_OUTOFMEMORY;
    weft_status status = directcompute_status(device, result, "create a shader", error);
    if (status == WEFT_OK)
        *kernel = made;
    else if (made)
        directcompute_kernel_destroy(device, made);
    return status;
}

weft_status directcompute_kernel_compile(weft_plugin_device *device,
                                         const weft_compile_request *request,
                                         weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    ID3DBlob *code = NULL;
    weft_status status = directcompute_compile(device->compiler, request, &code, error);
    if (status == WEFT_OK)
        status = directcompute_kernel_load(device, request, ID3D10Blob_GetBufferPointer(code),
                                           ID3D10Blob_GetBufferSize(code), kernel, error);
    release_object(code);
    return status;
}

weft_status directcompute_kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                                      const void **binary, size_t *bytes, weft_plugin_error *error)
{
    (void)device, (void)error;
    *binary = kernel->code;
    *bytes = kernel->code_bytes;
    return WEFT_OK;
}

void directcompute_kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device;
    release_object(kernel->shader);
    release_object(kernel->constants);
    free(kernel);
}

/* ---- Dispatches ---- */

typedef struct views {
    ID3D11UnorderedAccessView *writable[D3D11_1_UAV_SLOT_COUNT];
    ID3D11ShaderResourceView *readable[D3D11_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT];
} views;

static void bind_views(ID3D11DeviceContext *context, const weft_plugin_kernel *kernel,
                       const views *bound)
{
    if (kernel->writable_count)
        ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, kernel->writable_count,
                                                      bound->writable, NULL);
    if (kernel->readable_count)
        ID3D11DeviceContext_CSSetShaderResources(context, 0, kernel->readable_count,
                                                 bound->readable);
}

/* A view that stayed bound would block the next kernel's view of its buffer, and keep the buffer
 * from being freed. */
static HRESULT issue(ID3D11DeviceContext *context, const weft_dispatch *work, const views *bound)
{
    static const views none;
    const weft_plugin_kernel *kernel = work->kernel;
    ID3D11Resource *constants = (ID3D11Resource *)kernel->constants;
    D3D11_MAPPED_SUBRESOURCE mapped;
    HRESULT result =
        ID3D11DeviceContext_Map(context, constants, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped);
    if (FAILED(result))
        return result;
    memcpy(mapped.pData, work->constants, kernel->constant_bytes);
    ID3D11DeviceContext_Unmap(context, constants, 0);
    ID3D11DeviceContext_CSSetShader(context, kernel->shader, NULL, 0);
    ID3D11DeviceContext_CSSetConstantBuffers(context, 0, 1, &kernel->constants);
    bind_views(context, kernel, bound);
    ID3D11DeviceContext_Dispatch(context, work->group_count[0], work->group_count[1],
                                 work->group_count[2]);
    bind_views(context, kernel, &none);
    return S_OK;
}

weft_status directcompute_dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                                   const weft_dispatch *work, weft_plugin_error *error)
{
    (void)queue;
    views bound;
    for (uint32_t i = 0; i < work->kernel->binding_count; i++) {
        int32_t place = work->kernel->registers[i];
        if (place >= 0)
            bound.writable[place] = work->bindings[i].memory->writable;
        else
            bound.readable[-1 - place] = work->bindings[i].memory->readable;
    }
    AcquireSRWLockExclusive(&device->lock);
    HRESULT result = issue(device->context, work, &bound);
    ReleaseSRWLockExclusive(&device->lock);
    return directcompute_status(device, result, "launch a kernel", error);
}
