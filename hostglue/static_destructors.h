#ifndef CILGPU_HOSTGLUE_STATIC_DESTRUCTORS_H
#define CILGPU_HOSTGLUE_STATIC_DESTRUCTORS_H

/* The linker sends this library's static destructors here, and they are all LLVM's. They free only
 * memory, and at exit they would free it under a thread that is still compiling. Compilers
 * register them through __cxa_atexit, or through atexit on Windows. */
int forget_destructor(void (*destructor)(void *), void *object,
                      void *library) __asm__("__wrap___cxa_atexit");
int forget_plain_destructor(void (*destructor)(void)) __asm__("__wrap_atexit");

#endif
