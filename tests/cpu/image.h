/* What the test image writes to its one binding, and how tests find its builds. */
#ifndef WEFT_TESTS_CPU_IMAGE_H
#define WEFT_TESTS_CPU_IMAGE_H

#include "plugins/cpu/image.h"

enum { TEST_IMAGE_ALIGNMENT = 1 << 17 };

typedef struct test_image_output {
    char text[16];
    double fused;
    int prime;
    const int *aligned;
    cpu_box box;
} test_image_output;

typedef struct test_image {
    uint8_t *bytes; /* From malloc(). */
    size_t size;
} test_image;

/* Reads one of the builds that local.mk lists. */
test_image test_image_read(const char *build);

/* Checks the output of a run whose constant was 1. */
void test_image_check(const test_image_output *output);

#endif
