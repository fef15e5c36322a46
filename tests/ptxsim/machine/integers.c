/* Integer and bit instructions. */
#include "tests/ptxsim/machine/arithmetic.h"

static uint64_t permute(uint64_t both, uint64_t selectors)
{
    uint64_t result = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8, selectors >>= 4) {
        uint64_t byte = both >> 8 * (selectors & 7) & 0xff;
        bool spreads_sign = selectors & 8;
        result |= (spreads_sign ? (byte >> 7) * 0xff : byte) << shift;
    }
    return result;
}

static uint64_t extract_bits(const TypeInfo *type, uint64_t value, uint64_t start, uint64_t length)
{
    uint64_t kept = start >= type->bits ? 0 : lesser(length, type->bits - start);
    bool is_negative =
        type->sign && length && (value >> lesser(start + length - 1, type->bits - 1) & 1);
    return (kept ? value >> start & low_bits(kept) : 0) | (is_negative ? ~low_bits(kept) : 0);
}

static uint64_t insert_bits(const TypeInfo *type, const Sources *sources)
{
    uint64_t start = sources->c & 0xff;
    if (start >= type->bits)
        return sources->b;
    uint64_t field = low_bits(sources->d & 0xff) << start;
    return (sources->b & ~field) | (sources->a << start & field);
}

/* The highest bit that differs from the sign. */
static uint64_t find_bit(const Instruction *instruction, uint64_t value)
{
    const TypeInfo *type = &type_info[instruction->type];
    value = (value & type->sign ? ~value : value) & type->mask;
    if (!value)
        return UINT64_MAX;
    uint64_t position = 63 - __builtin_clzll(value);
    return instruction->flags & FLAG_SHIFT_AMOUNT ? type->bits - 1 - position : position;
}

static uint64_t apply_truth_table(const Sources *sources)
{
    uint64_t result = 0;
    for (uint32_t row = 0; row < 8; row++)
        if (sources->d >> row & 1)
            result |= (row & 4 ? sources->a : ~sources->a) & (row & 2 ? sources->b : ~sources->b) &
                      (row & 1 ? sources->c : ~sources->c);
    return result;
}

static uint64_t dot_product(const Instruction *instruction, const Sources *sources)
{
    Type left = instruction->type == TYPE_S32 ? TYPE_S8 : TYPE_U8;
    Type right = instruction->source_type == TYPE_S32 ? TYPE_S8 : TYPE_U8;
    Integer total = sources->c;
    for (uint32_t shift = 0; shift < 32; shift += 8)
        total += read_integer(left, sources->a >> shift) * read_integer(right, sources->b >> shift);
    return (uint64_t)total;
}

/* A count of bits in a word of 32, which wraps or is clamped. */
static uint64_t bit_count(const Instruction *instruction, uint64_t count)
{
    return instruction->flags & FLAG_WRAP ? count % 32 : lesser(count, 32);
}

static uint64_t compute_bits(const Instruction *instruction, const Sources *sources)
{
    const TypeInfo *type = &type_info[instruction->type];
    uint64_t a = sources->a & type->mask, b = sources->b, c = sources->c, both = b << 32 | a;
    switch (instruction->opcode) {
    case OP_COUNT_ONES:
        return __builtin_popcountll(a);
    case OP_COUNT_LEADING_ZEROS:
        return a ? __builtin_clzll(a) - (64 - type->bits) : type->bits;
    case OP_FIND_BIT:
        return find_bit(instruction, a);
    case OP_REVERSE_BITS:
        return __builtin_bitreverse64(a) >> (64 - type->bits);
    case OP_EXTRACT_BITS:
        return extract_bits(type, a, b & 0xff, c & 0xff);
    case OP_INSERT_BITS:
        return insert_bits(type, sources);
    case OP_EXTEND:
        return extract_bits(type, a, 0, bit_count(instruction, b));
    case OP_BIT_MASK:
        return low_bits(bit_count(instruction, b)) << bit_count(instruction, a);
    case OP_IS_ZERO:
        return !a;
    case OP_TRUTH_TABLE:
        return apply_truth_table(sources);
    case OP_FUNNEL_SHIFT:
        return instruction->mode == MODE_LEFT ? both << bit_count(instruction, c) >> 32
                                              : both >> bit_count(instruction, c);
    default:
        return permute(both, c);
    }
}

static uint64_t sum(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t *carry)
{
    Opcode opcode = instruction->opcode;
    Type type = instruction->type;
    int direction = opcode == OP_SUBTRACT || opcode == OP_SUBTRACT_CARRY ? -1 : 1;
    if (instruction->flags & FLAG_SATURATE)
        return (uint64_t)clamp_to(type,
                                  read_integer(type, a) + (direction * read_integer(type, b)));
    bool takes_carry =
        opcode == OP_ADD_CARRY || opcode == OP_SUBTRACT_CARRY || opcode == OP_MULTIPLY_ADD_CARRY;
    Integer total = a + (direction * ((Integer)b + (takes_carry ? *carry & 1 : 0)));
    if (instruction->flags & FLAG_SET_CARRY)
        *carry = total >> type_info[type].bits & 1;
    return (uint64_t)total;
}

static uint64_t product(const Instruction *instruction, Integer a, Integer b)
{
    const TypeInfo *type = &type_info[instruction->type];
    unsigned __int128 whole = (unsigned __int128)a * (unsigned __int128)b;
    return (uint64_t)(instruction->mode == MODE_HI ? whole >> type->bits : whole) & type->mask;
}

/* Division by zero gives an unspecified value. */
static uint64_t divide(const Instruction *instruction, Integer a, Integer b)
{
    bool wants_quotient = instruction->opcode == OP_DIVIDE;
    if (!b)
        return UINT64_MAX;
    if (b == -1)
        return wants_quotient ? (uint64_t)-a : 0;
    if (type_info[instruction->type].sign)
        return wants_quotient ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b;
    return wants_quotient ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b;
}

uint64_t compute_integer(const Instruction *instruction, const Sources *sources)
{
    Integer a = read_integer(instruction->type, sources->a);
    Integer b = read_integer(instruction->type, sources->b);
    switch (instruction->opcode) {
    case OP_ADD:
    case OP_ADD_CARRY:
    case OP_SUBTRACT:
    case OP_SUBTRACT_CARRY:
        return sum(instruction, sources->a, sources->b, sources->carry);
    case OP_MULTIPLY:
        return product(instruction, a, b);
    case OP_MULTIPLY_ADD:
    case OP_MULTIPLY_ADD_CARRY:
        return sum(instruction, product(instruction, a, b), sources->c, sources->carry);
    case OP_DIVIDE:
    case OP_REMAINDER:
        return divide(instruction, a, b);
    case OP_ABSOLUTE:
        return (uint64_t)(a < 0 ? -a : a);
    case OP_NEGATE:
        return (uint64_t)-a;
    case OP_MINIMUM:
    case OP_MAXIMUM: {
        Integer chosen = (a < b) == (instruction->opcode == OP_MINIMUM) ? a : b;
        return (instruction->flags & FLAG_RECTIFY) && chosen < 0 ? 0 : (uint64_t)chosen;
    }
    case OP_ADD_DISTANCE:
        return sources->c + (uint64_t)(a < b ? b - a : a - b);
    case OP_DOT_PRODUCT:
        return dot_product(instruction, sources);
    default:
        return compute_bits(instruction, sources);
    }
}
