#include "ir/os/process.h"

#include <string.h>

bool os_is_switched_on(const char *name)
{
    const char *text = os_environment(name);
    return text && strcmp(text, "1") == 0;
}
