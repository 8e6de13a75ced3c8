/* Matches words to parameters, and hands the loaded values to the runtime. values.c loads them. */
#include "api/cli/arguments.h"

#include <stdlib.h>
#include <string.h>

const char *arguments_owner(const arguments *all)
{
    return all->of_pipeline ? "pipeline" : "kernel";
}

void arguments_print_signature(const arguments *all)
{
    fprintf(stderr, "  the %s is ", arguments_owner(all));
    print_signature(stderr, all->kernel);
}

bool argument_is_buffer(const argument *item)
{
    return item->parameter->kind == WEFT_ARG_BUFFER && item->values.memory.data;
}

bool argument_is_written(const argument *item)
{
    return argument_is_buffer(item) && (item->parameter->access & WEFT_ACCESS_WRITE);
}

argument *arguments_find(const arguments *all, const char *name, size_t length)
{
    if (length > 0 && strspn(name, "0123456789") == length) {
        unsigned long long index = strtoull(name, NULL, 10);
        return index < all->count ? &all->items[index] : NULL;
    }
    for (size_t index = 0; length > 0 && index < all->count; index++) {
        const char *known = all->kernel->parameters[index]->name;
        if (strlen(known) == length && memcmp(known, name, length) == 0)
            return &all->items[index];
    }
    return NULL;
}

static exit_status create(arguments *all, const weft_kernel *kernel)
{
    /* One more, so that a kernel without parameters needs no case of its own. */
    *all = (arguments){.kernel = kernel,
                       .items = calloc(kernel->parameter_count + 1, sizeof *all->items),
                       .bound = calloc(kernel->parameter_count + 1, sizeof *all->bound)};
    if (!all->items || !all->bound)
        return OUT_OF_MEMORY();
    all->count = kernel->parameter_count;
    for (size_t index = 0; index < all->count; index++)
        all->items[index].parameter = kernel->parameters[index];
    return EXIT_OK;
}

static exit_status match_word(arguments *all, const char *word)
{
    const char *equals = strchr(word, '=');
    if (!equals)
        return WRONG_ARGUMENTS(all, "'%s' is not NAME=VALUE or INDEX=VALUE", word);
    argument *item = arguments_find(all, word, equals - word);
    if (!item)
        return WRONG_ARGUMENTS(all, "there is no argument '%.*s'", (int)(equals - word), word);
    if (item->text)
        return WRONG_ARGUMENTS(all, "argument '%s' is given twice, as '%s' and as '%s'",
                               item->parameter->name, item->text, equals + 1);
    item->text = equals + 1;
    return EXIT_OK;
}

exit_status arguments_match(arguments *all, const weft_kernel *kernel, bool of_pipeline,
                            const call *line)
{
    TRY(create(all, kernel));
    all->of_pipeline = of_pipeline;
    for (size_t index = 0; index < line->word_count; index++)
        TRY(match_word(all, line->words[index]));
    exit_status status = EXIT_OK;
    for (size_t index = 0; index < all->count; index++)
        if (!all->items[index].text && !of_pipeline)
            status = FAIL(EXIT_WRONG_CALL, "argument '%s' (%s) is missing",
                          kernel->parameters[index]->name, kernel->parameters[index]->type_name);
    if (status != EXIT_OK)
        arguments_print_signature(all);
    return status;
}

exit_status arguments_copy(arguments *copy, const arguments *all)
{
    TRY(create(copy, all->kernel));
    for (size_t index = 0; index < all->count; index++) {
        const argument *item = &all->items[index];
        report outcome = {0};
        copy->items[index] = *item;
        if (item->values.memory.data)
            TRY(check_report(array_copy(&copy->items[index].values, &item->values, &outcome),
                             &outcome, item->parameter->name, "copying it"));
    }
    return EXIT_OK;
}

exit_status arguments_bind(arguments *all, weft_context *context)
{
    for (size_t index = 0; index < all->count; index++) {
        argument *item = &all->items[index];
        const weft_parameter *parameter = item->parameter;
        const block *memory = &item->values.memory;
        if (argument_is_buffer(item))
            TRY(check_status(
                weft_buffer_wrap(context, memory->data, memory->bytes, &item->buffer)));
        if (parameter->kind == WEFT_ARG_BUFFER)
            all->bound[index] = weft_arg_buffer(item->buffer);
        else if (parameter->kind == WEFT_ARG_LOCAL)
            all->bound[index] = weft_arg_local(item->local_bytes);
        else
            all->bound[index] = weft_arg_value(parameter->type, memory->data, parameter->bytes);
    }
    return EXIT_OK;
}

exit_status arguments_map(const arguments *all)
{
    void *memory;
    for (size_t index = 0; index < all->count; index++)
        if (all->items[index].buffer)
            TRY(check_status(weft_buffer_map(all->items[index].buffer, WEFT_ACCESS_READ, &memory)));
    return EXIT_OK;
}

exit_status arguments_unmap(const arguments *all)
{
    for (size_t index = 0; index < all->count; index++)
        if (all->items[index].buffer)
            TRY(check_status(weft_buffer_unmap(all->items[index].buffer)));
    return EXIT_OK;
}

void arguments_free(arguments *all)
{
    for (size_t index = 0; index < all->count; index++) {
        weft_buffer_destroy(all->items[index].buffer);
        array_free(&all->items[index].values);
    }
    free(all->items);
    free(all->bound);
    *all = (arguments){0};
}
