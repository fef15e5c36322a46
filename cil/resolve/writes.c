#include "cil/resolve/writes.h"

#include "cil/metadata/names.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "ir/analysis/provenance.h"

Place cil_place_of(Compiler *compiler, Member address)
{
    Place place = {address.type->id, address.offset_bytes, cil_stride(address.type)};
    if (address.field) {
        const Field *field = cil_field(compiler, address.field);
        place.holder = field->info.is_static ? (const void *)field->id : field->owner->id;
    }
    return place;
}

static bool is_among(const Place *places, uint32_t count, Place place)
{
    for (const Place *other = places; other < places + count; other++)
        if (other->holder == place.holder &&
            other->offset_bytes < place.offset_bytes + place.size_bytes &&
            place.offset_bytes < other->offset_bytes + other->size_bytes)
            return true;
    return false;
}

bool cil_is_written(const Compiler *compiler, Place place)
{
    return is_among(compiler->writes->places.items, compiler->writes->settled_count, place);
}

/* The framework's collections and generators keep their own state, and the shim's objects and
 * detached fields are copies. */
static Permission permission_of(Compiler *compiler, Member address, uint32_t source)
{
    const Field *field = address.field ? cil_field(compiler, address.field) : NULL;
    if (!field)
        return cil_source(compiler, source)->kind == CIL_SOURCE_DETACHED ? MAY_READ : MAY_WRITE;
    if (cil_is_framework(field->owner) || cil_starts_with(field->owner->info.name, "ParallelGpu."))
        return MAY_READ;
    return field->info.is_static || cil_is_closure(field->owner) ? MAY_UPDATE_ATOMICALLY
                                                                 : MAY_WRITE;
}

/* A cast and a virtual call narrow a source. Undoing that keeps an inherited field in one
 * parameter, where the race check can compare its accesses. */
static uint32_t widest_holder(Compiler *compiler, Member address, uint32_t source)
{
    while (address.field && cil_source(compiler, source)->kind == CIL_SOURCE_CASES) {
        uint32_t parent = cil_source(compiler, source)->parent;
        const CilSource *whole = cil_source(compiler, parent);
        CilTypeId owner = cil_field(compiler, address.field)->owner->id;
        for (uint32_t k = 0; k < whole->case_count; k++)
            if (!compiler->host->is_instance(whole->cases[k].type, owner))
                return source;
        source = parent;
    }
    return source;
}

/* The structs of one array lie side by side, so they are one buffer and need no rows. */
static bool is_in_one_array(const Compiler *compiler, uint32_t source)
{
    const CilSource *elements = cil_source(compiler, source);
    return elements->kind == CIL_SOURCE_ELEMENTS && !cil_source(compiler, elements->parent)->many;
}

IrRef cil_capture_address(Compiler *compiler, Member address, uint32_t source, IrRef index)
{
    Place place = cil_place_of(compiler, address);
    CilInput route = {.query = CIL_QUERY_BYTES,
                      .source = source,
                      .offset_bytes = place.offset_bytes,
                      .size_bytes = place.size_bytes,
                      .is_written = cil_is_written(compiler, place)};
    if (route.is_written && is_in_one_array(compiler, source)) {
        CilInput array = {.query = CIL_QUERY_DATA,
                          .source = cil_source(compiler, source)->parent,
                          .element_bytes = place.size_bytes};
        CilInput first = {.query = CIL_QUERY_FIRST_ELEMENT, .source = array.source};
        if (!cil_follows(compiler))
            index = ir_binary(&compiler->builder, IR_SUB, index,
                              cil_read_input(compiler, first, IR_I32, IR_NONE, NULL));
        return ir_element(&compiler->builder,
                          cil_read_input(compiler, array, IR_POINTER, IR_NONE, NULL), index,
                          place.size_bytes);
    }
    if (route.is_written)
        route.source = widest_holder(compiler, address, source);
    IrRef pointer = cil_read_input(compiler, route, IR_POINTER, index, address.name);
    const IrFunction *function = compiler->builder.function;
    Input *input =
        &compiler->inputs.items[ir_value(function, ir_base(function, pointer))->immediate];
    input->holder = place.holder;
    input->permission = permission_of(compiler, address, source);

    /* The race check cannot tell which iterations reach the same linked object. */
    if (route.is_written && input->permission == MAY_WRITE &&
        cil_linked_above(compiler->plan, source))
        input->permission = MAY_UPDATE_ATOMICALLY;
    return pointer;
}

void cil_note_write(Compiler *compiler, uint32_t number, bool is_atomic)
{
    const Input *input = &compiler->inputs.items[number];
    if (input->permission < (is_atomic ? MAY_UPDATE_ATOMICALLY : MAY_WRITE)) {
        if (input->permission == MAY_UPDATE_ATOMICALLY &&
            cil_linked_above(compiler->plan, input->route.source))
            cil_refuse(compiler, DIAG_CAPTURE_WRITE,
                       "write to %s, which it reaches by following links", input->subject);
        bool is_static = input->route.query == CIL_QUERY_BYTES &&
                         cil_source(compiler, input->route.source)->kind == CIL_SOURCE_STATIC;
        cil_refuse(compiler, DIAG_CAPTURE_WRITE, "write to the %s %s",
                   is_static ? "static field" : "captured variable", input->subject);
    }

    Writes *writes = compiler->writes;
    Place place = {input->holder, input->route.offset_bytes, input->route.size_bytes};
    if (!is_among(writes->places.items, writes->places.count, place))
        LIST_PUSH(&writes->arena, writes->places, place);
}
