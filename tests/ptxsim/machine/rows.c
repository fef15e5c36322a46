/* The common instructions, on all 32 lanes at once. Each gives what arithmetic.h would. */
#include "tests/ptxsim/machine/machine.h"

typedef float Singles __attribute__((ext_vector_type(WARP_LANES)));
typedef double Doubles __attribute__((ext_vector_type(WARP_LANES)));

/* `value` may use the sources a, b and c, and the type's `sign`. */
#define ROW_HANDLER(name, value)                                                              \
    ROW_FUNCTION static void name(const Instruction *instruction, Warp *warp, uint32_t lanes) \
    {                                                                                         \
        __attribute__((unused)) Words a = row_of(warp, instruction->operands[1])->all,        \
                                      b = row_of(warp, instruction->operands[2])->all,        \
                                      c = row_of(warp, instruction->operands[3])->all;        \
        __attribute__((unused)) uint64_t sign = type_info[instruction->type].sign;            \
        Words result = (Words)(value) & instruction->result_mask;                             \
        Row *row = &warp->registers[instruction->operands[0]];                                \
        if (lanes == ALL_LANES)                                                               \
            row->all = result;                                                                \
        else                                                                                  \
            row->all = IS_IN(lanes, Words) ? result : row->all;                               \
    }

#define EXTENDED(words, sign) (((words) ^ (sign)) - (sign))
#define SOURCE_TYPE type_info[instruction->source_type]
#define SHIFT_COUNT __builtin_elementwise_min(b, (Words)63)

ROW_HANDLER(move, a)
ROW_HANDLER(add, a + b)
ROW_HANDLER(subtract, a - b)
ROW_HANDLER(negate, -a)
ROW_HANDLER(multiply, EXTENDED(a, sign) * EXTENDED(b, sign))
ROW_HANDLER(multiply_high,
            EXTENDED(a, sign) * EXTENDED(b, sign) >> type_info[instruction->type].bits)
ROW_HANDLER(multiply_add, (EXTENDED(a, sign) * EXTENDED(b, sign)) + c)
ROW_HANDLER(minimum, (a ^ sign) < (b ^ sign) ? a : b)
ROW_HANDLER(maximum, (a ^ sign) > (b ^ sign) ? a : b)
ROW_HANDLER(bitwise_and, (a & b))
ROW_HANDLER(bitwise_or, a | b)
ROW_HANDLER(bitwise_xor, a ^ b)
ROW_HANDLER(bitwise_not, ~a)
ROW_HANDLER(shift_left, b > 63 ? (Words)0 : a << SHIFT_COUNT)
ROW_HANDLER(shift_right, b > 63 ? (Words)0 : a >> SHIFT_COUNT)
ROW_HANDLER(shift_right_signed, (SignedWords)EXTENDED(a, sign) >> (SignedWords)SHIFT_COUNT)
ROW_HANDLER(select_source, (c & 1) != (uint64_t)instruction->negates_predicate ? a : b)
ROW_HANDLER(equal, a == b)
ROW_HANDLER(unequal, a != b)
ROW_HANDLER(less, (a ^ sign) < (b ^ sign))
ROW_HANDLER(at_most, (a ^ sign) <= (b ^ sign))
ROW_HANDLER(more, (a ^ sign) > (b ^ sign))
ROW_HANDLER(at_least, (a ^ sign) >= (b ^ sign))
ROW_HANDLER(resize, EXTENDED(EXTENDED(a &SOURCE_TYPE.mask, SOURCE_TYPE.sign) &
                                 type_info[instruction->type].mask,
                             sign))
ROW_HANDLER(to_generic, a + window_of(instruction->space))
ROW_HANDLER(from_generic, a - window_of(instruction->space))
ROW_HANDLER(active_mask, (uint64_t)lanes)

/* The upper half of a product of 64-bit numbers, from those of their halves. It is how a kernel
 * divides by an invariant. */
#define LOW(words) ((words) & UINT32_MAX)
#define HIGH(words) ((words) >> 32)
#define CROSS ((HIGH(a) * LOW(b)) + HIGH(LOW(a) * LOW(b)))
#define UNSIGNED_UPPER_HALF \
    ((HIGH(a) * HIGH(b)) + HIGH(CROSS) + HIGH((LOW(a) * HIGH(b)) + LOW(CROSS)))
ROW_HANDLER(multiply_high_long, UNSIGNED_UPPER_HALF - ((a & sign) != 0 ? b : (Words)0) -
                                    ((b & sign) != 0 ? a : (Words)0))

