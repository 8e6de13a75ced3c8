/* A test's process is this program again, in a job that ends whatever the test has started. */
#include "tests/runner/runner.h"

#include <windows.h>

static bool start(const runner_entry *test, PROCESS_INFORMATION *child)
{
    wchar_t program[1024], command[512];
    STARTUPINFOW startup = {.cb = sizeof startup};
    swprintf(command, ARRAYSIZE(command), L"test " IN_PROCESS_FLAG " %s/%s", test->suite,
             test->name);
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    return GetModuleFileNameW(NULL, program, ARRAYSIZE(program)) &&
           CreateProcessW(program, command, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                          &startup, child);
}

long child_run(const runner_entry *test, const runner_entry *suite, unsigned seconds)
{
    (void)suite;
    PROCESS_INFORMATION child;
    if (!start(test, &child)) {
        fprintf(stderr, "cannot run a test: error %lu\n", GetLastError());
        return TEST_FAILED;
    }
    HANDLE job = CreateJobObjectW(NULL, NULL);
    AssignProcessToJobObject(job, child.hProcess);
    ResumeThread(child.hThread);
    DWORD status = TEST_TIMED_OUT;
    if (WaitForSingleObject(child.hProcess, seconds * 1000) == WAIT_OBJECT_0)
        GetExitCodeProcess(child.hProcess, &status);
    TerminateJobObject(job, TEST_TIMED_OUT);
    CloseHandle(job);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return (long)status;
}
