/* The stand-in's device: heaps that fill up, a second queue, faults, and a count of what is alive.
 */
#include "layer.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A failed call may leave anything in its result. */
#define FAIL_WITH_GARBAGE(handle)                                                                  \
    do {                                                                                           \
        memset(handle, 0x5a, sizeof *(handle));                                                    \
        MAY_FAIL();                                                                                \
    } while (0)

static VkResult count_object(VkResult result)
{
    weft_stand_in.objects += result == VK_SUCCESS;
    return result;
}

/* ---- Objects ---- */

#define DEFINE_DESTROY(Type)                                                                       \
    static void Destroy##Type(VkDevice device, Vk##Type object,                                    \
                              const VkAllocationCallbacks *allocator)                              \
    {                                                                                              \
        weft_stand_in.objects -= object != VK_NULL_HANDLE;                                         \
        DEVICE(Destroy##Type)(device, object, allocator);                                          \
    }

/* `change` is a statement that may look at or alter `info`. */
#define DEFINE_OBJECT(Type, change)                                                                \
    DEFINE_DESTROY(Type)                                                                           \
    static VkResult Create##Type(VkDevice device, const Vk##Type##CreateInfo *asked,               \
                                 const VkAllocationCallbacks *allocator, Vk##Type *object)         \
    {                                                                                              \
        FAIL_WITH_GARBAGE(object);                                                                 \
        Vk##Type##CreateInfo info = *asked;                                                        \
        change;                                                                                    \
        return count_object(DEVICE(Create##Type)(device, &info, allocator, object));               \
    }

static void keep_code(const VkShaderModuleCreateInfo *info)
{
    size_t room = sizeof weft_stand_in.code;
    pthread_mutex_lock(&lock);
    memset(weft_stand_in.code, 0, room);
    memcpy(weft_stand_in.code, info->pCode, info->codeSize < room ? info->codeSize : room);
    pthread_mutex_unlock(&lock);
}

DEFINE_OBJECT(Buffer, info.sharingMode = VK_SHARING_MODE_EXCLUSIVE)
DEFINE_OBJECT(CommandPool, info.queueFamilyIndex = 0)
DEFINE_OBJECT(DescriptorPool, )
DEFINE_OBJECT(DescriptorSetLayout, )
DEFINE_OBJECT(Fence, )
DEFINE_OBJECT(PipelineCache, weft_stand_in.initial_cache_bytes = info.initialDataSize)
DEFINE_OBJECT(PipelineLayout, )
DEFINE_OBJECT(QueryPool, )
DEFINE_OBJECT(ShaderModule, keep_code(&info))
DEFINE_DESTROY(Pipeline)

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator,
                                       VkPipeline *pipelines)
{
    FAIL_WITH_GARBAGE(pipelines);
    return count_object(
        DEVICE(CreateComputePipelines)(device, cache, count, infos, allocator, pipelines));
}

static void DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    weft_stand_in.objects--;
    DEVICE(DestroyDevice)(device, allocator);
}

/* ---- Calls that only may fail ---- */

#define DEFINE_CALL(name, arguments, ...)                                                          \
    static VkResult name(__VA_ARGS__)                                                              \
    {                                                                                              \
        MAY_FAIL();                                                                                \
        return DEVICE(name) arguments;                                                             \
    }

DEFINE_CALL(AllocateCommandBuffers, (device, info, commands), VkDevice device,
            const VkCommandBufferAllocateInfo *info, VkCommandBuffer *commands)
DEFINE_CALL(AllocateDescriptorSets, (device, info, sets), VkDevice device,
            const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *sets)
DEFINE_CALL(BeginCommandBuffer, (commands, info), VkCommandBuffer commands,
            const VkCommandBufferBeginInfo *info)
DEFINE_CALL(BindBufferMemory, (device, buffer, memory, offset), VkDevice device, VkBuffer buffer,
            VkDeviceMemory memory, VkDeviceSize offset)
DEFINE_CALL(EndCommandBuffer, (commands), VkCommandBuffer commands)
DEFINE_CALL(GetPipelineCacheData, (device, cache, bytes, data), VkDevice device,
            VkPipelineCache cache, size_t *bytes, void *data)
DEFINE_CALL(MapMemory, (device, memory, offset, bytes, flags, host), VkDevice device,
            VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize bytes, VkMemoryMapFlags flags,
            void **host)
DEFINE_CALL(ResetCommandPool, (device, pool, flags), VkDevice device, VkCommandPool pool,
            VkCommandPoolResetFlags flags)
DEFINE_CALL(ResetFences, (device, count, fences), VkDevice device, uint32_t count,
            const VkFence *fences)

/* ---- Memory ---- */

static struct allocation {
    VkDeviceMemory memory;
    uint32_t heap;
    VkDeviceSize bytes;
} allocations[4 * STAND_IN_MAX_ALLOCATIONS];

static struct allocation *find_allocation(VkDeviceMemory memory)
{
    for (size_t i = 0; i < COUNT_OF(allocations); i++)
        if (allocations[i].memory == memory)
            return &allocations[i];
    return NULL;
}

static void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                        VkMemoryRequirements *needs)
{
    DEVICE(GetBufferMemoryRequirements)(device, buffer, needs);
    if (layer_memory())
        needs->memoryTypeBits = (1U << layer_memory()->memoryTypeCount) - 1;
}

