/* The types and operations of the IR. Each maps one-to-one to LLVM and to SPIR-V: whatever .NET
 * adds (masked shift counts, division faults, overflow checks) is spelled out by the importer. */
#ifndef CILGPU_IR_OPS_H
#define CILGPU_IR_OPS_H

#include <stdbool.h>
#include <stdint.h>

#define IR_TYPES(X) /* name, text, size in memory */                                        \
    X(VOID, "void", 0)                                                                      \
    X(BOOL, "bool", 0) /* conditions only; never in memory, never a parameter */            \
    X(I8, "i8", 1)                                                                          \
    X(I16, "i16", 2)                                                                        \
    X(I32, "i32", 4)                                                                        \
    X(I64, "i64", 8)                                                                        \
    X(F32, "f32", 4)                                                                        \
    X(F64, "f64", 8)                                                                        \
    X(POINTER, "ptr", 8)     /* to device memory; before ir_assign_spaces, to any memory */ \
    X(PRIVATE, "private", 8) /* to one iteration's own memory */                            \
    X(SHARED, "shared", 8)   /* to a group's memory, on a GPU */                            \
    X(OBJECT, "object", 8)   /* a managed reference; front end only */

enum IrOpFlag {
    IR_PURE = 1 << 0, /* the result depends on the operands alone: may be merged or dropped */
    IR_COMMUTES = 1 << 1,
    IR_NOT_SPECULATABLE = 1 << 2, /* undefined for some operands: never run it needlessly */
    IR_READS = 1 << 3,            /* may be dropped if unused */
    IR_WRITES = 1 << 4,
    IR_FAULTS = 1 << 5,
    IR_ENDS_BLOCK = 1 << 6,
    IR_BLOCKLESS = 1 << 7, /* unique in its function, and dominates everything */
    IR_FRONT_END = 1 << 8, /* gone before ir_optimize */

    /* Classes. The order of the operations means nothing. */
    IR_INTEGER_OP = 1 << 9, /* arithmetic or a comparison, on operands of one type */
    IR_FLOAT_OP = 1 << 10,  /* likewise */
    IR_COMPARISON = 1 << 11,
    IR_DIVISION = 1 << 12, /* of integers: a quotient or a remainder */
    IR_BITWISE = 1 << 13,
    IR_SHIFT = 1 << 14,
    IR_MIN_MAX = 1 << 15,
    IR_CONVERSION = 1 << 16,
    IR_MEMORY_OP = 1 << 17, /* computes an address or accesses one, for one iteration */
    IR_SIMD_OP = 1 << 18,   /* only after ir_simd_schedule */
    IR_GROUP_OP = 1 << 19,
    IR_CHOICE = 1 << 20,       /* gives one of its operands; see IR_EACH_ALTERNATIVE */
    IR_ADDRESS_STEP = 1 << 21, /* adds to its first operand, a pointer */
    IR_ACCESS = 1 << 22 /* reads or writes where its first operand points, for one iteration */
};

enum { IR_VARIADIC = -1, IR_SLOT_ALIGNMENT = 16 };

/* What data is aligned and padded to where processor cores share it. */
enum { IR_CACHE_LINE_BYTES = 64 };

