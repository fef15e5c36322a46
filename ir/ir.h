/* Typed SSA. A module is one kernel: function 0 is the body of one iteration, and the others are
 * helpers too large to inline, which never recurse. */
#ifndef CILGPU_IR_IR_H
#define CILGPU_IR_IR_H

#include "ir/ops.h"
#include "ir/support/arena.h"

/* Indices into a function's values and blocks; 0 is none. */
typedef uint32_t IrRef;
typedef uint32_t IrBlockRef;
enum { IR_NONE = 0, IR_ENTRY_BLOCK = 1 };

typedef LIST(IrRef) IrRefList;
typedef LIST(IrBlockRef) IrBlockList;
typedef LIST(IrType) IrTypeList;

typedef struct IrValue {
    IrOp op;
    IrType type;
    IrBlockRef block; /* none for blockless and removed values */
    IrRef previous, next;
    IrRef replacement; /* set by ir_replace */
    uint32_t operand_count;
    IrRef *operands; /* read them with ir_operand */
    int64_t immediate;
    Site *site;
} IrValue;

enum { IR_SUCCESSOR_LIMIT = 2 };

/* Phis first, one terminator last. A removed block has no values. */
typedef struct IrBlock {
    IrRef first, last;
    IrBlockList predecessors;
    uint32_t successor_count;
    IrBlockRef successors[IR_SUCCESSOR_LIMIT];
} IrBlock;

typedef struct IrModule IrModule;

typedef struct IrFunction {
    IrModule *module;
    const char *name;
    IrTypeList arguments, results;
    uint32_t lanes; /* iterations at once; 0 unless ir_simd_schedule made the function */
    LIST(IrValue) values;
    LIST(IrBlock) blocks; /* the entry block has no predecessors */
    ArenaMap blockless;
    uint32_t fold_depth; /* of folds that build further values */
} IrFunction;

typedef enum IrParameterKind {
    IR_PARAMETER_SCALAR,
    IR_PARAMETER_BUFFER,     /* points to contiguous storage, which other parameters may overlap */
    IR_PARAMETER_TABLE,      /* points to constant scalars, at least one, read only by LOOKUP */
    IR_PARAMETER_ROWS,       /* a base from which many separate storages are reached */
    IR_PARAMETER_ROW_OFFSETS /* follows its ROWS: an i64 table, the bytes from base to each row */
} IrParameterKind;

typedef struct IrParameter {
    IrParameterKind kind;
    IrType type;      /* of the scalar or of the table's entries; void for the others */
    const char *name; /* as users wrote it, so any text */
} IrParameter;

/* One reason for an iteration to stop. */
typedef struct IrFault {
    const char *exception; /* the full name of its type */
    const char *parameter; /* ParamName, or NULL */
    const char *message;
    const char *collection; /* non-NULL when the details are an index and a length */
    Site *site;
    const void *origin; /* what the front end needs to raise or remove it, or NULL */
    bool is_retried;    /* the host removes the cause and launches again */
} IrFault;

enum { IR_DETAIL_LIMIT = DIAG_DETAIL_LIMIT };

/* Device memory, zero at the launch. The first iteration to swap `fault` from 0 fills the rest. */
typedef struct IrFaultRecord {
    uint32_t fault; /* its index in the module, plus one */
    uint32_t padding;
    int64_t iteration, index, length;
    int64_t further[IR_DETAIL_LIMIT - 2];
} IrFaultRecord;

/* Every kernel takes its parameters by value, and CUDA allows 4 KiB. */
enum { IR_PARAMETER_LIMIT = 480 };

struct IrModule {
    Arena arena;
    Arena scratch; /* released when a pass ends */
    const char *name;
    IrType index_type; /* i32 or i64 */
    bool lacks_fences; /* see fences.h */
    bool is_strict;    /* it must give the bits of the host, from the host's own math library */
    bool is_jammed;    /* see reuse/jam.h */
    uint32_t scalar_reason; /* an IrScalarReason, after ir_simd_schedule */
    LIST(IrParameter) parameters;
    LIST(IrFault) faults;
    LIST(IrFunction *) functions;
};

/* A module lives in its own arena. Everything else in this folder that allocates must run under
 * arena_protect, unless it takes a Diag. */
