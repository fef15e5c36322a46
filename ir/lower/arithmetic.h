/* Legalisation, for a device that lacks part of IEEE 754 or of the atomics; and constant powers. */
#ifndef CILGPU_IR_LOWER_ARITHMETIC_H
#define CILGPU_IR_LOWER_ARITHMETIC_H

#include "ir/ir.h"

/* Zero is a device that lacks nothing. */
typedef struct IrArithmetic {
    const char *device; /* its name, for messages */
    bool lacks_double;
    bool flushes_subnormals;    /* of floats, to zero */
    bool approximates_division; /* of floats, and their square roots */
    bool lacks_wide_atomics;    /* of 64 bits */
    bool lacks_fences;          /* that order accesses for the whole device */
} IrArithmetic;

/* Corrects what the device would round wrongly. Refuses, with
 * DIAG_DEVICE_FEATURE, what cannot give the host's results. Multiplies out small powers. */
bool ir_legalise_arithmetic(IrModule *module, const IrArithmetic *arithmetic, bool fast_math,
                            Diag *diag);

#endif
