/* Short uses of Weft that between them make every call of its interface. Each checks its results
 * and destroys what it made. Several threads may play them on one context. */
#ifndef TESTS_FAULTS_SCENES_H
#define TESTS_FAULTS_SCENES_H

#include "tests/core/fixture.h"

enum { MAX_PLAYERS = 8 };

typedef struct player {
    int number;                 /* Differs between those that play at once. */
    const char *device, *other; /* Where the work goes, and where its buffers also travel. */
    /* Told of a call that failed, which is then made again. Without it, a failure ends the test. */
    void (*forgive)(weft_status status, const char *call);
    weft_queue *queue, *other_queue; /* Set during a scene. */
} player;

typedef void scene(player *self);
scene scene_devices, scene_program, scene_launch, scene_buffers, scene_sequence, scene_routine,
    scene_pipeline, scene_bundle, scene_benchmark;

void play(scene *part, player *self);

/* For a suite's .init: the core's fixture, with a cache and the files that scenes read. */
void set_stage(void);

/* Makes the fixture's `context`, with the mocks, cpu and reference, and any guest. */
weft_status open_context(void);
extern const char *guest_plugin;

/* Skips the test if this build cannot compile for the cpu device. */
void require_cpu(void);

/* What takes seconds is left to `make check-faults`. Elsewhere require_time() skips the test. */
bool is_thorough(void);
void require_time(void);

#endif
