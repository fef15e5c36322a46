/* Answers the importer's questions: from parameters for a capture, from private memory and
 * constants for a creation, and by a select where a reference may hold several. */
#include "cil/allocate/allocate.h"
#include "cil/metadata/names.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/links.h"
#include "cil/resolve/new_rows.h"
#include "cil/resolve/resolve.h"
#include "cil/resolve/writes.h"
#include "ir/analysis/provenance.h"

#include <string.h>

typedef struct Question {
    Member member;
    IrType type; /* of the answer */
    IrRef element_index;
} Question;

static IrRef null_object(Compiler *compiler)
{
    return ir_constant(compiler->builder.function, IR_OBJECT, 0);
}

static Type *declared_type(Compiler *compiler, uint32_t source)
{
    CilTypeId declared = cil_source(compiler, source)->declared;
    return declared ? cil_type(compiler, declared) : NULL;
}

static bool is_array(const Type *type)
{
    return type && type->info.kind == CIL_ARRAY;
}

/* Opcodes such as ldelem.i4 give only a kind; the array's class knows better. */
static Type *element_type(Compiler *compiler, uint32_t source, Type *used)
{
    const Type *array = declared_type(compiler, source);
    if (!is_array(array))
        array = cil_class_of(compiler, source);
    return is_array(array) ? cil_type(compiler, array->info.element) : used;
}

/* The size of a primitive element, or 0. .NET counts an enum as primitive, and Mono does not. */
static IrRef primitive_bytes(Compiler *compiler, const Type *element)
{
    bool is_primitive = element && cil_is_primitive(element->info.kind) &&
                        !(element->info.is_enum && compiler->host->is_mono);
    return cil_int32(compiler, is_primitive ? cil_stride(element) : 0);
}

static IrRef primitive_bytes_of_source(Compiler *compiler, uint32_t source)
{
    const Type *element = element_type(compiler, source, NULL);
    if (!element && cil_source(compiler, source)->case_count)
        cil_refuse(compiler, DIAG_REFERENCE,
                   "use the bytes of %s, which are arrays of several types",
                   cil_source(compiler, source)->name);
    return primitive_bytes(compiler, element);
}

static IrRef query_source(Compiler *compiler, Question question, uint32_t source, IrRef index)
{
    Member member = question.member;
    CilInput route = {.query = member.query,
                      .source = source,
                      .offset_bytes = member.offset_bytes,
                      .dimension = member.number};
    if (member.query == CIL_QUERY_IS_NULL && cil_source(compiler, source)->kind == CIL_SOURCE_ROOT)
        return cil_int32(compiler, 0);
    if (member.query == CIL_QUERY_DATA) {
        Type *element = element_type(compiler, source, member.type);
        if (cil_layout(compiler, element)->has_objects)
            cil_refuse(compiler, DIAG_REFERENCE, "make a span of values that hold references");
        route.element = cil_is_framework_source(compiler, source) ? NULL : element->id;
        route.element_bytes = cil_stride(element);

        /* The framework reads a string's terminator, as may code that pins the string. */
        const Type *holder = cil_class_of(compiler, source);
        if (holder && !strcmp(holder->info.name, "System.String"))
            route.size_bytes = sizeof(uint16_t);
    }
    return cil_read_input(compiler, route, question.type, index, member.name);
}

static IrRef element_of_source(Compiler *compiler, Question question, uint32_t source, IrRef index)
{
    const Type *element = element_type(compiler, source, question.member.type);
    CilSource elements = {.kind = CIL_SOURCE_ELEMENTS,
                          .parent = source,
                          .element_bytes = cil_stride(element),
                          .declared = element->id};
    return cil_child_instance(compiler, cil_child_source(compiler, elements), index,
                              question.element_index);
}

static bool is_surely_instance(Compiler *compiler, uint32_t source, const Type *type)
{
    CilTypeId declared = cil_source(compiler, source)->declared;
    return declared && compiler->host->is_instance(declared, type->id);
}

static IrRef cast_source(Compiler *compiler, const Type *type, uint32_t source, IrRef index)
{
    if (is_surely_instance(compiler, source, type))
        return cil_instance(compiler, source, index);
    uint32_t matches = 0;
    for (uint32_t k = 0; k < cil_source(compiler, source)->case_count; k++)
        matches |= (uint32_t)compiler->host->is_instance(
                       cil_source(compiler, source)->cases[k].type, type->id)
                   << k;
    if (!matches)
        return null_object(compiler);
    uint32_t narrowed = cil_narrow_source(compiler, source, matches);
    return narrowed == source ? cil_instance(compiler, source, index)
                              : cil_child_instance(compiler, narrowed, index, IR_NONE);
}

