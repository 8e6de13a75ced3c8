#include "api/cli/printed.h"

#include "api/views/views.h"

void printed_receive(void *user, const char *text, size_t bytes)
{
    printed *output = user;
    if (output->is_kept)
        output->is_cut =
            output->is_cut || !encoded_append(&output->kept, text, bytes, &(report){0});
    else if (output->stream)
        fwrite(text, 1, bytes, output->stream);
}

exit_status printed_view(printed *output, json_t **view)
{
    *view = NULL;
    if (output->is_cut)
        return OUT_OF_MEMORY();
    if (output->kept.head_bytes == 0)
        return EXIT_OK;
    *view = view_bytes((const char *)output->kept.head, output->kept.head_bytes);
    return *view ? EXIT_OK : OUT_OF_MEMORY();
}

void printed_end(printed *output, FILE *rescue)
{
    if (output->kept.head_bytes && rescue)
        fwrite(output->kept.head, 1, output->kept.head_bytes, rescue);
    encoded_free(&output->kept);
    *output = (printed){0};
}
