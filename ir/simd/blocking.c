/* Loop blocking. It applies where the iterations go along the rows of a grid while some access goes
 * down its columns, as in a transposition: `a[i % width * height + i / width]`. */
#include "ir/simd/body.h"

enum { SEARCH_DEPTH = 4, LIGHT_VALUE_LIMIT = 40 };

static bool is_light(const IrFunction *kernel)
{
    uint32_t count = 0;
    for (IrRef ref = 1; ref < kernel->values.count; ref++) {
        const IrValue *value = ir_value(kernel, ref);
        if (value->block && (value->op == IR_PHI || value->op == IR_MATH || value->op == IR_CALL))
            return false;
        count += value->block != IR_NONE;
    }
    return count <= LIGHT_VALUE_LIMIT;
}

static bool is_column(const IrFunction *kernel, IrRef ref)
{
    IrOp op = ir_value(kernel, ref)->op;
    return (op == IR_SREM || op == IR_UREM) &&
           ir_value(kernel, ir_operand(kernel, ref, 0))->op == IR_ITERATION &&
           ir_is_fixed(kernel, ir_operand(kernel, ref, 1));
}

/* Among the terms of a sum. Sets `pitch` on the way through a product, and then `width`. */
static bool find_column(const IrFunction *kernel, IrRef ref, unsigned depth, SimdColumns *columns)
{
    const IrValue *value = ir_value(kernel, ref);
    if (columns->pitch && is_column(kernel, ref)) {
        columns->width = ir_operand(kernel, ref, 1);
        return true;
    }
    bool adds = value->op == IR_ADD || value->op == IR_SUB || value->op == IR_SEXT;
    bool scales = value->op == IR_MUL && !columns->pitch;
    for (uint32_t position = 0; depth && (adds || scales) && position < value->operand_count;
         position++) {
        SimdColumns found = *columns;
        if (scales)
            found.pitch = ir_operand(kernel, ref, 1 - position);
        if ((adds || ir_is_fixed(kernel, found.pitch)) &&
            find_column(kernel, ir_operand(kernel, ref, position), depth - 1, &found)) {
            *columns = found;
            return true;
        }
    }
    return false;
}

SimdColumns simd_find_columns(const IrFunction *kernel)
{
    for (IrRef ref = 1; ref < kernel->values.count; ref++) {
        const IrValue *value = ir_value(kernel, ref);
        if (!value->block || value->op != IR_ELEMENT || value->type != IR_POINTER)
            continue;
        SimdColumns columns = {.kernel = kernel, .element_bytes = value->immediate};
        int64_t pitch;
        if (value->immediate > 0 &&
            find_column(kernel, ir_operand(kernel, ref, 1), SEARCH_DEPTH, &columns) &&
            (!ir_is_constant(kernel, columns.pitch, &pitch) ||
             pitch >= SIMD_FAR_BYTES / value->immediate)) {
            columns.is_light = is_light(kernel);
            return columns;
        }
    }
    return (SimdColumns){0};
}
