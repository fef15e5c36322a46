#include "cil/resolve/capture_plan.h"

#include "cil/metadata/names.h"
#include "cil/resolve/following.h"
#include "cil/resolve/links.h"
#include "ir/native_memory.h"

#include <string.h>

enum { ROUTE_LENGTH_LIMIT = 256 };

static uint32_t intern_source(Compiler *compiler, CilSource source)
{
    uint64_t *number = CIL_INTERNED(
        compiler, INTERNED_SOURCE, source.kind, source.parent, source.offset_bytes,
        source.case_mask, (uintptr_t)source.field,
        (uintptr_t)(source.kind == CIL_SOURCE_LINKED ? source.declared : source.adapted));
    if (!*number) {
        source.name = arena_string(&compiler->module->arena, source.name);
        LIST_PUSH(&compiler->module->arena, compiler->plan->sources, source);
        *number = compiler->plan->sources.count;
    }
    return (uint32_t)*number - 1;
}

uint32_t cil_root_source(Compiler *compiler)
{
    return intern_source(compiler, (CilSource){.kind = CIL_SOURCE_ROOT, .name = ""});
}

uint32_t cil_static_source(Compiler *compiler, const Field *field)
{
    const char *name = cil_join_names(compiler, cil_type_name(compiler, field->owner),
                                      cil_field_name(compiler, field));
    return intern_source(compiler, (CilSource){.kind = CIL_SOURCE_STATIC,
                                               .field = field->id,
                                               .declared = field->type->id,
                                               .name = name});
}

uint32_t cil_linked_source(Compiler *compiler, const Type *type)
{
    return intern_source(compiler, (CilSource){.kind = CIL_SOURCE_LINKED,
                                               .many = true,
                                               .declared = type->id,
                                               .name = cil_type_name(compiler, type)});
}

uint64_t cil_hash_route(const Compiler *compiler, uint32_t number)
{
    uint64_t hash = 0;
    for (;; number = cil_source(compiler, number)->parent) {
        const CilSource *source = cil_source(compiler, number);
        hash = cil_hash(hash, (uintptr_t)source->field,
                        ((uint64_t)source->kind << 32) | source->offset_bytes);
        hash = cil_hash(hash, (uintptr_t)source->declared, source->case_mask);
        if (!cil_has_parent(source))
            return hash;
    }
}

uint32_t cil_child_source(Compiler *compiler, CilSource child)
{
    const CilSource *parent = cil_source(compiler, child.parent);
    child.many = parent->many || child.kind == CIL_SOURCE_ELEMENTS;
    child.name = child.kind == CIL_SOURCE_ELEMENTS
                     ? arena_format(&compiler->arena, "%s[]", parent->name)
                     : cil_join_names(compiler, parent->name, child.name);
    for (int length = 0; cil_has_parent(parent); length++) {
        if (length == ROUTE_LENGTH_LIMIT)
            cil_refuse(compiler, DIAG_LIMIT, "follow more than %d references in a row",
                       ROUTE_LENGTH_LIMIT);
        parent = cil_source(compiler, parent->parent);
    }
    return intern_source(compiler, child);
}

bool cil_is_framework_source(Compiler *compiler, uint32_t source)
{
    while (cil_has_parent(cil_source(compiler, source)))
        source = cil_source(compiler, source)->parent;
    CilFieldId field = cil_source(compiler, source)->field;
    return field && cil_is_framework(cil_field(compiler, field)->owner);
}

bool cil_observe(Compiler *compiler, uint32_t source)
{
    const CilObserver *observer = compiler->request->observer;
    if (cil_new_rows_above(compiler->plan, source)) {
        CilSource *rows = cil_source(compiler, source);
        rows->cases[0].type = rows->declared;
        rows->case_count = 1;
        return true;
    }
    if (!observer) {
        if (!compiler->unobserved)
            compiler->unobserved = compiler->builder.site;
        return false;
    }
    if (cil_source(compiler, source)->specialised)
        return true;

    /* Routes that assume too few cases would lead the observer into objects of other classes. */
    if (compiler->links->has_learnt)
        cil_refuse(compiler, DIAG_REFERENCE, "follow %s", cil_source(compiler, source)->name);
    cil_recall_cases(compiler, source);
    bool is_observed = observer->observe(observer->state, compiler->plan, source, compiler->diag);
    cil_remember_cases(compiler);
    if (!is_observed)
        cil_refuse_as_reported(compiler);
    cil_source(compiler, source)->specialised = true;
    return true;
}

