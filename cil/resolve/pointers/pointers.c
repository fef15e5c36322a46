/* Pointer provenance and alignment, by a backward walk to the slots and captures behind a
 * pointer. */
#include "cil/import/throws/faults.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/pointers/native.h"
#include "cil/resolve/resolve.h"
#include "cil/resolve/writes.h"
#include "ir/analysis/provenance.h"
#include "ir/support/sizes.h"

/* Runtimes align objects' fields and arrays' data to 8 bytes at most. */
enum { HOST_ALIGNMENT = 8 };

bool cil_is_rows(const Compiler *compiler, IrRef ref)
{
    const IrValue *value = ir_value(compiler->builder.function, ref);
    return value->op == IR_CAPTURE &&
           compiler->inputs.items[value->immediate].parameter.kind == IR_PARAMETER_ROWS;
}

static Pointee input_pointee(const Compiler *compiler, uint32_t number)
{
    const Input *input = &compiler->inputs.items[number];
    if (input->route.query == CIL_QUERY_POINTER || input->route.query == CIL_QUERY_ALL_MEMORY)
        return (Pointee){.in_device = true, .alignment = HOST_ALIGNMENT, .spacing = 1};
    if (input->route.query == CIL_QUERY_DATA || input->route.query == CIL_QUERY_MARKS)
        return (Pointee){.in_device = true,
                         .alignment = HOST_ALIGNMENT | input->route.element_bytes};
    return (Pointee){.in_device = true,
                     .read_only = input->route.is_written ? 0 : number + 1,
                     .variable = input->permission == MAY_WRITE ? 0 : number + 1,
                     .alignment = HOST_ALIGNMENT | input->route.offset_bytes};
}

/* The result's `alignment` is not yet a power of two: only its lowest set bit counts. */
static Pointee root_pointee(Compiler *compiler, IrRef root)
{
    const IrFunction *function = compiler->builder.function;
    const IrValue *value = ir_value(function, root);
    switch (value->op) {
    case IR_CONSTANT:
        return (Pointee){0};
    case IR_SLOT:
    case IR_NEW: /* the place of a pool */
        return (Pointee){.in_private = true, .alignment = IR_SLOT_ALIGNMENT};
    case IR_SHARED_ARRAY:
        return (Pointee){.in_device = true, .alignment = IR_SLOT_ALIGNMENT};
    case IR_CAPTURE:
        return input_pointee(compiler, (uint32_t)value->immediate);
    case IR_ARGUMENT: {
        Pointee pointee = compiler->outline->pointees[value->immediate];
        pointee.spacing = pointee.alignment; /* which all its callers share */
        return pointee;
    }
    default:
        return (Pointee){.unknown = true, .alignment = 1, .spacing = 1};
    }
}

Pointee cil_pointee(Compiler *compiler, IrRef pointer)
{
    const IrFunction *function = compiler->builder.function;
    Arena arena = {0};
    IrDerivation derivation = ir_derivation(function, pointer, IR_ENTRY_BLOCK, &arena);
    Pointee all = {0};
    uint64_t offset_bits = IR_SLOT_ALIGNMENT; /* every offset and stride, or-ed together */
    for (uint32_t k = 0; k < derivation.steps.count; k++) {
        IrRef step = derivation.steps.items[k];
        if (cil_is_rows(compiler, ir_operand(function, step, 0)))
            continue;
        int64_t offset = ir_value(function, step)->immediate;
        offset_bits |= (uint64_t)offset;
        all.spacing = size_common_divisor(all.spacing, (uint64_t)(offset < 0 ? -offset : offset));
    }
    uint32_t root_count = 0;
    for (uint32_t k = 0; k < derivation.roots.count; k++) {
        IrRef root = derivation.roots.items[k];
        Pointee one = root_pointee(compiler, root);
        if (ir_value(function, root)->op != IR_CONSTANT)
            all.root = root_count++ ? IR_NONE : root;
        all.unknown |= one.unknown;
        all.in_private |= one.in_private;
        all.in_device |= one.in_device;
        all.read_only = all.read_only ? all.read_only : one.read_only;
        all.variable = all.variable ? all.variable : one.variable;
        offset_bits |= one.alignment;
        all.spacing = size_common_divisor(all.spacing, one.spacing);
    }
    arena_release(&arena);
    all.alignment = (uint32_t)(offset_bits & -offset_bits);
    return all;
}

