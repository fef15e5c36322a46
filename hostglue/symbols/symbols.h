/* Source lines, read from the symbol files themselves so that no runtime needs a debug mode. */
#ifndef CILGPU_HOSTGLUE_SYMBOLS_SYMBOLS_H
#define CILGPU_HOSTGLUE_SYMBOLS_SYMBOLS_H

#include "cil/host.h"
#include "hostglue/symbols/tables.h"

typedef struct SymbolsMethod {
    const char *path;         /* of its module */
    const uint8_t *module_id; /* GUID_BYTES, as loaded: symbols of another build are ignored */
    uint32_t token;
} SymbolsMethod;

/* Looks in an embedded PDB, NAME.pdb and NAME.dll.mdb. The file's name is in the reply buffer. */
bool symbols_find_line(const SymbolsMethod *method, uint32_t il_offset, CilLine *line);

typedef struct SymbolsQuery {
    Bytes id; /* that the symbols must carry */
    uint32_t token;
    uint32_t il_offset;
} SymbolsQuery;

/* Each finds the last visible statement that starts at or before the offset, else the first. */
typedef bool SymbolsReader(Bytes symbols, const SymbolsQuery *query, CilLine *line);
SymbolsReader symbols_read_portable_pdb;
SymbolsReader symbols_read_mdb;

#endif
