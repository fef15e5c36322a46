/* A short kernel that walks its arrays in step is limited by memory, and reaches full speed only
 * with 16-byte accesses. A thread then runs several iterations, whose accesses LLVM merges. Any
 * access that it could not merge would leave gaps between neighbouring threads, so such a kernel
 * keeps one iteration for each. The answer affects speed alone. */
#include "codegen/ptx/ptx.h"

/* Instructions in all the iterations of a thread. */
enum { SIZE_LIMIT = 512 };

typedef struct Survey {
    const IrFunction *kernel;
    bool *follows_iteration; /* by ref; a loaded value does not count */
    int64_t widest_bytes;    /* of the elements that are walked in step */
} Survey;

static bool admit_access(Survey *survey, IrRef access)
{
    const IrFunction *kernel = survey->kernel;
    IrRef pointer = ir_operand(kernel, access, 0);
    if (!survey->follows_iteration[pointer])
        return true;
    while (ir_value(kernel, pointer)->op == IR_OFFSET)
        pointer = ir_operand(kernel, pointer, 0);
    const IrValue *element = ir_value(kernel, pointer);
    if (element->op != IR_ELEMENT || element->immediate <= 0 ||
        (element->immediate & (element->immediate - 1)) ||
        ir_value(kernel, ir_operand(kernel, pointer, 0))->op != IR_PARAMETER ||
        ir_value(kernel, ir_operand(kernel, pointer, 1))->op != IR_ITERATION)
        return false;
    if (element->immediate > survey->widest_bytes)
        survey->widest_bytes = element->immediate;
    return true;
}

static bool admit(Survey *survey, IrRef ref)
{
    const IrFunction *kernel = survey->kernel;
    const IrValue *value = ir_value(kernel, ref);
    if (value->op == IR_LOAD || value->op == IR_STORE)
        return admit_access(survey, ref);
    if (value->op == IR_ATOMIC)
        return !survey->follows_iteration[ir_operand(kernel, ref, 0)];
    for (uint32_t position = 0; position < value->operand_count; position++) {
        IrRef operand = ir_operand(kernel, ref, position);
        survey->follows_iteration[ref] |=
            survey->follows_iteration[operand] || ir_value(kernel, operand)->op == IR_ITERATION;
    }
    if (value->op == IR_MATH)
        return ptx_math_is_straight((IrMath)value->immediate, value->type);
    if (value->op == IR_LOOKUP)
        return !survey->follows_iteration[ref];
    return ir_has(kernel, ref, IR_PURE) || value->op == IR_RETURN;
}

uint32_t ptx_coarsening(const Lowering *lowering)
{
    if (!lowering->options->aligned || !lowering->options->distinct)
        return 1;
    const IrFunction *kernel = lowering->source->functions.items[0];
    Survey survey = {kernel, ARENA_NEW(lowering->arena, bool, kernel->values.count)};
    uint32_t size = 0;
    IR_EACH_VALUE (kernel, IR_ENTRY_BLOCK, ref) {
        if (!admit(&survey, ref))
            return 1;
        size++;
    }
    uint32_t width = 1;
    while (survey.widest_bytes && 2 * width * survey.widest_bytes <= CODEGEN_ALIGNMENT &&
           2 * width * size <= SIZE_LIMIT)
        width *= 2;
    return width;
}
