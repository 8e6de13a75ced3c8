/* Records dispatches, copies and fills. */
#include "kernel.h"
#include "queue.h"
#include "slots.h"

#include <string.h>

static VkBuffer buffer_of(const weft_binding *binding)
{
    return binding->memory->block->buffer;
}

static uint64_t offset_of(const weft_binding *binding)
{
    return binding->memory->offset + binding->offset;
}

/* ---- Dispatches ---- */

/* A descriptor cannot be empty, and covers whole words. Pieces are padded, so both are safe. */
static VkDescriptorBufferInfo describe_binding(const weft_binding *binding)
{
    uint64_t bytes = binding->bytes ? round_up(binding->bytes, 4) : 4;
    return (VkDescriptorBufferInfo){buffer_of(binding), offset_of(binding), bytes};
}

static VkResult record_dispatch(weft_plugin_device *device, vulkan_batch *batch,
                                const void *command)
{
    const weft_dispatch *dispatch = command;
    const weft_plugin_kernel *kernel = dispatch->kernel;
    const vulkan_device_functions *vk = &device->vk;
    VkCommandBuffer commands = batch->submission.commands;

    uint64_t block[VULKAN_MAX_CONSTANT_BYTES / 8 + VULKAN_MAX_BINDINGS];
    VkDescriptorBufferInfo buffers[VULKAN_MAX_BINDINGS + 1];
    if (kernel->constant_bytes)
        memcpy(block, dispatch->constants, kernel->constant_bytes);
    for (uint32_t i = 0; i < kernel->binding_count; i++) {
        const weft_binding *binding = &dispatch->bindings[i];
        if (vulkan_has(device, ABILITY_ADDRESSES))
            block[kernel->constant_bytes / 8 + i] =
                binding->memory->block->address + offset_of(binding);
        else
            buffers[i] = describe_binding(binding);
    }
    if (!kernel->pushes_block)
        VULKAN_TRY(vulkan_batch_add_data(device, batch, block, kernel->block_bytes,
                                         &buffers[kernel->descriptor_count - 1]));
    if (kernel->descriptor_count) {
        VkDescriptorSet set;
        VULKAN_TRY(vulkan_batch_add_set(device, batch, kernel->set_layout, buffers,
                                        kernel->descriptor_count, &set));
        vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1,
                                  &set, 0, NULL);
    }
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
    if (kernel->pushes_block && kernel->block_bytes)
        vk->CmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             kernel->block_bytes, block);
    vk->CmdDispatch(commands, dispatch->group_count[0], dispatch->group_count[1],
                    dispatch->group_count[2]);
    return VK_SUCCESS;
}

weft_status vulkan_dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *dispatch, weft_plugin_error *error)
{
    const weft_plugin_kernel *kernel = dispatch->kernel;
    vulkan_load load = {
        .descriptors = kernel->descriptor_count,
        .data_bytes = kernel->pushes_block ? 0 : kernel->block_bytes,
        .work = kernel->group_items,
    };
    for (int axis = 0; axis < 3; axis++)
        load.work = smaller(load.work * dispatch->group_count[axis], UINT32_MAX);
    VkResult result = vulkan_queue_add(queue, load, record_dispatch, dispatch);
    return VULKAN_STATUS(device, error, result, "launch a kernel");
}

/* ---- Copies ---- */

/* Between buffers, Vulkan asks for no alignment. */
static VkResult record_copy(weft_plugin_device *device, vulkan_batch *batch, const void *command)
{
    const weft_binding *to = command, *from = to + 1;
    device->vk.CmdCopyBuffer(batch->submission.commands, buffer_of(from), buffer_of(to), 1,
                             &(VkBufferCopy){offset_of(from), offset_of(to), to->bytes});
    return VK_SUCCESS;
}

weft_status vulkan_memory_copy(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const weft_binding *from,
                               weft_plugin_error *error)
{
    VkResult result = vulkan_queue_add(queue, (vulkan_load){.work = to->bytes / 4}, record_copy,
                                       (weft_binding[]){*to, *from});
    return VULKAN_STATUS(device, error, result, "copy a buffer");
}

/* ---- Fills ---- */

/* The first bytes of what a fill writes: a whole number of patterns. */
typedef struct fill {
    const weft_binding *to;
    uint32_t seed_bytes;
    char seed[4096];
} fill;

static VkResult record_word_fill(weft_plugin_device *device, vulkan_batch *batch,
                                 const void *command)
{
    const fill *asked = command;
    uint32_t word;
    memcpy(&word, asked->seed, sizeof word);
    device->vk.CmdFillBuffer(batch->submission.commands, buffer_of(asked->to), offset_of(asked->to),
                             asked->to->bytes, word);
    return VK_SUCCESS;
}

/* Copies the seed, then doubles what is written until it is enough. */
static VkResult record_doubling_fill(weft_plugin_device *device, vulkan_batch *batch,
                                     const void *command)
{
    const fill *asked = command;
    VkCommandBuffer commands = batch->submission.commands;
    VkBuffer buffer = buffer_of(asked->to);
    uint64_t start = offset_of(asked->to), bytes = asked->to->bytes;
    VkDescriptorBufferInfo seed;
    VULKAN_TRY(vulkan_batch_add_data(device, batch, asked->seed, asked->seed_bytes, &seed));
    device->vk.CmdCopyBuffer(commands, seed.buffer, buffer, 1,
                             &(VkBufferCopy){seed.offset, start, seed.range});
    for (uint64_t done = seed.range; done < bytes; done *= 2) {
        vulkan_submission_order(device, &batch->submission);
        device->vk.CmdCopyBuffer(commands, buffer, buffer, 1,
                                 &(VkBufferCopy){start, start + done, smaller(done, bytes - done)});
    }
    return VK_SUCCESS;
}

weft_status vulkan_memory_fill(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const void *pattern, size_t pattern_bytes,
                               weft_plugin_error *error)
{
    fill asked = {.to = to};
    if (pattern_bytes > sizeof asked.seed / 2)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "the pattern of a fill is too long");
    asked.seed_bytes = smaller(sizeof asked.seed / pattern_bytes * pattern_bytes, to->bytes);
    for (size_t done = 0; done < asked.seed_bytes; done += pattern_bytes)
        memcpy(asked.seed + done, pattern, pattern_bytes);

    /* Vulkan's own fill repeats one word, over whole words. */
    bool is_words = to->offset % 4 == 0 && to->bytes % 4 == 0 &&
                    memcmp(asked.seed, asked.seed + 4, asked.seed_bytes - 4) == 0;
    vulkan_load load = {.data_bytes = is_words ? 0 : asked.seed_bytes, .work = to->bytes / 4};
    VkResult result =
        vulkan_queue_add(queue, load, is_words ? record_word_fill : record_doubling_fill, &asked);
    return VULKAN_STATUS(device, error, result, "fill a buffer");
}
