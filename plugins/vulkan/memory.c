/* Moves bytes between the host and a device: in place where the memory is mapped, and otherwise in
 * chunks that take turns in two stages. */
#include "device.h"
#include "slots.h"

#include <inttypes.h>
#include <string.h>

enum { CHUNK_BYTES = 4 << 20 };

weft_status vulkan_memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error)
{
    VkResult result = vulkan_allocate(device, PURPOSE_DEVICE, bytes, memory);
    return VULKAN_STATUS(device, error, result, "allocate %" PRIu64 " bytes", bytes);
}

weft_status vulkan_memory_allocate_unified(weft_plugin_device *device, uint64_t bytes,
                                           weft_plugin_memory **memory, void **host,
                                           weft_plugin_error *error)
{
    VkResult result = vulkan_allocate(device, PURPOSE_HOST, bytes, memory);
    if (result == VK_SUCCESS)
        *host = vulkan_host_address(*memory);
    return VULKAN_STATUS(device, error, result, "allocate %" PRIu64 " unified bytes", bytes);
}

/* One of `source` and `destination` is set. */
typedef struct transfer {
    const weft_binding *part;
    const char *source;
    char *destination;
} transfer;

static vulkan_stage *stage_of(weft_plugin_device *device, uint64_t start)
{
    return &device->stages[start / CHUNK_BYTES % COUNT_OF(device->stages)];
}

static VkResult start_chunk(weft_plugin_device *device, const transfer *whole, uint64_t start)
{
    vulkan_stage *stage = stage_of(device, start);
    if (!stage->memory)
        VULKAN_TRY(vulkan_allocate(device, PURPOSE_HOST, CHUNK_BYTES, &stage->memory));
    VULKAN_TRY(vulkan_submission_begin(device, device->transfer, &stage->copy));
    vulkan_submission_order(device, &stage->copy);

    const weft_plugin_memory *near = stage->memory, *far = whole->part->memory;
    uint64_t far_offset = far->offset + whole->part->offset + start;
    uint64_t bytes = smaller(whole->part->bytes - start, CHUNK_BYTES);
    if (whole->source) {
        memcpy(vulkan_host_address(near), whole->source + start, bytes);
        device->vk.CmdCopyBuffer(stage->copy.commands, near->block->buffer, far->block->buffer, 1,
                                 &(VkBufferCopy){near->offset, far_offset, bytes});
    } else {
        device->vk.CmdCopyBuffer(stage->copy.commands, far->block->buffer, near->block->buffer, 1,
                                 &(VkBufferCopy){far_offset, near->offset, bytes});
    }
    VULKAN_TRY(vulkan_submission_submit(device, &stage->copy));
    stage->is_busy = true;
    return VK_SUCCESS;
}

static VkResult finish_chunk(weft_plugin_device *device, const transfer *whole, uint64_t start)
{
    vulkan_stage *stage = stage_of(device, start);
    stage->is_busy = false;
    VULKAN_TRY(vulkan_submission_poll(device, &stage->copy, true));
    if (whole->destination)
        memcpy(whole->destination + start, vulkan_host_address(stage->memory),
               smaller(whole->part->bytes - start, CHUNK_BYTES));
    return VK_SUCCESS;
}

static VkResult move_chunks(weft_plugin_device *device, const transfer *whole)
{
    VULKAN_TRY(start_chunk(device, whole, 0));
    for (uint64_t start = 0; start < whole->part->bytes; start += CHUNK_BYTES) {
        if (start + CHUNK_BYTES < whole->part->bytes)
            VULKAN_TRY(start_chunk(device, whole, start + CHUNK_BYTES));
        VULKAN_TRY(finish_chunk(device, whole, start));
    }
    return VK_SUCCESS;
}

static VkResult move_through_stages(weft_plugin_device *device, const transfer *whole)
{
    pthread_mutex_lock(&device->staging_lock);
    VkResult result = move_chunks(device, whole);
    /* A failure may have left the other chunk on its way. */
    for (size_t i = 0; i < COUNT_OF(device->stages); i++) {
        if (device->stages[i].is_busy)
            (void)vulkan_submission_poll(device, &device->stages[i].copy, true);
        device->stages[i].is_busy = false;
    }
    pthread_mutex_unlock(&device->staging_lock);
    return result;
}

/* The host reads uncached memory far more slowly than the device copies it. */
static VkResult move(weft_plugin_device *device, const transfer *whole)
{
    VULKAN_TRY(vulkan_health(device));
    const weft_binding *part = whole->part;
    const vulkan_block *block = part->memory->block;
    if (part->bytes == 0)
        return VK_SUCCESS;
    if (block->host && whole->source)
        memcpy(vulkan_host_address(part->memory) + part->offset, whole->source, part->bytes);
    else if (block->host && block->is_cached && whole->destination)
        memcpy(whole->destination, vulkan_host_address(part->memory) + part->offset, part->bytes);
    else
        return move_through_stages(device, whole);
    return VK_SUCCESS;
}

weft_status vulkan_memory_write(weft_plugin_device *device, const weft_binding *to,
                                const void *from, weft_plugin_error *error)
{
    VkResult result = move(device, &(transfer){.part = to, .source = from});
    return VULKAN_STATUS(device, error, result, "write to the device");
}

weft_status vulkan_memory_read(weft_plugin_device *device, const weft_binding *from, void *to,
                               weft_plugin_error *error)
{
    VkResult result = move(device, &(transfer){.part = from, .destination = to});
    return VULKAN_STATUS(device, error, result, "read from the device");
}
