#include "cil/resolve/new_rows.h"

#include "cil/import/loop.h"
#include "cil/import/throws/faults.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/formulas.h"
#include "cil/resolve/writes.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/provenance.h"

enum { INDEX_DEPTH = 6 };

/* A load or a store of a row of a captured array. */
typedef struct RowAccess {
    IrRef ref, index;
    uint32_t array; /* a source */

    IrRef check; /* of a store that has become a mark: that the host has made the row */
} RowAccess;

static bool is_replaced(const Compiler *compiler, uint32_t array)
{
    for (uint32_t k = 0; k < compiler->writes->settled_row_count; k++)
        if (compiler->writes->rows.items[k].route == cil_hash_route(compiler, array))
            return true;
    return false;
}

static bool is_noted(const Compiler *compiler, IrRef made, uint32_t count)
{
    const Site *site = ir_value(compiler->builder.function, made)->site;
    for (uint32_t k = 0; k < count; k++)
        if (compiler->writes->rows.items[k].site == cil_hash_site(site))
            return true;
    return false;
}

bool cil_is_new_row(const Compiler *compiler, IrRef made)
{
    return is_noted(compiler, made, compiler->writes->settled_row_count);
}

bool cil_may_have_new_rows(const Compiler *compiler, const Origins *origins)
{
    for (uint32_t k = 0; k < origins->list.count; k++)
        if (!origins->list.items[k].creation &&
            is_replaced(compiler, origins->list.items[k].source))
            return true;
    return false;
}

/* The T[] of a source that is declared as T[][], where T holds no reference; else NULL. */
static Type *row_type(Compiler *compiler, uint32_t array)
{
    CilTypeId declared = cil_source(compiler, array)->declared;
    if (!declared || !cil_type(compiler, declared)->info.is_vector)
        return NULL;
    Type *row = cil_type(compiler, cil_type(compiler, declared)->info.element);
    return row->info.is_vector &&
                   !cil_layout(compiler, cil_type(compiler, row->info.element))->has_objects
               ? row
               : NULL;
}

static bool makes_row(Compiler *compiler, IrRef made, uint32_t array)
{
    const Type *row = row_type(compiler, array);
    const Creation *creation = cil_as_creation(compiler, made);
    return row && creation &&
           (creation->kind == CREATION_UNSIZED || creation->kind == CREATION_ARRAY) &&
           creation->rank == 1 && !creation->is_rented && creation->type->id == row->info.element;
}

/* A strict executor cannot call the shim, and Parallel allocates on every core anyway. */
void cil_note_row_store(Compiler *compiler, uint32_t source, IrRef reference)
{
    Writes *writes = compiler->writes;
    uint32_t array = cil_source(compiler, source)->parent;
    if (compiler->request->is_strict || cil_follows(compiler) || compiler->launch ||
        cil_source(compiler, source)->kind != CIL_SOURCE_ELEMENTS ||
        cil_source(compiler, array)->many || !makes_row(compiler, reference, array) ||
        is_noted(compiler, reference, writes->rows.count))
        return;
    const Site *site = ir_value(compiler->builder.function, reference)->site;
    LIST_PUSH(&writes->arena, writes->rows,
              (RowStore){cil_hash_site(site), cil_hash_route(compiler, array)});
}

static bool as_row_access(const Compiler *compiler, IrRef ref, RowAccess *access)
{
    const IrFunction *function = compiler->builder.function;
    IrRef address = ir_operand(function, ref, 0);
    if (!cil_as_member(compiler, address, MEMBER_ADDRESS) ||
        ir_accessed_type(function, ref) != IR_OBJECT)
        return false;
    IrRef element = ir_operand(function, address, 0);
    if (!cil_as_member(compiler, element, MEMBER_ELEMENT))
        return false;
    const IrValue *array = ir_value(function, ir_operand(function, element, 0));
    *access = (RowAccess){ref, ir_operand(function, element, 1), (uint32_t)array->immediate};
    return array->op == IR_CAPTURE && is_replaced(compiler, access->array);
}