bool cil_may_adapt(const Compiler *compiler, const Method *method)
{
    const CilObserver *observer = compiler->request->observer;
    /* An explicit implementation has its interface's name in front. */
    bool is_accessor = strstr(method->info.name, "get_") || strstr(method->info.name, "set_");
    return is_accessor && !method->info.is_static && observer && observer->may_adapt &&
           observer->may_adapt(observer->state, method->id);
}

Method *cil_adapted_accessor(Compiler *compiler, CilTypeId declared, CilTypeId exact,
                             const Method *method)
{
    const CilObserver *observer = compiler->request->observer;
    CilMethodId accessor = NULL;
    if (cil_may_adapt(compiler, method) &&
        !observer->adapt(observer->state, declared, exact, method->id, &accessor, compiler->diag))
        cil_refuse_as_reported(compiler);
    return accessor ? cil_method(compiler, accessor) : NULL;
}

uint32_t cil_narrow_source(Compiler *compiler, uint32_t source, uint32_t case_mask)
{
    const CilSource *whole = cil_source(compiler, source);
    if (case_mask == (1U << whole->case_count) - 1)
        return source;
    return cil_child_source(compiler, (CilSource){.kind = CIL_SOURCE_CASES,
                                                  .parent = source,
                                                  .case_mask = case_mask,
                                                  .declared = whole->declared});
}

IrRef cil_instance(Compiler *compiler, uint32_t source, IrRef index)
{
    if (!cil_source(compiler, source)->many)
        return ir_blockless(compiler->builder.function, IR_CAPTURE, IR_OBJECT, source);
    return cil_member(compiler, (Member){.kind = MEMBER_INSTANCE, .number = source}, IR_OBJECT,
                      index, IR_NONE);
}

IrRef cil_child_instance(Compiler *compiler, uint32_t child, IrRef index, IrRef position)
{
    const CilSource *source = cil_source(compiler, child);
    if (source->many && cil_follows(compiler)) {
        index = cil_follow_child(compiler, child, index, position);
    } else if (position) {
        CilInput route = {.query = CIL_QUERY_FIRST_ELEMENT, .source = source->parent};
        index = ir_binary(&compiler->builder, IR_ADD, position,
                          cil_read_input(compiler, route, IR_I32, index, NULL));
    }
    return cil_instance(compiler, child, index);
}

Type *cil_class_of(Compiler *compiler, uint32_t number)
{
    const CilSource *source = cil_source(compiler, number);
    CilTypeId known = source->declared;
    uint32_t mask = UINT32_MAX;
    if (source->kind == CIL_SOURCE_CASES && !source->specialised) {
        mask = source->case_mask;
        source = cil_source(compiler, source->parent);
    }
    CilTypeId seen = NULL;
    bool is_mixed = false;
    for (uint32_t k = 0; k < source->case_count; k++) {
        if (!(mask >> k & 1))
            continue;
        is_mixed |= seen && seen != source->cases[k].type;
        seen = source->cases[k].type;
    }
    known = seen && !is_mixed ? seen : known;
    return known ? cil_type(compiler, known) : NULL;
}

