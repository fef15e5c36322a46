#include "hostglue/symbols/tables.h"

#include <string.h>

enum { METADATA_SIGNATURE = 0x424A5342, HAS_EXTRA_WORD = 0x40, MODULE_ID_COLUMN = 2 };

/* A character for each column (II.22): its width in bytes; s, g or b for an index into the
 * strings, guids or blobs; or a key of `indices`. The tables that are left out never come before
 * one that is read. */
// clang-format off
static const char *const columns[TABLE_COUNT] = {
    "2sggg", "Rss", "4ssTfm", "f", "2sb", "m", "422sbp", "p",
    "22s", "tT", "Psb", "2Cb", "AUb", "Fb", "2Db", "24t",
    "4f", "b", "te", "e", "2sT", "tr", "r", "2sb",
    "2mS", "tMM", "s", "b", "2Wso", "4f", "44", "4",
    "422224bss", "4", "444", "22224bssb",
    [TABLE_DOCUMENT] = "bgbg", [TABLE_METHOD_LINES] = "db"};

#define IN(table) (1ULL << (table))
static const struct {
    uint32_t tag_bits;
    uint64_t tables;
} indices[128] = {
    ['t'] = {0, IN(0x02)}, ['f'] = {0, IN(0x04)}, ['m'] = {0, IN(0x06)}, ['p'] = {0, IN(0x08)},
    ['e'] = {0, IN(0x14)}, ['r'] = {0, IN(0x17)}, ['o'] = {0, IN(0x1A)}, ['d'] = {0, IN(0x30)},
    ['T'] = {2, IN(0x01) | IN(0x02) | IN(0x1B)},                       /* TypeDefOrRef */
    ['C'] = {2, IN(0x04) | IN(0x08) | IN(0x17)},                       /* HasConstant */
    ['F'] = {1, IN(0x04) | IN(0x08)},                                  /* HasFieldMarshal */
    ['D'] = {2, IN(0x02) | IN(0x06) | IN(0x20)},                       /* HasDeclSecurity */
    ['P'] = {3, IN(0x01) | IN(0x02) | IN(0x06) | IN(0x1A) | IN(0x1B)}, /* MemberRefParent */
    ['S'] = {1, IN(0x14) | IN(0x17)},                                  /* HasSemantics */
    ['M'] = {1, IN(0x06) | IN(0x0A)},                                  /* MethodDefOrRef */
    ['W'] = {1, IN(0x04) | IN(0x06)},                                  /* MemberForwarded */
    ['U'] = {3, IN(0x06) | IN(0x0A)},                                  /* CustomAttributeType */
    ['R'] = {2, IN(0x00) | IN(0x01) | IN(0x1A) | IN(0x23)},            /* ResolutionScope */
    ['A'] = {5, IN(0x00) | IN(0x01) | IN(0x02) | IN(0x04) | IN(0x06) | IN(0x08) | IN(0x09) |
                IN(0x0A) | IN(0x0E) | IN(0x11) | IN(0x14) | IN(0x17) | IN(0x1A) | IN(0x1B) |
                IN(0x20) | IN(0x23) | IN(0x26) | IN(0x27) | IN(0x28) | IN(0x2A) | IN(0x2B) |
                IN(0x2C)}};                                            /* HasCustomAttribute */
// clang-format on

static size_t column_bytes(const Tables *tables, unsigned char column)
{
    static const char heaps[] = "sgb";
    if (column == '2' || column == '4')
        return column - '0';
    const char *heap = strchr(heaps, column);
    if (heap)
        return tables->wide_heaps >> (heap - heaps) & 1 ? 4 : 2;
    for (uint32_t table = 0; table < TABLE_COUNT; table++)
        if (indices[column].tables & IN(table) &&
            tables->row_counts[table] >> (16 - indices[column].tag_bits))
            return 4;
    return 2;
}

/* Past the last column, this is the size of a row. */
static size_t column_offset(const Tables *tables, uint32_t table, uint32_t column)
{
    size_t offset = 0;
    for (uint32_t i = 0; i < column && columns[table] && columns[table][i]; i++)
        offset += column_bytes(tables, (unsigned char)columns[table][i]);
    return offset;
}

static bool parse_rows(Bytes stream, Tables *tables)
{
    Bytes header = bytes_take(&stream, 24);
    tables->wide_heaps = bytes_number(header, 6, 1);
    uint64_t present = bytes_number(header, 8, 4) | (uint64_t)bytes_number(header, 12, 4) << 32;
    for (uint32_t table = 0; table < TABLE_COUNT; table++)
        if (present & IN(table))
            tables->row_counts[table] = bytes_take_number(&stream, 4);
    if (tables->wide_heaps & HAS_EXTRA_WORD)
        bytes_take(&stream, 4);

    for (uint32_t table = 0; table < TABLE_COUNT; table++) {
        uint64_t size = tables->row_counts[table] * column_offset(tables, table, UINT32_MAX);
        if (size > stream.size)
            return false;
        tables->rows[table] = bytes_take(&stream, size);
    }
    return header.size != 0;
}

static Bytes find_stream(Bytes metadata, const char *wanted)
{
    Bytes headers = bytes_from(metadata, 18ULL + bytes_number(metadata, 12, 4));
    for (uint32_t left = bytes_take_number(&headers, 2); left > 0; left--) {
        uint32_t offset = bytes_take_number(&headers, 4);
        uint32_t size = bytes_take_number(&headers, 4);
        const char *name = bytes_text(headers);
        if (strcmp(name, wanted) == 0)
            return bytes_slice(metadata, offset, size);
        bytes_take(&headers, (strlen(name) + 4) & ~(size_t)3);
    }
    return (Bytes){0};
}

bool tables_parse(Bytes metadata, Tables *tables)
{
    *tables = (Tables){.strings = find_stream(metadata, "#Strings"),
                       .blobs = find_stream(metadata, "#Blob"),
                       .guids = find_stream(metadata, "#GUID"),
                       .pdb = find_stream(metadata, "#Pdb")};
    Bytes rows = find_stream(metadata, "#~");
    return bytes_number(metadata, 0, 4) == METADATA_SIGNATURE &&
           parse_rows(rows.size ? rows : find_stream(metadata, "#-"), tables);
}

uint32_t tables_cell(const Tables *tables, TableId table, uint32_t row, uint32_t column)
{
    uint64_t row_offset = (row - 1) * column_offset(tables, table, UINT32_MAX);
    return bytes_number(tables->rows[table], row_offset + column_offset(tables, table, column),
                        column_bytes(tables, (unsigned char)columns[table][column]));
}

const char *tables_string(const Tables *tables, uint32_t index)
{
    return bytes_text(bytes_from(tables->strings, index));
}

Bytes tables_blob(const Tables *tables, uint32_t index)
{
    Bytes blob = bytes_from(tables->blobs, index);
    uint32_t size = bytes_take_compressed(&blob);
    return bytes_take(&blob, size);
}

Bytes tables_module_id(const Tables *tables)
{
    uint64_t position = tables_cell(tables, TABLE_MODULE, 1, MODULE_ID_COLUMN) - 1;
    return bytes_slice(tables->guids, position * GUID_BYTES, GUID_BYTES);
}