static const RowAccess *find_mark(const Compiler *compiler, uint32_t array)
{
    for (uint32_t k = 0; k < compiler->row_marks.count; k++)
        if (compiler->row_marks.items[k]->array == array)
            return compiler->row_marks.items[k];
    return NULL;
}

/* The one store to the array, or the mark that it has become. */
static bool find_store(const Compiler *compiler, uint32_t array, RowAccess *store)
{
    const IrFunction *function = compiler->builder.function;
    const RowAccess *mark = find_mark(compiler, array);
    if (mark) {
        *store = (RowAccess){mark->ref, ir_current(function, mark->index), array};
        return true;
    }
    IR_EACH_OP (function, IR_STORE, ref)
        if (as_row_access(compiler, ref, store) && store->array == array)
            return true;
    return false;
}

static bool is_iteration(const IrFunction *function, IrRef index)
{
    return ir_value(function, index)->op == IR_ITERATION;
}

static bool precedes(const IrFunction *function, const IrCfg *cfg, IrRef first, IrRef second)
{
    IrBlockRef block = ir_value(function, first)->block;
    if (block != ir_value(function, second)->block)
        return ir_dominates(cfg, block, ir_value(function, second)->block);
    while (first && first != second)
        first = ir_value(function, first)->next;
    return first == second;
}

static uint32_t new_rows_of(Compiler *compiler, uint32_t array)
{
    return cil_child_source(compiler, (CilSource){.kind = CIL_SOURCE_NEW_ROWS, .parent = array});
}

/* `holder` is the array itself, or its NEW_ROWS. */
static IrRef row_at(Compiler *compiler, uint32_t holder, const Type *row, IrRef index)
{
    uint32_t elements = cil_child_source(compiler, (CilSource){.kind = CIL_SOURCE_ELEMENTS,
                                                               .parent = holder,
                                                               .element_bytes = cil_stride(row),
                                                               .declared = row->id});
    IrRef element = cil_child_instance(compiler, elements, IR_NONE, index);
    uint32_t rows = cil_child_source(
        compiler,
        (CilSource){.kind = CIL_SOURCE_REFERENCE, .parent = elements, .declared = row->id});
    return cil_instance(compiler, rows, ir_operand(compiler->builder.function, element, 0));
}

/* A variable of its own for each load, since one that has been promoted is gone. */
static IrRef has_run(Compiler *compiler, IrRef mark)
{
    IrFunction *function = compiler->builder.function;
    IrRef variable = ir_slot(function, 1);
    IrBuilder entry = ir_builder_after_slots(function), marking = ir_builder_before(function, mark);
    ir_store(&entry, variable, ir_constant(function, IR_I8, 0), 1);
    ir_store(&marking, variable, ir_constant(function, IR_I8, 1), 1);
    return ir_with_constant(&compiler->builder, IR_NE,
                            ir_load(&compiler->builder, IR_I8, variable, 1), 0);
}

/* An iteration may read its own row anywhere, and any other new row after its store. */
static const char *resolve_load(Resolver *resolver, RowAccess load)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    const char *obstacle = "read a row of %s other than its own";
    RowAccess store;
    if (!find_store(compiler, load.array, &store) || store.index != load.index ||
        !ir_value(function, store.ref)->block)
        return obstacle;
    IrCfg cfg = ir_cfg(function, resolver->arena);
    IrBlockRef block = ir_value(function, store.ref)->block;
    IrBlockRef own_block = ir_value(function, load.ref)->block;
    bool may_be_old = !precedes(function, &cfg, store.ref, load.ref);

    /* A store at the iteration's index is in no loop, so in its block the load comes first. */
    bool may_be_new = !may_be_old || (own_block != block &&
                                      ir_reached_from(function, block, resolver->arena)[own_block]);
    if ((may_be_old && !is_iteration(function, load.index)) ||
        (may_be_new && !find_mark(compiler, load.array)))
        return obstacle;
    const Type *type = row_type(compiler, load.array);
    IrRef row = row_at(compiler, may_be_old ? load.array : new_rows_of(compiler, load.array), type,
                       load.index);
    if (may_be_old && may_be_new) {
        IrRef made = row_at(compiler, new_rows_of(compiler, load.array), type, load.index);
        row = ir_select(&compiler->builder, has_run(compiler, store.ref), made, row);
    }
    ir_replace(function, load.ref, row);
    return NULL;
}

