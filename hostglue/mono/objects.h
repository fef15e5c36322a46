/* Mono's live objects, through the embedding API. */
#ifndef CILGPU_HOSTGLUE_MONO_OBJECTS_H
#define CILGPU_HOSTGLUE_MONO_OBJECTS_H

#include "hostglue/host.h"

/* Fills in a host with no shim. Fails where there is no Mono; else the thread must be attached. */
bool mono_objects_host(Host *host, Diag *diag);

/* Once there is a host: whether this thread may use it. */
bool mono_objects_require_attached(Diag *diag);

/* A handle to an object that is pinned or on this thread's stack. */
HostHandle mono_objects_hold(void *object);
void mono_objects_drop(HostHandle handle);

#endif