#define IR_OPS(X) /* name, text, operands, flags */                                                \
    /* immediate: the bits. Integers are sign-extended, true is 1, an f32 is the low half, a       \
     * pointer or object is null. */                                                               \
    X(CONSTANT, "constant", 0, IR_PURE | IR_BLOCKLESS)                                             \
    /* Of the kernel; usable in any function. */                                                   \
    X(PARAMETER, "parameter", 0, IR_PURE | IR_BLOCKLESS)                                           \
    X(ARGUMENT, "argument", 0, IR_PURE | IR_BLOCKLESS)   /* of a helper function */                \
    X(ITERATION, "iteration", 0, IR_PURE | IR_BLOCKLESS) /* the loop index, in the kernel only */  \
    /* Operands are in the order of the predecessors. */                                           \
    X(PHI, "phi", IR_VARIADIC, IR_PURE | IR_NOT_SPECULATABLE | IR_CHOICE)                          \
    X(SELECT, "select", 3, IR_PURE | IR_CHOICE)                                                    \
    /* Integers wrap. AND, OR, XOR, EQ and NE take bool too. */                                    \
    X(ADD, "add", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP)                                        \
    X(SUB, "sub", 2, IR_PURE | IR_INTEGER_OP)                                                      \
    X(MUL, "mul", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP)                                        \
    /* These two give the upper half of the full product. */                                       \
    X(SMULHIGH, "smulhigh", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP)                              \
    X(UMULHIGH, "umulhigh", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP)                              \
    X(SDIV, "sdiv", 2, IR_PURE | IR_NOT_SPECULATABLE | IR_INTEGER_OP | IR_DIVISION)                \
    X(UDIV, "udiv", 2, IR_PURE | IR_NOT_SPECULATABLE | IR_INTEGER_OP | IR_DIVISION)                \
    X(SREM, "srem", 2, IR_PURE | IR_NOT_SPECULATABLE | IR_INTEGER_OP | IR_DIVISION)                \
    X(UREM, "urem", 2, IR_PURE | IR_NOT_SPECULATABLE | IR_INTEGER_OP | IR_DIVISION)                \
    X(AND, "and", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_BITWISE)                           \
    X(OR, "or", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_BITWISE)                             \
    X(XOR, "xor", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_BITWISE)                           \
    /* Shift counts have the value's type and are below its width. */                              \
    X(SHL, "shl", 2, IR_PURE | IR_INTEGER_OP | IR_SHIFT)                                           \
    X(LSHR, "lshr", 2, IR_PURE | IR_INTEGER_OP | IR_SHIFT)                                         \
    X(ASHR, "ashr", 2, IR_PURE | IR_INTEGER_OP | IR_SHIFT)                                         \
    X(SMIN, "smin", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_MIN_MAX)                         \
    X(SMAX, "smax", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_MIN_MAX)                         \
    X(UMIN, "umin", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_MIN_MAX)                         \
    X(UMAX, "umax", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_MIN_MAX)                         \
    X(POPCOUNT, "popcount", 1, IR_PURE | IR_INTEGER_OP)                                            \
    X(LEADING_ZEROS, "leading_zeros", 1, IR_PURE | IR_INTEGER_OP) /* of zero: the width */         \
    /* IEEE 754, rounded to nearest, with subnormals; never fused or regrouped by default. */      \
    X(FADD, "fadd", 2, IR_PURE | IR_COMMUTES | IR_FLOAT_OP)                                        \
    X(FSUB, "fsub", 2, IR_PURE | IR_FLOAT_OP)                                                      \
    X(FMUL, "fmul", 2, IR_PURE | IR_COMMUTES | IR_FLOAT_OP)                                        \
    X(FDIV, "fdiv", 2, IR_PURE | IR_FLOAT_OP)                                                      \
    X(FNEG, "fneg", 1, IR_PURE | IR_FLOAT_OP)                                                      \
    X(MATH, "math", IR_VARIADIC, IR_PURE | IR_FLOAT_OP) /* immediate: an IrMath */                 \
    /* Comparisons give bool; the floating ones are false on NaN. EQ and NE take pointers too. */  \
    X(EQ, "eq", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_COMPARISON)                          \
    X(NE, "ne", 2, IR_PURE | IR_COMMUTES | IR_INTEGER_OP | IR_COMPARISON)                          \
    X(SLT, "slt", 2, IR_PURE | IR_INTEGER_OP | IR_COMPARISON)                                      \
    X(SLE, "sle", 2, IR_PURE | IR_INTEGER_OP | IR_COMPARISON)                                      \
    X(ULT, "ult", 2, IR_PURE | IR_INTEGER_OP | IR_COMPARISON)                                      \
    X(ULE, "ule", 2, IR_PURE | IR_INTEGER_OP | IR_COMPARISON)                                      \
    X(FEQ, "feq", 2, IR_PURE | IR_COMMUTES | IR_FLOAT_OP | IR_COMPARISON)                          \
    X(FLT, "flt", 2, IR_PURE | IR_FLOAT_OP | IR_COMPARISON)                                        \
    X(FLE, "fle", 2, IR_PURE | IR_FLOAT_OP | IR_COMPARISON)                                        \
    /* Conversions. Floats are made from, and cut to, i32 and i64 only. */                         \
    X(TRUNCATE, "truncate", 1, IR_PURE | IR_CONVERSION) /* never to bool */                        \
    X(SEXT, "sext", 1, IR_PURE | IR_CONVERSION)                                                    \
    X(ZEXT, "zext", 1, IR_PURE | IR_CONVERSION) /* from bool too */                                \
    X(SITOF, "sitof", 1, IR_PURE | IR_CONVERSION)                                                  \
    X(UITOF, "uitof", 1, IR_PURE | IR_CONVERSION)                                                  \
    X(FTOSI, "ftosi", 1, IR_PURE | IR_CONVERSION) /* saturates; NaN gives 0 */                     \
    X(FTOUI, "ftoui", 1, IR_PURE | IR_CONVERSION)                                                  \
    X(FCONVERT, "fconvert", 1, IR_PURE | IR_CONVERSION)                                            \
    /* Between an integer and a float of one size. */                                              \
    X(BITCAST, "bitcast", 1, IR_PURE | IR_CONVERSION)                                              \
    /* A pointer as an i64. Before ir_simd_schedule, not of private memory. */                     \
    X(ADDRESS, "address", 1, IR_PURE)                                                              \
    /* Memory. A pointer may lie outside its storage as long as it is not used there. */           \
    /* `immediate` private bytes, 16-aligned; in the entry block. */                               \
    X(SLOT, "slot", 0, IR_READS | IR_MEMORY_OP)                                                    \
    X(OFFSET, "offset", 1, IR_PURE | IR_MEMORY_OP | IR_ADDRESS_STEP) /* pointer + immediate */     \
    /* Pointer + signed i32 or i64 index * immediate. */                                           \
    X(ELEMENT, "element", 2, IR_PURE | IR_MEMORY_OP | IR_ADDRESS_STEP)                             \
    /* Entry of a table parameter at an i32 index. */                                              \
    X(LOOKUP, "lookup", 2, IR_PURE | IR_NOT_SPECULATABLE | IR_MEMORY_OP)                           \
    /* The immediate is the alignment, perhaps below the size. */                                  \
    X(LOAD, "load", 1, IR_READS | IR_MEMORY_OP | IR_ACCESS)                                        \
    X(STORE, "store", 2, IR_WRITES | IR_MEMORY_OP | IR_ACCESS) /* pointer, value; likewise */      \
    X(CLEAR, "clear", 1, IR_WRITES | IR_MEMORY_OP)             /* zeroes a whole slot */           \
    /* Slot, i64 begin, i64 end: makes room for those bytes and zeroes them; see capacities.h. */  \
    X(RESERVE, "reserve", 3, IR_WRITES | IR_FAULTS)                                                \
    /* On aligned i32, i64, f32 or f64 in device memory, relaxed; they give the old value.         \
     * Pointer, value; immediate: an IrAtomic. */                                                  \
    X(ATOMIC, "atomic", 2, IR_READS | IR_WRITES | IR_MEMORY_OP | IR_ACCESS)                        \
    /* Pointer, old integer, new integer. */                                                       \
    X(COMPARE_EXCHANGE, "compare_exchange", 3, IR_READS | IR_WRITES | IR_MEMORY_OP | IR_ACCESS)    \
    X(FENCE, "fence", 0, IR_READS | IR_WRITES) /* orders accesses, for all iterations; fences.h */ \
    /* Pointer, i64 IrRun, mask: adds those bytes to the CPU's undo log, in each lane. Or with     \
     * IrInterleave as its immediate: lane 0's pointer, the size of a field, mask. */              \
    X(SAVE, "save", 3, IR_READS | IR_WRITES)                                                       \
    /* Unless the condition holds, records fault `immediate` with two i32 or i64 details (index    \
     * and length; else zeros) and ends the iteration. A `throw` may add further i64 details. */   \
    X(CHECK, "check", IR_VARIADIC, IR_FAULTS)                                                      \
    /* Records a fault as FAULT does, but goes on, for an item that must still run barriers. */    \
    X(REPORT, "report", IR_VARIADIC, IR_WRITES | IR_FAULTS)                                        \
    /* Calls function `immediate`; a fault in it ends the iteration. Its own type is void. */      \
    X(CALL, "call", IR_VARIADIC, IR_READS | IR_WRITES | IR_FAULTS)                                 \
    X(RESULT, "result", 1, IR_PURE | IR_NOT_SPECULATABLE) /* result `immediate` of a call */       \
    X(JUMP, "jump", 0, IR_ENDS_BLOCK)                                                              \
    X(BRANCH, "branch", 1, IR_ENDS_BLOCK) /* to successor 0 if true, else 1; the two differ */     \
    X(RETURN, "return", IR_VARIADIC, IR_ENDS_BLOCK)                                                \
    X(FAULT, "fault", IR_VARIADIC, IR_ENDS_BLOCK | IR_FAULTS) /* a CHECK that always fails */      \
    /* Made by ir_simd_schedule, for a processor; see vectors.h. A mask is a bool for each lane,   \
     * and the lanes where it is false do nothing, and give zero. */                               \
    X(LANE, "lane", 0, IR_PURE | IR_BLOCKLESS | IR_SIMD_OP) /* the i32 number of each lane */      \
    X(ANY, "any", 1, IR_PURE | IR_SIMD_OP)       /* a scalar: whether some lane is true */         \
    X(EXPECT, "expect", 1, IR_PURE | IR_SIMD_OP) /* a scalar bool that is nearly always true */    \
    /* MATH of scalars that rounds as it does in lanes, so that its loop may be vectorised. */     \
    X(LANE_MATH, "lane_math", IR_VARIADIC, IR_PURE | IR_SIMD_OP)                                   \
    /* Lane 0's pointer, mask; immediate: IrInterleave. */                                         \
    X(LOAD_LANES, "load_lanes", 2, IR_READS | IR_SIMD_OP)                                          \
    /* Lane 0's pointer, mask, whether to bypass the cache (then aligned), and each field. */      \
    X(STORE_LANES, "store_lanes", IR_VARIADIC, IR_WRITES | IR_SIMD_OP)                             \
    /* Pointers, mask, the tile's slot; immediate: IrTile. What a load leaves in inactive lanes,   \
     * and a store in the whole slot, is unspecified. */                                           \
    X(LOAD_TILE, "load_tile", 3, IR_READS | IR_WRITES | IR_SIMD_OP)                                \
    X(STORE_TILE, "store_tile", 3, IR_READS | IR_WRITES | IR_SIMD_OP)                              \
    X(GATHER, "gather", 2, IR_READS | IR_SIMD_OP)    /* pointers, mask */                          \
    X(SCATTER, "scatter", 3, IR_WRITES | IR_SIMD_OP) /* pointers, values, mask */                  \
    X(ATOMIC_LANES, "atomic_lanes", 3, IR_READS | IR_WRITES | IR_SIMD_OP) /* ATOMIC with a mask */ \
    /* The same, unlocked; no result. */                                                           \
    X(ACCUMULATE, "accumulate", 3, IR_READS | IR_WRITES | IR_SIMD_OP)                              \
    /* CHECK with a mask that is not all off, after the first two details. */                      \
    X(CHECK_LANES, "check_lanes", IR_VARIADIC, IR_FAULTS | IR_SIMD_OP)                             \
    /* Calls function `immediate` with the first operand, an i64 that fits the index type, as its  \
     * ITERATION. Gives its one result, or zero if it faults. */                                   \
    X(ITERATE, "iterate", IR_VARIADIC, IR_READS | IR_WRITES | IR_SIMD_OP)                          \
    /* Of grouped kernels; see group/group.h. */                                                   \
    X(LAUNCH, "launch", 6, IR_WRITES | IR_GROUP_OP) /* the extents of the grid, then of a group */ \
    X(GROUP, "group", 0, IR_PURE | IR_GROUP_OP)     /* immediate: an IrGroupValue */               \
    /* Length, stride; the immediate numbers the array. */                                         \
    X(SHARED_ARRAY, "shared_array", 2, IR_PURE | IR_NOT_SPECULATABLE | IR_GROUP_OP)                \
    /* The immediate says whether a group or a warp waits. */                                      \
    X(BARRIER, "barrier", 0, IR_READS | IR_WRITES | IR_GROUP_OP)                                   \
    /* An i32, as another lane has it. */                                                          \
    X(SHUFFLE, "shuffle", 2, IR_READS | IR_WRITES | IR_GROUP_OP)                                   \
    X(BALLOT, "ballot", 1, IR_READS | IR_WRITES | IR_GROUP_OP) /* an i32 with each lane's bool */  \
    /* The front end gives these immediates their meaning, and resolves them between passes. */    \
    X(CAPTURE, "capture", 0, IR_PURE | IR_BLOCKLESS | IR_FRONT_END)                                \
    X(MEMBER, "member", IR_VARIADIC, IR_PURE | IR_NOT_SPECULATABLE | IR_FRONT_END)                 \
    X(NEW, "new", IR_VARIADIC, IR_READS | IR_FRONT_END) /* its slot operands escape */             \
    X(INVOKE, "invoke", IR_VARIADIC, IR_READS | IR_WRITES | IR_FAULTS | IR_FRONT_END)              \
    X(REFUSE, "refuse", 0, IR_ENDS_BLOCK | IR_FRONT_END)

