/* Finds the buffer behind each pointer of a launch; see ir/native_memory.h. */
#ifndef CILGPU_RUNTIME_LAUNCH_NATIVE_MEMORY_H
#define CILGPU_RUNTIME_LAUNCH_NATIVE_MEMORY_H

#include "ir/os/mappings.h"
#include "runtime/runtime.h"

/* Gives each RUNTIME_POINTER argument its storage and its lead, for those iterations. A device with
 * memory of its own refuses a pointer whose accesses have no bound. */
bool native_bound_pointers(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                           int64_t count, Diag *diag);

/* A promise, for the whole process, that pointers into the block stay within it. */
typedef struct NativeBlock NativeBlock;
NativeBlock *native_declare(RuntimeStorage storage, Diag *diag);
void native_withdraw(NativeBlock *block);

/* os_visit_mappings, with a diagnostic. */
bool native_visit_mappings(RuntimeStorage storage, OsMappingVisitor *visit, void *state,
                           Diag *diag);

#endif
