/* A kernel that its GPU cannot run exactly may run on the CPU; see runtime_launch_or_fall_back. */
#ifndef CILGPU_RUNTIME_LAUNCH_FALLBACK_H
#define CILGPU_RUNTIME_LAUNCH_FALLBACK_H

typedef struct Fallback Fallback;

void fallback_destroy(Fallback *fallback);

#endif
