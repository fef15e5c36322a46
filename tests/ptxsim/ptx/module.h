/* A parsed PTX module. Nothing in it recurses, so each function has registers and a frame of its
 * own within one register file and one stretch of local memory for each thread. */
#ifndef CILGPU_TESTS_PTXSIM_PTX_MODULE_H
#define CILGPU_TESTS_PTXSIM_PTX_MODULE_H

#include "tests/ptxsim/ptx/instruction.h"

enum {
    WARP_LANES = 32,
    STATIC_SHARED_LIMIT_BYTES = 48 << 10,
    CONSTANT_LIMIT_BYTES = 64 << 10,
    SPACE_START = 1024 /* the address of a state space's first byte, so that none is zero */
};

/* What a register holds in each lane of a warp, zero-extended. */
typedef uint64_t Words __attribute__((ext_vector_type(WARP_LANES), aligned(16)));
typedef union Row {
    uint64_t lane[WARP_LANES];
    Words all;
} Row;

typedef struct Module Module;

typedef struct Function {
    Module *module;
    const char *name;
    bool is_entry, is_defined;
    enum { UNVISITED, VISITING, VISITED } visit;
    uint32_t start, end; /* in the module's code */
    Operand link;        /* the register that holds the place of the call */
    Slot result;
    Slots parameters;
    uint32_t parameter_bytes, shared_bytes, dynamic_shared_limit_bytes;
    uint32_t local_bytes;                     /* with those of its deepest chain of calls */
    uint32_t required_block[3], thread_limit; /* zero if not declared */
} Function;

struct Module {
    Arena arena;
    const char *text;
    uint32_t version, target; /* 78 for 7.8, and 90 for sm_90 */
    LIST(Instruction) code;
    LIST(Function *) functions;
    Row *constants;
    uint8_t *constant_space;
    uint32_t register_count, constant_bytes, shared_bytes, frame_bytes;
    uint32_t special_registers; /* a bit for each that is read */
    bool has_barrier, has_non_coherent_load;

    /* The driver's: */
    uint64_t number;
    Module *next;
};

/* NULL, with the line and the cause in `diag`, if the text is not PTX that is simulated. */
Module *module_parse(const char *text, Diag *diag);
void module_destroy(Module *module);

#endif
