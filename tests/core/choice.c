/* The routes to one piece of hardware, and what "auto" and "rank" take without work to judge by. */
#include "tests/core/fixture.h"

#include "platform/machine.h"

#include <stdlib.h>
#include <string.h>

static mock *cpu, *reference, *cuda, *vulkan, *opencl;

/* Mocks hide the installed plugins of the same names, so the machine's hardware plays no part. */
static void set_up_machine(void)
{
    set_up();
    gpu->open_status = host->open_status = plain->open_status = WEFT_ERROR_UNSUPPORTED;
    cpu = stand_in("cpu", WEFT_BACKEND_CPU);
    reference = stand_in("reference", WEFT_BACKEND_CPU);
    cuda = stand_in("cuda", WEFT_BACKEND_CUDA);
    vulkan = stand_in("vulkan", WEFT_BACKEND_VULKAN);
    opencl = stand_in("opencl", WEFT_BACKEND_OPENCL);
    use_host_memory(cpu);
    use_host_memory(reference);
    reference->description.is_software = true;
    new_context();
}

TestSuite(choice, .init = set_up_machine, .fini = tear_down, .timeout = 60);

/* With every driver started, "auto" sees the mocks even where the system shows no GPU. */
static void start_drivers(void)
{
    const weft_device *const *devices = NULL;
    size_t count = 0;
    new_context();
    OK(weft_context_devices(context, &devices, &count));
}

static void expect_auto(const char *id)
{
    start_drivers();
    cr_assert_str_eq(find_device("auto")->id, id);
}

static void expect_routes(const char *id, const char *expected)
{
    start_drivers();
    const weft_device *device = find_device(id);
    char ids[128] = "";
    for (size_t i = 0; i < device->route_count; i++) {
        (void)snprintf(ids + strlen(ids), sizeof ids - strlen(ids), i ? " %s" : "%s",
                       device->routes[i]->id);
        cr_assert_eq(device->routes[i]->routes, device->routes);
    }
    cr_assert_str_eq(ids, expected);
}

