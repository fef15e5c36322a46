/* Reading symbols is slow, so a kernel gets source lines only for a message or for a profiler. */
#ifndef CILGPU_HOSTGLUE_SYMBOLS_SOURCE_LINES_H
#define CILGPU_HOSTGLUE_SYMBOLS_SOURCE_LINES_H

#include "cil/cil.h"

/* If CILGPU_LINE_INFO is 1, fills in the sites of a module that no other thread has yet. Those
 * without symbols, or without memory, stay as they are. */
void source_lines_add(const CilHost *host, IrModule *module);

/* Rewrites the message of a fault with the lines of its calls, where there are symbols. */
void source_lines_add_to_fault(const CilHost *host, Diag *diag);

/* Writes "Physics.cs:12" for the innermost of the sites that has a line; false if none has. */
bool source_lines_place(const void *host, const Site *site, char place[DIAG_NAME_BYTES]);

#endif
