/* From an optimised module to code. Any thread may call these, several at once. Each kernel runs
 * the iterations first .. first + count - 1 and reports to an IrFaultRecord. */
#ifndef CILGPU_CODEGEN_CODEGEN_H
#define CILGPU_CODEGEN_CODEGEN_H

#include "ir/group/group.h"
#include "ir/lower/fences.h"

/* The symbol of every kernel, so that users' names reach code only as comments. */
#define CODEGEN_ENTRY "cilgpu_kernel"

enum { CODEGEN_ALIGNMENT = 16 };

typedef struct CodegenOptions {
    bool distinct;  /* no memory written through one parameter is reached through another */
    bool aligned;   /* PTX: every buffer parameter is a multiple of CODEGEN_ALIGNMENT */
    bool fast_math; /* may fuse, regroup and approximate; NaN and infinity still flow through */
    uint32_t sm;    /* PTX: 90 for sm_90. Gets the oldest PTX version, from 6.0, that has it.  */
    uint32_t lanes; /* native: iterations per vector; 1 for scalar code, 0 to let the cost decide */
    uint64_t logged; /* native: the parameters whose writes are saved; see ir/undo/undo_log.h */
    uint32_t
        symbol_suffix;   /* PTX: unless 0, ends its own names, so that kernels can share a file */
    bool few_iterations; /* native: a call has at most IR_SIMD_FEW_ITERATIONS, as a rule */
    bool in_order;       /* native, with one lane: one thread is to run all iterations */
    /* SPIR-V: 0, or the most buffer arguments; the parameters past it share the last one. */
    uint32_t buffer_limit;
    bool as_source;             /* OpenCL: the driver gets OpenCL C */
    bool forbids_reassociation; /* SPIR-V: for a driver that regroups any floating reduction it can
                                   see */
} CodegenOptions;

/* A SPIR-V function has at most 255 arguments, and four of the kernel's are fixed. */
enum { CODEGEN_SPIRV_BUFFER_LIMIT = 251 };

/* The caller frees `bytes`. Text has a NUL after its last byte. */
typedef struct CodegenImage {
    uint8_t *bytes;
    size_t size_bytes;
} CodegenImage;

typedef bool CodegenEmitter(const IrModule *module, const CodegenOptions *options,
                            CodegenImage *image, Diag *diag);

/* The kernel takes (i64 first, i64 count, fault record), then the first 4 or 8 of the 8 bytes of
 * each parameter: a scalar in the low bytes, or an address. `count` is at most 2^30, and the grid
 * has one dimension. */
CodegenEmitter codegen_ptx;
CodegenEmitter codegen_llvm; /* the optimised LLVM text behind that PTX */

/* Whether an iteration may read what another wrote, past a barrier or a fence. A compiler must then
 * not be told that nothing else reaches a written buffer, or it would keep values across them. */
static inline bool codegen_shares_writes(const IrModule *module)
{
    return ir_group_launch(module) || ir_has_fences(module);
}

/* Whether its PTX names source lines, which the text of the IR does not show. */
bool codegen_has_lines(const IrModule *module);

/* How a PTX kernel shares out its iterations. */
typedef struct CodegenGrid {
    uint32_t width; /* the consecutive iterations that most threads run */
    bool strides;   /* a smaller grid does too, and one that just fills the card is best */
} CodegenGrid;

CodegenGrid codegen_ptx_grid(const CodegenImage *ptx);

/* The threads that have work. Any more do no harm. */
uint64_t codegen_grid_threads(CodegenGrid grid, int64_t first, uint64_t count);

/* Before this architecture, the lanes of a warp cannot overtake one another. */
enum { CODEGEN_INDEPENDENT_LANES_SM = 70 };

/* How a grouped kernel must be lowered. Before that, no operation may name a lane that has ended.
 */
static inline IrGroupThreads codegen_ptx_threads(uint32_t sm)
{
    return sm < CODEGEN_INDEPENDENT_LANES_SM ? IR_THREADS_IN_SUB_GROUPS : IR_THREADS_MAY_LEAVE;
}

/* CUDA reserves a kernel's local memory for every thread that the card can hold, however few run,
 * and keeps it. So large slots go in device memory instead, in a frame for each thread of the
 * grid, and the kernel takes the address of the frames after its other arguments. This gives the
 * size of one, or 0 if the slots stay in local memory. */