/* On f32 or f64, with the meaning and special values of the C function of that name, which is
 * also its name in OpenCL C. Exact ones give the same bits on every device. */
#define IR_MATHS(X) /* name, text, operands, exact */ \
    X(FABS, "fabs", 1, true)                          \
    X(SQRT, "sqrt", 1, true)                          \
    X(FLOOR, "floor", 1, true)                        \
    X(CEIL, "ceil", 1, true)                          \
    X(TRUNC, "trunc", 1, true)                        \
    X(RINT, "rint", 1, true)                          \
    X(COPYSIGN, "copysign", 2, true)                  \
    X(FMOD, "fmod", 2, true)                          \
    X(FMA, "fma", 3, true)                            \
    X(CBRT, "cbrt", 1, false)                         \
    X(EXP, "exp", 1, false)                           \
    X(LOG, "log", 1, false)                           \
    X(LOG2, "log2", 1, false)                         \
    X(LOG10, "log10", 1, false)                       \
    X(POW, "pow", 2, false)                           \
    X(SIN, "sin", 1, false)                           \
    X(COS, "cos", 1, false)                           \
    X(TAN, "tan", 1, false)                           \
    X(ASIN, "asin", 1, false)                         \
    X(ACOS, "acos", 1, false)                         \
    X(ATAN, "atan", 1, false)                         \
    X(ATAN2, "atan2", 2, false)                       \
    X(SINH, "sinh", 1, false)                         \
    X(COSH, "cosh", 1, false)                         \
    X(TANH, "tanh", 1, false)                         \
    X(ASINH, "asinh", 1, false)                       \
    X(ACOSH, "acosh", 1, false)                       \
    X(ATANH, "atanh", 1, false)

