/* Giving creations their memory, and answering the importer's questions about them. */
#include "cil/allocate/allocate.h"
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"
#include "cil/resolve/capture_plan.h"
#include "ir/support/sizes.h"

#include <string.h>

static IrRef wide(Compiler *compiler, int64_t value)
{
    return ir_constant(compiler->builder.function, IR_I64, value);
}

static bool has_fixed_size(const Compiler *compiler, IrRef size, int64_t *size_bytes)
{
    return ir_is_constant(compiler->builder.function, size, size_bytes) &&
           (uint64_t)*size_bytes <= CIL_ARRAY_LIMIT_BYTES;
}

void cil_provide(Compiler *compiler, IrRef slot, IrRef size, uint32_t number)
{
    int64_t size_bytes = 0;
    if (has_fixed_size(compiler, size, &size_bytes)) {
        ir_value(compiler->builder.function, slot)->immediate = size_bytes ? size_bytes : 1;
        cil_clear(compiler, slot);
    } else {
        ir_emit(&compiler->builder, IR_RESERVE, IR_VOID, number, 3,
                (IrRef[]){slot, wide(compiler, 0), size});
    }
}

bool cil_resolve_reservation(Compiler *compiler, IrRef ref)
{
    IrFunction *function = compiler->builder.function;
    int64_t size_bytes = 0;
    if (!has_fixed_size(compiler, ir_operand(function, ref, 2), &size_bytes))
        return false;
    cil_provide(compiler, ir_operand(function, ref, 0), ir_operand(function, ref, 2), 0);
    ir_remove(function, ref);
    return true;
}

/* `operands` has the extents, and gets the pointer. */
static IrRef allocate(Compiler *compiler, Creation creation, IrRef size, uint32_t stride_bytes,
                      uint32_t rank, IrRef *operands)
{
    IrRef slot = ir_slot(compiler->builder.function, IR_SLOT_ALIGNMENT);
    creation.rank = rank;
    if (!cil_is_pooled(compiler, compiler->builder.site)) {
        cil_provide(compiler, slot, size, compiler->variable_slot_count++);
        operands[CREATION_POINTER] = slot;
        return cil_create(compiler, creation, CREATION_EXTENTS + rank, operands);
    }
    Pool *pool = creation.pool = ARENA_NEW(&compiler->arena, Pool, 1);
    pool->slot = slot;
    pool->unit_bytes = stride_bytes;
    while (pool->unit_bytes % IR_SLOT_ALIGNMENT)
        pool->unit_bytes *= 2;

    IrRef *inputs = ARENA_NEW(&compiler->arena, IrRef, 2 + rank);
    inputs[0] = slot;
    inputs[1] = size;
    memcpy(inputs + 2, operands + CREATION_EXTENTS, rank * sizeof *inputs);
    LIST_PUSH(&compiler->arena, compiler->creations,
              (Creation){.kind = CREATION_PLACE, .rank = rank, .pool = pool});
    operands[CREATION_POINTER] = pool->place = ir_emit(
        &compiler->builder, IR_NEW, IR_POINTER, compiler->creations.count - 1, 2 + rank, inputs);
    return cil_create(compiler, creation, CREATION_EXTENTS + rank, operands);
}

IrRef cil_allocate(Compiler *compiler, Creation creation, uint32_t size_bytes)
{
    uint32_t padded_bytes = (uint32_t)size_round_up(size_max(size_bytes, 1), IR_SLOT_ALIGNMENT);
    return allocate(compiler, creation, wide(compiler, size_bytes), padded_bytes, 0, (IrRef[1]){0});
}

IrRef cil_allocate_array(Compiler *compiler, Type *element, const IrRef *extents, uint32_t rank)
{
    return cil_create(compiler, (Creation){.kind = CREATION_UNSIZED, .type = element, .rank = rank},
                      rank, extents);
}

IrRef cil_own_empty_array(Compiler *compiler, const Type *type)
{
    const Method *method = compiler->frame ? compiler->frame->method : NULL;
    if (!method || !type->info.is_vector ||
        !cil_starts_with(method->owner->info.name, "System.Collections.Generic.") ||
        (strcmp(method->info.name, ".ctor") != 0 && strcmp(method->info.name, "set_Capacity") != 0))
        return IR_NONE;
    IrRef length = cil_int32(compiler, 0);
    return cil_allocate_array(compiler, cil_type(compiler, type->info.element), &length, 1);
}

