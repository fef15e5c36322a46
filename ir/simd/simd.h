/* The vectoriser for the CPU. It turns one iteration into a function that runs a range of them, in
 * SIMD lanes where that pays. docs/simd.md explains the method. */
#ifndef CILGPU_IR_SIMD_SIMD_H
#define CILGPU_IR_SIMD_SIMD_H

#include "ir/ir.h"

enum { IR_SIMD_LANE_LIMIT = 64 };

typedef struct IrSimdMachine {
    uint32_t vector_bytes, vector_registers;
    bool has_masks; /* masked loads and stores, of any size, cost no more than plain ones */
    bool has_gather, has_scatter, has_vector_math;
    bool regroups_floats; /* under fast math */
} IrSimdMachine;

enum { IR_SIMD_FEW_ITERATIONS = 4 };

typedef struct IrSimdOptions {
    IrSimdMachine machine;
    uint32_t lanes;      /* a power of two; 1 for scalar code, 0 to let the cost decide */
    bool distinct;       /* no memory written through one parameter is reached through another */
    bool few_iterations; /* so that most lanes would be idle */
} IrSimdOptions;

/* Why a kernel has no lanes. */
#define IR_SCALAR_REASONS(X) /* name, text */                                                 \
    X(NONE, "")                                                                               \
    X(CHOSEN, "scalar code was asked for, or was measured to be faster")                      \
    X(IN_ORDER, "its iterations run in order")                                                \
    X(UPDATES, "it updates elements that its data chooses, where lanes could collide")        \
    X(HELPER, "it calls a helper that recurses or is too large to inline")                    \
    X(SIZE, "it has too many operations")                                                     \
    X(ORDERING, "it has a compare-exchange or a fence, or may wait for another iteration")    \
    X(CONTROL_FLOW, "it has too many branches, a cycle with two entries, or an endless loop") \
    X(PRIVATE_MEMORY, "its local arrays are too large")                                       \
    X(COST, "lanes were estimated to be slower; its inner loops may still use vectors")

#define IR_AS_SCALAR_ENUM(name, text) IR_SCALAR_##name,
typedef enum IrScalarReason { IR_SCALAR_REASONS(IR_AS_SCALAR_ENUM) } IrScalarReason;

const char *ir_scalar_reason_text(IrScalarReason reason);

/* A new module, which shares names with the original. Its function 0 takes two i64, a count and
 * the count of the whole launch, and runs that many iterations from ITERATION on, or until one
 * faults. A kernel that lanes cannot run is scalar whatever `lanes` says. */
IrModule *ir_simd_schedule(const IrModule *module, const IrSimdOptions *options, Diag *diag);

/* Whether two compilations may give different bits: the library's vector functions round
 * differently from its scalar ones, and fast math regroups as it likes. */
bool ir_simd_approximates(const IrFunction *kernel, bool fast_math);
bool ir_simd_approximates_value(const IrValue *value, bool fast_math);

/* The cost is an estimate. If it may have chosen wrongly between scalar code and lanes, or too few
 * lanes, and the two give the same bits, this sets `lanes` to the other choice; else to 0. */
bool ir_simd_find_candidate(const IrModule *module, const IrSimdOptions *options, uint32_t *lanes,
                            Diag *diag);

enum { IR_SIMD_ASSUMED_TRIP_COUNT = 16 };

/* Estimates an iteration without its checks, in simple scalar instructions, as if each inner loop
 * ran that many times. A kernel that the vectoriser does not analyse costs infinitely much. */
bool ir_simd_estimate(const IrModule *module, const IrSimdOptions *options, double *cost,
                      Diag *diag);

#endif
