#include "cil/resolve/links.h"

#include "cil/metadata/names.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/writes.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/provenance.h"

#include <string.h>

/* A small tree of objects, such as a formula, is faster with code for each node. */
enum { COPY_LIMIT = 24 };

static bool is_linked(const Compiler *compiler, CilTypeId type)
{
    for (uint32_t k = 0; k < compiler->links->types.count; k++)
        if (compiler->links->types.items[k] == type)
            return true;
    return false;
}

static bool may_become_linked(const Compiler *compiler, const Type *type)
{
    return type && type->id && cil_is_reference(type) && type->info.kind != CIL_ARRAY &&
           !cil_is_framework(type) && !is_linked(compiler, type->id);
}

static void learn(Compiler *compiler, const Type *type)
{
    LIST_PUSH(&compiler->links->arena, compiler->links->types, type->id);
    compiler->links->has_learnt = true;
}

IrRef cil_link_index(Compiler *compiler, uint32_t reference, IrRef index)
{
    uint32_t linked =
        cil_linked_source(compiler, cil_type(compiler, cil_source(compiler, reference)->declared));
    cil_source(compiler, reference)->linked = linked;
    if (!cil_follows(compiler))
        return cil_read_input(compiler, (CilInput){.query = CIL_QUERY_LINK, .source = reference},
                              IR_I32, index, NULL);
    if (cil_source(compiler, reference)->many)
        return cil_follow_child(compiler, reference, index, IR_NONE);
    return cil_read_input(compiler, (CilInput){.query = CIL_QUERY_IDENTITY, .source = reference},
                          IR_I64, IR_NONE, NULL);
}

/* The fields of linked objects cannot be written, so a kernel that writes fields reaches the
 * elements of a captured array by their own route. */
IrRef cil_reference_instance(Compiler *compiler, uint32_t reference, IrRef index)
{
    if (!is_linked(compiler, cil_source(compiler, reference)->declared) ||
        (compiler->writes->settled_count && cil_is_listed(compiler->plan, reference)))
        return cil_child_instance(compiler, reference, index, IR_NONE);
    index = cil_link_index(compiler, reference, index);
    return cil_instance(compiler, cil_source(compiler, reference)->linked, index);
}

/* The question that a load of a reference through an ADDRESS asks. `holder` is that ADDRESS. */
static bool as_link(Compiler *compiler, IrRef ref, Member *link, IrRef *holder)
{
    const IrFunction *function = compiler->builder.function;
    if (ir_value(function, ref)->op != IR_LOAD || ir_type_of(function, ref) != IR_OBJECT)
        return false;
    int64_t offset_bytes = 0;
    *holder = ir_strip_offsets(function, ir_operand(function, ref, 0), &offset_bytes);
    const Member *address = cil_as_member(compiler, *holder, MEMBER_ADDRESS);
    const Layout *layout = address ? cil_layout(compiler, address->type) : NULL;
    for (uint32_t k = 0; layout && k < layout->leaves.count; k++) {
        Leaf leaf = layout->leaves.items[k];
        if (leaf.offset_bytes != offset_bytes || !cil_is_reference(leaf.type))
            continue;
        *link = (Member){.kind = MEMBER_LINK,
                         .offset_bytes = address->offset_bytes + leaf.offset_bytes,
                         .type = leaf.type,
                         .name = cil_join_names(compiler, address->name, leaf.name)};
        return true;
    }
    return false;
}

IrRef cil_node_index(Compiler *compiler, const Type *type, uint32_t source, IrRef index)
{
    while (cil_source(compiler, source)->kind == CIL_SOURCE_CASES)
        source = cil_source(compiler, source)->parent;
    if (source != cil_linked_source(compiler, type))
        cil_refuse(compiler, DIAG_REFERENCE, "follow %s as one of the linked objects",
                   cil_source(compiler, source)->name);
    return index;
}

/* The type of the reference that a postponed call returns, if `ref` loads it; else NULL. */
static Type *pending_result(const Compiler *compiler, IrRef ref)
{
    const IrFunction *function = compiler->builder.function;
    if (ir_value(function, ref)->op != IR_LOAD || ir_type_of(function, ref) != IR_OBJECT ||
        cil_as_member(compiler, ir_value(function, ref)->next, MEMBER_NODE))
        return NULL;
    IR_EACH_OP (function, IR_INVOKE, call) {
        const IrValue *value = ir_value(function, call);
        if (ir_operand(function, call, value->operand_count - 1) == ir_operand(function, ref, 0))
            return compiler->invocations.items[value->immediate].method->result;
    }
    return NULL;
}

static bool resolve_result(Compiler *compiler, IrRef ref, Type *type)
{
    IrFunction *function = compiler->builder.function;
    if (!is_linked(compiler, type->id))
        return false;
    IrRef result = ir_load(&compiler->builder, IR_OBJECT, ir_operand(function, ref, 0),
                           (uint32_t)ir_value(function, ref)->immediate);
    IrRef index = cil_member(compiler, (Member){.kind = MEMBER_NODE, .type = type},
                             ir_type_of(function, cil_idle_index(compiler)), result, IR_NONE);
    ir_replace(function, ref, cil_instance(compiler, cil_linked_source(compiler, type), index));
    return true;
}