bool cil_resolve_creation(Resolver *resolver, IrRef ref)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    Creation creation = *cil_as_creation(compiler, ref);
    if (creation.kind != CREATION_UNSIZED)
        return false;

    /* The count stops just past the limit, so that it cannot wrap. */
    IrRef *operands = ARENA_NEW(resolver->arena, IrRef, CREATION_EXTENTS + creation.rank);
    IrRef count = wide(compiler, 1);
    for (uint32_t k = 0; k < creation.rank; k++) {
        IrRef extent = ir_operand(builder->function, ref, k);
        cil_check(compiler, ir_with_constant(builder, IR_ULE, extent, INT32_MAX), FAULT_OVERFLOW);
        operands[CREATION_EXTENTS + k] = extent = ir_resize(builder, extent, IR_I32, true);
        count = ir_binary(builder, IR_MUL, count, ir_resize(builder, extent, IR_I64, true));
        if (k)
            count = ir_with_constant(builder, IR_SMIN, count, CIL_ARRAY_LIMIT_BYTES + 1);
    }
    uint32_t stride_bytes = cil_stride(creation.type);
    IrRef size = ir_with_constant(builder, IR_MUL, count, stride_bytes);
    int64_t size_bytes = 0;
    if (ir_is_constant(builder->function, size, &size_bytes) && size_bytes > CIL_ARRAY_LIMIT_BYTES)
        cil_refuse(compiler, DIAG_LIMIT, "allocate an array of more than %d MiB",
                   CIL_ARRAY_LIMIT_BYTES >> 20);
    creation.kind = CREATION_ARRAY;
    ir_replace(builder->function, ref,
               allocate(compiler, creation, size, stride_bytes, creation.rank, operands));
    return true;
}

static bool has_one_address(const Creation *creation)
{
    return !creation->pool && creation->kind != CREATION_ELEMENT;
}

/* A choice among slots lets them be promoted, and a pointer that travels with the reference does
 * not. */
static IrRef pointer_of(Resolver *resolver, IrRef object, Origin origin)
{
    const Origins *origins = cil_origins(resolver, object);
    for (uint32_t k = 0; k < origins->list.count; k++) {
        IrRef other = origins->list.items[k].creation;
        if (other && !has_one_address(cil_as_creation(resolver->compiler, other)))
            return cil_creation_operand(resolver, object, CREATION_POINTER);
    }
    return ir_operand(resolver->compiler->builder.function, origin.creation, CREATION_POINTER);
}

IrRef cil_narrow_creation(Resolver *resolver, IrRef object, Origin origin)
{
    Compiler *compiler = resolver->compiler;
    IrValue made = *ir_value(compiler->builder.function, origin.creation);
    if (object == origin.creation)
        return object;
    IrRef *operands = ARENA_NEW(resolver->arena, IrRef, made.operand_count);
    operands[CREATION_POINTER] =
        has_one_address(cil_as_creation(compiler, origin.creation))
            ? ir_operand(compiler->builder.function, origin.creation, CREATION_POINTER)
            : cil_origin_pointer(resolver, object, origin);
    for (uint32_t k = CREATION_EXTENTS; k < made.operand_count; k++)
        operands[k] = cil_creation_operand(resolver, object, k);
    return ir_emit(&compiler->builder, IR_NEW, IR_OBJECT, made.immediate, made.operand_count,
                   operands);
}

Type *cil_type_of_creation(Compiler *compiler, const Creation *creation)
{
    if (creation->kind != CREATION_ARRAY && creation->kind != CREATION_UNSIZED)
        return creation->type;
    Type *type = ARENA_NEW(&compiler->arena, Type, 1);
    *type = *cil_type_of_kind(compiler, CIL_CLASS);
    type->info = (CilTypeInfo){.name = "System.Array",
                               .kind = CIL_ARRAY,
                               .is_vector = creation->rank == 1,
                               .rank = creation->rank,
                               .size_bytes = type->info.size_bytes,
                               .element = creation->type->id};
    return type;
}

static bool is_named(const Type *type, const char *name)
{
    return !strcmp(type->info.name, name);
}

/* Arrays of one element type may pass for those of another, which only the host could say. */
static bool is_array_instance(Compiler *compiler, const Creation *array, const Type *type)
{
    if (is_named(type, "System.Object") || is_named(type, "System.Array"))
        return true;
    bool is_array = type->info.kind == CIL_ARRAY;
    bool is_sequence = !type->info.base && type->info.argument_count == 1 &&
                       cil_starts_with(type->info.name, "System.Collections.Generic.I");
    if (is_array ? type->info.rank != array->rank || type->info.is_vector != (array->rank == 1)
                 : type->info.base || !cil_is_framework(type) ||
                       cil_starts_with(type->info.name, "System.Linq."))
        return false;
    if (is_array && type->info.element == array->type->id)
        return true;
    static const char *const interfaces[] = {"IEnumerable`1", "ICollection`1", "IList`1",
                                             "IReadOnlyCollection`1", "IReadOnlyList`1"};
    for (size_t k = 0; is_sequence && k < sizeof interfaces / sizeof *interfaces; k++)
        if (!strcmp(strrchr(type->info.name, '.') + 1, interfaces[k]) &&
            type->info.arguments[0] == array->type->id)
            return array->rank == 1;
    if (is_array && cil_type(compiler, type->info.element)->ir_type != array->type->ir_type)
        return false;
    cil_refuse(compiler, DIAG_REFERENCE, "test whether an array of %s that it made is a %s",
               cil_type_name(compiler, array->type), cil_type_name(compiler, type));
}