/* Whether every way on from the creation that does not fault comes to the store. */
static bool is_always_stored(const IrFunction *function, IrRef made, IrRef store, Arena *arena)
{
    IrBlockRef start = ir_value(function, made)->block;
    bool *seen = ARENA_NEW(arena, bool, function->blocks.count);
    seen[ir_value(function, store)->block] = true;
    IrBlockList waiting = {0};
    if (!seen[start])
        LIST_PUSH(arena, waiting, start);
    while (waiting.count) {
        IrBlockRef number = waiting.items[--waiting.count];
        const IrBlock *block = ir_block(function, number);
        if (ir_terminator_op(function, number) == IR_RETURN)
            return false;
        for (uint32_t k = 0; k < block->successor_count; k++) {
            if (block->successors[k] == start)
                return false;
            if (!seen[block->successors[k]])
                LIST_PUSH(arena, waiting, block->successors[k]);
            seen[block->successors[k]] = true;
        }
    }
    return true;
}

static bool is_on_cycle(const IrFunction *function, IrRef ref, Arena *arena)
{
    IrBlockRef block = ir_value(function, ref)->block;
    IR_EACH_SUCCESSOR (function, block, next)
        if (ir_reached_from(function, next, arena)[block])
            return true;
    return false;
}

/* Whether no iteration uses an index twice, which would make one row of two. */
static bool is_stored_once(const IrFunction *function, const IrCfg *cfg, IrRef made,
                           RowAccess store, Arena *arena)
{
    IrLoops loops = ir_loops(function, cfg, arena);
    if (loops.irreducible)
        return !is_on_cycle(function, made, arena) && !is_on_cycle(function, store.ref, arena);
    uint32_t number = loops.innermost[ir_value(function, made)->block];
    if (number != loops.innermost[ir_value(function, store.ref)->block])
        return false;
    if (!number)
        return true;
    const IrLoop *loop = &loops.loops[number];
    const IrValue *counter = ir_value(function, store.index);
    if (loop->depth > 1 || !loop->latch || counter->op != IR_PHI || counter->block != loop->header)
        return false;
    IrRef next = ir_incoming(function, store.index, loop->latch);
    int64_t step = 0;
    return ir_value(function, next)->op == IR_ADD && ir_operand(function, next, 0) == store.index &&
           ir_is_constant(function, ir_operand(function, next, 1), &step) && step;
}

/* The value, computed again at the builder if it comes later; none if it cannot be. */
static IrRef hoist(IrBuilder *builder, const IrCfg *cfg, IrRef ref, uint32_t depth)
{
    const IrFunction *function = builder->function;
    IrValue value = *ir_value(function, ref);
    if (!value.block || precedes(function, cfg, ref, builder->before))
        return ref;
    IrRef operands[CIL_TERM_OPERAND_LIMIT] = {0};
    if (!depth || !ir_op_has(value.op, IR_PURE) || value.op == IR_LOOKUP || value.op == IR_PHI ||
        ir_op_has(value.op, IR_NOT_SPECULATABLE | IR_FRONT_END))
        return IR_NONE;
    for (uint32_t k = 0; k < value.operand_count; k++) {
        operands[k] = hoist(builder, cfg, ir_operand(function, ref, k), depth - 1);
        if (!operands[k])
            return IR_NONE;
    }
    return ir_emit(builder, value.op, value.type, value.immediate, value.operand_count, operands);
}