uint64_t codegen_ptx_frame_bytes(const IrModule *module);

/* PTX may declare this much shared memory. A group with more gets all of it from the launch. */
enum { CODEGEN_STATIC_SHARED_BYTES = 48 << 10 };
uint32_t codegen_ptx_dynamic_shared_bytes(const IrModule *module);

/* The frames of this many consecutive threads are interleaved, and so are provided together. */
enum { CODEGEN_INTERLEAVED_FRAMES = 32 };

/* The newest target whose PTX runs on a card of architecture `sm`; 0 if the card is too old. */
uint32_t codegen_nearest_sm(uint32_t sm);

/* The kernel takes (i64 first, i64 count, fault record, block), then a buffer for each parameter
 * that is no scalar. `block` is a buffer with 8 bytes for each parameter: a scalar in the low
 * bytes, or the signed bytes to add to the parameter's buffer. At least `count` work-items. */
CodegenEmitter codegen_spirv;
CodegenEmitter codegen_opencl; /* the same as OpenCL C 1.2, or 2.0 if it has a fence */

CodegenEmitter codegen_object;   /* for this machine's processor */
CodegenEmitter codegen_assembly; /* the same, as text */

typedef struct CodegenLanes {
    uint32_t count;         /* of the widest body; 1 for scalar code */
    uint32_t scalar_reason; /* an IrScalarReason */
} CodegenLanes;

/* The lanes of an image that codegen_object made. They follow the object's last byte, so a cache
 * keeps them too. */
CodegenLanes codegen_lanes(const CodegenImage *object);

/* Sets `lanes` to a width that might beat the one `options` gets and has the same results, or 0. */
bool codegen_candidate_lanes(const IrModule *module, const CodegenOptions *options, uint32_t *lanes,
                             Diag *diag);

/* ir_simd_estimate, for this processor and distinct parameters. */
bool codegen_estimate(const IrModule *module, const CodegenOptions *options, double *cost,
                      Diag *diag);

/* Names the processor and its features: with the engine's version, all that an object needs. */
const char *codegen_processor(void);

/* Fails if CILGPU_CPU_ISA, which limits those features and is read once, has a bad value. */
bool codegen_check_processor(Diag *diag);

/* `block` has 8 bytes for each parameter, as for PTX. Returns at the first fault. The call is one
 * piece of a launch of `launch_count` iterations: the outputs of a large one bypass the cache.
 * It takes up to 48 KiB of stack more than one iteration's slots and codegen_spill_bytes. */
typedef void CodegenEntry(int64_t first, int64_t count, IrFaultRecord *fault, const uint64_t *block,
                          int64_t launch_count);

enum { CODEGEN_BLOCK_BITS = 11, CODEGEN_RECENT_COUNT = 256 };

/* A kernel with logged parameters takes the `fault` of one of these. Before it writes, it saves a
 * packed IrRun, a run for each bit in `lanes`, or the bytes that have a bit in `count` masks. If
 * that fails, it returns. */
typedef struct CodegenLogWriter CodegenLogWriter;
struct CodegenLogWriter {
    IrFaultRecord fault;
    bool (*save_run)(CodegenLogWriter *writer, uintptr_t address, uint64_t size_bytes);
    bool (*save_runs)(CodegenLogWriter *writer, const uint64_t *addresses, const uint64_t *sizes,
                      uint64_t lanes);
    bool (*save_masked)(CodegenLogWriter *writer, uintptr_t address, const uint64_t *masks,
                        uint64_t count);
    /* The numbers of some saved blocks, direct-mapped. A store to one need only set a bit for each
     * of its bytes, in the uint64_t at `masks` + 8 * the number of its 64-byte line. */
    uintptr_t recent[CODEGEN_RECENT_COUNT], masks[CODEGEN_RECENT_COUNT];
};

/* The stack that a very large kernel may need for values that get no register; 0 for any other. */
uint64_t codegen_spill_bytes(const IrModule *module);

typedef struct CodegenLoaded CodegenLoaded;
CodegenLoaded *codegen_load(const CodegenImage *object, CodegenEntry **entry, Diag *diag);
void codegen_unload(CodegenLoaded *loaded);

#endif