static VkResult allocate_in_heap(VkDevice device, const VkMemoryAllocateInfo *asked,
                                 const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    uint32_t heap = layer_memory()->memoryTypes[asked->memoryTypeIndex].heapIndex;
    VkDeviceSize used = asked->allocationSize;
    for (size_t i = 0; i < COUNT_OF(allocations); i++)
        used += allocations[i].heap == heap ? allocations[i].bytes : 0;
    struct allocation *unused = find_allocation(VK_NULL_HANDLE);
    if (!unused || used > layer_memory()->memoryHeaps[heap].size)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateInfo info = *asked;
    info.memoryTypeIndex = 0;
    VkResult result = DEVICE(AllocateMemory)(device, &info, allocator, memory);
    if (result == VK_SUCCESS)
        *unused = (struct allocation){*memory, heap, info.allocationSize};
    return result;
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    FAIL_WITH_GARBAGE(memory);
    weft_stand_in.allocations++;
    pthread_mutex_lock(&lock);
    VkResult result = (layer_memory() ? allocate_in_heap
                                      : DEVICE(AllocateMemory))(device, info, allocator, memory);
    pthread_mutex_unlock(&lock);
    return count_object(result);
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator)
{
    pthread_mutex_lock(&lock);
    struct allocation *freed = find_allocation(memory);
    if (freed)
        *freed = (struct allocation){0};
    pthread_mutex_unlock(&lock);
    weft_stand_in.objects -= memory != VK_NULL_HANDLE;
    DEVICE(FreeMemory)(device, memory, allocator);
}

/* ---- Queues and fences ---- */

/* Those of the latest few devices. A dispatchable object starts with the loader's pointer. */
static struct copy_queue {
    void *loader_data;
    VkQueue real;
} copy_queues[8];
static atomic_uint copy_queue_count;
static VkFence running[256];

static void GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    DEVICE(GetDeviceQueue)(device, 0, index, queue);
    if (family == LAYER_COPY_FAMILY) {
        struct copy_queue *made = &copy_queues[copy_queue_count++ % COUNT_OF(copy_queues)];
        *made = (struct copy_queue){*(void **)device, *queue};
        *queue = (VkQueue)made;
    }
}

static VkQueue find_real(VkQueue queue)
{
    for (size_t i = 0; i < COUNT_OF(copy_queues); i++)
        if (queue == (VkQueue)&copy_queues[i])
            return copy_queues[i].real;
    return queue;
}

static void replace_running(VkFence before, VkFence after)
{
    for (size_t i = 0; i < COUNT_OF(running); i++) {
        if (running[i] == before) {
            running[i] = after;
            weft_stand_in.running += after ? 1 : -1;
            return;
        }
    }
}

