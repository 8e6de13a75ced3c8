/* Console events and exceptions. Their handlers take no context, hence the global variables. */
#include "platform/signals.h"

#include "platform/files.h"
#include "platform/windows/win32.h"

#include <stdatomic.h>
#include <string.h>

static void (*_Atomic ending_handler)(void);
static void (*_Atomic interrupt_handler)(void);
static void (*_Atomic fault_handler)(const void *address);

static BOOL WINAPI on_ending(DWORD event)
{
    (void)event;
    ending_handler();
    return FALSE;
}

void platform_on_ending(void (*handler)(void))
{
    if (!atomic_exchange(&ending_handler, handler))
        SetConsoleCtrlHandler(on_ending, TRUE);
}

static LONG WINAPI on_fault(EXCEPTION_POINTERS *fault)
{
    const EXCEPTION_RECORD *record = fault->ExceptionRecord;
    fault_handler(record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION
                      ? (const void *)record->ExceptionInformation[1]
                      : record->ExceptionAddress);
    return EXCEPTION_CONTINUE_SEARCH;
}

/* Code in a module may catch its own exceptions. Code that was mapped by hand has no tables to
 * unwind by, so its exceptions might never reach the last filter. */
static LONG WINAPI on_first_chance(EXCEPTION_POINTERS *fault)
{
    MEMORY_BASIC_INFORMATION code;
    return VirtualQuery(fault->ExceptionRecord->ExceptionAddress, &code, sizeof code) &&
                   code.Type != MEM_IMAGE
               ? on_fault(fault)
               : EXCEPTION_CONTINUE_SEARCH;
}

void platform_on_fault(void (*handler)(const void *address))
{
    static void *watch;
    static LPTOP_LEVEL_EXCEPTION_FILTER usual;
    if (watch) {
        RemoveVectoredExceptionHandler(watch);
        SetUnhandledExceptionFilter(usual);
        watch = NULL;
    }
    if (handler) {
        fault_handler = handler;
        watch = AddVectoredExceptionHandler(FALSE, on_first_chance);
        usual = SetUnhandledExceptionFilter(on_fault);
    }
}

static BOOL WINAPI on_interrupt(DWORD event)
{
    void (*handler)(void) =
        event == CTRL_C_EVENT ? atomic_exchange(&interrupt_handler, NULL) : NULL;
    if (handler)
        handler();
    return handler != NULL;
}

void platform_on_interrupt(void (*handler)(void))
{
    interrupt_handler = handler;
    SetConsoleCtrlHandler(on_interrupt, TRUE);
}

void platform_end_interrupted(void)
{
    ExitProcess(STATUS_CONTROL_C_EXIT);
}

void platform_say(const char *text)
{
    platform_write((platform_file)GetStdHandle(STD_ERROR_HANDLE), text, strlen(text));
}

void platform_halt_thread(void)
{
    for (;;)
        Sleep(INFINITE);
}

/* ExitProcess() would run each DLL's clean-up, which may need a lock that a dead thread holds. */
void platform_exit(int status)
{
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    platform_halt_thread();
}