/* FADD, FMIN and FMAX take floats. The last two are described in lower/extremes.h. */
#define IR_ATOMICS(X) /* name, text */ \
    X(ADD, "add")                      \
    X(FADD, "fadd")                    \
    X(SMIN, "smin")                    \
    X(SMAX, "smax")                    \
    X(UMIN, "umin")                    \
    X(UMAX, "umax")                    \
    X(AND, "and")                      \
    X(OR, "or")                        \
    X(XOR, "xor")                      \
    X(EXCHANGE, "exchange")            \
    X(FMIN, "fmin")                    \
    X(FMAX, "fmax")

#define IR_AS_ENUM(name, ...) IR_##name,
#define IR_AS_MATH_ENUM(name, ...) IR_MATH_##name,
#define IR_AS_ATOMIC_ENUM(name, ...) IR_ATOMIC_##name,
typedef enum IrType { IR_TYPES(IR_AS_ENUM) IR_TYPE_COUNT } IrType;
typedef enum IrOp { IR_OPS(IR_AS_ENUM) IR_OP_COUNT } IrOp;
typedef enum IrMath { IR_MATHS(IR_AS_MATH_ENUM) IR_MATH_COUNT } IrMath;
typedef enum IrAtomic { IR_ATOMICS(IR_AS_ATOMIC_ENUM) IR_ATOMIC_COUNT } IrAtomic;

