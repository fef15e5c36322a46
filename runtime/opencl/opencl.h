/* An open OpenCL device. */
#ifndef CILGPU_RUNTIME_OPENCL_H
#define CILGPU_RUNTIME_OPENCL_H

#include "runtime/opencl/opencl_driver.h"

/* OpenCL leaves it undefined for two queues to change one buffer at once, so its queues are
 * divided by role, and each queue of the runtime is a chain of events. */
typedef enum OpenClRole { ROLE_COMPUTE, ROLE_UPLOAD, ROLE_DOWNLOAD, ROLE_COUNT } OpenClRole;

/* What ir_use_iteration_frames adds. */
enum { OPENCL_FRAME_PARAMETERS = 2 };

enum { OPENCL_BLOCK_WORDS = IR_PARAMETER_LIMIT + OPENCL_FRAME_PARAMETERS };

typedef struct OpenClChain {
    cl_event last;  /* NULL when idle */
    cl_int failure; /* that a wait has met, and `finish` has yet to report */
    cl_mem block;

    /* The driver reads a launch's words when it comes to them, so each launch has its own. */
    uint64_t words[16 * OPENCL_BLOCK_WORDS];
    uint32_t sending_words; /* how many it may still read */
    const uint64_t *known;  /* those that the block holds */
    uint32_t known_words;
} OpenClChain;

typedef struct OpenCl {
    cl_device_id device;
    cl_context context;
    cl_command_queue queues[ROLE_COUNT];
    OpenClChain chains[QUEUE_COUNT];
    bool rounds_float_division;
    const char *source_flags;
} OpenCl;

typedef struct OpenClKernel {
    cl_program program;
    cl_kernel kernel;
    size_t group_size;
    uint32_t parameter_count, buffer_limit;
    uint64_t frame_bytes;
    uint64_t least_frames, most_frames; /* worth providing */
    bool has_run;
} OpenClKernel;

extern const QueueOps opencl_queue_ops;

bool opencl_create_buffer(const OpenCl *state, cl_mem_flags flags, size_t size_bytes, void *host,
                          cl_mem *buffer, Diag *diag);

#endif
