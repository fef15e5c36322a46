/* A decoded PTX instruction. */
#ifndef CILGPU_TESTS_PTXSIM_PTX_INSTRUCTION_H
#define CILGPU_TESTS_PTXSIM_PTX_INSTRUCTION_H

#include "ir/support/arena.h"
#include "tests/ptxsim/simulator.h"

#include <string.h>

/* A pair is two values side by side in one register. */
typedef enum TypeKind { KIND_BITS, KIND_UNSIGNED, KIND_SIGNED, KIND_REAL, KIND_PAIR } TypeKind;

#define TYPES(X) /* name, text, bits, kind */ \
    X(NONE, "", 0, BITS)                      \
    X(PREDICATE, "pred", 1, BITS)             \
    X(B8, "b8", 8, BITS)                      \
    X(B16, "b16", 16, BITS)                   \
    X(B32, "b32", 32, BITS)                   \
    X(B64, "b64", 64, BITS)                   \
    X(U8, "u8", 8, UNSIGNED)                  \
    X(U16, "u16", 16, UNSIGNED)               \
    X(U32, "u32", 32, UNSIGNED)               \
    X(U64, "u64", 64, UNSIGNED)               \
    X(S8, "s8", 8, SIGNED)                    \
    X(S16, "s16", 16, SIGNED)                 \
    X(S32, "s32", 32, SIGNED)                 \
    X(S64, "s64", 64, SIGNED)                 \
    X(F16, "f16", 16, REAL)                   \
    X(F32, "f32", 32, REAL)                   \
    X(F64, "f64", 64, REAL)                   \
    X(U16X2, "u16x2", 32, PAIR)               \
    X(S16X2, "s16x2", 32, PAIR)               \
    X(F32X2, "f32x2", 64, PAIR)

/* The types that an opcode takes. */
typedef enum Domain { UNTYPED, INTEGERS, REALS, NUMBERS, ANY_TYPE } Domain;

/* A signature has a letter for each operand, and those after ? are optional.
 * Results: D of the type, U u32, P predicate, L of the type or wider.
 * Sources: t of the type, u u32, p predicate, s of the type or wider, f of the source type or
 * wider, m an address. NULL stands for a syntax of its own. */
