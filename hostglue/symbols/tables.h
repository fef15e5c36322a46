/* The metadata tables and heaps of ECMA-335 II.24, which assemblies and portable PDBs share. */
#ifndef CILGPU_HOSTGLUE_SYMBOLS_TABLES_H
#define CILGPU_HOSTGLUE_SYMBOLS_TABLES_H

#include "hostglue/symbols/bytes.h"

typedef enum TableId {
    TABLE_MODULE = 0x00,
    TABLE_METHOD = 0x06,
    TABLE_ASSEMBLY = 0x20,
    TABLE_ASSEMBLY_REFERENCE = 0x23,
    TABLE_DOCUMENT = 0x30,
    TABLE_METHOD_LINES = 0x31,
    TABLE_COUNT = 64
} TableId;

enum { GUID_BYTES = 16, TOKEN_ROW_BITS = 24 };

typedef struct Tables {
    Bytes strings, blobs, guids;
    Bytes pdb; /* the stream that starts with a portable PDB's id */
    uint32_t wide_heaps;
    uint32_t row_counts[TABLE_COUNT];
    Bytes rows[TABLE_COUNT];
} Tables;

/* False if it is no metadata, or cut short. */
bool tables_parse(Bytes metadata, Tables *tables);

/* Rows count from one and columns from zero. */
uint32_t tables_cell(const Tables *tables, TableId table, uint32_t row, uint32_t column);

const char *tables_string(const Tables *tables, uint32_t index);
Bytes tables_blob(const Tables *tables, uint32_t index);

/* The id that a compiler gives to one build of a module. */
Bytes tables_module_id(const Tables *tables);

#endif
