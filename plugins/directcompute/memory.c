/* Buffers, and the ways in and out of them.
 *
 * Direct3D moves only whole words of a structured buffer, and copies only from one buffer to
 * another. Reads go through two stages in turn. Fills, and copies within a buffer, go through a
 * scratch buffer on the device. */
#include "plugins/directcompute/directcompute.h"

#include <stdlib.h>
#include <string.h>

enum {
    STAGE_BYTES = 4 << 20, /* Of the scratch buffer too. */
    SEED_BYTES = 256 << 10 /* Of the patterns that a fill sends. */
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t round_down(uint64_t bytes)
{
    return bytes / WORD_BYTES * WORD_BYTES;
}

static uint64_t round_up(uint64_t bytes)
{
    return round_down(bytes + WORD_BYTES - 1);
}

static HRESULT create_buffer(ID3D11Device *device, uint64_t bytes, D3D11_USAGE usage,
                             ID3D11Buffer **buffer)
{
    bool is_stage = usage == D3D11_USAGE_STAGING;
    D3D11_BUFFER_DESC shape = {
        .ByteWidth = (UINT)round_up(bytes),
        .Usage = usage,
        .BindFlags = is_stage ? 0 : D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE,
        .CPUAccessFlags = is_stage ? D3D11_CPU_ACCESS_READ : 0,
        .MiscFlags = D3D11_RESOURCE_MISC_BUFFER_STRUCTURED,
        .StructureByteStride = WORD_BYTES,
    };
    return ID3D11Device_CreateBuffer(device, &shape, NULL, buffer);
}

/* Makes one of the device's own buffers at its first use. */
static HRESULT provide(weft_plugin_device *device, D3D11_USAGE usage, ID3D11Buffer **buffer)
{
    return *buffer ? S_OK : create_buffer(device->handle, STAGE_BYTES, usage, buffer);
}

/* ---- Under the device's lock. Offsets are whole words, and lengths are rounded up to them. ----
 */

static D3D11_BOX box_of(uint64_t offset, uint64_t bytes)
{
    return (D3D11_BOX){(UINT)offset, 0, 0, (UINT)(offset + round_up(bytes)), 1, 1};
}

static void copy_words(weft_plugin_device *device, ID3D11Buffer *to, uint64_t to_offset,
                       ID3D11Buffer *from, uint64_t from_offset, uint64_t bytes)
{
    D3D11_BOX box = box_of(from_offset, bytes);
    ID3D11DeviceContext_CopySubresourceRegion(device->context, (ID3D11Resource *)to, 0,
                                              (UINT)to_offset, 0, 0, (ID3D11Resource *)from, 0,
                                              &box);
}

static void send_words(weft_plugin_device *device, ID3D11Buffer *to, uint64_t offset,
                       const void *from, uint64_t bytes)
{
    D3D11_BOX box = box_of(offset, bytes);
    ID3D11DeviceContext_UpdateSubresource(device->context, (ID3D11Resource *)to, 0, &box, from, 0,
                                          0);
}

/* ---- Allocation ---- */

static HRESULT create_objects(weft_plugin_device *device, weft_plugin_memory *memory)
{
    HRESULT result =
        create_buffer(device->handle, memory->bytes, D3D11_USAGE_DEFAULT, &memory->buffer);
    if (result == E_OUTOFMEMORY) {
        /* Direct3D frees released buffers only at a flush. */
        AcquireSRWLockExclusive(&device->lock);
        ID3D11DeviceContext_Flush(device->context);
        ReleaseSRWLockExclusive(&device->lock);
        result = create_buffer(device->handle, memory->bytes, D3D11_USAGE_DEFAULT, &memory->buffer);
    }
    ID3D11Resource *whole = (ID3D11Resource *)memory->buffer;
    if (SUCCEEDED(result))
        result =
            ID3D11Device_CreateUnorderedAccessView(device->handle, whole, NULL, &memory->writable);
    if (SUCCEEDED(result))
        result =
            ID3D11Device_CreateShaderResourceView(device->handle, whole, NULL, &memory->readable);
    return result;
}

weft_status directcompute_memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                          weft_plugin_memory **memory, weft_plugin_error *error)
{
    weft_plugin_memory *made = bytes <= MAX_BUFFER_BYTES ? calloc(1, sizeof *made) : NULL;
    if (!made)
        return directcompute_fail(E_OUTOFMEMORY, "allocate a buffer", error);
    made->bytes = bytes;
    weft_status status =
        directcompute_status(device, create_objects(device, made), "allocate a buffer", error);
    if (status == WEFT_OK)
        *memory = made;
    else
        directcompute_memory_free(device, made);
    return status;
}

