/* Runs a loop that can touch little of its large arrays on just the pages that it asks for. */
#ifndef CILGPU_RUNTIME_GPU_PAGING_H
#define CILGPU_RUNTIME_GPU_PAGING_H

#include "runtime/launch/launch.h"

/* Sets `ran` if it did. If not, and it has not failed, no data has changed. The device must not be
 * entered. */
bool paging_launch(const Launch *launch, bool *ran, Diag *diag);

void paging_destroy(struct Paging *paging);

#endif
