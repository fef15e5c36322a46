#include "cil/resolve/following.h"

#include "cil/import/throws/faults.h"
#include "cil/resolve/capture_plan.h"

#include <string.h>

static _Noreturn void give_up(Compiler *compiler, uint32_t source)
{
    cil_refuse(compiler, DIAG_REFERENCE, "follow %s in place", cil_source(compiler, source)->name);
}

static uint32_t without_cases(const Compiler *compiler, uint32_t source)
{
    while (cil_source(compiler, source)->kind == CIL_SOURCE_CASES)
        source = cil_source(compiler, source)->parent;
    return source;
}

static IrRef plus(Compiler *compiler, IrRef address, int64_t size_bytes)
{
    return ir_with_constant(&compiler->builder, IR_ADD, address, size_bytes);
}

static IrRef is_null(Compiler *compiler, IrRef address)
{
    return ir_with_constant(&compiler->builder, IR_EQ, address, 0);
}

static IrRef advance(Compiler *compiler, IrRef address, IrRef position, uint32_t stride_bytes)
{
    IrBuilder *builder = &compiler->builder;
    return ir_binary(builder, IR_ADD, address,
                     ir_with_constant(builder, IR_MUL, position, stride_bytes));
}

static bool is_outermost(const Compiler *compiler, const CilSource *elements)
{
    return elements->kind == CIL_SOURCE_ELEMENTS && !cil_source(compiler, elements->parent)->many;
}

static IrRef address_of(Compiler *compiler, uint32_t source, IrRef index)
{
    CilSource elements = *cil_source(compiler, source);
    if (!is_outermost(compiler, &elements))
        return index;
    CilInput route = {.query = CIL_QUERY_ELEMENTS, .source = elements.parent};
    return advance(compiler, cil_read_input(compiler, route, IR_I64, IR_NONE, NULL), index,
                   elements.element_bytes);
}

static uint32_t header_bytes(const Compiler *compiler, uint32_t source)
{
    bool is_element = cil_source(compiler, source)->kind == CIL_SOURCE_ELEMENTS;
    return is_element ? 0 : compiler->request->observer->layout->header_bytes;
}

/* The rows through which all that is never written is read. */
static uint32_t objects_of(Compiler *compiler, uint32_t source)
{
    source = without_cases(compiler, source);
    return cil_rows_input(compiler, (CilInput){.query = CIL_QUERY_BYTES, .source = source},
                          cil_source(compiler, source)->name);
}

/* Null reads as zeros, as it does in a table. Folding drops that after a check for null. */
static IrRef or_zeros(Compiler *compiler, IrRef address)
{
    IrRef zeros = cil_scalar_input(compiler, (CilInput){.query = CIL_QUERY_ZEROS}, "null");
    return ir_select(&compiler->builder, is_null(compiler, address), zeros, address);
}

static IrRef load_at(Compiler *compiler, uint32_t source, IrRef address, uint32_t offset_bytes,
                     IrType type)
{
    IrBuilder *builder = &compiler->builder;
    if (offset_bytes + ir_type_info[type].size_bytes > CIL_ZERO_BYTES)
        give_up(compiler, source);
    IrRef rows = cil_input_value(compiler, objects_of(compiler, source));
    return ir_load(builder, type,
                   ir_offset(builder, ir_element(builder, rows, address, 1), offset_bytes), 1);
}

static IrRef load(Compiler *compiler, uint32_t source, IrRef index, uint32_t offset_bytes,
                  IrType type)
{
    IrRef address = address_of(compiler, source, index);
    return load_at(compiler, source, address == index ? or_zeros(compiler, address) : address,
                   offset_bytes, type);
}

/* 0 unless its instances are arrays of several dimensions. */
static uint32_t rank_of(Compiler *compiler, uint32_t source)
{
    const Type *type = cil_class_of(compiler, source);
    return type && type->info.kind == CIL_ARRAY && type->info.rank > 1 ? type->info.rank : 0;
}

/* From the address of an array or a string to its length and its elements. */
static CilStorageLayout storage_layout(Compiler *compiler, uint32_t source)
{
    const CilObjectLayout *layout = compiler->request->observer->layout;
    const Type *type = cil_class_of(compiler, source);
    if (type && !strcmp(type->info.name, "System.String"))
        return layout->string;
    uint32_t rank = rank_of(compiler, source);
    if (!rank && !(type && type->info.is_vector))
        give_up(compiler, source);
    CilStorageLayout array = layout->vector;
    array.data_offset_bytes += layout->has_bounds_apart ? 0 : 2 * rank * sizeof(int32_t);
    return array;
}

static IrRef load_bound(Compiler *compiler, CilInput route, IrRef index)
{
    const CilObjectLayout *layout = compiler->request->observer->layout;
    uint32_t source = route.source, rank = rank_of(compiler, source);
    if (route.dimension >= rank)
        give_up(compiler, source);
    bool is_lower = route.query == CIL_QUERY_LOWER_BOUND;
    if (!layout->has_bounds_apart) {
        uint32_t place = (is_lower * rank) + route.dimension;
        return load(compiler, source, index,
                    layout->bounds_offset_bytes + (place * sizeof(int32_t)), IR_I32);
    }
    IrRef bounds = load(compiler, source, index, layout->bounds_offset_bytes, IR_I64);
    return load_at(compiler, source, or_zeros(compiler, bounds),
                   ((2 * route.dimension) + is_lower) * sizeof(int32_t), IR_I32);
}

