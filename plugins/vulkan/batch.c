/* What a batch holds. Each part is made when it is first needed, and serves every later use. */
#include "batch.h"

#include "slots.h"

#include <string.h>

enum {
    MAX_COMMANDS = 64,
    MAX_EVENTS = 2 * MAX_COMMANDS + 1,
    MAX_DESCRIPTORS = 4 * VULKAN_MAX_BINDINGS,
    MAX_DATA_BYTES = 2 * VULKAN_MAX_CONSTANT_BYTES,
    /* Large commands gain nothing from company, and a driver's watchdog times a batch as a whole.
     */
    MAX_WORK = 1 << 22
};

VkResult vulkan_batch_begin(weft_plugin_device *device, vulkan_batch *batch)
{
    const vulkan_device_functions *vk = &device->vk;
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = MAX_EVENTS};
    if (!batch->timestamps && vulkan_has(device, ABILITY_TIMESTAMPS))
        VULKAN_CREATE(batch->timestamps, vk->CreateQueryPool, device->handle, &info, NULL);
    if (batch->load.descriptors)
        VULKAN_TRY(vk->ResetDescriptorPool(device->handle, batch->descriptors, 0));
    batch->load = (vulkan_load){0};
    VULKAN_TRY(vulkan_submission_begin(device, device->compute, &batch->submission));
    if (batch->timestamps)
        vk->CmdResetQueryPool(batch->submission.commands, batch->timestamps, 0, MAX_EVENTS);
    return VK_SUCCESS;
}

void vulkan_batch_destroy(weft_plugin_device *device, vulkan_batch *batch)
{
    vulkan_submission_destroy(device, &batch->submission);
    device->vk.DestroyQueryPool(device->handle, batch->timestamps, NULL);
    device->vk.DestroyDescriptorPool(device->handle, batch->descriptors, NULL);
    vulkan_memory_free(device, batch->data);
}

bool vulkan_batch_has_room(const vulkan_batch *batch, const vulkan_load *more)
{
    const vulkan_load *load = &batch->load;
    return load->commands + more->commands <= MAX_COMMANDS &&
           load->events + more->events <= MAX_EVENTS &&
           load->descriptors + more->descriptors <= MAX_DESCRIPTORS &&
           load->data_bytes + more->data_bytes <= MAX_DATA_BYTES &&
           (!load->work || !more->work || load->work + more->work <= MAX_WORK);
}

VkResult vulkan_batch_add_data(weft_plugin_device *device, vulkan_batch *batch, const void *data,
                               uint32_t bytes, VkDescriptorBufferInfo *place)
{
    if (!batch->data)
        VULKAN_TRY(vulkan_allocate(device, PURPOSE_HOST, MAX_DATA_BYTES, &batch->data));
    uint32_t start = batch->load.data_bytes;
    memcpy(vulkan_host_address(batch->data) + start, data, bytes);
    *place =
        (VkDescriptorBufferInfo){batch->data->block->buffer, batch->data->offset + start, bytes};
    batch->load.data_bytes += round_up(bytes, VULKAN_PIECE_ALIGNMENT);
    return VK_SUCCESS;
}

VkResult vulkan_batch_add_set(weft_plugin_device *device, vulkan_batch *batch,
                              VkDescriptorSetLayout layout, const VkDescriptorBufferInfo *buffers,
                              uint32_t count, VkDescriptorSet *set)
{
    const vulkan_device_functions *vk = &device->vk;
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = MAX_COMMANDS,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_DESCRIPTORS},
    };
    if (!batch->descriptors)
        VULKAN_CREATE(batch->descriptors, vk->CreateDescriptorPool, device->handle, &pool, NULL);
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = batch->descriptors,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    VULKAN_TRY(vk->AllocateDescriptorSets(device->handle, &info, set));
    batch->load.descriptors += count;

    VkWriteDescriptorSet writes[VULKAN_MAX_BINDINGS + 1];
    for (uint32_t i = 0; i < count; i++)
        writes[i] = (VkWriteDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = *set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &buffers[i],
        };
    vk->UpdateDescriptorSets(device->handle, count, writes, 0, NULL);
    return VK_SUCCESS;
}

uint32_t vulkan_batch_add_mark(weft_plugin_device *device, vulkan_batch *batch)
{
    if (batch->timestamps)
        device->vk.CmdWriteTimestamp(batch->submission.commands,
                                     VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch->timestamps,
                                     batch->load.events);
    return batch->load.events++;
}

/* Lavapipe uses the VkQueue to answer, so this must not meet a submit. */
VkResult vulkan_batch_read_mark(weft_plugin_device *device, const vulkan_batch *batch,
                                uint32_t mark, uint64_t *ticks)
{
    pthread_mutex_lock(&device->compute->lock);
    VkResult result = device->vk.GetQueryPoolResults(
        device->handle, batch->timestamps, mark, 1, sizeof *ticks, ticks, sizeof *ticks,
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    pthread_mutex_unlock(&device->compute->lock);
    return result;
}
