/* What the daemon's other tests cannot see from outside Wine: its console and its socket. */
#include "platform/files.h"
#include "platform/sockets.h"
#include "platform/text.h"
#include "platform/windows/sockets.h"

#include <criterion/criterion.h>

#define STATE "state"

static PROCESS_INFORMATION daemon;

static void enter_scratch_folder(void)
{
    char *folder = platform_format("%s/XXXXXX", getenv("TEST_SCRATCH"));
    cr_assert(mkdtemp(folder) && SetCurrentDirectoryA(folder));
    free(folder);
}

TestSuite(daemon, .init = enter_scratch_folder, .timeout = 120);

static void wait_for_log(const char *words)
{
    for (bool is_there = false; !is_there; Sleep(20)) {
        char *text;
        size_t bytes;
        cr_assert_eq(platform_read_file("log", SIZE_MAX - 1, &text, &bytes), 0);
        is_there = memmem(text, bytes, words, strlen(words));
        cr_assert(is_there || WaitForSingleObject(daemon.hProcess, 0) == WAIT_TIMEOUT, "%.*s",
                  (int)bytes, text);
        free(text);
    }
}

static void start_daemon(void)
{
    HANDLE log = CreateFileA("log", FILE_APPEND_DATA, FILE_SHARE_READ,
                             &(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), NULL, TRUE},
                             CREATE_NEW, 0, NULL);
    STARTUPINFOA startup = {
        .cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = log, .hStdError = log};
    char command[] = "weftd --listen 127.0.0.1:0 --state-dir " STATE;
    cr_assert(CreateProcessA(TEST_BUILD_DIR "/api/.libs/weftd.exe", command, NULL, NULL, TRUE,
                             CREATE_NO_WINDOW, NULL, NULL, &startup, &daemon));
    wait_for_log("listening on");
}

/* Starts the thread that a console would, since Wine 8's console cannot send Ctrl+Break. */
static void press(DWORD event)
{
    FARPROC routine = GetProcAddress(GetModuleHandleA("kernel32.dll"), "CtrlRoutine");
    cr_assert(routine);
    cr_assert(CreateRemoteThread(daemon.hProcess, NULL, 0,
                                 (LPTHREAD_START_ROUTINE)(void (*)(void))routine,
                                 (void *)(uintptr_t)event, 0, NULL));
}

Test(daemon, ctrl_break_reloads_and_ctrl_c_stops)
{
    start_daemon();
    cr_assert_eq(platform_remove(STATE "/admin.token"), 0);
    press(CTRL_BREAK_EVENT);
    wait_for_log("reloaded the tokens");
    cr_assert(platform_exists(STATE "/admin.token"));

    DWORD status = 1;
    press(CTRL_C_EVENT);
    WaitForSingleObject(daemon.hProcess, INFINITE);
    cr_assert(GetExitCodeProcess(daemon.hProcess, &status) && status == 0);
}

Test(daemon, a_listener_is_exclusive_and_is_not_inherited)
{
    platform_address address = {"127.0.0.1", "0"};
    platform_socket made;
    cr_assert_null(platform_listen(&address, &made));
    BOOL is_exclusive = FALSE;
    DWORD flags = HANDLE_FLAG_INHERIT;
    cr_assert_eq(getsockopt((SOCKET)made, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (char *)&is_exclusive,
                            &(int){sizeof is_exclusive}),
                 0);
    cr_expect(is_exclusive);
    cr_expect(GetHandleInformation((HANDLE)made, &flags) && !(flags & HANDLE_FLAG_INHERIT));
    cr_expect_str_eq(platform_listen(&address, &made), "Address already in use");
}
