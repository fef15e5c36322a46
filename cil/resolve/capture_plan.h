/* Builds the capture plan as the kernel asks for things. Until the end an input is a CAPTURE
 * value, so that those which fold away never become parameters. */
#ifndef CILGPU_CIL_RESOLVE_CAPTURE_PLAN_H
#define CILGPU_CIL_RESOLVE_CAPTURE_PLAN_H

#include "cil/compiler.h"

/* Adding a source moves the others. */
static inline CilSource *cil_source(const Compiler *compiler, uint32_t source)
{
    return &compiler->plan->sources.items[source];
}

uint32_t cil_root_source(Compiler *compiler);
uint32_t cil_static_source(Compiler *compiler, const Field *field);
uint32_t cil_linked_source(Compiler *compiler, const Type *type);

/* The same in each import of a kernel. */
uint64_t cil_hash_route(const Compiler *compiler, uint32_t number);

/* `child` gives the kind, the parent and that kind's details; its name is added to the parent's. */
uint32_t cil_child_source(Compiler *compiler, CilSource child);

/* Specialises the kernel on the source's cases. False where there is no observer. */
bool cil_observe(Compiler *compiler, uint32_t source);

/* Whether a collection adapter might replace the method, and then by what; NULL if by nothing. */
bool cil_may_adapt(const Compiler *compiler, const Method *method);
Method *cil_adapted_accessor(Compiler *compiler, CilTypeId declared, CilTypeId exact,
                             const Method *method);

/* The source itself if the mask has all its cases. */
uint32_t cil_narrow_source(Compiler *compiler, uint32_t source, uint32_t case_mask);

/* An object value. `index` is used only for a `many` source. */
IrRef cil_instance(Compiler *compiler, uint32_t source, IrRef index);

/* The instance of a child that belongs to its parent's instance at `index`. Elements also take a
 * position in that array. */
IrRef cil_child_instance(Compiler *compiler, uint32_t child, IrRef index, IrRef position);

/* The class of its instances: the one that they were all seen to have, or else as declared. */
Type *cil_class_of(Compiler *compiler, uint32_t number);

/* The number of an input of rows, which that of their offsets follows. */
uint32_t cil_rows_input(Compiler *compiler, CilInput route, const char *subject);
IrRef cil_input_value(Compiler *compiler, uint32_t input);

/* An i64 that is the same for all instances. */
IrRef cil_scalar_input(Compiler *compiler, CilInput route, const char *subject);

/* What the route gives for that instance: a scalar of `type`, or a pointer. */
IrRef cil_read_input(Compiler *compiler, CilInput route, IrType type, IrRef index,
                     const char *field_name);

/* The bytes must live as long as the module. */
IrRef cil_constant_data(Compiler *compiler, const void *bytes, uint32_t size_bytes);

/* A pointer to the address in a captured field; without one, to address 0 of a buffer of its own.
 */
IrRef cil_native_memory(Compiler *compiler, const Input *field);

/* The same pointer again, from the input that it is into. */
IrRef cil_native_start(Compiler *compiler, uint32_t buffer);

/* Turns the inputs still in use into the module's parameters and the plan's inputs. */
bool cil_finish_plan(Compiler *compiler);

/* Whether it is reached from one of the framework's statics. */
bool cil_is_framework_source(Compiler *compiler, uint32_t source);

#endif