typedef struct IrTypeInfo {
    const char *text;
    uint32_t size_bytes;
} IrTypeInfo;

typedef struct IrOpInfo {
    const char *text;
    int operand_count;
    unsigned flags;
} IrOpInfo;

typedef struct IrMathInfo {
    const char *text;
    int operand_count;
    bool exact;
} IrMathInfo;

extern const IrTypeInfo ir_type_info[IR_TYPE_COUNT];
extern const IrOpInfo ir_op_info[IR_OP_COUNT];
extern const IrMathInfo ir_math_info[IR_MATH_COUNT];
extern const char *const ir_atomic_text[IR_ATOMIC_COUNT];
extern const IrOp ir_atomic_operation[IR_ATOMIC_COUNT]; /* of those before EXCHANGE */

static inline bool ir_is_integer(IrType type)
{
    return type >= IR_I8 && type <= IR_I64;
}

static inline bool ir_is_float(IrType type)
{
    return type == IR_F32 || type == IR_F64;
}

static inline bool ir_is_pointer(IrType type)
{
    return type == IR_POINTER || type == IR_PRIVATE || type == IR_SHARED;
}

/* The width of a number; 1 for bool. */
static inline uint32_t ir_width(IrType type)
{
    return type == IR_BOOL ? 1 : ir_type_info[type].size_bytes * 8;
}

