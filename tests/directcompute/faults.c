#include <initguid.h>

#include "tests/directcompute/faults.h"

#include <string.h>

faults direct3d;

static IDXGIAdapter1Vtbl real_adapter;
static ID3D11DeviceVtbl real_device;
static ID3D11DeviceContextVtbl real_context;

/* ---- Adapters and devices ---- */

static HRESULT WINAPI describe_adapter(IDXGIAdapter1 *self, DXGI_ADAPTER_DESC1 *facts)
{
    if (!direct3d.adapter.VendorId)
        return real_adapter.GetDesc1(self, facts);
    *facts = direct3d.adapter;
    return S_OK;
}

static D3D_FEATURE_LEVEL WINAPI feature_level(ID3D11Device *self)
{
    return direct3d.level ? direct3d.level : real_device.GetFeatureLevel(self);
}

static HRESULT WINAPI check_feature(ID3D11Device *self, D3D11_FEATURE feature, void *data,
                                    UINT bytes)
{
    if (feature != D3D11_FEATURE_D3D11_OPTIONS2)
        return real_device.CheckFeatureSupport(self, feature, data, bytes);
    *(D3D11_FEATURE_DATA_D3D11_OPTIONS2 *)data =
        (D3D11_FEATURE_DATA_D3D11_OPTIONS2){.UnifiedMemoryArchitecture = direct3d.shares_memory};
    return S_OK;
}

static HRESULT WINAPI removal_reason(ID3D11Device *self)
{
    (void)self;
    return direct3d.removal;
}

/* ---- Making things ---- */

static _Atomic(ID3D11Device *) watched;

static bool is_out_of_memory(ID3D11Device *device)
{
    if (device && !atomic_exchange(&watched, device))
        ID3D11Device_AddRef(device);
    if (direct3d.calls_until_fault <= 1)
        return direct3d.calls_until_fault;
    direct3d.calls_until_fault--;
    return false;
}

/* Each of a device's objects holds it. */
unsigned faults_count_leaks(void)
{
    ID3D11Device *device = atomic_exchange(&watched, NULL);
    return device ? ID3D11Device_Release(device) : 0;
}

#define MAKE(method, ...)                                                                          \
    (is_out_of_memory(self) ? E_OUTOFMEMORY : real_device.method(self, __VA_ARGS__))

static HRESULT WINAPI create_buffer(ID3D11Device *self, const D3D11_BUFFER_DESC *shape,
                                    const D3D11_SUBRESOURCE_DATA *data, ID3D11Buffer **made)
{
    return MAKE(CreateBuffer, shape, data, made);
}

static HRESULT WINAPI create_writable(ID3D11Device *self, ID3D11Resource *buffer,
                                      const D3D11_UNORDERED_ACCESS_VIEW_DESC *shape,
                                      ID3D11UnorderedAccessView **made)
{
    return MAKE(CreateUnorderedAccessView, buffer, shape, made);
}

static HRESULT WINAPI create_readable(ID3D11Device *self, ID3D11Resource *buffer,
                                      const D3D11_SHADER_RESOURCE_VIEW_DESC *shape,
                                      ID3D11ShaderResourceView **made)
{
    return MAKE(CreateShaderResourceView, buffer, shape, made);
}

static HRESULT WINAPI create_shader(ID3D11Device *self, const void *code, SIZE_T bytes,
                                    ID3D11ClassLinkage *linkage, ID3D11ComputeShader **made)
{
    return MAKE(CreateComputeShader, code, bytes, linkage, made);
}

static HRESULT WINAPI create_query(ID3D11Device *self, const D3D11_QUERY_DESC *shape,
                                   ID3D11Query **made)
{
    return MAKE(CreateQuery, shape, made);
}

/* ---- Answers ---- */

static HRESULT WINAPI map(ID3D11DeviceContext *self, ID3D11Resource *buffer, UINT part,
                          D3D11_MAP kind, UINT flags, D3D11_MAPPED_SUBRESOURCE *mapped)
{
    if (is_out_of_memory(NULL))
        return E_OUTOFMEMORY;
    /* Wine always waits, so every other attempt is told not to have. */
    static atomic_uint attempts;
    if ((flags & D3D11_MAP_FLAG_DO_NOT_WAIT) && attempts++ % 2 == 0)
        return DXGI_ERROR_WAS_STILL_DRAWING;
    HRESULT result = real_context.Map(self, buffer, part, kind, flags, mapped);
    if (SUCCEEDED(result) && direct3d.removal)
        memset(mapped->pData, 0, sizeof(UINT));
    return result;
}

static HRESULT WINAPI get_data(ID3D11DeviceContext *self, ID3D11Asynchronous *query, void *data,
                               UINT bytes, UINT flags)
{
    if (direct3d.polls_until_reset && --direct3d.polls_until_reset == 0)
        direct3d.removal = DXGI_ERROR_DEVICE_RESET;
    if (direct3d.polls_until_reset || direct3d.removal)
        return S_FALSE;
    HRESULT result = real_context.GetData(self, query, data, bytes, flags);
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT unsteady = {.Frequency = 1, .Disjoint = true};
    if (bytes == sizeof unsteady && direct3d.has_unsteady_clock)
        memcpy(data, &unsteady, bytes);
    return result;
}

/* ---- Rules ---- */

/* The buffers in the registers. */
static ID3D11Resource *writable[D3D11_1_UAV_SLOT_COUNT];
static ID3D11Resource *readable[D3D11_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT];

