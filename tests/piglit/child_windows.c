#include "tests/piglit/batch.h"

#include <stdlib.h>
#include <windows.h>

static bool widen(const char *narrow, wchar_t wide[PLATFORM_PATH_BYTES])
{
    return MultiByteToWideChar(CP_UTF8, 0, narrow, -1, wide, PLATFORM_PATH_BYTES) > 0;
}

/* No path has a quotation mark. */
long long run_child(const char *program, const char *path)
{
    char line[PLATFORM_PATH_BYTES];
    wchar_t wide_program[PLATFORM_PATH_BYTES], wide_line[PLATFORM_PATH_BYTES];
    (void)snprintf(line, sizeof line, "run " WORKER_OPTION " \"%s\"", path);
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    if (!widen(program, wide_program) || !widen(line, wide_line) ||
        !CreateProcessW(wide_program, wide_line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child))
        return EXIT_FAILURE;
    DWORD status = EXIT_FAILURE;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return status;
}
