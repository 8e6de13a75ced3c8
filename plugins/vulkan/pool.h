/* Device memory, handed out as pieces of a few large blocks. Any thread may call these. */
#ifndef WEFT_VULKAN_POOL_H
#define WEFT_VULKAN_POOL_H

#include "api.h"

#include <weft/plugin.h>

#include <pthread.h>

typedef enum vulkan_purpose {
    PURPOSE_DEVICE, /* Fastest for kernels. */
    PURPOSE_HOST,   /* Always mapped and coherent, and cached where that can be had. */
    PURPOSE_COUNT
} vulkan_purpose;

/* One allocation, and one buffer over all of it. */
typedef struct vulkan_block {
    VkDeviceMemory memory;
    VkBuffer buffer;
    VkDeviceAddress address; /* With ABILITY_ADDRESSES. */
    char *host;              /* NULL if it is not mapped. */
    bool is_cached;          /* Reading through `host` is quick. */
    uint64_t bytes;
    vulkan_purpose purpose;
} vulkan_block;

/* A piece of a block. Its offset and length are multiples of VULKAN_PIECE_ALIGNMENT. */
struct weft_plugin_memory {
    vulkan_block *block;
    uint64_t offset, bytes;
    bool is_free;
    weft_plugin_memory *before, *after; /* In the block. */
    weft_plugin_memory *previous_free, *next_free;
};

/* No device may ask more of a storage buffer's offset. */
enum { VULKAN_PIECE_ALIGNMENT = 256 };

typedef struct vulkan_pool {
    weft_plugin_memory *first_free;
    weft_plugin_memory *spare; /* All of a block that is kept though nothing uses it. */
    uint64_t bytes;
} vulkan_pool;

typedef struct vulkan_allocator {
    pthread_mutex_t lock;
    vulkan_pool pools[PURPOSE_COUNT];
    uint32_t block_count;
} vulkan_allocator;

/* Sets `memory` only on success. vulkan_memory_free() frees it, and also takes NULL. */
VkResult vulkan_allocate(weft_plugin_device *device, vulkan_purpose purpose, uint64_t bytes,
                         weft_plugin_memory **memory);

/* Every piece must have been freed. */
void vulkan_allocator_destroy(weft_plugin_device *device);

static inline char *vulkan_host_address(const weft_plugin_memory *memory)
{
    return memory->block->host + memory->offset;
}

#endif
