/* Lazy initialisation: `Lazy<T>.Value`, and getters such as `table ?? (table = Build())`.
 *
 * A kernel cannot fill such a cache. Where it finds one empty it stops with a fault, and the host
 * undoes the launch, calls the getter and launches again. That is sound because a getter has no
 * effect once its cache is full, so the extra call only brings the filling forward. */
#ifndef CILGPU_CIL_IMPORT_LAZY_H
#define CILGPU_CIL_IMPORT_LAZY_H

#include "cil/compiler.h"

/* Like cil_is_null, for a test in the IL. If that is a getter's test of its cache, the kernel stops
 * unless the cache is full, and the result is a constant. */
IrRef cil_test_for_null(Compiler *compiler, IrRef object);

#endif
