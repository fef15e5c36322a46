/* What an instruction computes in one thread, as the PTX ISA defines it. The caller cuts a result
 * to the width of its register. */
#ifndef CILGPU_TESTS_PTXSIM_MACHINE_ARITHMETIC_H
#define CILGPU_TESTS_PTXSIM_MACHINE_ARITHMETIC_H

#include "tests/ptxsim/ptx/instruction.h"

/* Named as in the ISA. Those that the instruction lacks hold garbage. */
typedef struct Sources {
    uint64_t a, b, c, d;
    uint64_t *carry;
} Sources;

uint64_t compute_integer(const Instruction *instruction, const Sources *sources);
uint64_t compute_real(const Instruction *instruction, const Sources *sources);
uint64_t compute_conversion(const Instruction *instruction, const Sources *sources);
bool compute_comparison(const Instruction *instruction, const Sources *sources);

/* The new value in memory. */
uint64_t compute_atomic(const Instruction *instruction, Space space, uint64_t old, uint64_t b,
                        uint64_t c);

/* It holds any value of a signed or an unsigned type. */
typedef __int128 Integer;

static inline Integer read_integer(Type type, uint64_t bits)
{
    return (Integer)((bits & type_info[type].mask) ^ type_info[type].sign) - type_info[type].sign;
}

static inline Integer clamp_to(Type type, Integer value)
{
    Integer least = -(Integer)type_info[type].sign, greatest = least + type_info[type].mask;
    return value < least ? least : value > greatest ? greatest : value;
}

/* Of a float: a subnormal becomes a zero of its sign. */
static inline uint64_t flush_subnormal(uint64_t bits)
{
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

#endif