static ID3D11Resource *buffer_of(void *view)
{
    ID3D11Resource *buffer = NULL;
    if (view) {
        ID3D11View_GetResource((ID3D11View *)view, &buffer);
        ID3D11Resource_Release(buffer);
    }
    return buffer;
}

/* A buffer that is bound for writing may be bound nowhere else. */
static void check_registers(void)
{
    for (size_t i = 0; i < ARRAYSIZE(writable); i++) {
        for (size_t j = 0; writable[i] && j < i; j++)
            direct3d.broken_rules += writable[j] == writable[i];
        for (size_t j = 0; writable[i] && j < ARRAYSIZE(readable); j++)
            direct3d.broken_rules += readable[j] == writable[i];
    }
}

static void WINAPI bind_writable(ID3D11DeviceContext *self, UINT first, UINT count,
                                 ID3D11UnorderedAccessView *const *views, const UINT *counters)
{
    direct3d.broken_rules +=
        direct3d.level == D3D_FEATURE_LEVEL_11_0 && first + count > D3D11_PS_CS_UAV_REGISTER_COUNT;
    for (UINT i = 0; i < count; i++)
        writable[first + i] = buffer_of(views[i]);
    check_registers();
    real_context.CSSetUnorderedAccessViews(self, first, count, views, counters);
}

static void WINAPI bind_readable(ID3D11DeviceContext *self, UINT first, UINT count,
                                 ID3D11ShaderResourceView *const *views)
{
    for (UINT i = 0; i < count; i++)
        readable[first + i] = buffer_of(views[i]);
    check_registers();
    real_context.CSSetShaderResources(self, first, count, views);
}

static void WINAPI dispatch(ID3D11DeviceContext *self, UINT x, UINT y, UINT z)
{
    direct3d.dispatches++;
    if (direct3d.removal_at_dispatch)
        direct3d.removal = atomic_exchange(&direct3d.removal_at_dispatch, S_OK);
    else
        real_context.Dispatch(self, x, y, z);
}

static bool is_whole_words(const D3D11_BOX *box)
{
    return box->left % 4 == 0 && box->right % 4 == 0;
}

static void WINAPI copy(ID3D11DeviceContext *self, ID3D11Resource *to, UINT to_part, UINT x, UINT y,
                        UINT z, ID3D11Resource *from, UINT from_part, const D3D11_BOX *box)
{
    direct3d.copies++;
    direct3d.broken_rules += to == from || x % 4 || !is_whole_words(box);
    real_context.CopySubresourceRegion(self, to, to_part, x, y, z, from, from_part, box);
}

static void WINAPI update(ID3D11DeviceContext *self, ID3D11Resource *to, UINT part,
                          const D3D11_BOX *box, const void *data, UINT row_bytes, UINT layer_bytes)
{
    direct3d.broken_rules += !is_whole_words(box);
    real_context.UpdateSubresource(self, to, part, box, data, row_bytes, layer_bytes);
}

/* ---- Installing ---- */

/* Saves a table of methods, which all objects of a kind share, and makes it writable. */
static void *open_table(const void *table, void *saved, size_t bytes)
{
    DWORD before;
    VirtualProtect((void *)table, bytes, PAGE_READWRITE, &before);
    memcpy(saved, table, bytes);
    return (void *)table;
}

static void change_device(ID3D11Device *device)
{
    ID3D11DeviceVtbl *methods = open_table(device->lpVtbl, &real_device, sizeof real_device);
    methods->GetFeatureLevel = feature_level;
    methods->CheckFeatureSupport = check_feature;
    methods->GetDeviceRemovedReason = removal_reason;
    methods->CreateBuffer = create_buffer;
    methods->CreateUnorderedAccessView = create_writable;
    methods->CreateShaderResourceView = create_readable;
    methods->CreateComputeShader = create_shader;
    methods->CreateQuery = create_query;
}

static void change_context(ID3D11DeviceContext *context)
{
    ID3D11DeviceContextVtbl *methods =
        open_table(context->lpVtbl, &real_context, sizeof real_context);
    methods->Map = map;
    methods->GetData = get_data;
    methods->CSSetUnorderedAccessViews = bind_writable;
    methods->CSSetShaderResources = bind_readable;
    methods->Dispatch = dispatch;
    methods->CopySubresourceRegion = copy;
    methods->UpdateSubresource = update;
}

bool faults_install(void)
{
    IDXGIFactory1 *factory = NULL;
    IDXGIAdapter1 *adapter = NULL;
    ID3D11Device *device = NULL;
    ID3D11DeviceContext *context = NULL;
    if (FAILED(CreateDXGIFactory1(&IID_IDXGIFactory1, (void **)&factory)) ||
        FAILED(IDXGIFactory1_EnumAdapters1(factory, 0, &adapter)) ||
        FAILED(D3D11CreateDevice((IDXGIAdapter *)adapter, D3D_DRIVER_TYPE_UNKNOWN, NULL, 0, NULL, 0,
                                 D3D11_SDK_VERSION, &device, NULL, &context)))
        return false;
    IDXGIAdapter1Vtbl *methods = open_table(adapter->lpVtbl, &real_adapter, sizeof real_adapter);
    methods->GetDesc1 = describe_adapter;
    change_device(device);
    change_context(context);
    ID3D11DeviceContext_Release(context);
    ID3D11Device_Release(device);
    IDXGIAdapter1_Release(adapter);
    IDXGIFactory1_Release(factory);
    return true;
}