static VkResult unless_lost(VkResult result)
{
    return weft_stand_in.is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits,
                            VkFence fence)
{
    MAY_FAIL();
    if (weft_stand_in.is_lost)
        return VK_ERROR_DEVICE_LOST;
    pthread_mutex_lock(&lock);
    VkResult result = DEVICE(QueueSubmit)(find_real(queue), count, submits, fence);
    replace_running(VK_NULL_HANDLE, fence);
    pthread_mutex_unlock(&lock);
    weft_stand_in.copy_engine_submits += queue != find_real(queue);
    weft_stand_in.submits++;
    return result;
}

static VkResult QueueWaitIdle(VkQueue queue)
{
    pthread_mutex_lock(&lock);
    VkResult result = DEVICE(QueueWaitIdle)(find_real(queue));
    pthread_mutex_unlock(&lock);
    return unless_lost(result);
}

/* Work on a lost device has stopped, and lavapipe's stops only by ending. */
static VkResult observe(VkDevice device, VkFence fence, uint64_t timeout)
{
    bool is_lost = weft_stand_in.is_lost;
    VkResult result =
        DEVICE(WaitForFences)(device, 1, &fence, true, is_lost ? UINT64_MAX : timeout);
    pthread_mutex_lock(&lock);
    if (result == VK_SUCCESS)
        replace_running(fence, VK_NULL_HANDLE);
    pthread_mutex_unlock(&lock);
    return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                              uint64_t timeout)
{
    MAY_FAIL();
    while (weft_stand_in.is_held)
        usleep(200);
    return count == 1 && all ? observe(device, fences[0], timeout) : VK_ERROR_UNKNOWN;
}

static VkResult GetFenceStatus(VkDevice device, VkFence fence)
{
    MAY_FAIL();
    VkResult result = weft_stand_in.is_held ? VK_TIMEOUT : observe(device, fence, 0);
    return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

static VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first,
                                    uint32_t count, size_t bytes, void *data, VkDeviceSize stride,
                                    VkQueryResultFlags flags)
{
    MAY_FAIL();
    pthread_mutex_lock(&lock);
    VkResult result =
        DEVICE(GetQueryPoolResults)(device, pool, first, count, bytes, data, stride, flags);
    pthread_mutex_unlock(&lock);
    uint64_t *ticks = data;
    if (weft_stand_in.ticks)
        *ticks = *weft_stand_in.ticks++;
    else if (weft_stand_in.kind != STAND_IN_LAVAPIPE)
        *ticks = *ticks / STAND_IN_TICK_NANOSECONDS % (1ULL << STAND_IN_TIMESTAMP_BITS);
    return unless_lost(result);
}

#define OBJECT_HOOKS(Type) HOOK(Create##Type), HOOK(Destroy##Type)

const layer_hook layer_device_hooks[] = {
    OBJECT_HOOKS(Buffer),
    OBJECT_HOOKS(CommandPool),
    OBJECT_HOOKS(DescriptorPool),
    OBJECT_HOOKS(DescriptorSetLayout),
    OBJECT_HOOKS(Fence),
    OBJECT_HOOKS(PipelineCache),
    OBJECT_HOOKS(PipelineLayout),
    OBJECT_HOOKS(QueryPool),
    OBJECT_HOOKS(ShaderModule),
    HOOK(AllocateCommandBuffers),
    HOOK(AllocateDescriptorSets),
    HOOK(AllocateMemory),
    HOOK(BeginCommandBuffer),
    HOOK(BindBufferMemory),
    HOOK(CreateComputePipelines),
    HOOK(DestroyDevice),
    HOOK(DestroyPipeline),
    HOOK(EndCommandBuffer),
    HOOK(FreeMemory),
    HOOK(GetBufferMemoryRequirements),
    HOOK(GetDeviceQueue),
    HOOK(GetFenceStatus),
    HOOK(GetPipelineCacheData),
    HOOK(GetQueryPoolResults),
    HOOK(MapMemory),
    HOOK(QueueSubmit),
    HOOK(QueueWaitIdle),
    HOOK(ResetCommandPool),
    HOOK(ResetFences),
    HOOK(WaitForFences),
    {0},
};