#define OPCODES(X) /* name, text, signature, domain, least target */ \
    X(MOVE, "mov", NULL, ANY_TYPE, 0)                                \
    X(PACK, "", NULL, ANY_TYPE, 0)                                   \
    X(UNPACK, "", NULL, ANY_TYPE, 0)                                 \
    X(ADD, "add", "Dtt", NUMBERS, 0)                                 \
    X(SUBTRACT, "sub", "Dtt", NUMBERS, 0)                            \
    X(MULTIPLY, "mul", "Dtt", NUMBERS, 0)                            \
    X(MULTIPLY_ADD, "mad", "Dttt", NUMBERS, 0)                       \
    X(FUSED_MULTIPLY_ADD, "fma", "Dttt", REALS, 0)                   \
    X(DIVIDE, "div", "Dtt", NUMBERS, 0)                              \
    X(REMAINDER, "rem", "Dtt", INTEGERS, 0)                          \
    X(ADD_CARRY, "addc", "Dtt", INTEGERS, 0)                         \
    X(SUBTRACT_CARRY, "subc", "Dtt", INTEGERS, 0)                    \
    X(MULTIPLY_ADD_CARRY, "madc", "Dttt", INTEGERS, 0)               \
    X(ABSOLUTE, "abs", "Dt", NUMBERS, 0)                             \
    X(NEGATE, "neg", "Dt", NUMBERS, 0)                               \
    X(MINIMUM, "min", "Dtt?t", NUMBERS, 0)                           \
    X(MAXIMUM, "max", "Dtt?t", NUMBERS, 0)                           \
    X(ADD_DISTANCE, "sad", "Dttt", INTEGERS, 0)                      \
    X(DOT_PRODUCT, "dp4a", "Uuuu", INTEGERS, 61)                     \
    X(COUNT_ONES, "popc", "Ut", INTEGERS, 0)                         \
    X(COUNT_LEADING_ZEROS, "clz", "Ut", INTEGERS, 0)                 \
    X(FIND_BIT, "bfind", "Ut", INTEGERS, 0)                          \
    X(REVERSE_BITS, "brev", "Dt", INTEGERS, 0)                       \
    X(EXTRACT_BITS, "bfe", "Dtuu", INTEGERS, 0)                      \
    X(INSERT_BITS, "bfi", "Dttuu", INTEGERS, 0)                      \
    X(EXTEND, "szext", "Dtu", INTEGERS, 70)                          \
    X(BIT_MASK, "bmsk", "Duu", INTEGERS, 70)                         \
    X(AND, "and", "Dtt", INTEGERS, 0)                                \
    X(OR, "or", "Dtt", INTEGERS, 0)                                  \
    X(XOR, "xor", "Dtt", INTEGERS, 0)                                \
    X(NOT, "not", "Dt", INTEGERS, 0)                                 \
    X(IS_ZERO, "cnot", "Dt", INTEGERS, 0)                            \
    X(TRUTH_TABLE, "lop3", "Dtttu", INTEGERS, 0)                     \
    X(SHIFT_LEFT, "shl", "Dtu", INTEGERS, 0)                         \
    X(SHIFT_RIGHT, "shr", "Dtu", INTEGERS, 0)                        \
    X(FUNNEL_SHIFT, "shf", "Dttu", INTEGERS, 0)                      \
    X(PERMUTE, "prmt", "Dttt", INTEGERS, 0)                          \
    X(COMPARE, "setp", "Ptt?p", NUMBERS, 0)                          \
    X(SELECT, "selp", "Dttp", ANY_TYPE, 0)                           \
    X(CLASSIFY, "testp", "Pt", REALS, 0)                             \
    X(COPY_SIGN, "copysign", "Dtt", REALS, 0)                        \
    X(RECIPROCAL, "rcp", "Dt", REALS, 0)                             \
    X(ROOT, "sqrt", "Dt", REALS, 0)                                  \
    X(RECIPROCAL_ROOT, "rsqrt", "Dt", REALS, 0)                      \
    X(SIN, "sin", "Dt", REALS, 0)                                    \
    X(COS, "cos", "Dt", REALS, 0)                                    \
    X(LOG2, "lg2", "Dt", REALS, 0)                                   \
    X(EXP2, "ex2", "Dt", REALS, 0)                                   \
    X(TANH, "tanh", "Dt", REALS, 75)                                 \
    X(CONVERT, "cvt", "Lf", NUMBERS, 0)                              \
    X(CONVERT_ADDRESS, "cvta", "Dt", INTEGERS, 0)                    \
    X(LOAD, "ld", "Lm", ANY_TYPE, 0)                                 \
    X(STORE, "st", "ms", ANY_TYPE, 0)                                \
    X(ATOMIC, "atom", "Dmt?t", NUMBERS, 0)                           \
    X(REDUCE, "red", "mt", NUMBERS, 0)                               \
    X(FENCE, "fence", "", UNTYPED, 70)                               \
    X(MEMORY_BARRIER, "membar", "", UNTYPED, 0)                      \
    X(SLEEP, "nanosleep", "u", INTEGERS, 70)                         \
    X(BRANCH, "bra", NULL, UNTYPED, 0)                               \
    X(BRANCH_INDEXED, "brx", NULL, UNTYPED, 0)                       \
    X(CALL, "call", NULL, UNTYPED, 0)                                \
    X(RETURN, "ret", "", UNTYPED, 0)                                 \
    X(EXIT, "exit", "", UNTYPED, 0)                                  \
    X(TRAP, "trap", "", UNTYPED, 0)                                  \
    X(END_OF_FUNCTION, "", NULL, UNTYPED, 0)                         \
    X(ALIGNED_BARRIER, "bar", NULL, UNTYPED, 0)                      \
    X(BARRIER, "barrier", NULL, UNTYPED, 0)                          \
    X(WARP_BARRIER, "", NULL, UNTYPED, 0)                            \
    X(SHUFFLE, "shfl", "Dtuuu", INTEGERS, 0)                         \
    X(VOTE, "vote", "Dpu", INTEGERS, 0)                              \
    X(MATCH, "match", "Utu", INTEGERS, 70)                           \
    X(WARP_REDUCE, "redux", "Dtu", INTEGERS, 80)                     \
    X(ACTIVE_MASK, "activemask", "D", INTEGERS, 0)

