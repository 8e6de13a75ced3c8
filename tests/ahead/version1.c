/* A bundle of format 1, which every later Weft must run. It is never made again. It came from:
 *     weft compile kernels.cl -o kernels --local 64 --target cpu:sse4 --target cpu:neon \
 *         --target vulkan */
#include "tests/ahead/version1/source.inc"
