/* Cuts blocks into pieces, because a device may allow as few as 4,096 allocations, and each is
 * slow.
 *
 * A request takes the smallest free piece that fits, and a freed piece joins its free neighbours. A
 * new block is as large as all before it, within limits, so few are ever needed. */
#include "device.h"
#include "slots.h"

#include <stdlib.h>

enum { SMALLEST_BLOCK = 4 << 20, LARGEST_SHARED_BLOCK = 256 << 20 };

/* ---- Blocks ---- */

#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT

/* The kinds of memory to try, best first, ending with 0. A discrete GPU that is full does not get
 * host memory instead, since its kernels would then be many times slower with nothing said. */
static const VkMemoryPropertyFlags *list_choices(const weft_plugin_device *device,
                                                 vulkan_purpose purpose)
{
    static const VkMemoryPropertyFlags host[] = {VULKAN_MAPPABLE | CACHED, VULKAN_MAPPABLE, 0};
    static const VkMemoryPropertyFlags discrete[] = {LOCAL, 0};
    static const VkMemoryPropertyFlags integrated[] = {
        LOCAL | VULKAN_MAPPABLE | CACHED, LOCAL | VULKAN_MAPPABLE, LOCAL, VULKAN_MAPPABLE, 0};
    if (purpose == PURPOSE_HOST)
        return host;
    return vulkan_has(device, ABILITY_HOST_VISIBLE) ? integrated : discrete;
}

/* Both engines may use the buffer, so nothing ever changes owner. */
static VkResult create_buffer(weft_plugin_device *device, vulkan_block *block)
{
    bool is_shared = device->transfer != device->compute;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = block->bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .sharingMode = is_shared ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = is_shared ? 2 : 0,
        .pQueueFamilyIndices = (uint32_t[]){device->compute->family, device->transfer->family},
    };
    if (vulkan_has(device, ABILITY_ADDRESSES))
        info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VULKAN_CREATE(block->buffer, device->vk.CreateBuffer, device->handle, &info, NULL);
    return VK_SUCCESS;
}

static VkResult allocate_type(weft_plugin_device *device, vulkan_block *block, uint32_t type,
                              uint64_t bytes)
{
    const VkPhysicalDeviceMemoryProperties *memory = &device->adapter->memory;
    if (bytes > memory->memoryHeaps[memory->memoryTypes[type].heapIndex].size)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = vulkan_has(device, ABILITY_ADDRESSES) ? &flags : NULL,
        .allocationSize = bytes,
        .memoryTypeIndex = type,
    };
    VULKAN_CREATE(block->memory, device->vk.AllocateMemory, device->handle, &info, NULL);
    block->is_cached = memory->memoryTypes[type].propertyFlags & CACHED;
    return VK_SUCCESS;
}

static VkResult allocate_best(weft_plugin_device *device, vulkan_block *block)
{
    VkMemoryRequirements needs;
    device->vk.GetBufferMemoryRequirements(device->handle, block->buffer, &needs);
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (const VkMemoryPropertyFlags *choice = list_choices(device, block->purpose);
         *choice && result == VK_ERROR_OUT_OF_DEVICE_MEMORY; choice++) {
        int type = vulkan_adapter_memory_type(device->adapter, needs.memoryTypeBits, *choice);
        if (type < 0)
            continue;
        needs.memoryTypeBits &= ~(1U << type);
        result = allocate_type(device, block, type, needs.size);
        if (result == VK_SUCCESS && (*choice & VULKAN_MAPPABLE))
            return device->vk.MapMemory(device->handle, block->memory, 0, VK_WHOLE_SIZE, 0,
                                        (void **)&block->host);
    }
    return result;
}

static VkResult create_block(weft_plugin_device *device, vulkan_block *block)
{
    if (device->allocator.block_count > device->adapter->properties.limits.maxMemoryAllocationCount)
        return VK_ERROR_TOO_MANY_OBJECTS;
    VULKAN_TRY(create_buffer(device, block));
    VULKAN_TRY(allocate_best(device, block));
    VULKAN_TRY(device->vk.BindBufferMemory(device->handle, block->buffer, block->memory, 0));
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = block->buffer};
    if (vulkan_has(device, ABILITY_ADDRESSES))
        block->address = device->vk.GetBufferDeviceAddress(device->handle, &info);
    return VK_SUCCESS;
}

/* ---- Pieces. The allocator's lock is held. ---- */

static void link_free(vulkan_pool *pool, weft_plugin_memory *piece)
{
    piece->is_free = true;
    piece->previous_free = NULL;
    piece->next_free = pool->first_free;
    if (pool->first_free)
        pool->first_free->previous_free = piece;
    pool->first_free = piece;
}

static void unlink_free(vulkan_pool *pool, weft_plugin_memory *piece)
{
    piece->is_free = false;
    *(piece->previous_free ? &piece->previous_free->next_free : &pool->first_free) =
        piece->next_free;
    if (piece->next_free)
        piece->next_free->previous_free = piece->previous_free;
    if (pool->spare == piece)
        pool->spare = NULL;
}

/* Takes the free piece that is all of its block. */
static void remove_block(weft_plugin_device *device, weft_plugin_memory *whole)
{
    vulkan_block *block = whole->block;
    vulkan_pool *pool = &device->allocator.pools[block->purpose];
    unlink_free(pool, whole);
    pool->bytes -= block->bytes;
    device->allocator.block_count--;
    device->vk.DestroyBuffer(device->handle, block->buffer, NULL);
    device->vk.FreeMemory(device->handle, block->memory, NULL);
    free(block);
    free(whole);
}

