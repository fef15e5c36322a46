#include "ir/os/text.h"

#include <locale.h>
#include <string.h>

FILE *os_open_text(char **text, size_t *size_bytes)
{
    return open_memstream(text, size_bytes);
}

void *os_begin_plain_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void os_end_plain_locale(void *previous)
{
    freelocale(uselocale(previous));
}

int os_compare_versions(const char *left, const char *right)
{
    return strverscmp(left, right);
}