/* Idle lanes compute on zeros, since what they hold may be subnormal, which is slow. */
#define ACTIVE(words) (IS_IN(lanes, Words) ? (words) : (Words)0)
#define SINGLES(words) ((Singles) __builtin_convertvector(ACTIVE(words), HalfWords))
#define DOUBLES(words) ((Doubles)ACTIVE(words))
#define IS_NAN(singles) (((HalfWords)(singles) & INT32_MAX) > 0x7f800000U)
#define SINGLE_BITS(singles) \
    __builtin_convertvector( \
        IS_NAN(singles) ? (HalfWords)(uint32_t)CANONICAL_NAN : (HalfWords)(singles), Words)

ROW_HANDLER(add_singles, SINGLE_BITS(SINGLES(a) + SINGLES(b)))
ROW_HANDLER(subtract_singles, SINGLE_BITS(SINGLES(a) - SINGLES(b)))
ROW_HANDLER(multiply_singles, SINGLE_BITS(SINGLES(a) * SINGLES(b)))
ROW_HANDLER(divide_singles, SINGLE_BITS(SINGLES(a) / SINGLES(b)))
ROW_HANDLER(fuse_singles,
            SINGLE_BITS(__builtin_elementwise_fma(SINGLES(a), SINGLES(b), SINGLES(c))))
ROW_HANDLER(add_doubles, DOUBLES(a) + DOUBLES(b))
ROW_HANDLER(subtract_doubles, DOUBLES(a) - DOUBLES(b))
ROW_HANDLER(multiply_doubles, DOUBLES(a) * DOUBLES(b))
ROW_HANDLER(divide_doubles, DOUBLES(a) / DOUBLES(b))
ROW_HANDLER(fuse_doubles, __builtin_elementwise_fma(DOUBLES(a), DOUBLES(b), DOUBLES(c)))

static Handler *real_handler(const Instruction *instruction)
{
    static Handler *const handlers[OPCODE_COUNT][2] = {
        [OP_ADD] = {add_singles, add_doubles},
        [OP_SUBTRACT] = {subtract_singles, subtract_doubles},
        [OP_MULTIPLY] = {multiply_singles, multiply_doubles},
        [OP_DIVIDE] = {divide_singles, divide_doubles},
        [OP_FUSED_MULTIPLY_ADD] = {fuse_singles, fuse_doubles}};
    bool rounds_to_nearest =
        instruction->rounding == ROUND_NONE || instruction->rounding == ROUND_NEAREST;
    return rounds_to_nearest ? handlers[instruction->opcode][instruction->type == TYPE_F64] : NULL;
}

static Handler *comparison_handler(Mode mode)
{
    static Handler *const handlers[] = {
        [MODE_EQ] = equal,    [MODE_NE] = unequal, [MODE_LT] = less, [MODE_LO] = less,
        [MODE_LE] = at_most,  [MODE_LS] = at_most, [MODE_GT] = more, [MODE_HI] = more,
        [MODE_GE] = at_least, [MODE_HS] = at_least};
    return mode < COUNT_OF(handlers) ? handlers[mode] : NULL;
}

static Handler *integer_handler(const Instruction *instruction)
{
    static Handler *const handlers[OPCODE_COUNT] = {[OP_ADD] = add,
                                                    [OP_SUBTRACT] = subtract,
                                                    [OP_NEGATE] = negate,
                                                    [OP_MINIMUM] = minimum,
                                                    [OP_MAXIMUM] = maximum,
                                                    [OP_AND] = bitwise_and,
                                                    [OP_OR] = bitwise_or,
                                                    [OP_XOR] = bitwise_xor,
                                                    [OP_NOT] = bitwise_not,
                                                    [OP_SHIFT_LEFT] = shift_left,
                                                    [OP_ACTIVE_MASK] = active_mask};
    const TypeInfo *type = &type_info[instruction->type];
    switch (instruction->opcode) {
    case OP_MULTIPLY:
        return instruction->mode != MODE_HI ? multiply
               : type->bits < 64            ? multiply_high
                                            : multiply_high_long;
    case OP_MULTIPLY_ADD:
        return instruction->mode != MODE_HI ? multiply_add : NULL;
    case OP_SHIFT_RIGHT:
        return type->sign ? shift_right_signed : shift_right;
    case OP_COMPARE:
        return instruction->combination || instruction->second_result
                   ? NULL
                   : comparison_handler(instruction->mode);
    case OP_CONVERT:
        return is_real(instruction->source_type) ? NULL : resize;
    default:
        return handlers[instruction->opcode];
    }
}

Handler *row_handler(const Instruction *instruction)
{
    if (instruction->opcode == OP_MOVE)
        return move;
    if (instruction->opcode == OP_SELECT)
        return select_source;
    if (instruction->opcode == OP_CONVERT_ADDRESS)
        return instruction->flags & FLAG_TO_SPACE ? from_generic : to_generic;
    if (instruction->flags || type_info[instruction->type].kind == KIND_PAIR)
        return NULL;
    return is_real(instruction->type) ? real_handler(instruction) : integer_handler(instruction);
}
