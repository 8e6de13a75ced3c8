/* How fast a device is: what a benchmark stored, or else a guess from its description. */
#ifndef WEFT_TUNING_PROFILE_H
#define WEFT_TUNING_PROFILE_H

#include "core/device.h"

typedef enum precision {
    PRECISION_INTEGER, /* 32 bits. */
    PRECISION_HALF,
    PRECISION_FLOAT,
    PRECISION_DOUBLE,
    PRECISION_COUNT
} precision;

/* A figure that is not a finite number above zero was not measured. */
typedef struct profile {
    double start_seconds;    /* Starting the driver and opening the device. */
    double compile_seconds;  /* Of a small kernel that no cache has. */
    double launch_seconds;   /* Running a prepared launch of next to no work, and waiting. */
    double transfer_seconds; /* Moving a few bytes one way. */
    /* The rest are in bytes, or in bytes or operations a second. */
    double upload_rate, download_rate;
    double bandwidth;       /* Read plus written by a kernel, over more than the caches hold. */
    double cache_bandwidth; /* The same over at most `cache_bytes`. */
    double cache_bytes;
    double rates[PRECISION_COUNT]; /* At peak, with a multiply-add as two operations. */
} profile;

/* What can be known of a device before its driver has started. */
typedef struct device_sketch {
    uint64_t identity; /* A hash of the hardware and its driver. */
    weft_features features, emulated_features;
    uint64_t memory_bytes;
    uint32_t kind, compute_units;
    uint32_t siblings; /* Its plugin's devices, itself included. */
    bool is_software, uses_host_memory;
    char name[74];
    profile measured; /* Zeros where nothing was. */
} device_sketch;

/* Stores the figures of `measured` that were measured, and keeps the others as they are. If none is
 * given for the start, it is the time that this context took. Gives 0, as it does where there is no
 * cache, or an errno value. */
int profile_save(weft_context *context, const device *measured_on, const profile *measured);

/* Describes a device, with its stored figures. Any error in those is a miss. */
device_sketch profile_load(const weft_context *context, const device *wanted);

/* Gives up to `room` devices of a plugin that have stored figures. It starts no driver. */
size_t profile_list(const weft_context *context, const plugin *owner, device_sketch *found,
                    size_t room);

/* The sketch's figures, with a guess for each that was not measured. */
profile profile_complete(const device_sketch *sketch);

#endif
