#include "platform/daemon.h"

#include "platform/text.h"
#include "platform/windows/win32.h"

#include <bcrypt.h>
#include <errno.h>
#include <stdlib.h>

/* After the console has closed, the process ends as soon as this returns. */
static BOOL WINAPI pass_event_on(DWORD event)
{
    if (event == CTRL_LOGOFF_EVENT)
        return TRUE;
    platform_post_request(event == CTRL_BREAK_EVENT ? PLATFORM_RELOAD : PLATFORM_STOP);
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

/* A parent can start a process with Ctrl+C ignored. */
int platform_prepare_daemon(void)
{
    SetConsoleCtrlHandler(NULL, FALSE);
    return SetConsoleCtrlHandler(pass_event_on, TRUE) ? 0 : win32_last_cause();
}

void platform_announce_ready(void)
{
}

static int open_for_writing(const char *path, DWORD sharing, DWORD creation, HANDLE *file)
{
    win32_path wide;
    int cause = win32_widen_path(path, &wide);
    if (cause)
        return cause;
    *file = CreateFileW(wide.text, GENERIC_WRITE, sharing, NULL, creation, 0, NULL);
    return *file == INVALID_HANDLE_VALUE ? win32_last_cause() : 0;
}

/* A folder has no lock of its own, so a file in it stays open, with no other writer allowed. */
int platform_lock_folder(const char *path)
{
    HANDLE file;
    char *name = platform_format("%s/lock", path);
    int cause = name ? open_for_writing(name, FILE_SHARE_READ, OPEN_ALWAYS, &file) : ENOMEM;
    free(name);
    return cause;
}

int platform_flush_file(const char *path)
{
    HANDLE file;
    int cause = open_for_writing(path, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING, &file);
    if (cause)
        return cause;
    cause = FlushFileBuffers(file) ? 0 : win32_last_cause();
    CloseHandle(file);
    return cause;
}

bool platform_means_full(int error)
{
    enum { QUOTA_EXCEEDED = 1295 }; /* MinGW 10 lacks ERROR_DISK_QUOTA_EXCEEDED. */
    return win32_cause((DWORD)error) == ENOSPC || error == QUOTA_EXCEEDED;
}

int platform_random(void *to, size_t bytes)
{
    return BCryptGenRandom(NULL, to, (ULONG)bytes, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0 ? 0 : EIO;
}
