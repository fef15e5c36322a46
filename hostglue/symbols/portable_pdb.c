/* The Document and MethodDebugInformation tables of the Portable PDB 1.0 format. */
#include "hostglue/reply_buffer.h"
#include "hostglue/symbols/symbols.h"
#include "ir/os/system.h"

#include <string.h>

/* A name is a separator and the blobs that it joins. */
static const char *document_name(const Tables *tables, uint32_t document)
{
    Diag ignored;
    Bytes parts = tables_blob(tables, tables_cell(tables, TABLE_DOCUMENT, document, 0));
    char separator = (char)bytes_take_number(&parts, 1);
    char *name = parts.size ? reply_allocate(OS_PATH_BYTES, &ignored) : NULL;
    if (!name)
        return NULL;

    size_t length = 0;
    while (parts.size) {
        Bytes part = tables_blob(tables, bytes_take_compressed(&parts));
        if (length + part.size + 1 >= OS_PATH_BYTES)
            return NULL;
        if (part.size)
            memcpy(name + length, part.start, part.size);
        length += part.size;
        if (parts.size && separator)
            name[length++] = separator;
    }
    name[length] = '\0';
    return name;
}

/* Reads what follows a sequence point's offset. False for a hidden point, which has no line. */
static bool take_line(Bytes *points, uint32_t *line)
{
    uint32_t line_span = bytes_take_compressed(points);
    uint32_t column_span = bytes_take_compressed(points);
    if (!line_span && !column_span)
        return false;
    *line += *line ? (uint32_t)bytes_take_compressed_signed(points) : bytes_take_compressed(points);
    bytes_take_compressed(points); /* the column */
    return true;
}

bool symbols_read_portable_pdb(Bytes symbols, const SymbolsQuery *query, CilLine *line)
{
    Tables tables;
    if (!tables_parse(symbols, &tables) ||
        !bytes_equal(bytes_slice(tables.pdb, 0, GUID_BYTES), query->id))
        return false;

    uint32_t row = query->token & ((1U << TOKEN_ROW_BITS) - 1);
    uint32_t document = tables_cell(&tables, TABLE_METHOD_LINES, row, 0);
    Bytes points = tables_blob(&tables, tables_cell(&tables, TABLE_METHOD_LINES, row, 1));
    bytes_take_compressed(&points); /* the signature of the locals */
    if (!document)
        document = bytes_take_compressed(&points);

    uint32_t offset = 0;
    uint32_t current_line = 0;
    uint32_t found_document = 0;
    for (bool first = true; points.size; first = false) {
        uint32_t delta = bytes_take_compressed(&points);
        offset += delta;
        if (!delta && !first) {
            document = bytes_take_compressed(&points);
        } else if (take_line(&points, &current_line) &&
                   (offset <= query->il_offset || !found_document)) {
            found_document = document;
            line->line = current_line;
        }
    }
    line->file = document_name(&tables, found_document);
    return line->file != NULL;
}