/* The widest integer that fits in 1 to 8 bytes. */
static inline IrType ir_integer_of_size(uint32_t size_bytes)
{
    return (IrType)(IR_I8 + (31 - __builtin_clz(size_bytes)));
}

/* The integer type of a float's bits; any other type is its own. */
static inline IrType ir_bits_type(IrType type)
{
    return ir_is_float(type) ? ir_integer_of_size(ir_type_info[type].size_bytes) : type;
}

/* Whether the operation has any of the flags. */
static inline bool ir_op_has(IrOp op, unsigned flags)
{
    return (ir_op_info[op].flags & flags) != 0;
}

/* Whether it is an atomic operation of a single iteration, and not of SIMD lanes. */
static inline bool ir_is_atomic(IrOp op)
{
    return op == IR_ATOMIC || op == IR_COMPARE_EXCHANGE;
}

static inline bool ir_is_comparison(IrOp op)
{
    return ir_op_has(op, IR_COMPARISON);
}

static inline bool ir_is_integer_comparison(IrOp op)
{
    return ir_is_comparison(op) && ir_op_has(op, IR_INTEGER_OP);
}

/* The integer comparison that holds of the swapped operands wherever `op` does not hold. */
static inline IrOp ir_opposite(IrOp op)
{
    static const IrOp opposites[IR_OP_COUNT] = {[IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,
                                                [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT,
                                                [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT};
    return opposites[op];
}

#endif