/* Whether the source is an array itself. Other sources stand for a variable that refers to one. */
static bool is_array_object(Compiler *compiler, uint32_t source)
{
    CilSourceKind kind = cil_source(compiler, source)->kind;
    return (kind == CIL_SOURCE_REFERENCE || kind == CIL_SOURCE_CASES) &&
           is_array(cil_class_of(compiler, source));
}

static IrRef unknown_route(Compiler *compiler)
{
    return ir_constant(compiler->builder.function, IR_I64, CIL_UNKNOWN_ROUTE);
}

/* A kernel that follows references is run again with tables when it faults. */
static IrRef route_to(Compiler *compiler, uint32_t source, IrRef index)
{
    if (cil_follows(compiler))
        return unknown_route(compiler);
    IrRef position =
        ir_resize(&compiler->builder, index ? index : cil_int32(compiler, 0), IR_I64, false);
    return ir_with_constant(&compiler->builder, IR_OR, position, ((int64_t)source + 1) << 32);
}

static IrRef ask_source(Compiler *compiler, Question question, uint32_t source, IrRef index)
{
    Member member = question.member;
    bool asks_field = member.kind == MEMBER_ADDRESS || member.kind == MEMBER_REFERENCE ||
                      member.kind == MEMBER_LINK ||
                      (member.kind == MEMBER_QUERY && member.query == CIL_QUERY_FIELD);
    if (asks_field && is_array_object(compiler, source))
        cil_refuse(compiler, DIAG_REFERENCE, "use the array %s as an object with fields",
                   cil_source(compiler, source)->name);
    CilSource child = {.parent = source, .offset_bytes = member.offset_bytes, .name = member.name};
    switch (member.kind) {
    case MEMBER_ADDRESS:
        return cil_capture_address(compiler, member, source, index);
    case MEMBER_REFERENCE:
    case MEMBER_LINK:
        child.kind = CIL_SOURCE_REFERENCE;
        child.declared = member.type->id ? member.type->id : cil_source(compiler, source)->declared;
        return (member.kind == MEMBER_LINK ? cil_link_index : cil_reference_instance)(
            compiler, cil_child_source(compiler, child), index);
    case MEMBER_NODE:
        return cil_node_index(compiler, member.type, source, index);
    case MEMBER_ADAPTED:
        child.kind = CIL_SOURCE_ADAPTED;
        child.adapted = member.type->id;
        break;
    case MEMBER_DETACHED:
        child.kind = CIL_SOURCE_DETACHED;
        child.field = member.field;
        child.declared = member.type->id;
        break;
    case MEMBER_ELEMENT:
        return element_of_source(compiler, question, source, index);
    case MEMBER_CAST:
    case MEMBER_ASSUMED:
        return cast_source(compiler, member.type, source, index);
    case MEMBER_RENTED:
        return cil_int32(compiler, false);
    case MEMBER_TYPE:
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "use the Type %s, which needs reflection",
                   cil_source(compiler, source)->name);
    case MEMBER_ROUTE:
        return route_to(compiler, source, index);
    case MEMBER_PRIMITIVE:
        return primitive_bytes_of_source(compiler, source);
    default:
        return query_source(compiler, question, source, index);
    }
    return cil_child_instance(compiler, cil_child_source(compiler, child), index, IR_NONE);
}

static IrRef ask_creation(Resolver *resolver, Question question, IrRef object, Origin origin)
{
    const Creation *creation = cil_as_creation(resolver->compiler, origin.creation);
    if (question.member.kind == MEMBER_PRIMITIVE)
        return primitive_bytes(resolver->compiler, creation->type);
    if (question.member.kind == MEMBER_TYPE && creation->literal && creation->type)
        return cil_type_number(resolver->compiler, creation->type);
    if (question.member.kind == MEMBER_ROUTE)
        return unknown_route(resolver->compiler);
    if (question.member.kind == MEMBER_NODE)
        cil_refuse(resolver->compiler, DIAG_REFERENCE,
                   "walk captured objects and its own in one loop");
    return cil_ask_creation(resolver, question.member, object, origin, question.element_index);
}

static IrRef ask(Resolver *resolver, Question question, IrRef object)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    const Origins *origins = cil_origins(resolver, object);
    bool asks_null =
        question.member.kind == MEMBER_QUERY && question.member.query == CIL_QUERY_IS_NULL;

    /* A pointer into null is never used, so it may be any of the others. */
    IrRef answer = IR_NONE;
    if (origins->may_be_null && (question.type != IR_POINTER || !origins->list.count))
        answer = ir_constant(builder->function, question.type, asks_null);
    for (uint32_t k = 0; k < origins->list.count; k++) {
        Origin origin = origins->list.items[k];
        IrRef own = origin.creation ? ask_creation(resolver, question, object, origin)
                                    : ask_source(compiler, question, origin.source,
                                                 cil_instance_index(resolver, object, origin));
        answer = answer
                     ? ir_select(builder, cil_holds_origin(resolver, object, origin), own, answer)
                     : own;
    }
    return answer ? answer : ir_constant(builder->function, question.type, 0);
}

