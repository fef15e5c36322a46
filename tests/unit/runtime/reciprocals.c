/* Division by a value that the whole launch shares, beside the IR's own arithmetic. */
#include "ir/evaluate.h"
#include "runtime/kernel/program.h"
#include "tests/unit/runtime/rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 400, EDGES = 6 * 64 };

/* Powers of two of both signs and their neighbours, and then random numbers of every length. */
static int64_t sample(IrType type, uint32_t index, unsigned *seed)
{
    uint64_t bits = ((uint64_t)1 << (index / 6 % ir_width(type))) + (index % 3) - 1;
    if (index >= EDGES) {
        for (int part = 0; part < 3; part++)
            bits = (bits << 24U) ^ (uint64_t)rand_r(seed);
        bits = (bits & ir_mask(type)) >> ((unsigned)rand_r(seed) % ir_width(type));
    }
    return ir_cut_to_type(type, index % 2 ? -bits : bits);
}

/* Divides by `a + b`, in cells of eight bytes. */
static void load_division(IrOp op, IrType type)
{
    char text[DIAG_PATH_BYTES];
    const char *name = ir_type_info[type].text;
    (void)snprintf(text, sizeof text,
                   "module \"division\" i32\nparameter $x buffer\nparameter $y buffer\n"
                   "parameter $a scalar %s\nparameter $b scalar %s\nfunction @kernel {\n"
                   "%%x:ptr = element[8] $x, iteration\n%%y:ptr = element[8] $y, iteration\n"
                   "%%above:%s = load[8] %%x\n%%below:%s = add $a, $b\n"
                   "%%result:%s = %s %%above, %%below\nstore[8] %%y, %%result\nreturn\n}\n",
                   name, name, name, name, name, ir_op_info[op].text);
    rig_load(text);
}

static void expect_division(IrOp op, IrType type, int64_t divisor, unsigned *seed)
{
    int64_t x[COUNT];
    int64_t y[COUNT] = {0};
    int64_t expected[COUNT];
    for (uint32_t index = 0; index < COUNT; index++) {
        x[index] = sample(type, index, seed);
        /* The least integer over -1 has no result. */
        while (!ir_evaluate(op, type, 0, type, (int64_t[]){x[index], divisor, 0}, &expected[index]))
            x[index]++;
    }
    rig_run((RuntimeArgument[]){{.storage = {x, sizeof x}},
                                {.storage = {y, sizeof y}},
                                scalar(ir_cut_to_type(type, (uint64_t)divisor - 5)),
                                scalar(5)},
            0, COUNT);
    uint32_t index = 0;
    while (index < COUNT && ir_cut_to_type(type, (uint64_t)y[index]) == expected[index])
        index++;
    cr_assert_eq(index, COUNT, "%s of %ld by %ld", ir_op_info[op].text, x[index], divisor);
}

static void multiplying_gives_every_quotient_and_remainder(void)
{
    unsigned seed = 1;
    for (IrType type = IR_I32; type <= IR_I64; type++) {
        for (IrOp op = 0; op < IR_OP_COUNT; op++) {
            if (!ir_op_has(op, IR_DIVISION))
                continue;
            load_division(op, type);
            for (uint32_t index = 0; index < EDGES + 100; index++) {
                int64_t divisor = sample(type, index, &seed);
                if (divisor)
                    expect_division(op, type, divisor, &seed);
            }
            cr_assert_eq(rig.program->divisors.count, 1);
        }
    }
}
ON_TARGET(reciprocals, multiplying_gives_every_quotient_and_remainder, opencl, ON_OPENCL_COPYING)
ON_TARGET(reciprocals, multiplying_gives_every_quotient_and_remainder, cuda, ON_CUDA)
ON_TARGET(reciprocals, multiplying_gives_every_quotient_and_remainder, cuda_simulated, ON_SIMULATOR)
