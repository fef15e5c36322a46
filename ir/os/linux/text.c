#include "ir/os/text.h"

#include <locale.h>
#include <string.h>

bool os_open_text(OsText *text)
{
    *text = (OsText){0};
    text->stream = open_memstream(&text->bytes, &text->size_bytes);
    return text->stream != NULL;
}

bool os_close_text(OsText *text)
{
    return fclose(text->stream) == 0;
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
