#include "platform/program.h"

#include "platform/files.h"
#include "platform/posix/flavour.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows changes them. */
bool platform_start_program(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return true;
}

int platform_program_path(char path[PLATFORM_PATH_BYTES])
{
    char linked[PLATFORM_PATH_BYTES];
    return flavour_locate_program(linked) ? platform_real_path(linked, path) : ENAMETOOLONG;
}

int platform_terminal_columns(void)
{
    if (!isatty(STDERR_FILENO))
        return 0;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    return window.ws_col ? window.ws_col : 80;
}
