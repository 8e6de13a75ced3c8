/* Signal handlers take no context, hence the global variables. */
#include "platform/signals.h"

#include "platform/files.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static void (*_Atomic ending_handler)(void);
static void (*_Atomic interrupt_handler)(void);
static void (*_Atomic fault_handler)(const void *address);

/* A signal that the parent chose to ignore, as nohup does, stays ignored. */
static void catch_once(int signal_number, void (*handler)(int), int flags)
{
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | flags};
    if (sigaction(signal_number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(signal_number, &action, NULL);
}

static void on_ending(int signal_number)
{
    ending_handler();
    (void)raise(signal_number);
}

void platform_on_ending(void (*handler)(void))
{
    static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    ending_handler = handler;
    (void)signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        catch_once(endings[i], on_ending, 0);
}

static void on_fault(int signal_number, siginfo_t *facts, void *machine_state)
{
    (void)signal_number, (void)machine_state;
    fault_handler(facts->si_addr);
}

void platform_on_fault(void (*handler)(const void *address))
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    struct sigaction action = {.sa_handler = SIG_DFL};
    if (handler) {
        fault_handler = handler;
        action = (struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    }
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigaction(faults[i], &action, NULL);
}

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupt_handler();
}

void platform_on_interrupt(void (*handler)(void))
{
    interrupt_handler = handler;
    catch_once(SIGINT, on_interrupt, SA_RESTART);
}

void platform_end_interrupted(void)
{
    (void)signal(SIGINT, SIG_DFL);
    (void)raise(SIGINT);
}

void platform_say(const char *text)
{
    platform_write(STDERR_FILENO, text, strlen(text));
}

void platform_halt_thread(void)
{
    for (;;)
        pause();
}

void platform_exit(int status)
{
    _exit(status);
}
