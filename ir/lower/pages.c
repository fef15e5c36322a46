/* The table is a cuckoo hash, so a look-up is two loads and no branch. */
#include "ir/lower/pages.h"

#include "ir/analysis/provenance.h"
#include "ir/analysis/slice.h"
#include "ir/analysis/waits.h"
#include "ir/build.h"
#include "ir/optimize.h"
#include "ir/pass.h"

#define FIRST_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
#define SECOND_MULTIPLIER UINT64_C(0xd6e8feb86659fd93)

enum { FOLD_SHIFT = 32, ENTRY_BYTES = sizeof(uint64_t) };

static const int place_shifts[] = {40, 16};

const char ir_page_miss;

uint64_t ir_page_place(uint64_t key, bool is_second)
{
    uint64_t hash = key * FIRST_MULTIPLIER;
    return ((hash ^ (hash >> FOLD_SHIFT)) * SECOND_MULTIPLIER) >> place_shifts[is_second];
}

/* The bit of the parameter that a pointer is made from by offsets and indices alone, or 0. */
static uint64_t source_bit(const IrFunction *function, IrRef ref)
{
    if (ir_type_of(function, ref) != IR_POINTER)
        return 0;
    const IrValue *base = ir_value(function, ir_base(function, ref));
    return base->op == IR_PARAMETER && base->immediate < IR_PAGEABLE_LIMIT
               ? (uint64_t)1 << base->immediate
               : 0;
}

static uint64_t accessed_bit(const IrFunction *function, IrRef ref)
{
    return ir_has(function, ref, IR_ACCESS) ? source_bit(function, ir_operand(function, ref, 0))
                                            : 0;
}

/* An aligned access lies within one page. */
static bool allows_paging(const IrFunction *function, IrRef user, uint32_t position)
{
    if (position || !ir_has(function, user, IR_ADDRESS_STEP | IR_ACCESS))
        return false;
    return ir_accessed_type(function, user) == IR_VOID ||
           ir_value(function, user)->immediate >= ir_access_bytes(function, user);
}

/* Whether some cycle avoids all the marked blocks. The others are peeled off as in a topological
 * sort. */
static bool has_cycle_without(const IrFunction *function, const bool *is_marked, Arena *arena)
{
    uint32_t count = function->blocks.count, peeled = 0, listed = 0;
    uint32_t *waiting = ARENA_NEW(arena, uint32_t, count),
             *order = ARENA_NEW(arena, uint32_t, count);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < count; block++) {
        IR_EACH_PREDECESSOR (function, block, from)
            waiting[block] += !is_marked[from];
        if (!waiting[block])
            order[listed++] = block;
    }
    for (; peeled < listed; peeled++)
        IR_EACH_SUCCESSOR (function, order[peeled], to)
            if (!is_marked[order[peeled]] && --waiting[to] == 0)
                order[listed++] = to;
    return listed < count - IR_ENTRY_BLOCK;
}

static bool is_pure(const IrFunction *function, IrRef ref)
{
    return ir_has(function, ref, IR_PURE);
}

static bool is_indexed_by_data(const IrFunction *function, uint64_t bit, Arena *arena)
{
    IrSlice slice = ir_slice(function, is_pure, arena);
    IR_ALL_VALUES (function, ref)
        if (accessed_bit(function, ref) == bit)
            ir_slice_add(&slice, ir_operand(function, ref, 0));
    IR_EACH_OP (function, IR_LOAD, ref)
        if (slice.has[ref])
            return true;
    return false;
}

typedef struct Search {
    const IrFunction *function;
    uint64_t candidates;
    Arena arena;
} Search;

/* A loop that walks a buffer from a computed place will want most of it. A loop without a paged
 * access would run in full before each miss. */
static bool search(void *state)
{
    Search *search = state;
    const IrFunction *function = search->function;
    IR_ALL_VALUES (function, ref)
        for (uint32_t position = 0; position < ir_value(function, ref)->operand_count; position++)
            if (!allows_paging(function, ref, position))
                search->candidates &= ~source_bit(function, ir_operand(function, ref, position));
    bool *is_marked = ARENA_NEW(&search->arena, bool, function->blocks.count);
    if (!has_cycle_without(function, is_marked, &search->arena))
        return true;
    for (uint64_t left = search->candidates; left; left &= left - 1)
        if (!is_indexed_by_data(function, left & -left, &search->arena))
            search->candidates &= ~(left & -left);
    IR_ALL_VALUES (function, ref)
        is_marked[ir_value(function, ref)->block] |=
            (accessed_bit(function, ref) & search->candidates) != 0;
    if (has_cycle_without(function, is_marked, &search->arena))
        search->candidates = 0;
    return true;
}

/* An iteration that stopped while it held a lock would leave the others waiting. */
bool ir_find_pageable(const IrModule *module, uint64_t *candidates, Diag *diag)
{
    bool waits = false;
    Search state = {module->functions.items[0], *candidates};
    bool searched = arena_protect(search, &state, diag) &&
                    (!state.candidates || ir_find_waits(module, true, &waits, diag));
    arena_release(&state.arena);
    *candidates = waits || module->functions.count > 1 ? 0 : state.candidates;
    return searched;
}