/* At the builder, which is before the creation. Another iteration may have had the same row. */
static IrRef take_row(Compiler *compiler, RowAccess store, IrRef *check)
{
    IrBuilder *builder = &compiler->builder;
    IrRef made = store.ref;
    IrRef length = ir_operand(builder->function, made, 0);
    IrRef array = cil_instance(compiler, store.array, IR_NONE);
    cil_check(compiler, ir_with_constant(builder, IR_ULE, length, INT32_MAX), FAULT_OVERFLOW);
    length = ir_resize(builder, length, IR_I32, true);
    cil_check_not_null(compiler, array, FAULT_NULL);
    cil_check_index(compiler, store.index, cil_query(compiler, array, CIL_QUERY_LENGTH, 0),
                    FAULT_INDEX);
    const Type *type = row_type(compiler, store.array);
    IrRef row = row_at(compiler, new_rows_of(compiler, store.array), type, store.index);
    cil_check_not_null(compiler, row, FAULT_NO_ROW);
    *check = ir_value(builder->function, made)->previous;
    cil_check(compiler,
              ir_binary(builder, IR_EQ, cil_query(compiler, row, CIL_QUERY_LENGTH, 0), length),
              FAULT_ROW_LENGTH);
    if (is_iteration(builder->function, store.index))
        return row;

    IrBlockRef rest = ir_split_block(builder->function, made);
    builder->before = IR_NONE;
    Type *element = cil_type(compiler, type->info.element);
    cil_fill(compiler, cil_data(compiler, row, element), cil_default(compiler, element), length,
             element);
    ir_jump(builder, rest);
    return row;
}

static RowAccess *mark_stored(Compiler *compiler, uint32_t source, RowAccess store)
{
    IrBuilder *builder = &compiler->builder;
    CilInput route = {.query = CIL_QUERY_MARKS, .source = source, .element_bytes = 1};
    IrRef marks = cil_read_input(compiler, route, IR_POINTER, IR_NONE, NULL);
    ir_store(builder, ir_element(builder, marks, store.index, 1),
             ir_constant(builder->function, IR_I8, 1), 1);
    RowAccess *mark = arena_copy(&compiler->arena, &store, sizeof store);
    mark->ref = ir_value(builder->function, store.ref)->previous;
    LIST_PUSH(&compiler->arena, compiler->row_marks, mark);
    ir_remove(builder->function, store.ref);
    return mark;
}

/* The cast after Clone would wait for the array to have memory. */
static IrRef without_cast(Compiler *compiler, IrRef value, uint32_t array)
{
    const Member *cast = cil_as_member(compiler, value, MEMBER_CAST);
    if (!cast || cast->type != row_type(compiler, array))
        return value;
    IrRef made = ir_operand(compiler->builder.function, value, 0);
    if (makes_row(compiler, made, array))
        ir_replace(compiler->builder.function, value, made);
    return made;
}

static const char *resolve_store(Resolver *resolver, RowAccess store)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    IrRef made = without_cast(compiler, ir_operand(function, store.ref, 1), store.array);
    if (find_mark(compiler, store.array))
        return "replace rows of %s in more than one place";
    if (!makes_row(compiler, made, store.array))
        return "store anything in %s but an array that it has just made";
    IrCfg cfg = ir_cfg(function, resolver->arena);
    if (!is_always_stored(function, made, store.ref, resolver->arena))
        return "make a row for %s that it may not store";
    if (!is_stored_once(function, &cfg, made, store, resolver->arena))
        return "replace rows of %s in an inner loop, except at that loop's counter";
    CilNewRows rows = {0};
    if (cil_as_creation(compiler, made)->kind != CREATION_UNSIZED ||
        !cil_formula(compiler, ir_operand(function, made, 0), is_iteration(function, store.index),
                     &rows.length))
        return "store a row in %s whose length is not known before the loop";
    IrBuilder early = ir_builder_before(function, made);
    IrRef index = hoist(&early, &cfg, store.index, INDEX_DEPTH);
    if (!index)
        return "store a row in %s at an index that it finds after making the row";

    rows.source = new_rows_of(compiler, store.array);
    LIST_PUSH(&compiler->module->arena, compiler->plan->new_rows, rows);
    RowAccess *mark = mark_stored(compiler, rows.source, store);
    early.site = compiler->builder.site;
    compiler->builder = early;
    ir_replace(function, made,
               take_row(compiler, (RowAccess){made, index, store.array}, &mark->check));
    return NULL;
}

