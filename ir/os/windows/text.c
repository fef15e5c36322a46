#include "ir/os/text.h"

#include "ir/os/windows/win32.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* The C library has no stream into memory. "TD" keeps this file in the cache, and removes it. */
bool os_open_text(OsText *text)
{
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    *text = (OsText){0};
    if (GetTempPathW(MAX_PATH + 1, folder) && GetTempFileNameW(folder, L"cil", 0, path))
        text->stream = _wfopen(path, L"w+bNTD");
    return text->stream != NULL;
}

bool os_close_text(OsText *text)
{
    long size_bytes = ferror(text->stream) ? -1 : ftell(text->stream);
    if (size_bytes >= 0 && fseek(text->stream, 0, SEEK_SET) == 0)
        text->bytes = calloc((size_t)size_bytes + 1, 1);
    if (text->bytes)
        text->size_bytes = fread(text->bytes, 1, (size_t)size_bytes, text->stream);
    return fclose(text->stream) == 0 && text->bytes && text->size_bytes == (size_t)size_bytes;
}

typedef struct Locale {
    int mode;
    char numeric[];
} Locale;

void *os_begin_plain_locale(void)
{
    int mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    const char *numeric = setlocale(LC_NUMERIC, NULL);
    size_t size_bytes = strlen(numeric) + 1;
    Locale *previous = malloc(sizeof *previous + size_bytes);
    if (!previous) {
        _configthreadlocale(mode);
        return NULL;
    }
    previous->mode = mode;
    memcpy(previous->numeric, numeric, size_bytes);
    (void)setlocale(LC_NUMERIC, "C");
    return previous;
}

void os_end_plain_locale(void *previous)
{
    const Locale *locale = previous;
    (void)setlocale(LC_NUMERIC, locale->numeric);
    _configthreadlocale(locale->mode);
    free(previous);
}

int os_compare_versions(const char *left, const char *right)
{
    static const char digits[] = "0123456789";
    size_t same = 0;
    while (left[same] && left[same] == right[same])
        same++;
    /* Where they first differ, the longer number is the greater. */
    int left_digits = (int)strspn(left + same, digits);
    int right_digits = (int)strspn(right + same, digits);
    bool is_in_number =
        (left_digits && right_digits) || (same && isdigit((unsigned char)left[same - 1]));
    return is_in_number && left_digits != right_digits ? left_digits - right_digits
                                                       : strcmp(left + same, right + same);
}