uint32_t cil_common_spacing(Pointee left, Pointee right, uint32_t stride)
{
    if (!left.unknown && !left.in_private && !right.unknown && !right.in_private)
        return 0;
    return (uint32_t)size_common_divisor(size_common_divisor(left.spacing, right.spacing), stride);
}

bool cil_may_be_null(const Compiler *compiler, IrRef pointer)
{
    const IrFunction *function = compiler->builder.function;
    if (ir_value(function, ir_strip_offsets(function, pointer, NULL))->op == IR_ELEMENT)
        return false;
    Arena arena = {0};
    IrRefList roots = ir_derivation(function, pointer, IR_ENTRY_BLOCK, &arena).roots;
    bool has_null = false;
    for (uint32_t k = 0; k < roots.count; k++)
        has_null |= ir_value(function, roots.items[k])->op == IR_CONSTANT;
    arena_release(&arena);
    return has_null;
}

typedef struct Access {
    Resolver *resolver;
    IrRef ref;
} Access;

static void finish_access(Compiler *compiler, void *state)
{
    const Access *access = state;
    IrFunction *function = compiler->builder.function;
    IrRef ref = access->ref;
    Pointee pointee = cil_pointee(compiler, ir_operand(function, ref, 0));
    if (!pointee.unknown && !pointee.in_private && !pointee.in_device)
        cil_fault(compiler, FAULT_NULL);

    /* The host finds a null `ref` by touching it. This tests a number, which the guard can bound.
     */
    IrRef base = ir_strip_offsets(function, ir_operand(function, ref, 0), NULL);
    if (cil_may_be_null(compiler, base))
        cil_check(compiler, cil_points_somewhere(access->resolver, base), FAULT_NULL);
    IrValue *value = ir_value(function, ref);
    if (value->op != IR_LOAD && pointee.variable)
        cil_note_write(compiler, pointee.variable - 1, value->op != IR_STORE);
    if (value->op != IR_LOAD && pointee.read_only)
        cil_note_write(compiler, pointee.read_only - 1, value->op != IR_STORE);
    if (value->op == IR_LOAD || value->op == IR_STORE)
        value->immediate = pointee.alignment;
    else if (!pointee.unknown && pointee.alignment < ir_type_info[value->type].size_bytes &&
             !cil_may_be_native(access->resolver, base))
        cil_refuse(compiler, DIAG_INSTRUCTION,
                   "use an atomic on a field that is not aligned to its size");
}

static IrRefList values_of(Compiler *compiler, bool (*wanted)(const IrValue *value))
{
    const IrFunction *function = compiler->builder.function;
    IrRefList found = {0};
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        IR_EACH_VALUE (function, block, ref)
            if (wanted(ir_value(function, ref)))
                LIST_PUSH(&compiler->arena, found, ref);
    return found;
}

static bool is_access(const IrValue *value)
{
    return value->op == IR_LOAD || value->op == IR_STORE || value->op == IR_ATOMIC ||
           value->op == IR_COMPARE_EXCHANGE;
}

void cil_finish_accesses(Compiler *compiler)
{
    Resolver resolver = {.compiler = compiler, .arena = &compiler->arena};
    IrRefList accesses = values_of(compiler, is_access);
    for (uint32_t k = 0; k < accesses.count; k++) {
        compiler->builder = ir_builder_before(compiler->builder.function, accesses.items[k]);
        cil_attempt(compiler, finish_access, &(Access){&resolver, accesses.items[k]});
    }
}
