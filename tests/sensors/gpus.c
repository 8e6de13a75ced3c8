/* AMD's and Intel's GPUs, read from trees laid out as their drivers' documents say. */
#include "tests/sensors/fixture.h"

#include "plugins/common/linux.h"

#include <stdlib.h>
#include <unistd.h>

SENSORS_SUITE(gpus);

#define HWMON GPU "hwmon/hwmon4/"

static gpu_sensors kept;
static weft_device_description description = {.pci_address = MOCK_ADDRESS};

static weft_status sense(weft_sensor_sink *sink, weft_plugin_error *error)
{
    return gpu_sense(&kept, &description, sink, error);
}

static void plug_in(const char *driver)
{
    put_link(GPU "driver", files_join("../../../bus/pci/drivers", driver).text);
    put(HWMON "name", driver);
    put(GPU "drm/card1/dev", "226:1");
    put(GPU "drm/renderD129/dev", "226:129");
}

/* ---- AMD ---- */

static void put_metrics(uint8_t format, uint8_t revision, size_t bytes, uint64_t causes)
{
    uint8_t table[128] = {(uint8_t)bytes, 0, format, revision};
    memcpy(table + bytes - sizeof causes, &causes, sizeof causes);
    put_bytes(GPU "gpu_metrics", table, bytes);
}

Test(gpus, amd_in_its_units)
{
    plug_in("amdgpu");
    put(GPU "gpu_busy_percent", "73");
    put(GPU "mem_info_vram_used", "5368709120");
    put(GPU "mem_info_vram_total", "25753026560");
    put(HWMON "temp1_input", "-4500");
    put(HWMON "temp2_input", "70000");
    put(HWMON "power1_average", "212500000");
    put(HWMON "power1_cap", "339000000");
    put(HWMON "freq1_input", "2482000000");
    put(HWMON "freq2_input", "1249000000");
    put(HWMON "pwm1", "51");
    put(GPU "ras/umc_err_count", "ue: 1\nce: 20\nde: 0");
    put(GPU "ras/gfx_err_count", "ue: 0\nce: 3");
    put_metrics(1, 3, 120, 1);
    const weft_sample *sample = take(sense, NULL);
    expect_value(sample, WEFT_SENSOR_UTILIZATION, 0.73);
    expect_value(sample, WEFT_SENSOR_MEMORY_USED, 5368709120);
    expect_value(sample, WEFT_SENSOR_MEMORY_TOTAL, 25753026560);
    expect_value(sample, WEFT_SENSOR_TEMPERATURE, -4.5);
    expect_value(sample, WEFT_SENSOR_POWER, 212.5);
    expect_value(sample, WEFT_SENSOR_POWER_LIMIT, 339);
    expect_unknown(sample, WEFT_SENSOR_ENERGY, "no energy counter");
    expect_value(sample, WEFT_SENSOR_CORE_CLOCK, 2482e6);
    expect_value(sample, WEFT_SENSOR_MEMORY_CLOCK, 1249e6);
    expect_value(sample, WEFT_SENSOR_FAN, 0.2);
    expect_value(sample, WEFT_SENSOR_THROTTLED, 1);
    expect_value(sample, WEFT_SENSOR_ECC_CORRECTED, 23);
    expect_value(sample, WEFT_SENSOR_ECC_UNCORRECTED, 1);
    CONTAINS(sample->readings[WEFT_SENSOR_POWER]->source, HWMON "power1_average");
}

/* A folder in a file's place fails to read, as a file does that its driver refuses. */
Test(gpus, amd_with_files_that_are_missing_refused_or_wrong)
{
    plug_in("amdgpu");
    in_tree(GPU "gpu_busy_percent/");
    put(GPU "mem_info_vram_used", "12abc");
    put(GPU "mem_info_vram_total", "99999999999999999999");
    in_tree(HWMON "temp2_input/");
    in_tree(HWMON "power1_average/");
    put(HWMON "power1_input", "15000000");
    put(HWMON "power1_cap", "0");
    put(HWMON "freq1_input", "");
    put(GPU "ras/gfx_err_count", "ue: 0\nce: 3");
    put(GPU "ras/umc_err_count", "Query currently inaccessible");
    const weft_sample *sample = take(sense, NULL);
    expect_unknown(sample, WEFT_SENSOR_UTILIZATION, "gpu_busy_percent: Is a directory");
    expect_unknown(sample, WEFT_SENSOR_MEMORY_USED, "does not hold");
    expect_unknown(sample, WEFT_SENSOR_MEMORY_TOTAL, "does not hold");
    expect_unknown(sample, WEFT_SENSOR_TEMPERATURE, "temp2_input: Is a directory");
    expect_value(sample, WEFT_SENSOR_POWER, 15);
    expect_unknown(sample, WEFT_SENSOR_POWER_LIMIT, "no limit is set");
    expect_unknown(sample, WEFT_SENSOR_CORE_CLOCK, "does not hold");
    expect_unknown(sample, WEFT_SENSOR_FAN, "there is no ");
    expect_unknown(sample, WEFT_SENSOR_THROTTLED, "gpu_metrics: No such file");
    expect_unknown(sample, WEFT_SENSOR_ECC_CORRECTED, "umc_err_count");
}

