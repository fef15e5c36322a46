/* The checks that the CLR makes, with its exceptions. */
#ifndef CILGPU_CIL_IMPORT_THROWS_FAULTS_H
#define CILGPU_CIL_IMPORT_THROWS_FAULTS_H

#include "cil/compiler.h"

typedef enum FaultKind {
    FAULT_INDEX,
    FAULT_LIST_INDEX,
    FAULT_DIMENSION,
    FAULT_NULL,
    FAULT_NULL_ON_PATH,
    FAULT_DISPOSED,
    FAULT_DIVIDE_BY_ZERO,
    FAULT_OVERFLOW,
    FAULT_NOT_FINITE,
    FAULT_CAST,
    FAULT_OTHER_CLASS,
    FAULT_SLICE,
    FAULT_UNMATCHED_SWITCH,
    FAULT_NULL_ARGUMENT,
    FAULT_NEGATIVE_ARGUMENT,
    FAULT_SHORT_ARRAY,
    FAULT_CLEARED_RANGE,
    FAULT_LOWER_BOUND,
    FAULT_NO_ROW,
    FAULT_ROW_LENGTH,
    FAULT_CHANGED_INDEX,
    FAULT_NOT_PRIMITIVE,
    FAULT_BYTE_INDEX,
    FAULT_NOT_RENTED,
    FAULT_NULL_POINTER,
    FAULT_ACCESS_VIOLATION,
    FAULT_SHORT_BLOCK,
    FAULT_LONG_BLOCK,
    FAULT_MISALIGNED,
    FAULT_ASSERTION,
    FAULT_DEFAULT_SEGMENT,
    FAULT_SEGMENT_END
} FaultKind;

void cil_check(Compiler *compiler, IrRef condition, FaultKind kind);
void cil_check_not_null(Compiler *compiler, IrRef object, FaultKind kind);

/* The exception names the framework's `parameter`. */
void cil_check_argument(Compiler *compiler, IrRef condition, FaultKind kind, const char *parameter);

/* The index is an i32 or an i64; it comes back as an i32. */
IrRef cil_check_index(Compiler *compiler, IrRef index, IrRef length, FaultKind kind);

/* These end the path. */
_Noreturn void cil_fault(Compiler *compiler, FaultKind kind);
_Noreturn void cil_raise(Compiler *compiler, IrFault fault);
_Noreturn void cil_raise_with(Compiler *compiler, IrFault fault, uint32_t count,
                              const IrRef *details);

/* Once captures are resolved: puts the names of collections into their faults. */
void cil_name_faults(Compiler *compiler, IrFunction *function);

#endif
