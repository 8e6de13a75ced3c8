#include "api/rest/routes/routes.h"

#include "api/rest/http/router.h"

const route routes[] = {
    {"getHealth", .function = get_health},
    {"getReadiness", .function = get_readiness},
    {"getMetrics", .function = get_metrics},
    {"getDocument", .function = get_document},
    {"getStatus", .function = get_status},
    {"getEvents", .function = get_events},
    {"getDashboard", .function = get_file},
    {"getFile", .function = get_file},

    {"listPlugins", .function = list_plugins},
    {"rescanPlugins", .function = rescan_plugins},
    {"enablePlugin", .function = enable_plugin},
    {"disablePlugin", .function = disable_plugin},
    {"listDevices", .function = list_devices},
    {"getDevice", .function = get_device},
    {"getSensors", .function = get_sensors},
    {"getHistory", .function = get_history},

    {"listLibrary", .function = list_library},
    {"checkSource", .function = check_source},
    {"getTranslation", .function = get_translation},
    {"planPipeline", plan_pipeline, .needs_jobs = true},

    {"listSources", list_items, .kind = "kernel"},
    {"createSource", put_source, .kind = "kernel"},
    {"getSource", get_item, .kind = "kernel"},
    {"putSource", put_source, .kind = "kernel"},
    {"deleteSource", delete_item, .kind = "kernel"},

    {"listPipelines", list_items, .kind = "pipeline"},
    {"createPipeline", put_pipeline, .kind = "pipeline"},
    {"getPipeline", get_item, .kind = "pipeline"},
    {"putPipeline", put_pipeline, .kind = "pipeline"},
    {"deletePipeline", delete_item, .kind = "pipeline"},

    {"listData", list_items, .kind = "data"},
    {"getData", get_data, .kind = "data"},
    {"putData", put_data, .kind = "data"},
    {"deleteData", delete_item, .kind = "data"},

    {"listJobs", list_runs, .kind = "job"},
    {"createJob", create_job, .kind = "job", .needs_jobs = true},
    {"getJob", get_run, .kind = "job"},
    {"deleteJob", delete_run, .kind = "job"},
    {"cancelJob", cancel_run, .kind = "job"},
    {"getOutput", get_output, .kind = "job"},

    {"listBenchmarks", list_runs, .kind = "benchmark"},
    {"createBenchmark", create_benchmark, .kind = "benchmark", .needs_jobs = true},
    {"getBenchmark", get_run, .kind = "benchmark"},
    {"deleteBenchmark", delete_run, .kind = "benchmark"},
    {"cancelBenchmark", cancel_run, .kind = "benchmark"},
    {"compareBenchmarks", compare_benchmarks, .kind = "benchmark"},
    {0},
};
