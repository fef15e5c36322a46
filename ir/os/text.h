/* What the C library of each system does in its own way with text. */
#ifndef CILGPU_IR_OS_TEXT_H
#define CILGPU_IR_OS_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* A stream into memory. It must not move while it is open. */
typedef struct OsText {
    FILE *stream;
    char *bytes; /* what was written, once it is closed; release it with free */
    size_t size_bytes;
} OsText;

bool os_open_text(OsText *text);
bool os_close_text(OsText *text);

/* Between these, the thread writes and reads numbers as C does, whatever the host's locale. The
 * first gives what the second needs, or NULL if there is no memory. */
void *os_begin_plain_locale(void);
void os_end_plain_locale(void *previous);

/* As strcmp, but runs of digits compare as numbers. */
int os_compare_versions(const char *left, const char *right);

#endif