static bool needs_class(Compiler *compiler, Member member, uint32_t source)
{
    if (member.kind == MEMBER_CAST || member.kind == MEMBER_ASSUMED)
        return !is_surely_instance(compiler, source, member.type);
    bool asks_data = member.kind == MEMBER_QUERY && member.query == CIL_QUERY_DATA;
    const Type *declared = declared_type(compiler, source);
    if (asks_data)
        return declared && !strcmp(declared->info.name, "System.Array");
    return member.kind == MEMBER_PRIMITIVE && !is_array(declared);
}

static bool observe_classes(Resolver *resolver, IrRef object, Member member)
{
    Compiler *compiler = resolver->compiler;
    const Origins *origins = cil_origins(resolver, object);
    bool has_observed = false;
    for (uint32_t k = 0; k < origins->list.count; k++) {
        Origin origin = origins->list.items[k];
        if (origin.creation || !needs_class(compiler, member, origin.source))
            continue;
        if (!cil_observe(compiler, origin.source))
            return false;
        cil_source(compiler, origin.source)->is_cast = has_observed = true;
    }
    if (has_observed)
        cil_check_case(resolver, object);
    return true;
}

/* Whether Unsafe.As to `type` may be a true cast, guarded by the program's own tag. Casts to the
 * framework's raw-data classes are not: they read an object's header and bytes. */
static bool may_be_assumed(Compiler *compiler, Origin origin, const Type *type)
{
    if (origin.creation || is_surely_instance(compiler, origin.source, type))
        return true;
    const CilSource *source = cil_source(compiler, origin.source);
    for (uint32_t k = 0; k < source->case_count; k++)
        if (compiler->host->is_instance(source->cases[k].type, type->id))
            return true;
    if (cil_starts_with(type->info.name, "System.Runtime.") ||
        cil_starts_with(type->info.name, "System.Pinnable"))
        return false;
    return !source->declared || compiler->host->is_instance(type->id, source->declared);
}

static void check_assumption(Compiler *compiler, const Origins *origins, const Type *type)
{
    for (uint32_t k = 0; k < origins->list.count; k++)
        if (may_be_assumed(compiler, origins->list.items[k], type))
            return;
    if (origins->list.count)
        cil_refuse(compiler, DIAG_REFERENCE, "use an object of another class as %s",
                   cil_type_name(compiler, type));
}

/* Subtracts pointers into one storage. Two storages have no distance that all devices agree on. */
static bool resolve_spacing(Compiler *compiler, IrRef ref, uint32_t stride, bool is_last_try)
{
    IrFunction *function = compiler->builder.function;
    Pointee left = cil_pointee(compiler, ir_operand(function, ref, 0));
    Pointee right = cil_pointee(compiler, ir_operand(function, ref, 1));
    if ((left.unknown || right.unknown) && !is_last_try)
        return false;
    ir_replace(function, ref, cil_int32(compiler, cil_common_spacing(left, right, stride)));
    return true;
}

bool cil_resolve_member(Resolver *resolver, IrRef ref, bool copies_captures)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    Question question = {compiler->members.items[ir_value(function, ref)->immediate],
                         ir_type_of(function, ref), IR_NONE};
    MemberKind kind = question.member.kind;
    if (kind == MEMBER_INSTANCE || kind == MEMBER_PRIVATE)
        return false;
    if (kind == MEMBER_SPACING)
        return resolve_spacing(compiler, ref, question.member.number, copies_captures);
    IrRef object = ir_operand(function, ref, 0);
    const Origins *origins = cil_origins(resolver, object);
    if (!origins->known && kind == MEMBER_ROUTE && copies_captures) {
        ir_replace(function, ref, unknown_route(compiler));
        return true;
    }
    if (!origins->known || !observe_classes(resolver, object, question.member))
        return false;
    if (kind == MEMBER_ELEMENT && cil_may_have_new_rows(compiler, origins))
        return false;
    if (kind == MEMBER_ASSUMED)
        check_assumption(compiler, origins, question.member.type);

    /* Loads through it become parameters; only an address that outlasts them needs memory. */
    if (kind == MEMBER_ADDRESS && !copies_captures &&
        (!origins->has_creation ||
         (cil_is_mixed(origins) && cil_layout(compiler, question.member.type)->has_objects)))
        return false;
    if (kind == MEMBER_ELEMENT)
        question.element_index = ir_operand(function, ref, 1);
    ir_replace(function, ref, ask(resolver, question, object));
    return true;
}