static void remove_spares(weft_plugin_device *device)
{
    for (size_t i = 0; i < PURPOSE_COUNT; i++)
        if (device->allocator.pools[i].spare)
            remove_block(device, device->allocator.pools[i].spare);
}

/* The new block becomes the pool's first free piece. */
static VkResult add_block(weft_plugin_device *device, vulkan_purpose purpose, uint64_t bytes)
{
    vulkan_block *block = malloc(sizeof *block);
    weft_plugin_memory *whole = block ? malloc(sizeof *whole) : NULL;
    if (!whole) {
        free(block);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    *block = (vulkan_block){.bytes = bytes, .purpose = purpose};
    *whole = (weft_plugin_memory){.block = block, .bytes = bytes};
    vulkan_pool *pool = &device->allocator.pools[purpose];
    link_free(pool, whole);
    pool->bytes += bytes;
    device->allocator.block_count++;
    VkResult result = create_block(device, block);
    if (result != VK_SUCCESS)
        remove_block(device, whole);
    return result;
}

/* When memory is short, asks for no more than is needed. */
static VkResult grow(weft_plugin_device *device, vulkan_purpose purpose, uint64_t bytes)
{
    uint64_t held = device->allocator.pools[purpose].bytes;
    uint64_t roomy = held < SMALLEST_BLOCK ? SMALLEST_BLOCK : smaller(held, LARGEST_SHARED_BLOCK);
    VkResult result = add_block(device, purpose, bytes > roomy / 2 ? bytes : roomy);
    if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY && result != VK_ERROR_TOO_MANY_OBJECTS)
        return result;
    remove_spares(device);
    return add_block(device, purpose, bytes);
}

/* Without the host memory to note the rest, the piece stays whole. */
static void trim(vulkan_pool *pool, weft_plugin_memory *piece, uint64_t bytes)
{
    weft_plugin_memory *rest = piece->bytes > bytes ? malloc(sizeof *rest) : NULL;
    if (!rest)
        return;
    *rest = (weft_plugin_memory){.block = piece->block,
                                 .offset = piece->offset + bytes,
                                 .bytes = piece->bytes - bytes,
                                 .before = piece,
                                 .after = piece->after};
    if (rest->after)
        rest->after->before = rest;
    piece->after = rest;
    piece->bytes = bytes;
    link_free(pool, rest);
}

/* A small buffer in a large empty block would keep all of that from other uses. */
static weft_plugin_memory *find_smallest_fit(const vulkan_pool *pool, uint64_t bytes)
{
    weft_plugin_memory *best = NULL;
    for (weft_plugin_memory *piece = pool->first_free; piece; piece = piece->next_free) {
        if (piece->bytes == bytes)
            return piece;
        if (piece->bytes > bytes && (!best || piece->bytes < best->bytes))
            best = piece;
    }
    return best;
}

static VkResult take_piece(weft_plugin_device *device, vulkan_purpose purpose, uint64_t bytes,
                           weft_plugin_memory **memory)
{
    vulkan_pool *pool = &device->allocator.pools[purpose];
    weft_plugin_memory *piece = find_smallest_fit(pool, bytes);
    if (!piece) {
        VULKAN_TRY(grow(device, purpose, bytes));
        piece = pool->first_free;
    }
    unlink_free(pool, piece);
    trim(pool, piece, bytes);
    *memory = piece;
    return VK_SUCCESS;
}

static void join_next(vulkan_pool *pool, weft_plugin_memory *piece)
{
    weft_plugin_memory *next = piece->after;
    unlink_free(pool, next);
    piece->bytes += next->bytes;
    piece->after = next->after;
    if (piece->after)
        piece->after->before = piece;
    free(next);
}

/* One empty block is kept, so that a loop that allocates and frees does not reach the driver. */
static void return_piece(weft_plugin_device *device, weft_plugin_memory *piece)
{
    vulkan_pool *pool = &device->allocator.pools[piece->block->purpose];
    link_free(pool, piece);
    if (piece->after && piece->after->is_free)
        join_next(pool, piece);
    if (piece->before && piece->before->is_free) {
        piece = piece->before;
        join_next(pool, piece);
    }
    if (piece->before || piece->after)
        return;
    if (piece->bytes > LARGEST_SHARED_BLOCK) {
        remove_block(device, piece);
        return;
    }
    if (pool->spare)
        remove_block(device, pool->spare);
    pool->spare = piece;
}

VkResult vulkan_allocate(weft_plugin_device *device, vulkan_purpose purpose, uint64_t bytes,
                         weft_plugin_memory **memory)
{
    VULKAN_TRY(vulkan_health(device));
    pthread_mutex_lock(&device->allocator.lock);
    VkResult result = take_piece(device, purpose, round_up(bytes, VULKAN_PIECE_ALIGNMENT), memory);
    pthread_mutex_unlock(&device->allocator.lock);
    return result;
}

void vulkan_memory_free(weft_plugin_device *device, weft_plugin_memory *memory)
{
    if (!memory)
        return;
    pthread_mutex_lock(&device->allocator.lock);
    return_piece(device, memory);
    pthread_mutex_unlock(&device->allocator.lock);
}

void vulkan_allocator_destroy(weft_plugin_device *device)
{
    remove_spares(device);
    pthread_mutex_destroy(&device->allocator.lock);
}
