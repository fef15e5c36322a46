/* The operations of a class of IR_OPS, for tests that go through them or choose among them. */
#ifndef CILGPU_TESTS_OP_CLASSES_H
#define CILGPU_TESTS_OP_CLASSES_H

#include "ir/ops.h"

typedef struct OpList {
    IrOp items[IR_OP_COUNT];
    uint32_t count;
} OpList;

/* Those that have all the flags of `with` and none of `without`. */
static inline OpList ops_of(unsigned with, unsigned without)
{
    OpList list = {0};
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if ((ir_op_info[op].flags & (with | without)) == with)
            list.items[list.count++] = op;
    return list;
}

/* `below(generator, count)` makes the choice. */
#define CHOOSE_OP(below, generator, with, without) \
    (ops_of(with, without).items[below(generator, ops_of(with, without).count)])

#endif
