#include "platform/windows/security.h"

#include <aclapi.h>
#include <sddl.h>

typedef union user {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} user;

static bool read_user(user *own)
{
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool is_read = GetTokenInformation(token, TokenUser, own, sizeof *own, &(DWORD){0});
    CloseHandle(token);
    return is_read;
}

int security_make_private(PSECURITY_DESCRIPTOR *descriptor)
{
    user own;
    char *id = NULL, rules[512];
    if (!read_user(&own) || !ConvertSidToStringSidA(own.token.User.Sid, &id))
        return win32_last_cause();
    (void)snprintf(rules, sizeof rules, "O:%sD:P(A;OICI;FA;;;%s)", id, id);
    LocalFree(id);
    return ConvertStringSecurityDescriptorToSecurityDescriptorA(rules, SDDL_REVISION_1, descriptor,
                                                                NULL)
               ? 0
               : win32_last_cause();
}

PSECURITY_DESCRIPTOR security_copy(const wchar_t *path)
{
    PSECURITY_DESCRIPTOR descriptor = NULL;
    DWORD error = GetNamedSecurityInfoW(path, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL,
                                        NULL, NULL, &descriptor);
    return error == ERROR_SUCCESS ? descriptor : NULL;
}

static bool is_trusted(PSID id, const user *own)
{
    return EqualSid(id, own->token.User.Sid) || IsWellKnownSid(id, WinLocalSystemSid) ||
           IsWellKnownSid(id, WinBuiltinAdministratorsSid);
}

/* A file with no list is open to everyone, and a rule of an unusual type might allow anything. */
static bool keeps_others_out(ACL *rules, const user *own)
{
    const DWORD changing =
        FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    for (DWORD i = 0; rules && i < rules->AceCount; i++) {
        ACCESS_ALLOWED_ACE *rule;
        if (!GetAce(rules, i, (void **)&rule))
            return false;
        if (rule->Header.AceType == ACCESS_DENIED_ACE_TYPE || !(rule->Mask & changing))
            continue;
        if (rule->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !is_trusted(&rule->SidStart, own))
            return false;
    }
    return rules != NULL;
}

bool security_is_private(HANDLE file)
{
    user own;
    PSID owner = NULL;
    ACL *rules = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    if (!read_user(&own) ||
        GetSecurityInfo(file, SE_FILE_OBJECT,
                        OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL,
                        &rules, NULL, &descriptor) != ERROR_SUCCESS)
        return false;
    bool is_private = owner && is_trusted(owner, &own) && keeps_others_out(rules, &own);
    LocalFree(descriptor);
    return is_private;
}
