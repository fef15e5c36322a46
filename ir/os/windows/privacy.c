#include "ir/os/windows/privacy.h"

#include "ir/os/threads.h"

#include <aclapi.h>
#include <sddl.h>
#include <stdio.h>

enum {
    WRITING = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | DELETE | WRITE_DAC |
              WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL
};

static struct {
    TOKEN_USER token;
    BYTE room[SECURITY_MAX_SID_SIZE];
} user;
static SECURITY_ATTRIBUTES attributes = {sizeof attributes};

static void find_user(void)
{
    HANDLE token = NULL;
    DWORD size_bytes = 0;
    char *name = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return;
    if (GetTokenInformation(token, TokenUser, &user, sizeof user, &size_bytes) &&
        ConvertSidToStringSidA(user.token.User.Sid, &name)) {
        char rules[MAX_PATH]; /* the user and the system may do all, and nothing is inherited */
        (void)snprintf(rules, sizeof rules, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)", name);
        ConvertStringSecurityDescriptorToSecurityDescriptorA(
            rules, SDDL_REVISION_1, &attributes.lpSecurityDescriptor, NULL);
        LocalFree(name);
    }
    CloseHandle(token);
}

SECURITY_ATTRIBUTES *privacy_attributes(void)
{
    static OsOnce once = OS_ONCE;
    os_once(&once, find_user);
    return attributes.lpSecurityDescriptor ? &attributes : NULL;
}

static bool is_trusted(PSID who)
{
    return EqualSid(who, user.token.User.Sid) || IsWellKnownSid(who, WinLocalSystemSid) ||
           IsWellKnownSid(who, WinBuiltinAdministratorsSid);
}

static bool lets_others_write(ACL *rules)
{
    for (DWORD index = 0; index < rules->AceCount; index++) {
        ACCESS_ALLOWED_ACE *rule = NULL;
        if (!GetAce(rules, index, (void **)&rule))
            return true;
        if (rule->Header.AceType == ACCESS_DENIED_ACE_TYPE ||
            rule->Header.AceFlags & INHERIT_ONLY_ACE || !(rule->Mask & WRITING))
            continue;
        if (rule->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !is_trusted(&rule->SidStart))
            return true;
    }
    return false;
}

bool privacy_holds(HANDLE file)
{
    PSID owner = NULL;
    ACL *rules = NULL; /* where there are none, anyone may write */
    PSECURITY_DESCRIPTOR descriptor = NULL;
    if (!privacy_attributes() ||
        GetSecurityInfo(file, SE_FILE_OBJECT,
                        OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL,
                        &rules, NULL, &descriptor))
        return false;
    bool holds = owner && rules && is_trusted(owner) && !lets_others_write(rules);
    LocalFree(descriptor);
    return holds;
}