static bool is_instance(Compiler *compiler, const Creation *creation, const Type *type)
{
    if (creation->kind == CREATION_ARRAY)
        return is_array_instance(compiler, creation, type);
    return compiler->host->is_instance(creation->type->id, type->id);
}

/* Each store would need a test of its value's class. */
static void refuse_covariance(Compiler *compiler, const Type *element, const Type *used)
{
    if (cil_is_reference(element) && used->id && used != element)
        cil_refuse(compiler, DIAG_REFERENCE, "use an array of %s that it made as one of %s",
                   cil_type_name(compiler, element), cil_type_name(compiler, used));
}

static IrRef element_of(Resolver *resolver, Member member, IrRef object, Origin origin, IrRef index)
{
    Compiler *compiler = resolver->compiler;
    Type *element = cil_as_creation(compiler, origin.creation)->type;
    refuse_covariance(compiler, element, member.type);
    IrRef pointer = ir_element(&compiler->builder, pointer_of(resolver, object, origin), index,
                               cil_stride(element));
    return cil_create(compiler, (Creation){.kind = CREATION_ELEMENT, .type = element}, 1, &pointer);
}

static IrRef query_creation(Resolver *resolver, Member member, IrRef object, Origin origin)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    Creation creation = *cil_as_creation(compiler, origin.creation);
    const Literal *literal = creation.literal;
    switch (member.query) {
    case CIL_QUERY_IDENTITY:
        if (!creation.pool)
            return wide(compiler, origin.tag);
        return ir_binary(builder, IR_SUB, wide(compiler, 0),
                         cil_private_address(compiler, pointer_of(resolver, object, origin)));
    case CIL_QUERY_LENGTH: {
        IrRef length = cil_int32(compiler, literal ? literal->length : 1);
        for (uint32_t k = 0; k < creation.rank; k++)
            length = ir_binary(builder, IR_MUL, length,
                               cil_creation_operand(resolver, object, CREATION_EXTENTS + k));
        return length;
    }
    case CIL_QUERY_EXTENT:
        return member.number < creation.rank
                   ? cil_creation_operand(resolver, object, CREATION_EXTENTS + member.number)
                   : cil_int32(compiler, 0);
    case CIL_QUERY_DATA:
        if (literal)
            return cil_constant_data(compiler, literal->characters,
                                     (literal->length + 1) * (uint32_t)sizeof *literal->characters);
        if (creation.kind != CREATION_ARRAY)
            cil_refuse(compiler, DIAG_REFERENCE, "use an object that it made as an array");
        refuse_covariance(compiler, creation.type, member.type);
        return pointer_of(resolver, object, origin);
    default:
        return cil_int32(compiler, 0);
    }
}

IrRef cil_ask_creation(Resolver *resolver, Member member, IrRef object, Origin origin, IrRef index)
{
    Compiler *compiler = resolver->compiler;
    Creation creation = *cil_as_creation(compiler, origin.creation);
    bool has_fields = creation.kind == CREATION_OBJECT || creation.kind == CREATION_ELEMENT;
    if (member.kind == MEMBER_ADDRESS && has_fields)
        return ir_offset(&compiler->builder, pointer_of(resolver, object, origin),
                         member.offset_bytes);
    if (member.kind == MEMBER_RENTED)
        return cil_int32(compiler, creation.is_rented);
    if (member.kind == MEMBER_ELEMENT && creation.kind == CREATION_ARRAY)
        return element_of(resolver, member, object, origin, index);
    if ((member.kind == MEMBER_CAST || member.kind == MEMBER_ASSUMED) && !creation.literal) {
        if (is_instance(compiler, &creation, member.type))
            return cil_narrow_creation(resolver, object, origin);
        if (member.kind == MEMBER_CAST)
            return ir_constant(compiler->builder.function, IR_OBJECT, 0);
    }
    if (member.kind != MEMBER_QUERY || (creation.literal && member.query == CIL_QUERY_IDENTITY &&
                                        member.number != CIL_IDENTITY_HINT))
        cil_refuse(compiler, DIAG_REFERENCE,
                   "use an array, string or lambda of its own as an object");
    return query_creation(resolver, member, object, origin);
}