/* The number of its case, or of them all if it has none. Null has the first. */
static IrRef find_case(Compiler *compiler, uint32_t source, IrRef index)
{
    IrBuilder *builder = &compiler->builder;
    uint32_t count = cil_source(compiler, source)->case_count;
    IrRef header = load(compiler, source, index, 0, IR_I64);
    IrRef found = cil_int32(compiler, count);
    for (uint32_t k = 0; k < count; k++) {
        CilCase known = cil_source(compiler, source)->cases[k];
        if (known.method || known.is_collectible)
            give_up(compiler, source);
        CilInput route = {.query = CIL_QUERY_CASE_HEADER, .source = source, .dimension = k};
        IrRef expected = cil_scalar_input(compiler, route, cil_source(compiler, source)->name);
        found = ir_select(builder, ir_binary(builder, IR_EQ, header, expected),
                          cil_int32(compiler, k), found);
    }
    return ir_select(builder, is_null(compiler, index), cil_int32(compiler, 0), found);
}

static IrRef point_into(Compiler *compiler, CilInput route, IrRef index, uint32_t offset_bytes,
                        const char *subject)
{
    IrRef address = plus(compiler, address_of(compiler, route.source, index), offset_bytes);
    route.source = without_cases(compiler, route.source);
    return ir_element(&compiler->builder,
                      cil_input_value(compiler, cil_rows_input(compiler, route, subject)), address,
                      1);
}

IrRef cil_follow_input(Compiler *compiler, CilInput route, IrType type, IrRef index,
                       const char *subject)
{
    uint32_t source = route.source;
    uint32_t field_offset_bytes = header_bytes(compiler, source) + route.offset_bytes;
    switch (route.query) {
    case CIL_QUERY_FIELD:
        return load(compiler, source, index, field_offset_bytes, type);
    case CIL_QUERY_BYTES:
        return point_into(compiler, route, index, field_offset_bytes, subject);
    case CIL_QUERY_IS_NULL:
        return ir_unary(&compiler->builder, IR_ZEXT, IR_I32,
                        is_null(compiler, address_of(compiler, source, index)));
    case CIL_QUERY_IDENTITY:
        return address_of(compiler, source, index);
    case CIL_QUERY_CASE:
        return find_case(compiler, source, index);
    case CIL_QUERY_LENGTH:
        return load(compiler, source, index, storage_layout(compiler, source).length_offset_bytes,
                    IR_I32);
    case CIL_QUERY_EXTENT:
    case CIL_QUERY_LOWER_BOUND:
        return load_bound(compiler, route, index);
    case CIL_QUERY_DATA:
        return point_into(compiler, route, index,
                          storage_layout(compiler, source).data_offset_bytes, subject);
    default:
        give_up(compiler, source);
    }
}

/* The race check tells rows apart by the lookups of their offsets, and an array of references is
 * such a table. */
static IrRef follow_reference(Compiler *compiler, uint32_t child, IrRef index)
{
    CilSource source = *cil_source(compiler, child);
    if (!cil_is_listed(compiler->plan, child))
        return load(compiler, source.parent, index,
                    header_bytes(compiler, source.parent) + source.offset_bytes, IR_I64);
    IrRef operands[] = {cil_input_value(compiler, objects_of(compiler, child) + 1),
                        ir_resize(&compiler->builder, index, IR_I32, true)};
    return ir_emit(&compiler->builder, IR_LOOKUP, IR_I64, 0, 2, operands);
}

static IrRef keep_cases(Compiler *compiler, CilSource narrowed, IrRef index)
{
    IrBuilder *builder = &compiler->builder;
    IrRef mask = ir_binary(builder, IR_LSHR, cil_int32(compiler, narrowed.case_mask),
                           find_case(compiler, narrowed.parent, index));
    IrRef is_other =
        ir_with_constant(builder, IR_EQ, ir_with_constant(builder, IR_AND, mask, 1), 0);
    return ir_select(builder, is_other, cil_idle_index(compiler), index);
}

IrRef cil_follow_child(Compiler *compiler, uint32_t child, IrRef index, IrRef position)
{
    CilSource source = *cil_source(compiler, child);
    if (source.kind == CIL_SOURCE_REFERENCE)
        return follow_reference(compiler, child, index);
    if (source.kind == CIL_SOURCE_CASES)
        return keep_cases(compiler, source, index);
    if (source.kind != CIL_SOURCE_ELEMENTS)
        give_up(compiler, child);
    IrBuilder *builder = &compiler->builder;
    position = ir_resize(builder, position, IR_I64, true);
    if (is_outermost(compiler, &source))
        return position;
    uint32_t offset_bytes = storage_layout(compiler, source.parent).data_offset_bytes;
    cil_source(compiler, child)->data_offset_bytes = offset_bytes;
    IrRef first = plus(compiler, index, offset_bytes);
    return ir_select(builder, is_null(compiler, index), index,
                     advance(compiler, first, position, source.element_bytes));
}

void cil_check_case(Resolver *resolver, IrRef object)
{
    Compiler *compiler = resolver->compiler;
    const Origins *origins = cil_origins(resolver, object);
    for (uint32_t k = 0; cil_follows(compiler) && k < origins->list.count; k++) {
        Origin origin = origins->list.items[k];
        if (origin.creation || !cil_source(compiler, origin.source)->many ||
            !cil_source(compiler, origin.source)->specialised)
            continue;
        IrBuilder *builder = &compiler->builder;
        IrRef index = cil_instance_index(resolver, object, origin);
        IrRef is_known = ir_with_constant(builder, IR_NE, find_case(compiler, origin.source, index),
                                          cil_source(compiler, origin.source)->case_count);
        cil_check(compiler, ir_binary(builder, IR_OR, is_known, is_null(compiler, index)),
                  FAULT_CAST);
    }
}
