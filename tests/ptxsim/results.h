/* The driver's result codes. */
#ifndef CILGPU_TESTS_PTXSIM_RESULTS_H
#define CILGPU_TESTS_PTXSIM_RESULTS_H

#define ERRORS(X) /* name after CUDA_ERROR_, code, whether it ruins the context, text */ \
    X(INVALID_VALUE, 1, false, "invalid argument")                                       \
    X(OUT_OF_MEMORY, 2, false, "out of memory")                                          \
    X(NOT_INITIALIZED, 3, false, "initialization error")                                 \
    X(INVALID_DEVICE, 101, false, "invalid device ordinal")                              \
    X(INVALID_CONTEXT, 201, false, "invalid device context")                             \
    X(ECC_UNCORRECTABLE, 214, true, "uncorrectable ECC error encountered")               \
    X(UNSUPPORTED_LIMIT, 215, false, "limit is not supported on this architecture")      \
    X(INVALID_PTX, 218, false, "a PTX JIT compilation failed")                           \
    X(CONTAINED, 226, true, "an error was contained by the GPU")                         \
    X(INVALID_HANDLE, 400, false, "invalid resource handle")                             \
    X(NOT_FOUND, 500, false, "named symbol not found")                                   \
    X(NOT_READY, 600, false, "device not ready")                                         \
    X(ILLEGAL_ADDRESS, 700, true, "an illegal memory access was encountered")            \
    X(LAUNCH_TIMEOUT, 702, true, "the launch timed out and was terminated")              \
    X(CONTEXT_IS_DESTROYED, 709, true, "context is destroyed")                           \
    X(ASSERT, 710, true, "device-side assert triggered")                                 \
    X(HOST_MEMORY_ALREADY_REGISTERED, 712, false, "the memory range is already mapped")  \
    X(HARDWARE_STACK_ERROR, 714, true, "hardware stack error")                           \
    X(ILLEGAL_INSTRUCTION, 715, true, "an illegal instruction was encountered")          \
    X(MISALIGNED_ADDRESS, 716, true, "misaligned address")                               \
    X(INVALID_ADDRESS_SPACE, 717, true, "operation not supported on this address space") \
    X(INVALID_PC, 718, true, "invalid program counter")                                  \
    X(LAUNCH_FAILED, 719, true, "unspecified launch failure")                            \
    X(TENSOR_MEMORY_LEAK, 721, true, "tensor memory was not completely freed")           \
    X(MPS_CLIENT_TERMINATED, 810, true, "the MPS server has terminated the client")      \
    X(EXTERNAL_DEVICE, 911, true, "an error occurred in a device outside of CUDA")

#define ERROR_AS_ENUM(name, code, ruins, text) ERROR_##name = (code),
typedef enum Result { SUCCESS = 0, ERRORS(ERROR_AS_ENUM) } Result;

#endif
