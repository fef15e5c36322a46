/* Chooses whether a launch runs as a tiled kernel (see ir/tile/tile.h). The guard, the transfers
 * and the parts of the launch stay those of the plain kernel. */
#ifndef CILGPU_RUNTIME_GPU_TILING_H
#define CILGPU_RUNTIME_GPU_TILING_H

#include "runtime/launch/launch.h"

typedef struct Tiling Tiling;

void tiling_destroy(Tiling *tiling);

/* Sets launch->tiled_width. */
bool tiling_choose(Launch *launch, Diag *diag);

/* Makes a part of such a launch, whose bindings are set, that of the tiled kernel. It leaves the
 * part without a kernel if it has too few whole rows, or the device cannot run that kernel. */
bool tiling_apply(const Launch *launch, unsigned layout, DeviceLaunch *part, Diag *diag);

#endif
