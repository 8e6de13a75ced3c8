/* The functions behind the operations of openapi.json. To add a route, describe it there, write its
 * function, and list it in routes.c. */
#ifndef API_REST_ROUTES_ROUTES_H
#define API_REST_ROUTES_ROUTES_H

#include "api/rest/http/exchange.h"

/* status.c */
route_function get_health, get_readiness, get_metrics, get_document, get_status, get_events;

/* files.c */
route_function get_file;

/* hardware.c */
route_function list_plugins, rescan_plugins, enable_plugin, disable_plugin;
route_function list_devices, get_device, get_sensors, get_history;

/* items.c */
route_function list_items, get_item, delete_item, put_source, put_pipeline, put_data;

/* compiler.c */
route_function list_library, check_source, get_translation, plan_pipeline;

/* runs.c */
route_function create_job, create_benchmark, list_runs, get_run, cancel_run, delete_run;
route_function compare_benchmarks;

/* downloads.c */
route_function get_output, get_data;

/* Gives a run's view, or fails unless its state is "done". Free the view in any case. */
bool runs_get_done(exchange *call, const char *parameter, json_t **view, fault *why);

#endif
