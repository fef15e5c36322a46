#include "hostglue/reply_buffer.h"

#include "ir/os/threads.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Piece {
    struct Piece *older;
    max_align_t bytes[];
} Piece;

static OsThreadSlot newest_piece;
static bool has_key;

static void free_pieces(void *newest)
{
    for (Piece *piece = newest, *older = NULL; piece; piece = older) {
        older = piece->older;
        free(piece);
    }
}

static void create_key(void)
{
    has_key = os_create_slot(&newest_piece, free_pieces);
}

void reply_begin(void)
{
    static OsOnce once = OS_ONCE;
    os_once(&once, create_key);
    if (!has_key)
        return;
    free_pieces(os_get_slot(newest_piece));
    (void)os_set_slot(newest_piece, NULL);
}

void *reply_allocate(size_t size_bytes, Diag *diag)
{
    Piece *piece = has_key ? malloc(sizeof *piece + size_bytes) : NULL;
    if (piece) {
        piece->older = os_get_slot(newest_piece);
        if (os_set_slot(newest_piece, piece))
            return piece->bytes;
    }
    free(piece);
    diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of memory while reading metadata");
    return NULL;
}

char *reply_format(Diag *diag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size_bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = reply_allocate(size_bytes, diag);
    if (!text)
        return NULL;
    va_start(arguments, format);
    (void)vsnprintf(text, size_bytes, format, arguments);
    va_end(arguments);
    return text;
}