typedef struct Pager {
    IrBuilder builder;
    uint32_t first_added, fault;
} Pager;

static IrRef added(const Pager *pager, uint32_t which)
{
    return ir_parameter(pager->builder.function, pager->first_added + which);
}

static IrRef offset_of(IrBuilder *builder, IrRef pointer)
{
    IrFunction *function = builder->function;
    IrRef sum = ir_constant(function, IR_I64, 0);
    for (; ir_has(function, pointer, IR_ADDRESS_STEP); pointer = ir_operand(function, pointer, 0))
        sum = ir_binary(builder, IR_ADD, sum, ir_displacement(builder, pointer));
    return sum;
}

static IrRef load_entry(Pager *pager, IrRef key, bool is_second)
{
    IrBuilder *builder = &pager->builder;
    IrRef hash = ir_with_constant(builder, IR_MUL, key, (int64_t)FIRST_MULTIPLIER);
    hash = ir_binary(builder, IR_XOR, hash, ir_with_constant(builder, IR_LSHR, hash, FOLD_SHIFT));
    hash = ir_with_constant(builder, IR_MUL, hash, (int64_t)SECOND_MULTIPLIER);
    IrRef place = ir_binary(builder, IR_AND,
                            ir_with_constant(builder, IR_LSHR, hash, place_shifts[is_second]),
                            added(pager, IR_PAGING_TABLE_MASK));
    return ir_load(builder, IR_I64,
                   ir_element(builder, added(pager, IR_PAGING_TABLE), place, ENTRY_BYTES),
                   ENTRY_BYTES);
}

static IrRef has_key(IrBuilder *builder, IrRef entry, IrRef key)
{
    return ir_binary(builder, IR_EQ, ir_with_constant(builder, IR_LSHR, entry, IR_PAGE_SLOT_BITS),
                     key);
}

static void note_wanted(Pager *pager, IrRef key)
{
    IrBuilder *builder = &pager->builder;
    IrFunction *function = builder->function;
    IrRef iteration = ir_blockless(function, IR_ITERATION, function->module->index_type, 0);
    IrRef position = ir_binary(builder, IR_SUB, iteration, added(pager, IR_PAGING_FIRST));
    ir_store(builder,
             ir_element(builder, added(pager, IR_PAGING_WANTED), position, sizeof(uint64_t)), key,
             sizeof(uint64_t));
}

static IrRef translate(Pager *pager, IrRef pointer, uint32_t parameter)
{
    IrBuilder *builder = &pager->builder;
    IrRef offset = offset_of(builder, pointer);
    IrRef key =
        ir_with_constant(builder, IR_ADD, ir_with_constant(builder, IR_AND, offset, -IR_PAGE_BYTES),
                         (int64_t)ir_page_key(parameter, 0));
    IrRef first = load_entry(pager, key, false), second = load_entry(pager, key, true);
    IrRef entry = ir_select(builder, has_key(builder, first, key), first, second);
    note_wanted(pager, key);
    ir_check(builder, has_key(builder, entry, key), pager->fault, IR_NONE, IR_NONE);
    IrRef slot = ir_with_constant(builder, IR_AND, entry, (1 << IR_PAGE_SLOT_BITS) - 1);
    IrRef page = ir_element(builder, added(pager, IR_PAGING_PAGES), slot, IR_PAGE_BYTES);
    return ir_element(builder, page, ir_with_constant(builder, IR_AND, offset, IR_PAGE_BYTES - 1),
                      1);
}

static bool page_buffers(IrModule *module, void *paged, Diag *diag)
{
    (void)diag;
    IrFunction *function = module->functions.items[0];
    Pager pager = {.first_added = module->parameters.count, .fault = module->faults.count};
    ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "pages");
    ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "page table");
    ir_add_parameter(module, IR_PARAMETER_SCALAR, IR_I64, "page table mask");
    ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "wanted pages");
    ir_add_parameter(module, IR_PARAMETER_SCALAR, module->index_type, "first iteration");
    LIST_PUSH(&module->arena, module->faults,
              (IrFault){.exception = DIAG_INVALID_OPERATION,
                        .message = "A page is absent.",
                        .origin = &ir_page_miss,
                        .is_retried = true});
    IR_ALL_VALUES (function, ref) {
        uint64_t bit = accessed_bit(function, ref) & *(const uint64_t *)paged;
        if (!bit)
            continue;
        pager.builder = ir_builder_before(function, ref);
        IrRef pointer = ir_operand(function, ref, 0);
        ir_substitute(function, ref, pointer,
                      translate(&pager, pointer, (uint32_t)__builtin_ctzll(bit)));
    }
    ir_simplify(function);
    return true;
}

IrModule *ir_page(const IrModule *module, uint64_t paged, Diag *diag)
{
    return ir_transform(ir_module_clone(module, diag), page_buffers, &paged, diag);
}