static bool have_one_place(const IrFunction *function, IrRef access, IrRef other)
{
    int64_t offset_bytes = 0, other_offset_bytes = 0;
    IrRef slot = ir_strip_offsets(function, ir_operand(function, access, 0), &offset_bytes);
    return ir_value(function, slot)->op == IR_SLOT &&
           slot ==
               ir_strip_offsets(function, ir_operand(function, other, 0), &other_offset_bytes) &&
           offset_bytes == other_offset_bytes &&
           ir_accessed_type(function, access) == ir_accessed_type(function, other);
}

/* A lambda that captures the iteration's index keeps it in a closure, which may stay in memory
 * until the rows are resolved. So the index is taken to be unchanged, under checks that then fold.
 */
static bool forward_iteration(Resolver *resolver, IrRef index)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    IrRef store = IR_NONE;
    if (ir_value(function, index)->op != IR_LOAD)
        return false;
    IR_EACH_OP (function, IR_STORE, ref) {
        if (!have_one_place(function, ref, index))
            continue;
        if (!is_iteration(function, ir_operand(function, ref, 1)))
            return false;
        store = ref;
    }
    IrRefList values = ir_values_in_order(function, resolver->arena);
    for (const IrRef *ref = values.items; store && ref < values.items + values.count; ref++) {
        IrValue load = *ir_value(function, *ref);
        if (load.op != IR_LOAD || !have_one_place(function, *ref, store))
            continue;
        IrBuilder *builder = &compiler->builder;
        *builder = ir_builder_before(function, *ref);
        IrRef iteration = ir_operand(function, store, 1);
        IrRef found =
            ir_load(builder, load.type, ir_operand(function, *ref, 0), (uint32_t)load.immediate);
        cil_check(compiler, ir_binary(builder, IR_EQ, found, iteration), FAULT_CHANGED_INDEX);
        ir_replace(function, *ref, iteration);
    }
    return store != IR_NONE;
}

void cil_find_row_conditions(Compiler *compiler)
{
    const IrFunction *function = compiler->builder.function;
    for (uint32_t k = 0; !compiler->outline && k < compiler->row_marks.count; k++) {
        const RowAccess *mark = compiler->row_marks.items[k];
        CilNewRows *rows = &compiler->plan->new_rows.items[k];
        IrBlockRef block = ir_value(function, mark->check)->block;
        if (block)
            rows->condition_count = cil_conditions(
                compiler, block, is_iteration(function, ir_current(function, mark->index)),
                rows->conditions);
    }
}

bool cil_resolve_row_access(Resolver *resolver, IrRef ref, bool is_last_try)
{
    Compiler *compiler = resolver->compiler;
    RowAccess access;
    if (!compiler->writes->settled_row_count || !as_row_access(compiler, ref, &access))
        return false;
    bool stores = ir_value(compiler->builder.function, ref)->op == IR_STORE;
    const char *obstacle = compiler->outline ? "use the rows of %s, which it replaces, in a "
                                               "recursive or very large method"
                           : stores          ? resolve_store(resolver, access)
                                             : resolve_load(resolver, access);
    if (obstacle && is_last_try && forward_iteration(resolver, access.index))
        return true;
    if (obstacle && is_last_try)
        cil_refuse(compiler, DIAG_SHAPE_CHANGE, obstacle, cil_source(compiler, access.array)->name);
    return !obstacle;
}
