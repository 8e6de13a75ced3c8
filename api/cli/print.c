/* Messages go to standard error, and results to standard output. */
#include "api/cli/print.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

void print_message(const char *label, const char *pattern, ...)
{
    fprintf(stderr, "weft: %s: ", label);
    va_list values;
    va_start(values, pattern);
    vfprintf(stderr, pattern, values);
    va_end(values);
    fputc('\n', stderr);
}

void print_log(void *user, weft_log_level level, const char *message)
{
    (void)user;
    if (level == WEFT_LOG_WARNING)
        print_message("warning", "%s", message);
}

exit_status check_status(weft_status status)
{
    if (status == WEFT_OK)
        return EXIT_OK;
    const char *message = weft_error_message();
    int length = (int)strlen(message);
    length -= length > 0 && message[length - 1] == '\n';
    /* Editors look for the file and line at the very start. */
    if (status == WEFT_ERROR_COMPILE)
        fprintf(stderr, "%.*s\n", length, message);
    else
        print_message("error", "%.*s", length, message);
    bool wrong_call = status == WEFT_ERROR_ARGUMENT || status == WEFT_ERROR_NOT_FOUND;
    return wrong_call ? EXIT_WRONG_CALL : EXIT_FAILED;
}

exit_status check_report(bool succeeded, const report *outcome, const char *argument,
                         const char *file)
{
    if (!succeeded)
        return FAIL(EXIT_FAILED, "argument '%s': %s: %s", argument, file, outcome->error);
    if (outcome->notice[0])
        NOTICE("argument '%s': %s: %s", argument, file, outcome->notice);
    return EXIT_OK;
}

exit_status print_json(json_t *document)
{
    if (!document)
        return OUT_OF_MEMORY();
    int failed = json_dumpf(document, stdout, JSON_INDENT(2));
    json_decref(document);
    putchar('\n');
    return failed && !ferror(stdout) ? OUT_OF_MEMORY() : EXIT_OK;
}

exit_status flush_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_OK;
    return FAIL(EXIT_FAILED, "cannot write to standard output: %s", strerror(errno));
}

void print_features(weft_features features)
{
    if (features == 0)
        fputs("none", stdout);
    for (weft_features feature = 1; feature != 0; feature <<= 1)
        if (features & feature)
            printf("%s%s", features & (feature - 1) ? " " : "", weft_feature_name(feature));
}

void print_signature(FILE *stream, const weft_kernel *kernel)
{
    fprintf(stream, "%s(", kernel->name);
    for (size_t index = 0; index < kernel->parameter_count; index++) {
        const weft_parameter *parameter = kernel->parameters[index];
        bool starred = parameter->type_name[strlen(parameter->type_name) - 1] == '*';
        fprintf(stream, "%s%s%s%s", index ? ", " : "", parameter->type_name, starred ? "" : " ",
                parameter->name);
    }
    fputs(")\n", stream);
}
