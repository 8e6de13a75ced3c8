/* Each worker has a named pipe as its standard input, and is in a job from its first instruction.
 * Only the daemon holds that job, so Windows ends the worker when the daemon ends. */
#include "platform/workers.h"

#include "platform/daemon.h"
#include "platform/windows/win32.h"

#include <errno.h>
#include <math.h>
#include <psapi.h>
#include <stdlib.h>
#include <string.h>

enum { PIPE_BYTES = 256 << 10, KILL_SECONDS = 5 };

/* A write that is cancelled may have been partly read. So a write is left to finish, from a copy.
 */
struct platform_peer {
    HANDLE pipe, process, job;
    OVERLAPPED reading, writing;
    bool is_writing;
    char unsent[PIPE_BYTES];
};

/* ---- Both sides ---- */

static platform_peer *make_peer(void)
{
    platform_peer *made = calloc(1, sizeof *made);
    if (made) {
        made->reading.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL);
        made->writing.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL);
    }
    return made;
}

static void close_handles(const HANDLE *handles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (handles[i] && handles[i] != INVALID_HANDLE_VALUE)
            CloseHandle(handles[i]);
}

static bool is_signalled(HANDLE object, double seconds)
{
    return WaitForSingleObject(object, isinf(seconds) ? INFINITE : (DWORD)(seconds * 1000)) ==
           WAIT_OBJECT_0;
}

static DWORD chunk_of(size_t bytes)
{
    return bytes < PIPE_BYTES ? (DWORD)bytes : PIPE_BYTES;
}

static bool has_begun(BOOL is_done)
{
    return is_done || GetLastError() == ERROR_IO_PENDING;
}

static bool finish_writing(platform_peer *to)
{
    bool was_writing = to->is_writing;
    to->is_writing = false;
    return !was_writing || GetOverlappedResult(to->pipe, &to->writing, &(DWORD){0}, TRUE);
}

bool platform_send(platform_peer *to, const void *data, size_t bytes, double seconds, size_t *moved)
{
    if (to->is_writing && !is_signalled(to->writing.hEvent, seconds))
        return true;
    if (!finish_writing(to))
        return false;
    memcpy(to->unsent, data, chunk_of(bytes));
    *moved += chunk_of(bytes);
    to->is_writing =
        has_begun(WriteFile(to->pipe, to->unsent, chunk_of(bytes), NULL, &to->writing));
    return to->is_writing;
}

bool platform_receive(platform_peer *from, void *data, size_t bytes, double seconds, size_t *moved)
{
    if (!has_begun(ReadFile(from->pipe, data, chunk_of(bytes), NULL, &from->reading)))
        return false;
    if (!is_signalled(from->reading.hEvent, seconds))
        CancelIoEx(from->pipe, &from->reading);
    DWORD got = 0;
    bool is_read = GetOverlappedResult(from->pipe, &from->reading, &got, TRUE);
    *moved += got;
    return is_read || GetLastError() == ERROR_OPERATION_ABORTED;
}

/* ---- The daemon's side ---- */

/* The pipe takes one client, so if another program got there first, this fails. */
static bool make_pipe(HANDLE *own, HANDLE *other, SECURITY_ATTRIBUTES *inherited)
{
    unsigned long long number = 0;
    char name[64];
    platform_random(&number, sizeof number);
    (void)snprintf(name, sizeof name, "\\\\.\\pipe\\weft-worker-%llx", number);
    *own = CreateNamedPipeA(
        name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BYTES, PIPE_BYTES, 0, NULL);
    if (*own == INVALID_HANDLE_VALUE)
        return false;
    *other = CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, inherited, OPEN_EXISTING,
                         FILE_FLAG_OVERLAPPED, NULL);
    return *other != INVALID_HANDLE_VALUE;
}

static bool duplicate(HANDLE handle, bool is_inherited, HANDLE *copy)
{
    HANDLE self = GetCurrentProcess();
    return handle && handle != INVALID_HANDLE_VALUE &&
           DuplicateHandle(self, handle, self, copy, 0, is_inherited, DUPLICATE_SAME_ACCESS);
}

static bool make_streams(platform_peer *worker, HANDLE streams[3])
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    if (!make_pipe(&worker->pipe, &streams[0], &inherited))
        return false;
    streams[1] = CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited,
                             OPEN_EXISTING, 0, NULL);
    return duplicate(GetStdHandle(STD_ERROR_HANDLE), true, &streams[2]) ||
           duplicate(streams[1], true, &streams[2]);
}