/* clang-format off */
/* Modifiers that choose among an opcode's operations, named as in the ISA. */
#define MODES(X) \
    X(NONE, "") X(EQ, "eq") X(NE, "ne") X(LT, "lt") X(LE, "le") X(GT, "gt") X(GE, "ge") \
    X(LO, "lo") X(LS, "ls") X(HI, "hi") X(HS, "hs") X(EQU, "equ") X(NEU, "neu") X(LTU, "ltu") \
    X(LEU, "leu") X(GTU, "gtu") X(GEU, "geu") X(NUM, "num") X(NAN, "nan") X(WIDE, "wide") \
    X(LEFT, "l") X(RIGHT, "r") X(ADD, "add") X(INC, "inc") X(DEC, "dec") X(MIN, "min") \
    X(MAX, "max") X(AND, "and") X(OR, "or") X(XOR, "xor") X(EXCH, "exch") X(CAS, "cas") \
    X(UP, "up") X(DOWN, "down") X(BFLY, "bfly") X(IDX, "idx") X(ALL, "all") X(ANY, "any") \
    X(BALLOT, "ballot") X(POPC, "popc") X(FINITE, "finite") X(INFINITE, "infinite") \
    X(NUMBER, "number") X(NOT_A_NUMBER, "notanumber") X(NORMAL, "normal") \
    X(SUBNORMAL, "subnormal")

/* Modifiers that combine. */
#define FLAGS(X) \
    X(FLUSH, "ftz") X(SATURATE, "sat") X(APPROXIMATE, "approx") X(FULL_RANGE, "full") \
    X(SET_CARRY, "cc") X(KEEP_NAN, "NaN") X(RECTIFY, "relu") X(WRAP, "wrap") X(CLAMP, "clamp") \
    X(SHIFT_AMOUNT, "shiftamt") X(NON_COHERENT, "nc") X(TO_SPACE, "to") X(VOLATILE, "volatile") \
    X(RELAXED, "relaxed") X(ACQUIRE, "acquire") X(RELEASE, "release") X(UNIFORM, "uni") \
    X(SYNC, "sync") X(ALIGNED, "aligned") X(WARP, "warp") X(REDUCE, "red")

#define ROUNDINGS(X) \
    X(NONE, "") X(NEAREST, "rn") X(TOWARD_ZERO, "rz") X(DOWN, "rm") X(UP, "rp") \
    X(WHOLE_NEAREST, "rni") X(WHOLE_TOWARD_ZERO, "rzi") X(WHOLE_DOWN, "rmi") X(WHOLE_UP, "rpi")

#define SPACES(X) \
    X(GENERIC, "") X(GLOBAL, "global") X(SHARED, "shared") X(LOCAL, "local") \
    X(CONSTANT, "const") X(PARAMETER, "param")
/* clang-format on */

