/* Thread coarsening. A short kernel that walks its arrays in step is limited by memory, and reaches
 * full speed only with 16-byte accesses. A thread then runs several iterations, whose accesses LLVM
 * merges. Any access that it could not merge would leave gaps between neighbouring threads, so such
 * a kernel keeps one iteration for each. The answer affects speed alone. */
#include "codegen/ptx/ptx.h"
#include "ir/analysis/affine.h"
#include "ir/analysis/uniformity.h"

/* Instructions in all the iterations of a thread. */
enum { SIZE_LIMIT = 512 };

typedef struct Scan {
    IrNest nest;
    const bool *follows_iteration; /* by value */
    int64_t widest_bytes;          /* of the elements that are walked in step */
    uint64_t displacements;        /* by how many elements some access is ahead, all ORed */
} Scan;

/* An access through a loaded index is scattered with or without coarsening. */
static IrVariation unless_loaded(const IrUniformity *uniformity, IrRef ref)
{
    if (ir_value(uniformity->function, ref)->op == IR_ITERATION)
        return IR_ALWAYS_VARYING;
    return ir_has(uniformity->function, ref, IR_READS) ? IR_ALWAYS_UNIFORM : IR_AS_OPERANDS;
}

static bool admit_access(Scan *scan, IrRef pointer)
{
    const IrNest *nest = &scan->nest;
    IrAddress address = ir_address(nest, pointer);
    IrRecurrence offset = ir_recurrence(nest, address.offset, IR_PARALLEL_LOOP);
    IrRef element = ir_strip_offsets(nest->function, pointer, NULL);
    int64_t start = 0, step = 0;
    if (address.row || ir_value(nest->function, address.base)->op != IR_PARAMETER ||
        !ir_form_is_constant(offset.start, &start) || !ir_form_is_constant(offset.step, &step) ||
        step <= 0 || (step & (step - 1)) || step != ir_value(nest->function, element)->immediate)
        return false;
    scan->widest_bytes = step > scan->widest_bytes ? step : scan->widest_bytes;
    scan->displacements |= (uint64_t)(start >> __builtin_ctzll((uint64_t)step));
    return true;
}

static bool admit(Scan *scan, IrRef ref)
{
    const IrFunction *kernel = scan->nest.function;
    const IrValue *value = ir_value(kernel, ref);
    if (value->op == IR_LOAD || value->op == IR_STORE || value->op == IR_ATOMIC) {
        IrRef pointer = ir_operand(kernel, ref, 0);
        return !scan->follows_iteration[pointer] ||
               (value->op != IR_ATOMIC && admit_access(scan, pointer));
    }
    if (value->op == IR_MATH)
        return ptx_math_is_straight((IrMath)value->immediate, value->type);
    if (value->op == IR_LOOKUP)
        return !scan->follows_iteration[ref];
    return ir_has(kernel, ref, IR_PURE) || value->op == IR_RETURN;
}

uint32_t ptx_coarsening(const Lowering *lowering)
{
    const IrFunction *kernel = lowering->source->functions.items[0];
    if (!lowering->options->aligned || !lowering->options->distinct ||
        ir_block(kernel, IR_ENTRY_BLOCK)->successor_count)
        return 1;
    Scan scan = {ir_nest(kernel, NULL, lowering->arena),
                 ir_find_varying(kernel, unless_loaded, lowering->arena)};
    uint32_t size = 0;
    IR_EACH_VALUE (kernel, IR_ENTRY_BLOCK, ref)
        if (++size > SIZE_LIMIT || !admit(&scan, ref))
            return 1;
    uint32_t width = 1;
    while (scan.widest_bytes && 2 * width * scan.widest_bytes <= CODEGEN_ALIGNMENT &&
           2 * width * size <= SIZE_LIMIT && !(scan.displacements & width))
        width *= 2;
    return width;
}