static const uint8_t one_id[16] = {0xab, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const uint8_t another_id[16] = {1};
static const char address[] = "0000:65:00.0";

Test(choice, any_shared_id_joins_routes)
{
    expect_routes("vulkan", "vulkan:0");
    cuda->description.uuid = vulkan->description.uuid = one_id;
    expect_routes("vulkan", "cuda:0 vulkan:0");
    cr_assert_str_eq(find_device("cuda")->uuid, "ab010203-0405-0607-0809-0a0b0c0d0e0f");
    opencl->description.luid = vulkan->description.luid = another_id;
    expect_routes("opencl", "cuda:0 vulkan:0 opencl:0");
    opencl->description.luid = NULL;
    opencl->description.uuid = another_id;
    opencl->description.pci_address = cuda->description.pci_address = address;
    expect_routes("cuda", "cuda:0 vulkan:0 opencl:0");
    cr_assert_str_eq(find_device("opencl")->pci_address, address);
}

Test(choice, software_blank_ids_and_other_addresses_stay_apart)
{
    static const uint8_t zeros[16];
    cuda->description.uuid = vulkan->description.uuid = zeros;
    expect_routes("cuda", "cuda:0");
    cr_assert_str_empty(find_device("cuda")->uuid);
    cuda->description.uuid = vulkan->description.uuid = opencl->description.uuid = one_id;
    opencl->description.is_software = true;
    cuda->description.pci_address = address;
    vulkan->description.pci_address = "0000:66:00.0";
    expect_routes("cuda", "cuda:0");
}

Test(choice, the_partitions_of_a_gpu_stay_apart)
{
    cuda->device_count = 2;
    cuda->description.pci_address = vulkan->description.pci_address = address;
    weft_device_description second = cuda->description;
    cuda->second = &second;
    expect_routes("cuda:0", "cuda:0");
    expect_routes("vulkan", "vulkan:0");
    second.uuid = vulkan->description.uuid = one_id;
    expect_routes("cuda:0", "cuda:0");
    expect_routes("vulkan", "cuda:1 vulkan:0");
    second.driver = "another";
    expect_routes("vulkan", "cuda:0 cuda:1 vulkan:0");
    end_context();
}

Test(choice, auto_goes_by_kind_and_then_by_route)
{
    expect_auto("cuda:0");
    cuda->open_status = WEFT_ERROR_UNSUPPORTED;
    expect_auto("vulkan:0");
    vulkan->description.kind = WEFT_DEVICE_INTEGRATED_GPU;
    expect_auto("opencl:0");
    opencl->description.pci_address = vulkan->description.pci_address = address;
    expect_auto("vulkan:0");
    opencl->description.is_software = true;
    expect_auto("vulkan:0");
    vulkan->description.kind = WEFT_DEVICE_CPU;
    expect_auto("cpu:0");
    cr_assert_null(strstr(logged, "warning"));
    setenv("WEFT_DEVICE", "opencl:0", 1);
    cr_assert_str_eq(find_device(NULL)->id, "opencl:0");
    cr_assert_str_eq(find_device("auto")->id, "cpu:0");
}

Test(choice, a_gpu_hidden_from_cuda_is_not_taken_by_another_route)
{
    cuda->description.vendor_id = vulkan->description.vendor_id = opencl->description.vendor_id =
        0x10de;
    setenv("CUDA_VISIBLE_DEVICES", "1", 1);
    expect_auto("cuda:0");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    cuda->device_count = 0;
    expect_auto("cpu:0");
    cr_assert_str_eq(find_device("vulkan")->id, "vulkan:0");
    opencl->description.vendor_id = 0x8086;
    expect_auto("opencl:0");
}

Test(choice, a_gpu_that_cuda_shows_may_be_taken_by_another_route)
{
    cuda->description.vendor_id = vulkan->description.vendor_id = 0x10de;
    opencl->open_status = WEFT_ERROR_UNSUPPORTED;
    cuda->description.lacks_compiler = true;
    setenv("CUDA_VISIBLE_DEVICES", "1", 1);
    expect_auto("cpu:0");
    cuda->description.uuid = vulkan->description.uuid = one_id;
    expect_auto("vulkan:0");
}

Test(choice, each_vendors_variables_hide_its_gpus_from_drivers_that_ignore_them)
{
    static const char amd[] = "AMD Accelerated Parallel Processing 3602.0";
    static const struct {
        const char *variable, *value;
        uint32_t vendor_id;
        const char *opencl_driver, *expected;
    } cases[] = {
        {"ROCR_VISIBLE_DEVICES", "0", 0x1002, amd, "opencl:0"},
        {"ROCR_VISIBLE_DEVICES", "0", 0x1002, "rusticl 24.0", "cpu:0"},
        {"ROCR_VISIBLE_DEVICES", "0", 0x10de, "NVIDIA CUDA", "vulkan:0"},
        {"GPU_DEVICE_ORDINAL", "0", 0x1002, amd, "opencl:0"},
        {"HIP_VISIBLE_DEVICES", "0", 0x1002, amd, "cpu:0"},
        {"CUDA_VISIBLE_DEVICES", "", 0x1002, amd, "cpu:0"},
        {"ZE_AFFINITY_MASK", "1", 0x8086, "Intel(R) OpenCL Graphics 24.1", "opencl:0"},
        {"ZE_AFFINITY_MASK", "1", 0x8086, "rusticl 24.0", "cpu:0"},
        {"ZE_AFFINITY_MASK", "", 0x8086, "rusticl 24.0", "vulkan:0"},
    };
    cuda->open_status = WEFT_ERROR_UNSUPPORTED;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vulkan->description.vendor_id = opencl->description.vendor_id = cases[i].vendor_id;
        opencl->description.driver = cases[i].opencl_driver;
        setenv(cases[i].variable, cases[i].value, 1);
        expect_auto(cases[i].expected);
        unsetenv(cases[i].variable);
    }
}

Test(choice, a_preferred_backend_goes_first_if_it_has_a_device)
{
    opencl->description.is_software = true;
    preference = WEFT_PREFER_OPENCL;
    new_context();
    cr_assert_str_eq(find_device("auto")->id, "opencl:0");
    cr_assert_eq(cuda->opens + vulkan->opens, 0);
    cr_assert_str_eq(find_device("cuda")->id, "cuda:0");
    preference = WEFT_PREFER_CPU;
    expect_auto("cpu:0");
    preference = WEFT_PREFER_METAL;
    expect_auto("cuda:0");
    weft_context *refused = NULL;
    weft_context_options options = {.size = sizeof options, .preference = 8};
    FAILS(weft_context_create(&options, &refused), WEFT_ERROR_ARGUMENT, "not a weft_preference");
}

