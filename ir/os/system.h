/* What each system calls things. The code that differs is in the folders linux and windows. */
#ifndef CILGPU_IR_OS_SYSTEM_H
#define CILGPU_IR_OS_SYSTEM_H

enum { OS_PATH_BYTES = 4096, OS_NAME_BYTES = 255 };

#ifdef _WIN32

#define OS_CUDA_LIBRARY "nvcuda.dll"
#define OS_OPENCL_LIBRARY "OpenCL.dll"
#define OS_MONO_LIBRARY "mono-2.0-sgen.dll"
#define OS_CORECLR_LIBRARY "coreclr.dll"
#define OS_PROGRAM_SUFFIX ".exe"
#define OS_READ_ONLY_SECTION ".rdata,\"dr\""

/* What a kernel may call. The engine holds the vector math, and ntdll the stack probe. */
#define OS_VECTOR_MATH_LIBRARY library_own_path()
#define OS_SCALAR_LIBRARIES "ucrtbase.dll", "ntdll.dll"
#define OS_VECTOR_MATH_IS_GLIBC 0
#define OS_PROBES_STACK_BY_CALL 1

/* Windows calls in ELF objects: the JIT puts a COFF object's sections further apart than its
 * relocations reach. Microsoft's variant keeps LLVM to the functions that the C library has. */
#define OS_KERNEL_TRIPLE "x86_64-pc-windows-msvc-elf"

#else

#define OS_CUDA_LIBRARY "libcuda.so.1"
#define OS_OPENCL_LIBRARY "libOpenCL.so.1"
#define OS_MONO_LIBRARY "libmonosgen-2.0.so.1"
#define OS_CORECLR_LIBRARY "libcoreclr.so"
#define OS_PROGRAM_SUFFIX ""
#define OS_READ_ONLY_SECTION ".rodata"

#define OS_VECTOR_MATH_LIBRARY "libmvec.so.1"
#define OS_SCALAR_LIBRARIES "libm.so.6"
#define OS_VECTOR_MATH_IS_GLIBC 1
#define OS_PROBES_STACK_BY_CALL 0

#define OS_KERNEL_TRIPLE NULL /* LLVM's default */

#endif

#endif
