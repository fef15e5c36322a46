#ifndef CILGPU_HOSTGLUE_STATIC_DESTRUCTORS_H
#define CILGPU_HOSTGLUE_STATIC_DESTRUCTORS_H

/* The linker sends this library's static destructors here, and they are all LLVM's. They free only
 * memory, and at exit they would free it under a thread that is still compiling. */
int forget_destructor(void (*destructor)(void *), void *object,
                      void *library) __asm__("__wrap___cxa_atexit");

#endif