void directcompute_memory_free(weft_plugin_device *device, weft_plugin_memory *memory)
{
    (void)device;
    release_object(memory->readable);
    release_object(memory->writable);
    release_object(memory->buffer);
    free(memory);
}

/* ---- Reads ---- */

/* Bytes on their way from a stage to the host. */
typedef struct delivery {
    ID3D11Buffer *stage;
    size_t skipped, bytes;
    void *to;
} delivery;

static HRESULT deliver(ID3D11DeviceContext *context, const delivery *part, UINT flags)
{
    ID3D11Resource *stage = (ID3D11Resource *)part->stage;
    D3D11_MAPPED_SUBRESOURCE mapped;
    HRESULT result = ID3D11DeviceContext_Map(context, stage, 0, D3D11_MAP_READ, flags, &mapped);
    if (FAILED(result))
        return result == DXGI_ERROR_WAS_STILL_DRAWING ? S_FALSE : result;
    memcpy(part->to, (const char *)mapped.pData + part->skipped, part->bytes);
    ID3D11DeviceContext_Unmap(context, stage, 0);
    return S_OK;
}

static HRESULT deliver_if_ready(ID3D11DeviceContext *context, void *part)
{
    return deliver(context, part, D3D11_MAP_FLAG_DO_NOT_WAIT);
}

/* Starts on as much of what is left as fits in a stage, and takes that off. */
static HRESULT start_delivery(weft_plugin_device *device, ID3D11Buffer **stage, weft_binding *left,
                              char **to, delivery *part)
{
    HRESULT result = provide(device, D3D11_USAGE_STAGING, stage);
    if (FAILED(result))
        return result;
    size_t skipped = left->offset % WORD_BYTES, bytes = smaller(left->bytes, STAGE_BYTES - skipped);
    AcquireSRWLockExclusive(&device->lock);
    copy_words(device, *stage, 0, left->memory->buffer, left->offset - skipped, skipped + bytes);
    ID3D11DeviceContext_Flush(device->context);
    ReleaseSRWLockExclusive(&device->lock);
    *part = (delivery){*stage, skipped, bytes, *to};
    *left = (weft_binding){left->memory, left->offset + bytes, left->bytes - bytes};
    *to += bytes;
    return S_OK;
}

/* The device fills one stage while the host empties the other. */
weft_status directcompute_memory_read(weft_plugin_device *device, const weft_binding *from,
                                      void *to, weft_plugin_error *error)
{
    weft_binding left = *from;
    char *next = to;
    delivery parts[STAGE_COUNT];
    size_t started = 0, finished = 0;
    HRESULT result = S_OK;
    AcquireSRWLockExclusive(&device->stage_lock);
    while (SUCCEEDED(result) && (left.bytes || finished < started)) {
        if (left.bytes && started < finished + STAGE_COUNT) {
            size_t turn = started++ % STAGE_COUNT;
            result = start_delivery(device, &device->stages[turn], &left, &next, &parts[turn]);
        } else {
            result = directcompute_poll(device, deliver_if_ready, &parts[finished++ % STAGE_COUNT],
                                        true);
        }
    }
    ReleaseSRWLockExclusive(&device->stage_lock);
    return directcompute_status(device, result, "read a buffer", error);
}

/* ---- Writes ---- */

/* Whether whole words can be written in a range's place, to no other byte that anyone owns. */
static bool owns_its_words(const weft_binding *range)
{
    return range->offset % WORD_BYTES == 0 &&
           (range->bytes % WORD_BYTES == 0 || range->offset + range->bytes == range->memory->bytes);
}

/* The rest of the word may be another command's. So the device stays locked from the read to the
 * write, and nothing comes between them. */
static HRESULT write_within_word(weft_plugin_device *device, const weft_binding *to,
                                 const char *from)
{
    if (!to->bytes)
        return S_OK;
    char word[WORD_BYTES] = {0};
    uint64_t start = round_down(to->offset);
    bool is_shared = !owns_its_words(to);
    AcquireSRWLockExclusive(&device->stage_lock);
    HRESULT result = is_shared ? provide(device, D3D11_USAGE_STAGING, device->stages) : S_OK;
    AcquireSRWLockExclusive(&device->lock);
    if (is_shared && SUCCEEDED(result)) {
        copy_words(device, *device->stages, 0, to->memory->buffer, start, sizeof word);
        result = deliver(device->context, &(delivery){*device->stages, 0, sizeof word, word}, 0);
    }
    memcpy(word + (to->offset - start), from, to->bytes);
    if (SUCCEEDED(result))
        send_words(device, to->memory->buffer, start, word, sizeof word);
    ReleaseSRWLockExclusive(&device->lock);
    ReleaseSRWLockExclusive(&device->stage_lock);
    return result;
}