#define AS_TYPE(name, ...) TYPE_##name,
#define AS_OPCODE(name, ...) OP_##name,
#define AS_MODE(name, text) MODE_##name,
#define AS_FLAG_BIT(name, text) FLAG_BIT_##name,
#define AS_FLAG(name, text) FLAG_##name = 1 << FLAG_BIT_##name,
#define AS_ROUNDING(name, text) ROUND_##name,
#define AS_SPACE(name, text) SPACE_##name,
typedef enum __attribute__((packed)) Type { TYPES(AS_TYPE) TYPE_COUNT } Type;
typedef enum __attribute__((packed)) Opcode { OPCODES(AS_OPCODE) OPCODE_COUNT } Opcode;
typedef enum __attribute__((packed)) Mode { MODES(AS_MODE) } Mode;
typedef enum __attribute__((packed)) Rounding { ROUNDINGS(AS_ROUNDING) } Rounding;
typedef enum __attribute__((packed)) Space { SPACES(AS_SPACE) } Space;
enum { FLAGS(AS_FLAG_BIT) };
enum { FLAGS(AS_FLAG) ORDERING_FLAGS = FLAG_RELAXED | FLAG_ACQUIRE | FLAG_RELEASE };

typedef struct TypeInfo {
    uint32_t bits;
    TypeKind kind;
    uint64_t mask;
    uint64_t sign; /* its bit, in a signed integer; else 0 */
} TypeInfo;
extern const TypeInfo type_info[TYPE_COUNT];

/* A register's number or, if negative, the complement of a constant's. */
typedef int32_t Operand;

/* The first registers. The sink, written _, takes results that nothing reads. */
enum {
    REGISTER_SINK,
    REGISTER_CARRY,
    REGISTER_THREAD,
    REGISTER_BLOCK_SIZE = REGISTER_THREAD + 3,
    REGISTER_BLOCK = REGISTER_BLOCK_SIZE + 3,
    REGISTER_GRID_SIZE = REGISTER_BLOCK + 3,
    REGISTER_LANE = REGISTER_GRID_SIZE + 3,
    REGISTER_WARP,
    REGISTER_LANES_EQUAL,
    REGISTER_LANES_BELOW,
    REGISTER_LANES_UP_TO,
    REGISTER_LANES_ABOVE,
    REGISTER_LANES_FROM,
    REGISTER_DYNAMIC_SHARED, /* the address of that memory */
    FIRST_DECLARED_REGISTER
};

/* Where a variable is in its state space. */
typedef struct Slot {
    uint32_t offset, size_bytes;
    uint32_t pointee_alignment; /* of a parameter declared with .ptr; else 0 */
} Slot;
typedef LIST(Slot) Slots;

typedef struct Instruction Instruction;
typedef struct Warp Warp;

/* Executes an instruction in the lanes of a mask. */
typedef void Handler(const Instruction *instruction, Warp *warp, uint32_t lanes);

struct Instruction {
    Handler *handler; /* NULL if it branches or waits */
    Opcode opcode;
    Type type;
    Type source_type; /* of cvt and dp4a, or of the elements that mov packs */
    Mode mode;
    Mode combination; /* of setp with its third source */
    Rounding rounding;
    Space space;
    uint8_t operand_count;
    uint8_t vector_length; /* of ld and st */
    bool negates_guard, negates_predicate;
    uint32_t flags, line;
    Operand guard; /* the sink if there is none */
    Operand operands[5];
    Operand second_result; /* after | */
    int32_t offset;        /* of an address */
    uint32_t target;       /* an instruction, a function or a barrier */
    uint64_t result_mask;  /* of the result's register, which may be wider than the type */
    union {
        LIST(Operand) elements; /* of a vector */
        LIST(uint32_t) targets; /* of brx */
        Slots slots;            /* of a call: its result, then its arguments */
    };
};

static inline bool is_real(Type type)
{
    return type_info[type].kind == KIND_REAL;
}

static inline float as_float(uint64_t bits)
{
    return __builtin_bit_cast(float, (uint32_t)bits);
}

static inline double as_double(uint64_t bits)
{
    return __builtin_bit_cast(double, bits);
}

/* Single-precision arithmetic gives only this NaN. */
enum { CANONICAL_NAN = 0x7fffffff };

static inline uint64_t float_bits(float value)
{
    return __builtin_isnan(value) ? CANONICAL_NAN : __builtin_bit_cast(uint32_t, value);
}

static inline uint64_t double_bits(double value)
{
    return __builtin_bit_cast(uint64_t, value);
}

#endif
