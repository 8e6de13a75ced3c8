/* A library that shows whether it was loaded, by leaving a file in the working directory. */
#include <stdio.h>

__attribute__((constructor)) static void leave_trace(void)
{
    FILE *trace = fopen("decoy.loaded", "wb");
    if (trace)
        fclose(trace);
}