static Leaf leaf_at(Compiler *compiler, Type *holder, int64_t offset_bytes, IrType type)
{
    const Layout *layout = cil_layout(compiler, holder);
    if (offset_bytes < 0 || offset_bytes + ir_type_info[type].size_bytes > cil_stride(holder))
        cil_refuse(compiler, DIAG_INSTRUCTION, "read past the end of a captured value");
    for (uint32_t k = 0; k < layout->leaves.count; k++)
        if (layout->leaves.items[k].offset_bytes == offset_bytes &&
            layout->leaves.items[k].type->ir_type == type)
            return layout->leaves.items[k];
    if (type == IR_OBJECT)
        cil_refuse(compiler, DIAG_REFERENCE, "read a reference where the capture has none");
    for (uint32_t k = 0; layout->has_objects && k < layout->leaves.count; k++) {
        Leaf leaf = layout->leaves.items[k];
        if (cil_is_reference(leaf.type) &&
            offset_bytes < leaf.offset_bytes + cil_stride(leaf.type) &&
            leaf.offset_bytes < offset_bytes + ir_type_info[type].size_bytes)
            cil_refuse(compiler, DIAG_REFERENCE, "read a reference as a number");
    }
    return (Leaf){.name = ""};
}

/* Whether the reference is the one that is there already, as when a struct is read, changed and
 * stored back. */
static bool is_in_place(Compiler *compiler, IrRef object, uint32_t offset_bytes, IrRef reference)
{
    const IrFunction *function = compiler->builder.function;
    const Member *holder = cil_as_member(compiler, object, MEMBER_INSTANCE);
    const Member *held = cil_as_member(compiler, reference, MEMBER_INSTANCE);
    if (holder && held ? ir_operand(function, object, 0) != ir_operand(function, reference, 0)
                       : ir_value(function, object)->op != IR_CAPTURE ||
                             ir_value(function, reference)->op != IR_CAPTURE)
        return false;
    const CilSource *source =
        cil_source(compiler, held ? held->number : ir_value(function, reference)->immediate);
    return source->kind == CIL_SOURCE_REFERENCE && source->offset_bytes == offset_bytes &&
           source->parent == (holder ? holder->number : ir_value(function, object)->immediate);
}

static _Noreturn void refuse_reference(Compiler *compiler, Origin origin, const char *field_name)
{
    const CilSource *source = cil_source(compiler, origin.source);
    const char *name = cil_join_names(compiler, source->name, field_name);
    if (source->kind == CIL_SOURCE_ELEMENTS)
        cil_refuse(compiler, DIAG_SHAPE_CHANGE,
                   "replace %s: storing a reference changes the shape of a collection", name);
    cil_refuse(compiler, DIAG_SHAPE_CHANGE, "store a reference in %s", name);
}

bool cil_resolve_access(Resolver *resolver, IrRef ref)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    int64_t offset_bytes = 0;
    IrRef pointer = ir_strip_offsets(function, ir_operand(function, ref, 0), &offset_bytes);
    if (!cil_as_member(compiler, pointer, MEMBER_ADDRESS))
        return cil_choose_object(resolver, ref);
    Member address = *cil_as_member(compiler, pointer, MEMBER_ADDRESS);
    IrRef object = ir_operand(function, pointer, 0);
    const Origins *origins = cil_origins(resolver, object);
    if (!origins->known || origins->has_creation)
        return cil_split_mixed_load(resolver, ref);

    bool stores = ir_value(function, ref)->op == IR_STORE;
    IrType type = ir_type_of(function, stores ? ir_operand(function, ref, 1) : ref);
    Leaf leaf = leaf_at(compiler, address.type, offset_bytes, type);
    const char *name = cil_join_names(compiler, address.name, leaf.name);
    uint32_t field_offset_bytes = address.offset_bytes + (uint32_t)offset_bytes;
    if (stores && type == IR_OBJECT && origins->list.count) {
        IrRef reference = ir_operand(function, ref, 1);
        if (is_in_place(compiler, object, field_offset_bytes, reference)) {
            ir_remove(function, ref);
            return true;
        }
        cil_note_row_store(compiler, origins->list.items[0].source, reference);
        if (ir_value(function, reference)->op != IR_LOAD)
            refuse_reference(compiler, origins->list.items[0], name);
    }
    if (stores || (type != IR_OBJECT && type != IR_POINTER &&
                   cil_is_written(compiler, cil_place_of(compiler, address))))
        return false;
    if (type == IR_POINTER)
        cil_refuse(compiler, DIAG_REFERENCE, "use the captured pointer %s", name);

    Member member = {.kind = type == IR_OBJECT ? MEMBER_REFERENCE : MEMBER_QUERY,
                     .query = CIL_QUERY_FIELD,
                     .offset_bytes = field_offset_bytes,
                     .type = leaf.type,
                     .name = name};
    ir_replace(function, ref, ask(resolver, (Question){member, type, IR_NONE}, object));
    return true;
}