Test(gpus, amd_throttling_by_the_version_of_its_table)
{
    const uint64_t hot_spot = UINT64_C(1) << 36;
    plug_in("amdgpu");
    put(HWMON "temp2_crit", "110000");
    put(HWMON "temp2_input", "41000");
    put_metrics(1, 3, 120, hot_spot);
    expect_value(take(sense, NULL), WEFT_SENSOR_THROTTLED, 0);
    put(HWMON "temp2_input", "108000");
    expect_value(take(sense, NULL), WEFT_SENSOR_THROTTLED, 1);
    put_metrics(2, 2, 128, 1 << 4);
    expect_value(take(sense, NULL), WEFT_SENSOR_THROTTLED, 1);
    put_metrics(2, 2, 128, UINT64_MAX);
    expect_unknown(take(sense, NULL), WEFT_SENSOR_THROTTLED, "version 2.2");
    put_metrics(1, 5, 120, 0);
    expect_unknown(take(sense, NULL), WEFT_SENSOR_THROTTLED, "version 1.5");
    put_metrics(1, 3, 64, 0);
    expect_unknown(take(sense, NULL), WEFT_SENSOR_THROTTLED, "version 1.3");
}

/* ---- Intel ---- */

static double now;
static __typeof__(xe_sense) *intel_sense;

static weft_status sense_intel(weft_sensor_sink *sink, weft_plugin_error *error)
{
    (void)error;
    pci_gpu gpu = {MOCK_ADDRESS, files_join(files_root(), GPU), files_join(files_root(), HWMON)};
    intel_sense(&kept, &gpu, now, sink);
    return WEFT_OK;
}

/* Two samples, two seconds apart. */
static void check_rates(__typeof__(xe_sense) *function, const char *idle, const char *energy)
{
    intel_sense = function;
    kept = (gpu_sensors){0};
    put(idle, "1000");
    put(energy, "1000000000");
    expect_unknown(take(sense_intel, NULL), WEFT_SENSOR_UTILIZATION, "second sample");
    now += 2;
    put(idle, "1500");
    put(energy, "1180000000");
    const weft_sample *sample = take(sense_intel, NULL);
    expect_value(sample, WEFT_SENSOR_UTILIZATION, 0.75);
    expect_value(sample, WEFT_SENSOR_POWER, 90);
}

Test(gpus, i915_in_its_units)
{
    plug_in("i915");
    put(GPU "hwmon/hwmon3/name", "i915_gt0");
    put(GPU "hwmon/hwmon3/energy1_input", "1");
    put(HWMON "energy1_input", "2500000");
    put(HWMON "power1_max", "190000000");
    put(HWMON "temp1_input", "52000");
    put(HWMON "fan1_input", "1450");
    put(GPU "drm/card1/gt_act_freq_mhz", "2400");
    put(GPU "drm/card1/gt/gt0/throttle_reason_status", "1");
    const weft_sample *sample = take(sense, NULL);
    expect_value(sample, WEFT_SENSOR_ENERGY, 2.5);
    expect_value(sample, WEFT_SENSOR_POWER_LIMIT, 190);
    expect_value(sample, WEFT_SENSOR_TEMPERATURE, 52);
    expect_value(sample, WEFT_SENSOR_CORE_CLOCK, 2.4e9);
    expect_value(sample, WEFT_SENSOR_THROTTLED, 1);
    expect_unknown(sample, WEFT_SENSOR_FAN, "1450 rpm");

    check_rates(i915_sense, GPU "drm/card1/power/rc6_residency_ms", HWMON "energy1_input");
    put(GPU "drm/card1/power/rc6_enable", "0");
    expect_unknown(take(sense, NULL), WEFT_SENSOR_UTILIZATION, "RC6 is turned off");
}

