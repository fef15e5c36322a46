/* Loop blocking. It applies where the iterations go along the rows of a grid while some access goes
 * down its columns, as in a transposition: `a[i % width * height + i / width]`. */
#include "ir/analysis/affine.h"
#include "ir/simd/body.h"

/* A band has this many rows, and is run in strips of up to this many columns. */
enum { BAND_ROWS = 32, STRIP_COLUMNS = IR_SIMD_LANE_LIMIT };

/* Elements this far apart are not fetched together by the cache. */
enum { FAR_BYTES = 256 };

enum { LIGHT_VALUE_LIMIT = 40 };

/* Whether the kernel does so little else that narrow strips are worth their idle lanes. */
static bool is_light(const IrFunction *kernel)
{
    return ir_value_count(kernel) <= LIGHT_VALUE_LIMIT && !ir_contains(kernel, IR_PHI) &&
           !ir_contains(kernel, IR_MATH) && !ir_contains(kernel, IR_CALL);
}

/* Whether the term is a column times a pitch that may be far. Both must be known before the range
 * starts. */
static bool goes_down_columns(const IrNest *nest, const IrTerm *term, SimdColumns *columns)
{
    uint64_t magnitude = term->coefficient < 0 ? -(uint64_t)term->coefficient : term->coefficient;
    *columns = (SimdColumns){nest->function, .pitch_bytes = {(int64_t)magnitude}};
    uint32_t count = 0;
    IR_EACH_FACTOR (term, factor) {
        if (*factor & IR_POWER_OF_TWO)
            return false;
        if (ir_is_fixed(nest->function, *factor))
            columns->pitch_bytes.factors[count++] = *factor;
        else if (columns->column.whole || !(columns->column = ir_part(nest, *factor)).whole)
            return false;
    }
    IrPart column = columns->column;
    return ir_gives_remainder(column.op) && column.whole == nest->iteration &&
           ir_is_fixed(nest->function, column.by) && (count || magnitude >= FAR_BYTES);
}

SimdColumns simd_find_columns(const IrFunction *kernel, Arena *arena)
{
    IrNest nest = ir_nest(kernel, NULL, arena);
    SimdColumns columns;
    IR_EACH_OP (kernel, IR_ELEMENT, ref) {
        if (ir_type_of(kernel, ref) != IR_POINTER)
            continue;
        IrForm offset = ir_address(&nest, ref).offset;
        IR_EACH_TERM (offset, term)
            if (goes_down_columns(&nest, term, &columns))
                return columns;
    }
    return (SimdColumns){0};
}

/* A constant or parameter of the kernel, as an i64 of the range. */
static IrRef adopt(IrBuilder *builder, const IrFunction *kernel, IrRef ref)
{
    const IrValue *value = ir_value(kernel, ref);
    IrRef own = ir_blockless(builder->function, value->op, value->type, value->immediate);
    return ir_resize(builder, own, IR_I64, true);
}

/* The more factors of two the pitch has, the fewer columns the cache can hold together. */
static IrRef fitting_columns(IrBuilder *builder, IrRef pitch_bytes)
{
    IrRef bits = ir_with_constant(builder, IR_OR, pitch_bytes, SIMD_PAGE_BYTES);
    IrRef power =
        ir_binary(builder, IR_AND, bits, ir_binary(builder, IR_SUB, simd_i64(builder, 0), bits));
    IrRef fitting = ir_binary(builder, IR_UDIV,
                              simd_i64(builder, (int64_t)SIMD_CACHE_WAYS * SIMD_PAGE_BYTES), power);
    return ir_with_constant(builder, IR_UMIN, fitting, STRIP_COLUMNS);
}

SimdBand simd_next_band(IrBuilder *builder, const SimdColumns *columns, IrRef left)
{
    IrRef width =
        ir_with_constant(builder, IR_ADD, adopt(builder, columns->kernel, columns->column.by),
                         columns->column.op == IR_AND);
    IrRef pitch_bytes = simd_i64(builder, columns->pitch_bytes.coefficient);
    IR_EACH_FACTOR (&columns->pitch_bytes, factor)
        pitch_bytes =
            ir_binary(builder, IR_MUL, adopt(builder, columns->kernel, *factor), pitch_bytes);

    IrRef is_far = ir_binary(builder, IR_SLE, simd_i64(builder, FAR_BYTES), pitch_bytes);
    IrRef is_wide = ir_binary(builder, IR_SLT, simd_i64(builder, STRIP_COLUMNS), width);
    IrRef divisor = ir_select(builder, ir_binary(builder, IR_AND, is_far, is_wide), width,
                              simd_i64(builder, -1));
    IrRef rows =
        ir_with_constant(builder, IR_UMIN, ir_binary(builder, IR_UDIV, left, divisor), BAND_ROWS);
    IrRef strip_width = is_light(columns->kernel) ? fitting_columns(builder, pitch_bytes)
                                                  : simd_i64(builder, STRIP_COLUMNS);

    IrRef is_straight = ir_with_constant(builder, IR_ULT, rows, 2);
    SimdBand band;
    band.rows = ir_select(builder, is_straight, simd_i64(builder, 1), rows);
    band.width = ir_select(builder, is_straight, left, width);
    band.strip_width = ir_select(builder, is_straight, left, strip_width);
    return band;
}