IrModule *ir_module_create(const char *name, IrType index_type, Diag *diag);
void ir_module_destroy(IrModule *module);

/* Shares names and sites with the original, which must outlive it. Keeps parameter and fault
 * numbers; drops removed values and blocks. */
IrModule *ir_module_clone(const IrModule *module, Diag *diag);

/* By value of the original: its copy in a fresh clone. */
IrRef *ir_find_copies(const IrFunction *original, const IrFunction *clone, Arena *arena);

/* The same as ir_module_clone, but the kernel's entry block jumps to `start`, which has no phi, and
 * what that does not reach is left out. */
IrModule *ir_module_clone_from(const IrModule *module, IrBlockRef start, Diag *diag);

/* Adds to `function` a copy of the blocks of `original`, with `iteration` and `arguments` for its
 * own. Returns the copies by value, in the module's scratch arena. No edge leads to them yet. */
IrRef *ir_append_copy(IrFunction *function, const IrFunction *original, IrRef iteration,
                      IrRefList arguments);

/* The values in all blocks. A phi counts once for each operand. */
uint64_t ir_operation_count(const IrModule *module);

/* The values in one function's blocks. A phi counts once. */
uint32_t ir_value_count(const IrFunction *function);

/* Whether any function has math whose last bits differ between libraries. */
bool ir_approximates(const IrModule *module);

/* By value: how many operands of the values in blocks name it. */
uint32_t *ir_count_uses(const IrFunction *function, Arena *arena);

/* The function starts with an empty entry block. */
IrFunction *ir_add_function(IrModule *module, const char *name);

/* Returns its number. */
uint32_t ir_add_parameter(IrModule *module, IrParameterKind kind, IrType type, const char *name);

/* The size of all slots together: the most that one iteration needs. */
uint64_t ir_private_bytes(const IrModule *module);

/* Sets DIAG_FAULT with the fault's exception, and a message that gives the iteration and any
 * collection, index and length. Returns false. */
bool ir_report_fault(const IrModule *module, const IrFaultRecord *record, Diag *diag);

/* Adding a value or a block moves the others: hold refs, not these pointers. */
static inline IrValue *ir_value(const IrFunction *function, IrRef ref)
{
    return &function->values.items[ref];
}

static inline IrBlock *ir_block(const IrFunction *function, IrBlockRef ref)
{
    return &function->blocks.items[ref];
}

static inline IrType ir_type_of(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->type;
}

static inline IrOp ir_terminator_op(const IrFunction *function, IrBlockRef block)
{
    return ir_value(function, ir_block(function, block)->last)->op;
}

/* What now stands for `ref`, after any replacements. */
IrRef ir_current(const IrFunction *function, IrRef ref);

static inline IrRef ir_operand(const IrFunction *function, IrRef ref, uint32_t position)
{
    return ir_current(function, ir_value(function, ref)->operands[position]);
}

static inline IrType ir_operand_type(const IrFunction *function, IrRef ref, uint32_t position)
{
    return ir_type_of(function, ir_operand(function, ref, position));
}

/* Where an operand is needed: in its user's block, or for a phi, at the end of a predecessor. */
static inline IrBlockRef ir_use_block(const IrFunction *function, IrRef ref, uint32_t position)
{
    const IrValue *user = ir_value(function, ref);
    return user->op == IR_PHI ? ir_block(function, user->block)->predecessors.items[position]
                              : user->block;
}

/* What a load or a store moves; void for any other value. */
static inline IrType ir_accessed_type(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_STORE)
        return ir_operand_type(function, ref, 1);
    return value->op == IR_LOAD ? value->type : IR_VOID;
}

/* The bytes that a load, a store or an atomic operation moves. */
static inline int64_t ir_access_bytes(const IrFunction *function, IrRef access)
{
    bool stores = ir_value(function, access)->op == IR_STORE;
    return ir_type_info[ir_type_of(function, stores ? ir_operand(function, access, 1) : access)]
        .size_bytes;
}

/* A slot's size, with the padding up to the next slot. */
static inline uint64_t ir_slot_bytes(const IrValue *slot)
{
    return ((uint64_t)slot->immediate + IR_SLOT_ALIGNMENT - 1) & -(uint64_t)IR_SLOT_ALIGNMENT;
}