static bool make_job(HANDLE *job)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    *job = CreateJobObjectW(NULL, NULL);
    return *job &&
           SetInformationJobObject(*job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

/* A group of its own keeps Ctrl+C from a worker, so that its job can finish. The list of handles
 * keeps it from holding another worker's pipe open. */
static bool spawn(const char *name, platform_peer *worker, HANDLE streams[3])
{
    enum {
        FLAGS =
            EXTENDED_STARTUPINFO_PRESENT | CREATE_NEW_PROCESS_GROUP | BELOW_NORMAL_PRIORITY_CLASS
    };
    win32_path program;
    wchar_t command[64];
    swprintf(command, ARRAYSIZE(command), L"%s " PLATFORM_WORKER_FLAG, name);
    _Alignas(16) char room[256];
    LPPROC_THREAD_ATTRIBUTE_LIST list = (void *)room;
    if (!InitializeProcThreadAttributeList(list, 2, 0, &(SIZE_T){sizeof room}))
        return false;
    STARTUPINFOEXW startup = {{.cb = sizeof startup,
                               .dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = streams[0],
                               .hStdOutput = streams[1],
                               .hStdError = streams[2]},
                              list};
    PROCESS_INFORMATION child = {0};
    bool is_started = UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                                                3 * sizeof(HANDLE), NULL, NULL) &&
                      UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST,
                                                &worker->job, sizeof(HANDLE), NULL, NULL) &&
                      GetModuleFileNameW(NULL, program.text, PLATFORM_PATH_BYTES) &&
                      CreateProcessW(program.text, command, NULL, NULL, TRUE, FLAGS, NULL, NULL,
                                     &startup.StartupInfo, &child);
    DeleteProcThreadAttributeList(list);
    worker->process = child.hProcess;
    close_handles(&child.hThread, 1);
    return is_started;
}

static void free_worker(platform_peer *worker)
{
    if (worker->is_writing)
        CancelIoEx(worker->pipe, &worker->writing);
    finish_writing(worker);
    HANDLE handles[] = {worker->pipe, worker->process, worker->job, worker->reading.hEvent,
                        worker->writing.hEvent};
    close_handles(handles, ARRAYSIZE(handles));
    free(worker);
}

int platform_start_worker(const char *name, platform_peer **worker)
{
    platform_peer *made = make_peer();
    *worker = NULL;
    if (!made)
        return ENOMEM;
    HANDLE streams[3] = {0};
    bool is_started = made->reading.hEvent && made->writing.hEvent && make_job(&made->job) &&
                      make_streams(made, streams) && spawn(name, made, streams);
    int cause = is_started ? 0 : win32_last_cause();
    close_handles(streams, ARRAYSIZE(streams));
    if (is_started)
        *worker = made;
    else
        free_worker(made);
    return cause;
}

bool platform_worker_is_waiting(const platform_peer *worker)
{
    DWORD unread = 0;
    return PeekNamedPipe(worker->pipe, NULL, 0, NULL, &unread, NULL) && unread == 0;
}

uint64_t platform_worker_resident_bytes(const platform_peer *worker)
{
    PROCESS_MEMORY_COUNTERS counters;
    return GetProcessMemoryInfo(worker->process, &counters, sizeof counters)
               ? counters.WorkingSetSize
               : 0;
}

static platform_ending describe_ending(DWORD status)
{
    platform_ending how;
    const char *name = status == STATUS_ACCESS_VIOLATION      ? "Access violation"
                       : status == STATUS_STACK_OVERFLOW      ? "Stack overflow"
                       : status == STATUS_ILLEGAL_INSTRUCTION ? "Illegal instruction"
                       : status == ERROR_PROCESS_ABORTED      ? "Killed"
                                                              : NULL;
    if (name)
        (void)snprintf(how.text, sizeof how.text, "%s", name);
    else
        (void)snprintf(how.text, sizeof how.text,
                       status >> 16 ? "exception %#lx" : "exit status %lu", status);
    return how;
}

platform_ending platform_end_worker(platform_peer *worker, double seconds)
{
    platform_ending how = {"it is stuck in a driver"};
    DWORD status;
    is_signalled(worker->process, seconds);
    TerminateJobObject(worker->job, ERROR_PROCESS_ABORTED);
    if (is_signalled(worker->process, KILL_SECONDS) && GetExitCodeProcess(worker->process, &status))
        how = describe_ending(status);
    free_worker(worker);
    return how;
}

/* ---- The worker's side ---- */

/* Ctrl+Break reaches every group on the console. */
static BOOL WINAPI ignore_break(DWORD event)
{
    return event == CTRL_BREAK_EVENT;
}

platform_peer *platform_become_worker(const char *name)
{
    (void)name;
    SetConsoleCtrlHandler(ignore_break, TRUE);
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    _set_error_mode(_OUT_TO_STDERR);
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    platform_peer *parent = GetFileType(input) == FILE_TYPE_PIPE ? make_peer() : NULL;
    if (parent && duplicate(input, false, &parent->pipe) && freopen("NUL", "rb", stdin))
        return parent;
    free(parent);
    return NULL;
}