static const char *parameter_name(Compiler *compiler, CilInput route, const char *subject)
{
    static const char *const suffixes[] = {
        [CIL_QUERY_IS_NULL] = " is null", [CIL_QUERY_IDENTITY] = " identity",
        [CIL_QUERY_CASE] = " type",       [CIL_QUERY_LINK] = " link",
        [CIL_QUERY_LENGTH] = ".Length",   [CIL_QUERY_FIRST_ELEMENT] = " first element",
        [CIL_QUERY_MARKS] = " stored",    [CIL_QUERY_ROW_OFFSETS] = " offsets",
        [CIL_QUERY_LEAD] = " lead",       [CIL_QUERY_CONSTANT] = NULL};
    Arena *arena = &compiler->module->arena;
    if (route.query == CIL_QUERY_EXTENT || route.query == CIL_QUERY_LOWER_BOUND)
        return arena_format(arena, "%s.%s(%u)", subject,
                            route.query == CIL_QUERY_EXTENT ? "GetLength" : "GetLowerBound",
                            route.dimension);
    return arena_format(arena, "%s%s", subject, suffixes[route.query] ? suffixes[route.query] : "");
}

static uint32_t intern_input(Compiler *compiler, CilInput route, IrParameterKind kind, IrType type,
                             const char *subject)
{
    uint64_t *number = CIL_INTERNED(compiler, INTERNED_INPUT, route.query, route.source,
                                    ((uint64_t)route.offset_bytes << 32) | route.size_bytes,
                                    route.dimension, type, (uintptr_t)route.constant);
    if (!*number) {
        IrParameter parameter = {kind, type, parameter_name(compiler, route, subject)};
        LIST_PUSH(&compiler->arena, compiler->inputs, (Input){route, parameter, subject});
        *number = compiler->inputs.count;
    }
    return (uint32_t)*number - 1;
}

IrRef cil_input_value(Compiler *compiler, uint32_t input)
{
    IrParameter parameter = compiler->inputs.items[input].parameter;
    return ir_blockless(compiler->builder.function, IR_CAPTURE,
                        parameter.kind == IR_PARAMETER_SCALAR ? parameter.type : IR_POINTER, input);
}

static IrRef look_up(Compiler *compiler, uint32_t table, IrRef index)
{
    return ir_emit(&compiler->builder, IR_LOOKUP, compiler->inputs.items[table].parameter.type, 0,
                   2, (IrRef[]){cil_input_value(compiler, table), index});
}

IrRef cil_scalar_input(Compiler *compiler, CilInput route, const char *subject)
{
    return cil_input_value(compiler,
                           intern_input(compiler, route, IR_PARAMETER_SCALAR, IR_I64, subject));
}

uint32_t cil_rows_input(Compiler *compiler, CilInput route, const char *subject)
{
    uint32_t rows = intern_input(compiler, route, IR_PARAMETER_ROWS, IR_VOID, subject);
    CilInput offsets = {.query = CIL_QUERY_ROW_OFFSETS, .source = route.source, .dimension = rows};
    intern_input(compiler, offsets, IR_PARAMETER_ROW_OFFSETS, IR_I64, subject);
    return rows;
}

IrRef cil_read_input(Compiler *compiler, CilInput route, IrType type, IrRef index,
                     const char *field_name)
{
    const CilSource *source = cil_source(compiler, route.source);
    if (route.query == CIL_QUERY_SOURCE)
        return ir_constant(compiler->builder.function, type, source->many ? 0 : route.source + 1);
    const char *subject = cil_join_names(compiler, source->name, field_name);
    if (!source->many && type == IR_POINTER)
        return cil_input_value(
            compiler, intern_input(compiler, route, IR_PARAMETER_BUFFER, IR_VOID, subject));
    if (!source->many)
        return cil_input_value(compiler,
                               intern_input(compiler, route, IR_PARAMETER_SCALAR, type, subject));
    if (cil_follows(compiler))
        return cil_follow_input(compiler, route, type, index, subject);
    if (route.query == CIL_QUERY_IS_NULL && source->kind == CIL_SOURCE_LINKED)
        return ir_unary(&compiler->builder, IR_ZEXT, type,
                        ir_with_constant(&compiler->builder, IR_EQ, index, 0));
    if (type != IR_POINTER)
        return look_up(compiler, intern_input(compiler, route, IR_PARAMETER_TABLE, type, subject),
                       index);
    uint32_t rows = cil_rows_input(compiler, route, subject);
    IrRef offset = look_up(compiler, rows + 1, index);
    return ir_element(&compiler->builder, cil_input_value(compiler, rows), offset, 1);
}

