/* What a launch, or a copy to or from a buffer, does about host memory that is kept on a device.
 * Its arguments stay host storages, so every analysis of their aliasing holds as it is. */
#ifndef CILGPU_RUNTIME_KEEP_KEPT_LAUNCH_H
#define CILGPU_RUNTIME_KEEP_KEPT_LAUNCH_H

#include "runtime/keep/mirror.h"
#include "runtime/launch/footprint.h"

/* For the mirrors of other devices: refuses to use bytes whose results only they have, and tells
 * them of what will be written. */
bool kept_admit(RuntimeDevice *device, const Call *call, Diag *diag);

/* The next three need the device entered, and kept_end follows even a failure.
 *
 * Sets call->mirrors. A mirror that some parameter cannot be bound to serves none of them: what the
 * call touches of it goes by way of the host. */
bool kept_bind(RuntimeDevice *device, Call *call, Diag *diag);

/* Uploads what the bound mirrors lack. With `may_undo`, a failure will leave them as they are. */
bool kept_supply(RuntimeDevice *device, bool may_undo, Diag *diag);

/* After a failure, the queues must be idle. */
void kept_end(RuntimeDevice *device, bool succeeded);

/* For a call that will run elsewhere, on the host's copy. */
bool kept_hand_over(RuntimeDevice *device, const Call *call, Diag *diag);

/* Where a storage within the mirror lies on the device. */
Binding kept_place(const Mirror *mirror, RuntimeStorage storage);

/* Whether the device keeps any of the storage. */
bool kept_includes(const RuntimeDevice *device, RuntimeStorage storage);

/* A device that keeps any of the arguments, or NULL. */
const RuntimeDevice *kept_find_keeper(const IrModule *module, const RuntimeArgument *arguments);

#endif
