/* Stands between the plugin and Wine's Direct3D, by changing the methods of its objects in this
 * process. It injects faults, poses as other adapters, and holds the plugin to rules that Windows
 * enforces and Wine does not. */
#ifndef TESTS_DIRECTCOMPUTE_FAULTS_H
#define TESTS_DIRECTCOMPUTE_FAULTS_H

#define COBJMACROS
#include <d3d11_3.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct faults {
    /* What the adapter poses as. Zeros leave it as it is. */
    DXGI_ADAPTER_DESC1 adapter;
    D3D_FEATURE_LEVEL level;
    bool shares_memory;

    atomic_int calls_until_fault;    /* From that call that makes something on, memory is out. */
    atomic_long removal_at_dispatch; /* The next dispatch removes the device, for this reason. */
    atomic_long removal;             /* Then queries never end, and reads give zeros. */
    atomic_int polls_until_reset;    /* No query ends until then. */
    atomic_bool has_unsteady_clock;

    /* What happened. */
    atomic_int broken_rules, dispatches, copies;
} faults;

extern faults direct3d;

/* False if Direct3D does not start. */
bool faults_install(void);

/* Counts what still holds the device that last made something, and forgets that. */
unsigned faults_count_leaks(void);

#endif