IrRef cil_constant_data(Compiler *compiler, const void *bytes, uint32_t size_bytes)
{
    CilInput route = {.query = CIL_QUERY_CONSTANT, .constant = bytes, .size_bytes = size_bytes};
    return cil_input_value(
        compiler, intern_input(compiler, route, IR_PARAMETER_BUFFER, IR_VOID, "constant data"));
}

/* The two inputs are only ever used together, so the lead's parameter follows the buffer's. */
IrRef cil_native_memory(Compiler *compiler, const Input *field)
{
    CilInput route = {.query = CIL_QUERY_ALL_MEMORY, .dimension = compiler->inputs.count};
    const char *subject = "a pointer that it loads or computes";
    if (field) {
        route = field->route;
        route.query = CIL_QUERY_POINTER;
        subject = field->subject;
    }
    uint32_t buffer = intern_input(compiler, route, IR_PARAMETER_BUFFER, IR_VOID, subject);
    CilInput lead_route = {.query = CIL_QUERY_LEAD, .source = route.source, .dimension = buffer};
    intern_input(compiler, lead_route, IR_PARAMETER_SCALAR, IR_I64, subject);
    return cil_native_start(compiler, buffer);
}

IrRef cil_native_start(Compiler *compiler, uint32_t buffer)
{
    IrRef start = cil_input_value(compiler, buffer);
    return ir_element(&compiler->builder, start, cil_input_value(compiler, buffer + 1),
                      IR_LEAD_UNIT_BYTES);
}

/* Numbers parameters in the order of first use, so that like kernels print alike. */
static uint32_t parameter_of(Compiler *compiler, uint32_t *numbers, uint32_t input)
{
    if (numbers[input])
        return numbers[input] - 1;
    IrModule *module = compiler->module;
    uint32_t first =
        input - (compiler->inputs.items[input].parameter.kind == IR_PARAMETER_ROW_OFFSETS);
    uint32_t last = first + (compiler->inputs.items[first].parameter.kind == IR_PARAMETER_ROWS);
    for (uint32_t k = first; k <= last; k++) {
        LIST_PUSH(&module->arena, module->parameters, compiler->inputs.items[k].parameter);
        LIST_PUSH(&module->arena, compiler->plan->inputs, compiler->inputs.items[k].route);
        numbers[k] = module->parameters.count;
    }
    return numbers[input] - 1;
}

static void bind_operands(Compiler *compiler, uint32_t *numbers, IrFunction *function, IrRef ref)
{
    for (uint32_t k = 0; k < ir_value(function, ref)->operand_count; k++) {
        const IrValue *operand = ir_value(function, ir_operand(function, ref, k));
        if (operand->op != IR_CAPTURE)
            continue;
        IrRef parameter =
            ir_parameter(function, parameter_of(compiler, numbers, (uint32_t)operand->immediate));
        ir_value(function, ref)->operands[k] = parameter;
    }
}

static void bind_terms(Compiler *compiler, uint32_t *numbers, CilFormula *formula)
{
    for (CilTerm *term = formula->terms; term < formula->terms + formula->count; term++)
        if (term->op == IR_CAPTURE)
            term->immediate = parameter_of(compiler, numbers, (uint32_t)term->immediate);
}

bool cil_finish_plan(Compiler *compiler)
{
    IrModule *module = compiler->module;
    uint32_t *numbers = ARENA_NEW(&compiler->arena, uint32_t, compiler->inputs.count);
    for (uint32_t k = 0; k < module->functions.count; k++) {
        IrFunction *function = module->functions.items[k];
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                bind_operands(compiler, numbers, function, ref);
    }
    for (uint32_t k = 0; k < compiler->plan->new_rows.count; k++) {
        CilNewRows *rows = &compiler->plan->new_rows.items[k];
        bind_terms(compiler, numbers, &rows->length);
        for (uint32_t n = 0; n < rows->condition_count; n++)
            bind_terms(compiler, numbers, &rows->conditions[n]);
    }
    return module->parameters.count <= IR_PARAMETER_LIMIT;
}
