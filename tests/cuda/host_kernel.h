/* A kernel that was built as host code. Its library exports one as `stand_in_kernel`. */
#ifndef WEFT_TESTS_HOST_KERNEL_H
#define WEFT_TESTS_HOST_KERNEL_H

typedef struct host_index {
    unsigned x, y, z;
} host_index;

/* Where the running thread is. The driver sets it. */
typedef struct host_place {
    host_index thread, block;
    void (*barrier)(int line);
} host_place;

typedef struct host_kernel {
    const char *name;
    unsigned launch_bound;
    int has_barriers;
    unsigned parameter_count; /* All but the last are pointers. */
    unsigned last_parameter_bytes;
    host_place *place;
    void (*run)(void **parameters); /* One thread. */
} host_kernel;

#endif
