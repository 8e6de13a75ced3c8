/* The steps that are the same for every runtime. */
#include "runtime.h"

#include "support.h"

#include <stdlib.h>

void *runtime_start(const runtime *self, const workload *prepared, const char *id_type)
{
    char *path = format(KERNEL_FOLDER "/%s.cl", prepared->kernel);
    char *source = read_file(path, NULL), *flag = format("-DID=%s", id_type);
    void *run = self->prepare(prepared, source, flag);
    free(path);
    free(source);
    free(flag);

    self->launch(run);
    for (size_t i = 0; prepared->arguments[i].kind; i++) {
        const argument *each = &prepared->arguments[i];
        if (each->kind < ARGUMENT_FLOATS_OUT)
            continue;
        void *output = allocate(each->bytes);
        self->read(run, i, output, each->bytes);
        if (!workload_verify(prepared, i, output))
            exit(1);
        free(output);
    }
    return run;
}
