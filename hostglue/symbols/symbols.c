#include "hostglue/symbols/symbols.h"

#include "hostglue/reply_buffer.h"
#include "hostglue/symbols/image.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { EMBEDDED_SIGNATURE = 0x4244504D, DEFLATE_BEST_RATIO = 1032 };

static bool inflate_whole(Bytes packed, uint8_t *bytes, uint32_t size_bytes)
{
    z_stream stream = {.next_in = (Bytef *)packed.start, .avail_in = (uInt)packed.size};
    stream.next_out = bytes;
    stream.avail_out = size_bytes;
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return false;
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return whole;
}

static bool read_embedded(Bytes entry, const SymbolsQuery *query, CilLine *line)
{
    uint32_t signature = bytes_take_number(&entry, 4);
    uint32_t size_bytes = bytes_take_number(&entry, 4);
    if (signature != EMBEDDED_SIGNATURE || !size_bytes ||
        size_bytes > entry.size * DEFLATE_BEST_RATIO)
        return false;
    uint8_t *bytes = malloc(size_bytes);
    bool found = bytes && inflate_whole(entry, bytes, size_bytes) &&
                 symbols_read_portable_pdb((Bytes){bytes, size_bytes}, query, line);
    free(bytes);
    return found;
}

static bool read_file(const char *path, SymbolsReader *reader, const SymbolsQuery *query,
                      CilLine *line)
{
    Bytes file;
    if (!path || !files_map(path, &file))
        return false;
    bool found = reader(file, query, line);
    files_unmap(file);
    return found;
}

static bool read_pdb(const char *path, const Image *image, SymbolsQuery query, CilLine *line)
{
    Bytes link = image_debug_entry(image, IMAGE_PDB_LINK);
    query.id = bytes_slice(link, 4, GUID_BYTES);
    if (!query.id.size)
        return false;
    const char *extension = strrchr(path, '.');
    int stem_bytes = (int)(extension ? (size_t)(extension - path) : strlen(path));
    Diag ignored;
    return read_embedded(image_debug_entry(image, IMAGE_EMBEDDED_PDB), &query, line) ||
           read_file(reply_format(&ignored, "%.*s.pdb", stem_bytes, path),
                     symbols_read_portable_pdb, &query, line);
}

bool symbols_find_line(const SymbolsMethod *method, uint32_t il_offset, CilLine *line)
{
    SymbolsQuery query = {{method->module_id, GUID_BYTES}, method->token, il_offset};
    Bytes file;
    if (method->token >> TOKEN_ROW_BITS != TABLE_METHOD || !files_map(method->path, &file))
        return false;
    Image image;
    bool found = !image_parse(file, &image) &&
                 bytes_equal(tables_module_id(&image.tables), query.id) &&
                 read_pdb(method->path, &image, query, line);
    files_unmap(file);

    Diag ignored;
    return found || read_file(reply_format(&ignored, "%s.mdb", method->path), symbols_read_mdb,
                              &query, line);
}
