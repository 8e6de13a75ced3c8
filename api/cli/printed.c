#include "api/cli/printed.h"

#include "api/views/views.h"

#include <stdlib.h>

void printed_receive(void *user, const char *text, size_t bytes)
{
    const printed *output = user;
    if (output->stream)
        fwrite(text, 1, bytes, output->stream);
}

exit_status printed_keep(printed *output)
{
    output->stream = open_memstream(&output->text, &output->bytes);
    output->is_kept = output->stream != NULL;
    return output->is_kept ? EXIT_OK : OUT_OF_MEMORY();
}

exit_status printed_view(printed *output, json_t **view)
{
    *view = NULL;
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return OUT_OF_MEMORY();
    if (output->bytes == 0)
        return EXIT_OK;
    *view = view_bytes(output->text, output->bytes);
    return *view ? EXIT_OK : OUT_OF_MEMORY();
}

void printed_end(printed *output, FILE *rescue)
{
    if (output->is_kept && fclose(output->stream) == 0 && rescue)
        fwrite(output->text, 1, output->bytes, rescue);
    free(output->text);
    *output = (printed){0};
}
