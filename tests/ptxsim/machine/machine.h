/* What the files that execute a launch share. `lanes` is always a mask of a warp's lanes. */
#ifndef CILGPU_TESTS_PTXSIM_MACHINE_MACHINE_H
#define CILGPU_TESTS_PTXSIM_MACHINE_MACHINE_H

#include "tests/ptxsim/machine/launch.h"

#include <setjmp.h>

/* A function that works on whole rows is compiled for each width of vector registers, and the
 * loader picks one. Its helpers must be inlined to share in that. */
#ifdef __x86_64__
#define ROW_FUNCTION __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ROW_FUNCTION
#endif
#define ROW_HELPER static inline __attribute__((always_inline))

#define ALL_LANES UINT32_MAX

#define EACH_LANE(lane, lanes)                       \
    for (uint32_t lane##_left = (lanes), (lane) = 0; \
         lane##_left && ((lane) = first_lane(lane##_left), true); lane##_left &= lane##_left - 1)

typedef int64_t SignedWords __attribute__((ext_vector_type(WARP_LANES), aligned(16)));
typedef uint32_t HalfWords __attribute__((ext_vector_type(WARP_LANES), aligned(16)));
typedef bool LaneBits __attribute__((ext_vector_type(WARP_LANES)));

#define LANE_NUMBERS                                                 \
    {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, \
     16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}

/* From a mask to a condition on vectors of the type, and from any vector to a mask. */
#define IS_IN(lanes, Vector) ((((Vector)1 << (Vector)LANE_NUMBERS) & (lanes)) != 0)
#define LANES_WHERE(vector) __builtin_bit_cast(uint32_t, __builtin_convertvector(vector, LaneBits))

struct Warp {
    Row *registers;
    const Row *constants;
    uint8_t *frames;
    uint32_t first_thread;
    uint32_t started, alive, at_barrier, at_meeting; /* a meeting is a warp operation */
    uint32_t epoch;                                  /* counts bar.warp.sync */
    bool has_polled; /* it has made an ordered load, or an atomic that changed nothing */
    bool yields;     /* it has then looped, so `polling_lane` may be waiting for another lane */
    uint32_t polling_lane;
    union {
        uint32_t lane[WARP_LANES];
        HalfWords all;
    } places; /* of each lane's next instruction */
};

/* The launch in progress. */
typedef struct Machine {
    Launch *launch;
    const Module *module;
    uint64_t launch_number;
    uint64_t scatter_steps; /* that are left */
    uint32_t block[3];
    uint32_t epoch; /* counts blocks and their barriers */
    uint32_t shared_bytes;
    bool has_complained;
    jmp_buf escape;
    uint8_t shared[SHARED_LIMIT_BYTES];
} Machine;

extern Machine machine;

/* Where something went wrong. */
typedef struct Culprit {
    const Instruction *instruction;
    uint32_t thread; /* of the block */
} Culprit;

static inline Culprit blame(const Instruction *instruction, const Warp *warp, uint32_t lane)
{
    return (Culprit){instruction, warp->first_thread + lane};
}

/* faults.c: both end the launch. The second is for what a card would not trap, but the ISA leaves
 * undefined, and it returns under PTXSIM_GO_ON. */
PRINTS(3) _Noreturn void trap(Result result, Culprit culprit, const char *format, ...);
PRINTS(2) void report_undefined(Culprit culprit, const char *format, ...);

/* turns.c: runs the warps until all their threads have exited. */
void run_warps(Warp *warps, uint32_t count);

/* flow.c: runs the lanes from `place` for at most `step_limit` steps, until they part, wait or
 * reach `stop`. Returns the steps taken. */
uint32_t run_lanes(Warp *warp, uint32_t lanes, uint32_t place, uint32_t stop, uint32_t step_limit);

/* meetings.c: completes each warp operation that all its living members have reached. */
void hold_meetings(Warp *warp);
uint32_t members_of(const Warp *warp, uint32_t lane);

/* barriers.c: for when no thread can run. False if all have exited. */
bool pass_barrier(Warp *warps, uint32_t count);

/* memory.c */
Handler *memory_handler(const Instruction *instruction);

/* Where a state space appears among generic addresses. */
static inline uint64_t window_of(Space space)
{
    return space == SPACE_GLOBAL ? 0 : (UINT64_C(1) << 49) + ((uint64_t)space << 32);
}

/* coherence.c */
void touch_allocation(Allocation *allocation, Range range, AccessKind kind);
void check_coherence(Culprit culprit, Allocation *allocation, Range range, AccessKind kind);
void forget_coherence(void);

/* races.c */
void forget_shared_accesses(void);
void check_race(Culprit culprit, uint32_t warp_epoch, Range range, AccessKind kind);

/* rows.c: NULL if the instruction has no form that works on whole rows. */
Handler *row_handler(const Instruction *instruction);

static inline uint32_t first_lane(uint32_t lanes)
{
    return (uint32_t)__builtin_ctz(lanes);
}

static inline const Row *row_of(const Warp *warp, Operand operand)
{
    return operand < 0 ? &warp->constants[~operand] : &warp->registers[operand];
}

static inline uint64_t read_operand(const Instruction *instruction, const Warp *warp, size_t index,
                                    uint32_t lane)
{
    return row_of(warp, instruction->operands[index])->lane[lane];
}

static inline const Instruction *instruction_of(const Warp *warp, uint32_t lane)
{
    return &machine.module->code.items[warp->places.lane[lane]];
}

/* A lane that waits. */
static inline Culprit culprit_of(const Warp *warp, uint32_t lane)
{
    return blame(instruction_of(warp, lane), warp, lane);
}

#endif
