/* Reading symbols is slow, so a kernel has no source lines until one of its faults is raised. */
#ifndef CILGPU_HOSTGLUE_SYMBOLS_FAULT_LINES_H
#define CILGPU_HOSTGLUE_SYMBOLS_FAULT_LINES_H

#include "cil/host.h"

/* Rewrites the message of a fault with the lines of its calls, where there are symbols. */
void fault_lines_add(const CilHost *host, Diag *diag);

/* Writes "Physics.cs:12" for the innermost of the sites that has a line; false if none has. */
bool fault_lines_place(const void *host, const Site *site, char place[DIAG_NAME_BYTES]);

#endif
