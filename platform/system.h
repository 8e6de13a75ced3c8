/* Which system this is. The headers beside this one are all that the rest of the tree asks of it,
 * apart from C11 and POSIX threads.
 *
 * All text is UTF-8. Unless it says otherwise, a function that returns an int gives 0 or an errno
 * value. */
#ifndef PLATFORM_SYSTEM_H
#define PLATFORM_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* PLATFORM_PICK is for constants that differ, such as the name of a vendor's library. */
#if defined(_WIN32)
#define PLATFORM_PICK(on_linux, on_macos, on_windows) on_windows
#define PLATFORM_PRINTF_STYLE __MINGW_PRINTF_FORMAT
#elif defined(__APPLE__)
#define PLATFORM_PICK(on_linux, on_macos, on_windows) on_macos
#define PLATFORM_PRINTF_STYLE printf
#else
#define PLATFORM_PICK(on_linux, on_macos, on_windows) on_linux
#define PLATFORM_PRINTF_STYLE printf
#endif

#define PLATFORM_IS_WINDOWS PLATFORM_PICK(false, false, true)
#define PLATFORM_NAME PLATFORM_PICK("Linux", "macOS", "Windows")

/* Has the compiler check a format. MinGW takes plain "printf" for Microsoft's, which lacks %zu. */
#define PLATFORM_PRINTF(text, first) __attribute__((format(PLATFORM_PRINTF_STYLE, text, first)))

#endif