static void expect_rank(const char *variable, const char *rank, const char *id)
{
    setenv(variable, rank, 1);
    start_drivers();
    cr_assert_str_eq(find_device("rank")->id, id, "%s=%s", variable, rank);
}

Test(choice, ranks_share_hardware_and_not_routes)
{
    cuda->device_count = 2;
    weft_device_description second = cuda->description;
    cuda->second = &second;
    second.uuid = vulkan->description.uuid = one_id;
    start_drivers();
    cr_assert_str_eq(find_device("rank")->id, "cuda:0");
    /* Each of these overrides those before it. */
    static const char *const variables[] = {"SLURM_LOCALID",
                                            "PALS_LOCAL_RANKID",
                                            "MPI_LOCALRANKID",
                                            "MVP_COMM_WORLD_LOCAL_RANK",
                                            "MV2_COMM_WORLD_LOCAL_RANK",
                                            "OMPI_COMM_WORLD_LOCAL_RANK"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        expect_rank(variables[i], "1", "cuda:1");
        expect_rank(variables[i], "2", "opencl:0");
        expect_rank(variables[i], "3", "cuda:0");
    }
    opencl->description.kind = WEFT_DEVICE_INTEGRATED_GPU;
    expect_rank("OMPI_COMM_WORLD_LOCAL_RANK", "2", "cuda:0");
    preference = WEFT_PREFER_VULKAN;
    expect_rank("OMPI_COMM_WORLD_LOCAL_RANK", "2", "vulkan:0");

    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "-1", 1);
    const weft_device *device = NULL;
    FAILS(weft_context_find_device(context, "rank", &device), WEFT_ERROR_ARGUMENT,
          "OMPI_COMM_WORLD_LOCAL_RANK is '-1', but must be a rank");
    end_context();
}

Test(choice, ranks_without_a_gpu_share_the_cores)
{
    cuda->open_status = vulkan->open_status = WEFT_ERROR_UNSUPPORTED;
    opencl->description.is_software = true;
    uint32_t cores = (uint32_t)platform_processors();
    setenv("WEFT_DEVICE", "rank", 1);
    setenv("MPI_LOCALRANKID", "1", 1);
    setenv("MPI_LOCALNRANKS", "2", 1);
    cpu->description.compute_units = cores;
    new_context();
    cr_assert_str_eq(find_device(NULL)->id, "cpu:0");
    cr_assert_eq(cpu->threads, cores > 1 ? cores / 2 : 1);

    cpu->description.compute_units = cores + 1; /* Something else has decided, as binding would. */
    new_context();
    cr_assert_str_eq(find_device(NULL)->id, "cpu:0");
    cr_assert_eq(cpu->threads, 0);
}

Test(choice, auto_starts_no_driver_that_cannot_win)
{
    gpu->open_status = WEFT_OK;
    cr_assert_str_eq(find_device("auto")->id, "gpu:0");
    cr_assert_eq(cuda->opens + vulkan->opens + opencl->opens, 0);
}

Test(choice, auto_starts_no_gpu_driver_without_a_gpu)
{
    if (platform_has_gpu())
        cr_skip_test("this machine has a GPU");
    cr_assert_str_eq(find_device("auto")->id, "cpu:0");
    cr_assert_eq(cuda->opens + vulkan->opens + opencl->opens, 0);
}

Test(choice, auto_warns_when_only_software_is_left)
{
    cuda->open_status = vulkan->open_status = WEFT_ERROR_UNSUPPORTED;
    opencl->description.is_software = true;
    cpu->description.lacks_compiler = true;
    cpu->description.warning = "install the generator";
    expect_auto("reference:0");
    CONTAINS(logged, "warning: using reference:0");
    CONTAINS(logged, "cpu:0 cannot compile: install the generator");
    CONTAINS(logged, "cuda has no device: install the mock driver");

    reference->open_status = WEFT_ERROR_UNSUPPORTED;
    new_context();
    cr_assert_str_eq(find_device("auto")->id, "opencl:0");
    opencl->open_status = WEFT_ERROR_UNSUPPORTED;
    expect_auto("cpu:0");
    cpu->open_status = WEFT_ERROR_UNSUPPORTED;
    new_context();
    const weft_device *device = NULL;
    FAILS(weft_context_find_device(context, "auto", &device), WEFT_ERROR_NOT_FOUND,
          "host: install the mock driver");
}
