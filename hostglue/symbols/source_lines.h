/* Source lines for profilers. Reading symbols is slow, so a kernel gets them only on request. */
#ifndef CILGPU_HOSTGLUE_SYMBOLS_SOURCE_LINES_H
#define CILGPU_HOSTGLUE_SYMBOLS_SOURCE_LINES_H

#include "cil/cil.h"

/* If CILGPU_LINE_INFO is 1, fills in the sites of a module that no other thread has yet. Those
 * without symbols, or without memory, stay as they are. */
void source_lines_add(const CilHost *host, IrModule *module);

#endif
