/* Pointer provenance: which kernel parameters an address may come from, and what the kernel does
 * with each. */
#ifndef CILGPU_IR_ANALYSIS_PROVENANCE_H
#define CILGPU_IR_ANALYSIS_PROVENANCE_H

#include "ir/ir.h"

#define IR_NO_ROOT UINT32_MAX

enum IrUse {
    IR_USE_LOAD = 1,
    IR_USE_STORE = 2,
    IR_USE_ATOMIC = 4,
    IR_USE_UNKNOWN = 8 /* it is handed on, as to a phi, a select or a call */
};

/* What is left of a pointer without its constant offsets. Adds them to `offset_bytes`, unless that
 * is NULL. */
IrRef ir_strip_offsets(const IrFunction *function, IrRef pointer, int64_t *offset_bytes);

/* The same, without its indices too. */
IrRef ir_base(const IrFunction *function, IrRef pointer);

/* How a pointer or a reference comes about within one function. Each value is listed once. */
typedef struct IrDerivation {
    IrRefList roots; /* all that it may start from */
    IrRefList steps; /* the offsets and elements on the way */
} IrDerivation;

/* Goes back through those, phis and selects, but only in the blocks from `first_block` on. */
IrDerivation ir_derivation(const IrFunction *function, IrRef ref, IrBlockRef first_block,
                           Arena *arena);

/* Which of a value's operands the walk goes on to: none for a root, the first for a step. */
typedef enum IrDerived {
    IR_DERIVED_FROM_NONE,
    IR_DERIVED_FROM_FIRST,
    IR_DERIVED_FROM_ANY /* but a select's condition */
} IrDerived;

typedef IrDerived IrDerivationRule(const IrFunction *function, IrRef ref, const void *context);

/* The same walk, by any rule. */
IrDerivation ir_derive(const IrFunction *function, IrRef ref, IrDerivationRule *rule,
                       const void *context, Arena *arena);

/* Whether the value, if it is in a block, is a store or an atomic operation on device memory. */
bool ir_writes_device(const IrFunction *function, IrRef ref);

/* IrProvenance.uses alone. */
uint8_t *ir_parameter_uses(const IrModule *module, Arena *arena);

typedef struct IrProvenance {
    const IrModule *module;
    uint8_t *uses; /* a set of IrUse for each parameter, then one for all other memory */
    /* Sets with a bit for each of those. */
    uint32_t words;
    uint64_t **arguments, **results, **values; /* by function: a set for each */
} IrProvenance;

/* Follows pointers to device memory through phis, selects and calls. It knows the values that there
 * are now. */
IrProvenance ir_provenance(const IrModule *module, Arena *arena);

/* For a launch whose parameters may overlap: gives each the uses of them all. */
void ir_share_uses(IrProvenance *provenance);

/* The first parameter from `from` on that the pointer may come from; else IR_NO_ROOT. */
uint32_t ir_next_source(const IrProvenance *provenance, const IrFunction *function, IrRef pointer,
                        uint32_t from);

#define IR_EACH_SOURCE(provenance, function, pointer, parameter)                \
    for (uint32_t parameter = ir_next_source(provenance, function, pointer, 0); \
         (parameter) != IR_NO_ROOT;                                             \
         (parameter) = ir_next_source(provenance, function, pointer, (parameter) + 1))

/* The one parameter that it may come from; else IR_NO_ROOT. */
uint32_t ir_sole_source(const IrProvenance *provenance, const IrFunction *function, IrRef pointer);

/* The uses of all the memory that it may point to. */
unsigned ir_uses_at(const IrProvenance *provenance, const IrFunction *function, IrRef pointer);

/* Whether it points to device memory that the kernel never writes. */
static inline bool ir_is_read_only(const IrProvenance *provenance, const IrFunction *function,
                                   IrRef pointer)
{
    return ir_type_of(function, pointer) == IR_POINTER &&
           !(ir_uses_at(provenance, function, pointer) & (IR_USE_STORE | IR_USE_ATOMIC));
}

/* Whether a value depends on its operands alone, as a load of such memory does. */
static inline bool ir_acts_pure(const IrProvenance *provenance, const IrFunction *function,
                                IrRef ref)
{
    return ir_value(function, ref)->op == IR_LOAD
               ? ir_is_read_only(provenance, function, ir_operand(function, ref, 0))
               : ir_has(function, ref, IR_PURE);
}

#endif
