/* Full names with their generic arguments, as listings show them. They live in the arena, and
 * what will not load is "?". */
#ifndef CILGPU_CIL_METADATA_DISPLAY_H
#define CILGPU_CIL_METADATA_DISPLAY_H

#include "cil/host.h"
#include "ir/support/arena.h"

const char *cil_display_type(const CilHost *host, Arena *arena, CilTypeId type);
const char *cil_display_method(const CilHost *host, Arena *arena, CilMethodId method);

#endif