/* Whether it is math whose last bits differ between libraries. */
static inline bool ir_is_approximate(const IrValue *value)
{
    return value->op == IR_MATH && !ir_math_info[value->immediate].exact;
}

/* Whether it is math that no processor has an instruction for. */
static inline bool ir_calls_library(const IrValue *value)
{
    return ir_is_approximate(value) || (value->op == IR_MATH && value->immediate == IR_MATH_FMOD);
}

/* Whether the value's operation has any of the flags. */
static inline bool ir_has(const IrFunction *function, IrRef ref, unsigned flags)
{
    return ir_op_has(ir_value(function, ref)->op, flags);
}

/* Whether it is a constant or a parameter, and so the same throughout a launch. */
static inline bool ir_is_fixed(const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    return op == IR_CONSTANT || op == IR_PARAMETER;
}

/* Where `predecessor`, which must be one, stands among those of `block`. */
uint32_t ir_predecessor_position(const IrFunction *function, IrBlockRef block,
                                 IrBlockRef predecessor);

/* The body may remove or replace the current value, and add values before it. */
#define IR_EACH_VALUE(function, block_ref, ref)                        \
    for (IrRef ref = ir_block(function, block_ref)->first, ref##_next; \
         (ref) && (ref##_next = ir_value(function, ref)->next, true); (ref) = ref##_next)

/* The same, for the phis alone. */
#define IR_EACH_PHI(function, block_ref, ref)                          \
    for (IrRef ref = ir_block(function, block_ref)->first, ref##_next; \
         ir_value(function, ref)->op == IR_PHI &&                      \
         (ref##_next = ir_value(function, ref)->next, true);           \
         (ref) = ref##_next)

/* The next value in a block, after `ref` and before `end`, with that operation; IR_OP_COUNT is any.
 */
static inline IrRef ir_next_value(const IrFunction *function, IrRef ref, IrRef end, IrOp op)
{
    while (++ref < end)
        if (ir_value(function, ref)->block &&
            (op == IR_OP_COUNT || ir_value(function, ref)->op == op))
            return ref;
    return IR_NONE;
}

static inline bool ir_contains(const IrFunction *function, IrOp op)
{
    return ir_next_value(function, IR_NONE, function->values.count, op) != IR_NONE;
}

/* Visits the values with that operation in all blocks, by number. The body may edit the function;
 * what it adds is not visited. */
#define IR_EACH_OP(function, op, ref)                                 \
    for (IrRef ref##_end = (function)->values.count, (ref) = IR_NONE; \
         ((ref) = ir_next_value(function, ref, ref##_end, op));)
#define IR_ALL_VALUES(function, ref) IR_EACH_OP (function, IR_OP_COUNT, ref)

#define IR_EACH_OPERAND(function, ref, operand)                       \
    for (IrRef operand##_at = 0, operand;                             \
         operand##_at < ir_value(function, ref)->operand_count &&     \
         ((operand) = ir_operand(function, ref, operand##_at), true); \
         operand##_at++)

/* The positions of the operands that a phi or a select may give. */
#define IR_EACH_ALTERNATIVE(function, ref, position)                    \
    for (uint32_t(position) = ir_value(function, ref)->op == IR_SELECT; \
         (position) < ir_value(function, ref)->operand_count; (position)++)

#define IR_EACH_PREDECESSOR(function, block_ref, from)                                  \
    for (IrBlockRef from##_at = 0, from;                                                \
         from##_at < ir_block(function, block_ref)->predecessors.count &&               \
         ((from) = ir_block(function, block_ref)->predecessors.items[from##_at], true); \
         from##_at++)

#define IR_EACH_SUCCESSOR(function, block_ref, to)                          \
    for (IrBlockRef to##_at = 0, to;                                        \
         to##_at < IR_SUCCESSOR_LIMIT &&                                    \
         to##_at < ir_block(function, block_ref)->successor_count &&        \
         ((to) = ir_block(function, block_ref)->successors[to##_at], true); \
         to##_at++)

/* The body must not add a function. */
#define IR_EACH_FUNCTION(module, function)                                        \
    for (IrFunction **function##_at = (module)->functions.items, *(function);     \
         function##_at - (module)->functions.items < (module)->functions.count && \
         ((function) = *function##_at, true);                                     \
         function##_at++)

#endif
