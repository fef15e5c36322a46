#include "cil/resolve/resolve.h"

#include "cil/allocate/allocate.h"
#include "cil/import/throws/faults.h"
#include "cil/import/throws/strict.h"
#include "cil/metadata/names.h"
#include "cil/resolve/links.h"
#include "cil/resolve/new_rows.h"
#include "cil/resolve/pointers/native.h"
#include "cil/resolve/volatile.h"
#include "cil/resolve/writes.h"
#include "ir/analysis/cfg.h"
#include "ir/optimize.h"

/* After an iteration that changes nothing, the resolver allows the next, costlier fallback. */
typedef enum Fallback {
    FALLBACK_NONE,
    FALLBACK_STORED_REFERENCES,
    FALLBACK_LINKS,
    FALLBACK_COPY_CAPTURES,
    FALLBACK_INLINE_ALL,
    FALLBACK_NATIVE,
    FALLBACK_REFUSE_ROWS,
    FALLBACK_PRIVATE_ROWS
} Fallback;

typedef struct Attempt {
    Resolver *resolver;
    Fallback fallback;
    IrRef ref;
    bool changed;
} Attempt;

static void promote_and_fold(IrFunction *function)
{
    ir_simplify(function);
    while (ir_sroa(function))
        ir_simplify(function);
}

static void resolve_value(Compiler *compiler, void *state)
{
    Attempt *attempt = state;
    const IrValue *value = ir_value(compiler->builder.function, attempt->ref);
    bool is_native = value->op == IR_MEMBER &&
                     cil_is_native_question(compiler->members.items[value->immediate].kind);
    if (cil_resolve_native(attempt->resolver, attempt->ref, attempt->fallback >= FALLBACK_NATIVE))
        return;
    switch (ir_value(compiler->builder.function, attempt->ref)->op) {
    case IR_MEMBER:
        attempt->changed =
            !is_native && cil_resolve_member(attempt->resolver, attempt->ref,
                                             attempt->fallback >= FALLBACK_COPY_CAPTURES);
        break;
    case IR_NEW:
        attempt->changed = (attempt->fallback >= FALLBACK_PRIVATE_ROWS ||
                            !cil_is_new_row(compiler, attempt->ref)) &&
                           cil_resolve_creation(attempt->resolver, attempt->ref);
        break;
    case IR_RESERVE:
        attempt->changed = cil_resolve_reservation(compiler, attempt->ref);
        break;
    case IR_INVOKE:
        attempt->changed = cil_resolve_invocation(attempt->resolver, attempt->ref,
                                                  attempt->fallback >= FALLBACK_INLINE_ALL);
        break;
    default:
        attempt->changed = (attempt->fallback == FALLBACK_LINKS &&
                            cil_resolve_link(attempt->resolver, attempt->ref)) ||
                           cil_resolve_row_access(attempt->resolver, attempt->ref,
                                                  attempt->fallback >= FALLBACK_REFUSE_ROWS) ||
                           cil_resolve_access(attempt->resolver, attempt->ref);
    }
}

static bool resolve_values(Compiler *compiler, Fallback fallback)
{
    IrFunction *function = compiler->builder.function;
    Resolver resolver = {.compiler = compiler, .arena = &compiler->resolver_arena};
    IrRefList values = ir_values_in_order(function, resolver.arena);
    bool changed = false;
    for (uint32_t k = 0; k < values.count; k++) {
        IrOp op = ir_value(function, values.items[k])->op;
        if (op != IR_MEMBER && op != IR_NEW && op != IR_RESERVE && op != IR_INVOKE &&
            op != IR_LOAD && op != IR_STORE)
            continue;
        Attempt attempt = {&resolver, fallback, values.items[k], true};
        compiler->builder = ir_builder_before(function, attempt.ref);
        cil_attempt(compiler, resolve_value, &attempt);
        changed |= attempt.changed;
        /* That may be all that the rest needs. */
        if (changed && (fallback == FALLBACK_LINKS || fallback == FALLBACK_REFUSE_ROWS))
            break;
    }
    if (!changed && fallback == FALLBACK_STORED_REFERENCES)
        changed = cil_resolve_stored_references(&resolver);
    arena_release(resolver.arena);
    return changed;
}

/* Of several refusals, the one with the lowest rank is reported, as it is the likeliest cause. */
typedef enum Rank { RANK_REFUSED, RANK_UNRESOLVED, RANK_NONE } Rank;

static Rank judge(Compiler *compiler, IrRef ref, Refusal *refusal)
{
    const IrValue *value = ir_value(compiler->builder.function, ref);
    if (value->op == IR_REFUSE) {
        *refusal = compiler->refusals.items[value->immediate];
        return RANK_REFUSED;
    }
    bool holds_object =
        value->type == IR_OBJECT ||
        (value->op == IR_STORE &&
         cil_ir_type(compiler, ir_operand(compiler->builder.function, ref, 1)) == IR_OBJECT);
    if (!value->site || !(holds_object || ir_op_info[value->op].flags & IR_FRONT_END))
        return RANK_NONE;
    if (compiler->unobserved)
        *refusal = (Refusal){
            DIAG_UNKNOWN_TARGET,
            "This kernel depends on a delegate or an object whose target is known only at run time",
            compiler->unobserved};
    else
        *refusal = (Refusal){DIAG_REFERENCE,
                             "A kernel cannot follow a chain of references of unknown length, or "
                             "keep a reference in memory",
                             value->site};
    return RANK_UNRESOLVED;
}

/* The device-compatibility check proper: whatever folding has left must run on a device. */
static bool accept(Compiler *compiler)
{
    const IrFunction *function = compiler->builder.function;
    IrRefList values = ir_values_in_order(function, &compiler->arena);
    Refusal worst = {0};
    Rank worst_rank = RANK_NONE;
    for (uint32_t k = 0; k < values.count; k++) {
        Refusal refusal;
        Rank rank = judge(compiler, values.items[k], &refusal);
        if (rank < worst_rank) {
            worst = refusal;
            worst_rank = rank;
        }
    }
    if (worst_rank != RANK_NONE)
        cil_learn_link_from_loads(compiler);
    return worst_rank == RANK_NONE || cil_report(compiler, worst);
}

bool cil_resolve(Compiler *compiler)
{
    IrFunction *function = compiler->builder.function;
    Fallback last = compiler->writes->settled_row_count ? FALLBACK_PRIVATE_ROWS : FALLBACK_NATIVE;
    for (bool changed = true; changed;) {
        promote_and_fold(function);
        changed = false;
        for (Fallback fallback = FALLBACK_NONE; !changed && fallback <= last; fallback++)
            changed = (fallback != FALLBACK_LINKS || compiler->links->types.count) &&
                      resolve_values(compiler, fallback);
        /* The phis that the answers came through are still there, until the next folding. */
        cil_check_lifetimes(compiler);
        if (cil_has_new_pools(compiler->pooled) || compiler->links->has_learnt)
            return false;
    }
    cil_finish_native(compiler);
    bool stores_references = cil_finish_stored_references(compiler);
    cil_finish_pools(compiler);
    if (stores_references || compiler->stored_loads.count || compiler->pooled->count)
        promote_and_fold(function);
    compiler->stored_loads.count = 0;
    cil_finish_volatile_accesses(compiler);
    cil_finish_accesses(compiler);
    cil_trap_refusals(compiler);
    if (compiler->links->has_learnt || !accept(compiler))
        return false;
    ir_simplify(function);
    cil_find_row_conditions(compiler);
    cil_name_faults(compiler, function);
    return true;
}
