/* The operations of atom, red and redux. */
#include "tests/ptxsim/machine/arithmetic.h"

/* Floats that are added in global memory, but not in shared, lose their subnormals. */
static uint64_t add(Type type, Space space, uint64_t old, uint64_t b)
{
    if (type == TYPE_F64)
        return double_bits(as_double(old) + as_double(b));
    if (type != TYPE_F32)
        return (old + b) & type_info[type].mask;
    if (space == SPACE_SHARED)
        return float_bits(as_float(old) + as_float(b));
    return flush_subnormal(
        float_bits(as_float(flush_subnormal(old)) + as_float(flush_subnormal(b))));
}

uint64_t compute_atomic(const Instruction *instruction, Space space, uint64_t old, uint64_t b,
                        uint64_t c)
{
    uint64_t sign = type_info[instruction->type].sign;
    switch (instruction->mode) {
    case MODE_ADD:
        return add(instruction->type, space, old, b);
    case MODE_INC:
        return old >= b ? 0 : old + 1;
    case MODE_DEC:
        return !old || old > b ? b : old - 1;
    case MODE_MIN:
        return (old ^ sign) < (b ^ sign) ? old : b;
    case MODE_MAX:
        return (old ^ sign) > (b ^ sign) ? old : b;
    case MODE_AND:
        return old & b;
    case MODE_OR:
        return old | b;
    case MODE_XOR:
        return old ^ b;
    case MODE_EXCH:
        return b;
    default:
        return old == b ? c : old;
    }
}