Test(gpus, xe_in_its_units)
{
    plug_in("xe");
    put(HWMON "power1_max", "0");
    put(HWMON "power2_max", "95000000");
    put(HWMON "temp2_input", "48000");
    put(HWMON "fan1_input", "1000");
    put(HWMON "fan1_max", "4000");
    put(GPU "tile0/gt0/freq0/act_freq", "2850");
    put(GPU "tile0/gt0/freq0/throttle/status", "0");
    const weft_sample *sample = take(sense, NULL);
    expect_value(sample, WEFT_SENSOR_POWER_LIMIT, 95);
    expect_value(sample, WEFT_SENSOR_TEMPERATURE, 48);
    expect_value(sample, WEFT_SENSOR_FAN, 0.25);
    expect_value(sample, WEFT_SENSOR_CORE_CLOCK, 2.85e9);
    expect_value(sample, WEFT_SENSOR_THROTTLED, 0);
    check_rates(xe_sense, GPU "tile0/gt0/gtidle/idle_residency_ms", HWMON "energy2_input");
}

Test(gpus, without_a_source_say_why)
{
    expect_unknown(take(sense, NULL), WEFT_SENSOR_POWER, "shows no driver");
    plug_in("panthor");
    expect_unknown(take(sense, NULL), WEFT_SENSOR_POWER, "of the driver panthor");
    description.pci_address = NULL;
    CONTAINS(take(sense, NULL)->process_reason, "no PCI address");
}

/* ---- Processes ---- */

static void open_node(int process, int descriptor, const char *node, const char *info)
{
    char path[64];
    (void)snprintf(path, sizeof path, "proc/%d/fd/%d", process, descriptor);
    put_link(path, node);
    (void)snprintf(path, sizeof path, "proc/%d/fdinfo/%d", process, descriptor);
    put(path, info);
}

#define CLIENT(id) "pos:\t0\ndrm-pdev:\t" MOCK_ADDRESS "\ndrm-client-id:\t" #id "\n"

Test(gpus, processes_count_each_client_once)
{
    plug_in("amdgpu");
    put("proc/10/comm", "blender");
    open_node(10, 3, "/dev/dri/renderD129", CLIENT(1) "drm-memory-vram:\t2048 KiB");
    open_node(10, 4, "/dev/dri/renderD129", CLIENT(1) "drm-memory-vram:\t2048 KiB");
    open_node(10, 5, "/dev/dri/card1", CLIENT(2) "drm-resident-vram0:\t3 MiB");
    open_node(10, 6, "/dev/dri/card1", CLIENT(3) "drm-resident-local0:\t17");
    open_node(11, 3, "/dev/dri/renderD128", CLIENT(4) "drm-memory-vram:\t1 KiB");
    open_node(12, 3, "/dev/dri/renderD129", "drm-pdev:\t0000:04:00.0\ndrm-client-id:\t5");
    open_node(13, 0, "/dev/null", CLIENT(6));
    open_node(14, 3, "/dev/dri/renderD129", "pos:\t0");
    const weft_sample *sample = take(sense, NULL);
    cr_assert_eq(sample->process_count, 2);
    cr_expect_eq(sample->processes[0]->id, 10);
    cr_expect_str_eq(sample->processes[0]->name, "blender");
    cr_expect_eq(sample->processes[0]->memory_bytes, (5 << 20) + 17);
    cr_expect(sample->processes[1]->id == 14 && isnan(sample->processes[1]->memory_bytes));
    cr_expect_str_eq(sample->process_reason, "");

    put("proc/2/comm", "bash");
    CONTAINS(take(sense, NULL)->process_reason, "does not show every process");
    put("proc/15/fd", "This cannot be opened as a folder, even by root.");
    sample = take(sense, NULL);
    cr_expect_eq(sample->process_count, 2);
    CONTAINS(sample->process_reason, "only root");
}

/* The stand-in OpenCL driver has an AMD GPU at this address. */
#define OPENCL_GPU "sys/bus/pci/devices/0001:ab:02.3/"

Test(gpus, are_shown_through_the_opencl_plugin)
{
    const char *stand_in = TEST_BUILD_DIR "/tests/opencl/.libs/stand_in.so";
    if (access(stand_in, F_OK) != 0)
        cr_skip_test("the opencl plugin is not built");
    setenv("OCL_ICD_VENDORS", stand_in, 1);
    unsetenv("OCL_ICD_FILENAMES");
    put_link(OPENCL_GPU "driver", "amdgpu");
    put(OPENCL_GPU "gpu_busy_percent", "73");
    put(OPENCL_GPU "drm/card0/dev", "226:0");
    put("proc/10/comm", "a\033[2Jb");
    open_node(10, 3, "/dev/dri/card0", "drm-memory-vram:\t2048 KiB");
    expect_command("weft devices --sensors", 0,
                   "*\n  utilisation             73 %    *gpu_busy_percent\n*"
                   "\n  process 10               2 MiB  a\\?\\[2Jb\n*",
                   "*");
    put(OPENCL_GPU "power/runtime_status", "suspended");
    expect_command("weft devices --sensors", 0, "*\n  no readings: the device is suspended*", "*");
}
