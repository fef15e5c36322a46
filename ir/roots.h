/* Which kernel parameter an address comes from, and what the kernel does with each. */
#ifndef CILGPU_IR_ROOTS_H
#define CILGPU_IR_ROOTS_H

#include "ir/ir.h"

#define IR_NO_ROOT UINT32_MAX

enum IrUse {
    IR_USE_LOAD = 1,
    IR_USE_STORE = 2,
    IR_USE_ATOMIC = 4,
    IR_USE_UNKNOWN = 8 /* the pointer goes where it is not followed: a phi, a select or a call */
};

/* The parameter that `pointer` is an offset from, or IR_NO_ROOT. */
uint32_t ir_root(const IrFunction *function, IrRef pointer);

/* Whether the value, if it is in a block, is a store or an atomic operation on device memory. */
bool ir_writes_device(const IrFunction *function, IrRef ref);

/* By value: whether it is an operand of another. */
bool *ir_find_used(const IrFunction *function, Arena *arena);

/* A set of IrUse for each parameter. */
uint8_t *ir_parameter_uses(const IrModule *module, Arena *arena);

/* The device memory that a kernel writes, taking its parameters for distinct. */
typedef struct IrWrites {
    const uint8_t *uses;
    bool untraced; /* through a pointer with no root, so to any parameter that escapes */
    bool escaping; /* to a parameter that a pointer with no root may reach */
} IrWrites;

IrWrites ir_find_writes(const IrModule *module, Arena *arena);

/* Unless they are `distinct`, the parameters may overlap, and each has the uses of them all. */
IrWrites ir_find_writes_of_launch(const IrModule *module, bool distinct, Arena *arena);

bool ir_may_be_written(const IrWrites *writes, const IrFunction *function, IrRef pointer);

#endif
