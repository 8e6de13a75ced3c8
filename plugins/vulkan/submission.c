/* Command buffers, their fences, and every barrier that the plugin needs.
 *
 * Two engines need no semaphore, because the host always waits for one's fence before it gives the
 * same bytes to the other. A fence makes writes available, and a submit makes them visible. */
#include "device.h"

enum { WAIT_ATTEMPTS = 100 };

static VkResult create_parts(weft_plugin_device *device, vulkan_submission *submission)
{
    const vulkan_device_functions *vk = &device->vk;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = submission->engine->family};
    if (!submission->pool)
        VULKAN_CREATE(submission->pool, vk->CreateCommandPool, device->handle, &pool, NULL);
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = submission->pool,
                                            .commandBufferCount = 1};
    if (!submission->commands)
        VULKAN_CREATE(submission->commands, vk->AllocateCommandBuffers, device->handle, &commands);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!submission->fence)
        VULKAN_CREATE(submission->fence, vk->CreateFence, device->handle, &fence, NULL);
    return VK_SUCCESS;
}

VkResult vulkan_submission_begin(weft_plugin_device *device, vulkan_engine *engine,
                                 vulkan_submission *submission)
{
    submission->engine = engine;
    VULKAN_TRY(create_parts(device, submission));
    VULKAN_TRY(device->vk.ResetFences(device->handle, 1, &submission->fence));
    VULKAN_TRY(device->vk.ResetCommandPool(device->handle, submission->pool, 0));
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return device->vk.BeginCommandBuffer(submission->commands, &info);
}

/* A barrier from all of the engine's work, to the host or to more such work. It may name only the
 * stages that the engine has. */
static void add_barrier(weft_plugin_device *device, const vulkan_submission *submission,
                        bool is_for_host)
{
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkAccessFlags reads = VK_ACCESS_TRANSFER_READ_BIT, writes = VK_ACCESS_TRANSFER_WRITE_BIT;
    if (submission->engine == device->compute) {
        stages |= VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
        reads |= VK_ACCESS_SHADER_READ_BIT;
        writes |= VK_ACCESS_SHADER_WRITE_BIT;
    }
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = writes,
        .dstAccessMask =
            is_for_host ? VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT : reads | writes,
    };
    device->vk.CmdPipelineBarrier(submission->commands, stages,
                                  is_for_host ? VK_PIPELINE_STAGE_HOST_BIT : stages, 0, 1, &barrier,
                                  0, NULL, 0, NULL);
}

void vulkan_submission_order(weft_plugin_device *device, const vulkan_submission *submission)
{
    add_barrier(device, submission, false);
}

VkResult vulkan_submission_submit(weft_plugin_device *device, const vulkan_submission *submission)
{
    VULKAN_TRY(vulkan_health(device));
    add_barrier(device, submission, true);
    VULKAN_TRY(device->vk.EndCommandBuffer(submission->commands));
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &submission->commands};
    vulkan_engine *engine = submission->engine;
    pthread_mutex_lock(&engine->lock);
    VkResult result = device->vk.QueueSubmit(engine->queue, 1, &info, submission->fence);
    /* Only this error leaves it open whether the commands were taken. */
    if (vulkan_notice(device, result) == VK_ERROR_DEVICE_LOST)
        (void)device->vk.QueueWaitIdle(engine->queue);
    pthread_mutex_unlock(&engine->lock);
    return result;
}

/* A wait that lacked memory says nothing of the commands, so it is tried again. If that never
 * works, the device is as good as lost. */
VkResult vulkan_submission_poll(weft_plugin_device *device, const vulkan_submission *submission,
                                bool wait)
{
    for (int attempt = 0; attempt < WAIT_ATTEMPTS; attempt++) {
        VkResult result =
            wait ? device->vk.WaitForFences(device->handle, 1, &submission->fence, true, UINT64_MAX)
                 : device->vk.GetFenceStatus(device->handle, submission->fence);
        if (result == VK_SUCCESS)
            return vulkan_health(device);
        if (result == VK_NOT_READY || result == VK_ERROR_DEVICE_LOST)
            return vulkan_notice(device, result);
    }
    return vulkan_notice(device, VK_ERROR_DEVICE_LOST);
}

void vulkan_submission_destroy(weft_plugin_device *device, const vulkan_submission *submission)
{
    device->vk.DestroyFence(device->handle, submission->fence, NULL);
    device->vk.DestroyCommandPool(device->handle, submission->pool, NULL);
}
