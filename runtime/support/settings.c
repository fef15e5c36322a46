#include "runtime/support/settings.h"

#include "ir/os/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool settings_number(const char *name, uint64_t *value, Diag *diag)
{
    const char *text = os_environment(name);
    if (!text || !*text)
        return true;
    errno = 0;
    uint64_t number = strtoull(text, NULL, 10);
    if (errno || text[strspn(text, "0123456789")])
        return diag_fail(diag, DIAG_HOST, NULL, "%s is \"%s\", not a whole number", name, text);
    *value = number;
    return true;
}