weft_status directcompute_memory_write(weft_plugin_device *device, const weft_binding *to,
                                       const void *from, weft_plugin_error *error)
{
    const char *bytes = from;
    weft_binding head = {to->memory, to->offset,
                         smaller(round_up(to->offset) - to->offset, to->bytes)};
    uint64_t middle = round_down(to->bytes - head.bytes), before_tail = head.bytes + middle;
    weft_binding tail = {to->memory, to->offset + before_tail, to->bytes - before_tail};
    HRESULT result = write_within_word(device, &head, bytes);
    if (SUCCEEDED(result))
        result = write_within_word(device, &tail, bytes + before_tail);
    if (SUCCEEDED(result) && middle) {
        AcquireSRWLockExclusive(&device->lock);
        send_words(device, to->memory->buffer, to->offset + head.bytes, bytes + head.bytes, middle);
        ReleaseSRWLockExclusive(&device->lock);
    }
    return directcompute_status(device, result, "write a buffer", error);
}

/* ---- Copies and fills ---- */

static HRESULT copy_within_buffer(weft_plugin_device *device, const weft_binding *to,
                                  const weft_binding *from)
{
    HRESULT result = provide(device, D3D11_USAGE_DEFAULT, &device->scratch);
    ID3D11Buffer *buffer = to->memory->buffer;
    for (uint64_t done = 0; SUCCEEDED(result) && done < to->bytes; done += STAGE_BYTES) {
        uint64_t bytes = smaller(to->bytes - done, STAGE_BYTES);
        copy_words(device, device->scratch, 0, buffer, from->offset + done, bytes);
        copy_words(device, buffer, to->offset + done, device->scratch, 0, bytes);
    }
    return result;
}

weft_status directcompute_memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                                      const weft_binding *to, const weft_binding *from,
                                      weft_plugin_error *error)
{
    (void)queue;
    if (!owns_its_words(to) || from->offset % WORD_BYTES)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "Direct3D copies only whole words");
    HRESULT result = S_OK;
    AcquireSRWLockExclusive(&device->lock);
    if (to->memory == from->memory)
        result = copy_within_buffer(device, to, from);
    else
        copy_words(device, to->memory->buffer, to->offset, from->memory->buffer, from->offset,
                   to->bytes);
    ReleaseSRWLockExclusive(&device->lock);
    return directcompute_status(device, result, "copy a buffer", error);
}

/* Sends a seed of whole patterns and whole words, and copies it as often as it fits. */
static HRESULT fill_from_seed(weft_plugin_device *device, const weft_binding *to,
                              const char *pattern, size_t pattern_bytes)
{
    size_t period = pattern_bytes * WORD_BYTES;
    size_t seed_bytes = smaller(SEED_BYTES / period * period, round_up(to->bytes));
    char *seed = malloc(seed_bytes);
    if (!seed)
        return E_OUTOFMEMORY;
    for (size_t done = 0; done < seed_bytes; done += pattern_bytes)
        memcpy(seed + done, pattern, smaller(pattern_bytes, seed_bytes - done));
    AcquireSRWLockExclusive(&device->lock);
    HRESULT result = provide(device, D3D11_USAGE_DEFAULT, &device->scratch);
    if (SUCCEEDED(result))
        send_words(device, device->scratch, 0, seed, seed_bytes);
    for (uint64_t done = 0; SUCCEEDED(result) && done < to->bytes; done += seed_bytes)
        copy_words(device, to->memory->buffer, to->offset + done, device->scratch, 0,
                   smaller(seed_bytes, to->bytes - done));
    ReleaseSRWLockExclusive(&device->lock);
    free(seed);
    return result;
}

static HRESULT clear_buffer(weft_plugin_device *device, const weft_plugin_memory *memory,
                            const char *pattern, size_t pattern_bytes)
{
    UINT words[4];
    for (size_t done = 0; done < sizeof words; done += pattern_bytes)
        memcpy((char *)words + done, pattern, pattern_bytes);
    AcquireSRWLockExclusive(&device->lock);
    ID3D11DeviceContext_ClearUnorderedAccessViewUint(device->context, memory->writable, words);
    ReleaseSRWLockExclusive(&device->lock);
    return S_OK;
}

weft_status directcompute_memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                                      const weft_binding *to, const void *pattern,
                                      size_t pattern_bytes, weft_plugin_error *error)
{
    (void)queue;
    if (!owns_its_words(to) || pattern_bytes > SEED_BYTES / WORD_BYTES)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "Direct3D fills only whole words, with a short pattern");
    HRESULT result = to->bytes == to->memory->bytes && WORD_BYTES % pattern_bytes == 0
                         ? clear_buffer(device, to->memory, pattern, pattern_bytes)
                         : fill_from_seed(device, to, pattern, pattern_bytes);
    return directcompute_status(device, result, "fill a buffer", error);
}
