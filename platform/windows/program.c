#include "platform/program.h"

#include "platform/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

/* The C library's own parser of the command line, which is what wmain() gets its arguments from. */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expands, int *mode);

/* The console outlives the program. */
static UINT console_code_page;

static void restore_console(void)
{
    (void)fflush(NULL);
    SetConsoleOutputCP(console_code_page);
}

static void prepare_streams(void)
{
    for (int stream = 0; stream <= 2; stream++)
        _setmode(stream, _O_BINARY);
    (void)setvbuf(stderr, NULL, _IONBF, 0);
    console_code_page = GetConsoleOutputCP();
    if (console_code_page && atexit(restore_console) == 0)
        SetConsoleOutputCP(CP_UTF8);
}

bool platform_start_program(int *argc, char ***argv)
{
    /* Takes the working directory out of the searches that drivers make, too. */
    SetDllDirectoryW(L"");
    prepare_streams();
    wchar_t **words, **environment;
    if (__wgetmainargs(argc, &words, &environment, 0, &(int){0}) != 0)
        return false;
    *argv = calloc((size_t)*argc + 1, sizeof **argv);
    for (int i = 0; *argv && i < *argc; i++) {
        (*argv)[i] = win32_narrow(words[i]);
        if (!(*argv)[i])
            return false;
    }
    return *argv != NULL;
}

int platform_program_path(char path[PLATFORM_PATH_BYTES])
{
    return win32_locate_module(NULL, path);
}

int platform_terminal_columns(void)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen) ? screen.dwSize.X
                                                                               : 0;
}
