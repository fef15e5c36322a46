/* Methods that are not imported from their IL: those that have none, those whose IL needs the
 * runtime, and a few that would say less about a fault or run slower. */
#ifndef CILGPU_CIL_INTRINSICS_INTRINSICS_H
#define CILGPU_CIL_INTRINSICS_INTRINSICS_H

#include "cil/import/operand.h"

typedef struct IntrinsicCall {
    Method *method;
    const Operand *arguments; /* `this` first */
    int detail;               /* the row's */
    Operand result;           /* void unless it is set */
} IntrinsicCall;

/* Returns false, having built nothing, to leave an overload to its IL. */
typedef bool IntrinsicImporter(Compiler *compiler, IntrinsicCall *call);

enum { ANY_ARITY = -1 };

/* A name that ends in '*' is a prefix. A method's name leaves out an explicit interface. */
typedef struct Intrinsic {
    const char *type, *method;
    int arity; /* with `this` */
    IntrinsicImporter *import;
    int detail;
} Intrinsic;

/* Each ends with a row whose type is NULL. The first row that matches and accepts is used. */
extern const Intrinsic cil_math_intrinsics[];
extern const Intrinsic cil_memory_intrinsics[];
extern const Intrinsic cil_native_intrinsics[];
extern const Intrinsic cil_allocation_intrinsics[];
extern const Intrinsic cil_collection_intrinsics[];
extern const Intrinsic cil_block_intrinsics[];
extern const Intrinsic cil_search_intrinsics[];
extern const Intrinsic cil_atomic_intrinsics[];
extern const Intrinsic cil_group_intrinsics[];
extern const Intrinsic cil_vector_intrinsics[];
extern const Intrinsic cil_enum_intrinsics[];
extern const Intrinsic cil_substitute_intrinsics[];
extern const Intrinsic cil_runtime_intrinsics[];

bool cil_has_intrinsic(const Method *method);
bool cil_call_intrinsic(Compiler *compiler, Method *method, const Operand *arguments,
                        Operand *result);

/* An argument that is no struct, as its parameter's type has it in memory. */
IrRef cil_argument(Compiler *compiler, const IntrinsicCall *call, uint32_t position);

/* Sets the result from its form in memory, and returns true. */
bool cil_return(Compiler *compiler, IntrinsicCall *call, IrRef value);

/* The shim's C# that a kernel runs in place of the method, or NULL. */
Method *cil_find_substitute(Compiler *compiler, const Method *method);

/* A call through one of the collection interfaces that arrays implement. */
Operand cil_call_array_interface(Compiler *compiler, Method *method, const Operand *arguments);

/* CopyTo, whose arguments are two arrays of one dimension and an index. */
void cil_copy_array_to(Compiler *compiler, const Operand *arguments, Type *element);

/* A Span<T> or ReadOnlySpan<T>. */
Operand cil_make_span(Compiler *compiler, Type *type, IrRef pointer, IrRef length);

#endif
