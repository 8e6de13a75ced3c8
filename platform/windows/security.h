/* Access lists that stand for the modes 0600 and 0700. */
#ifndef PLATFORM_WINDOWS_SECURITY_H
#define PLATFORM_WINDOWS_SECURITY_H

#include "platform/windows/win32.h"

/* Gives this user alone every right, over a folder's contents too. Free it with LocalFree(). */
int security_make_private(PSECURITY_DESCRIPTOR *descriptor);

/* The access list of a file, to be freed with LocalFree(); or NULL if it has none of its own. */
PSECURITY_DESCRIPTOR security_copy(const wchar_t *path);

/* Whether none but this user, the administrators and the system own the file or may change it. */
bool security_is_private(HANDLE file);

#endif