bool cil_resolve_link(Resolver *resolver, IrRef ref)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    Type *returned = pending_result(compiler, ref);
    if (returned)
        return resolve_result(compiler, ref, returned);
    Member link;
    IrRef holder = IR_NONE;
    if (!as_link(compiler, ref, &link, &holder) || !is_linked(compiler, link.type->id))
        return false;
    IrRef object = ir_operand(function, holder, 0);
    if (cil_origins(resolver, object)->known)
        return false;
    IrRef index =
        cil_member(compiler, link, ir_type_of(function, cil_idle_index(compiler)), object, IR_NONE);
    ir_replace(function, ref,
               cil_instance(compiler, cil_linked_source(compiler, link.type), index));
    return true;
}

/* Whether the ADDRESS is of a field through which an object may refer to its own kind. */
static bool refers_to_own_kind(Compiler *compiler, IrRef holder, const Type *type)
{
    CilFieldId field = cil_as_member(compiler, holder, MEMBER_ADDRESS)->field;
    CilTypeId owner = field ? cil_field(compiler, field)->owner->id : NULL;
    return owner && (compiler->host->is_instance(owner, type->id) ||
                     compiler->host->is_instance(type->id, owner));
}

/* Any choice gives the right result, so a wrong one costs only another import. */
void cil_learn_link_from_loads(Compiler *compiler)
{
    IrRefList values = ir_values_in_order(compiler->builder.function, &compiler->arena);
    const Type *best = NULL;
    for (uint32_t k = 0; k < values.count && !compiler->unobserved; k++) {
        Member link;
        IrRef holder = IR_NONE;
        const Type *returned = pending_result(compiler, values.items[k]);
        best = !best && may_become_linked(compiler, returned) ? returned : best;
        if (!as_link(compiler, values.items[k], &link, &holder) ||
            !may_become_linked(compiler, link.type))
            continue;
        bool is_likely = refers_to_own_kind(compiler, holder, link.type);
        best = is_likely || !best ? link.type : best;
        if (is_likely)
            break;
    }
    if (best && !compiler->links->has_learnt)
        learn(compiler, best);
}

/* A type that the route to the source passes twice, or NULL. */
static const Type *find_repeated_type(Compiler *compiler, uint32_t number)
{
    const CilSource *sources = compiler->plan->sources.items;
    for (const CilSource *later = &sources[number]; cil_has_parent(later);
         later = &sources[later->parent]) {
        if (later->kind != CIL_SOURCE_REFERENCE || !later->declared ||
            !may_become_linked(compiler, cil_type(compiler, later->declared)))
            continue;
        for (const CilSource *earlier = &sources[later->parent]; cil_has_parent(earlier);
             earlier = &sources[earlier->parent])
            if (earlier->kind == CIL_SOURCE_REFERENCE && earlier->declared == later->declared)
                return cil_type(compiler, later->declared);
    }
    return NULL;
}

bool cil_learn_link_from_route(Compiler *compiler, uint32_t source)
{
    const Type *type = compiler->links->has_learnt ? NULL : find_repeated_type(compiler, source);
    if (type)
        learn(compiler, type);
    return type != NULL;
}

void cil_learn_link_from_recursion(Compiler *compiler, const Method *method, uint32_t source)
{
    Links *links = compiler->links;
    uint32_t copies = 0;
    for (uint32_t k = 0; k < compiler->outlines.count; k++)
        copies += compiler->outlines.items[k]->method == method;
    if (copies >= COPY_LIMIT && !links->keeps_to_routes)
        links->is_for_speed |= cil_learn_link_from_route(compiler, source);
}

static LinkedCases *cases_of(Compiler *compiler, uint32_t source)
{
    Links *links = compiler->links;
    uint64_t route = cil_hash_route(compiler, source);
    for (uint32_t k = 0; k < links->cases.count; k++)
        if (links->cases.items[k].route == route)
            return &links->cases.items[k];
    LIST_PUSH(&links->arena, links->cases, (LinkedCases){route});
    return &links->cases.items[links->cases.count - 1];
}

void cil_recall_cases(Compiler *compiler, uint32_t source)
{
    if (!cil_linked_above(compiler->plan, source))
        return;
    const LinkedCases *known = cases_of(compiler, source);
    cil_source(compiler, source)->case_count = known->count;
    memcpy(cil_source(compiler, source)->cases, known->cases, sizeof known->cases);
}

static bool is_observed_below_links(const Compiler *compiler, uint32_t source)
{
    return cil_source(compiler, source)->specialised && cil_linked_above(compiler->plan, source);
}

void cil_remember_cases(Compiler *compiler)
{
    for (uint32_t k = 0; compiler->links->types.count && k < compiler->plan->sources.count; k++) {
        const CilSource *source = cil_source(compiler, k);
        if (!source->case_count || !cil_linked_above(compiler->plan, k))
            continue;
        LinkedCases *known = cases_of(compiler, k);
        compiler->links->has_learnt |= source->specialised && source->case_count > known->count;
        known->count = source->case_count;
        memcpy(known->cases, source->cases, sizeof known->cases);
    }
}

bool cil_confirm_cases(Compiler *compiler)
{
    const CilObserver *observer = compiler->request->observer;
    for (uint32_t k = 0; compiler->links->types.count && k < compiler->plan->sources.count; k++) {
        if (!is_observed_below_links(compiler, k))
            continue;
        bool is_observed = observer->observe(observer->state, compiler->plan, k, compiler->diag);
        cil_remember_cases(compiler);
        if (!is_observed || compiler->links->has_learnt)
            return false;
    }
    return true;
}

bool cil_give_up_links(Links *links)
{
    if (!links->is_for_speed)
        return false;
    links->types.count = links->cases.count = 0;
    links->is_for_speed = false;
    links->keeps_to_routes = true;
    return true;
}
