/* Integers are unsigned, as in SPIR-V, and are cast where an operation takes them as signed. */
#include "codegen/opencl/source.h"
#include "codegen/spirv/emitter.h"

#include <spirv/unified1/OpenCL.std.h>

/* After a dollar sign, a digit is that operand; `s` makes it signed, and `p` an atomic's pointer.
 * `T` is the result's type, `S` its signed twin, and `A` starts an atomic's name. A factor of 1u
 * keeps narrow integers from being promoted to a type that can overflow. */
static const struct {
    SpvOp op;
    const char *template;
} templates[] = {
    {SpvOpSelect, "$0 ? $1 : $2"},
    {SpvOpIAdd, "$0 + $1"},
    {SpvOpISub, "$0 - $1"},
    {SpvOpIMul, "1u * $0 * $1"},
    {SpvOpSDiv, "$s0 / $s1"},
    {SpvOpUDiv, "$0 / $1"},
    {SpvOpSRem, "$s0 % $s1"},
    {SpvOpUMod, "$0 % $1"},
    {SpvOpBitwiseAnd, "$0 & $1"},
    {SpvOpBitwiseOr, "$0 | $1"},
    {SpvOpBitwiseXor, "$0 ^ $1"},
    {SpvOpShiftLeftLogical, "1u * $0 << $1"},
    {SpvOpShiftRightLogical, "$0 >> $1"},
    {SpvOpShiftRightArithmetic, "$s0 >> $1"},
    {SpvOpFAdd, "$0 + $1"},
    {SpvOpFSub, "$0 - $1"},
    {SpvOpFMul, "$0 * $1"},
    {SpvOpFDiv, "$0 / $1"},
    {SpvOpFNegate, "-$0"},
    {SpvOpIEqual, "$0 == $1"},
    {SpvOpINotEqual, "$0 != $1"},
    {SpvOpSLessThan, "$s0 < $s1"},
    {SpvOpSLessThanEqual, "$s0 <= $s1"},
    {SpvOpULessThan, "$0 < $1"},
    {SpvOpULessThanEqual, "$0 <= $1"},
    {SpvOpFOrdEqual, "$0 == $1"},
    {SpvOpFOrdLessThan, "$0 < $1"},
    {SpvOpFOrdLessThanEqual, "$0 <= $1"},
    {SpvOpLogicalAnd, "$0 & $1"},
    {SpvOpLogicalOr, "$0 | $1"},
    {SpvOpLogicalEqual, "$0 == $1"},
    {SpvOpLogicalNotEqual, "$0 != $1"},
    {SpvOpUConvert, "($T)$0"},
    {SpvOpSConvert, "($T)$s0"},
    {SpvOpFConvert, "($T)$0"},
    {SpvOpConvertSToF, "($T)$s0"},
    {SpvOpConvertUToF, "($T)$0"},
    {SpvOpConvertFToS, "convert_$S($0)"},
    {SpvOpConvertFToU, "convert_$T($0)"},
    {SpvOpConvertPtrToU, "($T)$0"},
    {SpvOpPtrAccessChain, "$0 + $s1"},
    {SpvOpAtomicIAdd, "$A_add($p0, $3)"},
    {SpvOpAtomicSMin, "$A_min($ps0, $s3)"},
    {SpvOpAtomicSMax, "$A_max($ps0, $s3)"},
    {SpvOpAtomicUMin, "$A_min($p0, $3)"},
    {SpvOpAtomicUMax, "$A_max($p0, $3)"},
    {SpvOpAtomicAnd, "$A_and($p0, $3)"},
    {SpvOpAtomicOr, "$A_or($p0, $3)"},
    {SpvOpAtomicXor, "$A_xor($p0, $3)"},
    {SpvOpAtomicExchange, "$A_xchg($p0, $3)"},
    {SpvOpAtomicCompareExchange, "$A_cmpxchg($p0, $5, $4)"},
};

/* The operands start after the library and the function. */
static const struct {
    enum OpenCLstd_Entrypoints function;
    const char *template;
} integer_templates[] = {
    {OpenCLstd_SMul_hi, "mul_hi($s2, $s3)"}, {OpenCLstd_UMul_hi, "mul_hi($2, $3)"},
    {OpenCLstd_SMin, "min($s2, $s3)"},       {OpenCLstd_UMin, "min($2, $3)"},
    {OpenCLstd_SMax, "max($s2, $s3)"},       {OpenCLstd_UMax, "max($2, $3)"},
    {OpenCLstd_Popcount, "popcount($2)"},    {OpenCLstd_Clz, "clz($2)"},
};

static const SourceId *type_of(const Source *source, uint32_t value)
{
    return &source->ids[source->ids[value].type];
}

static uint32_t bytes_of(const SourceId *type)
{
    return type->definition.operands[1] / 8;
}

/* The names of unsigned types are those of the signed ones after a `u`. */
static const char *signed_name(const SourceId *type)
{
    return type->text + 1;
}

const char *source_space(const Source *source, uint32_t type)
{
    SpvStorageClass storage = source->ids[type].definition.operands[1];
    return storage == SpvStorageClassFunction    ? "__private"
           : storage == SpvStorageClassWorkgroup ? "__local"
                                                 : "__global";
}

const char *source_access(Source *source, uint32_t pointer, uint32_t alignment, bool is_volatile)
{
    SourceId *type = &source->ids[type_of(source, pointer)->definition.operands[2]];
    if (type->definition.op == SpvOpTypeArray)
        type = &source->ids[type->definition.operands[1]];
    alignment = alignment ? alignment : bytes_of(type);
    if (!(type->named_alignments & alignment))
        SOURCE_ADD(source, source->preamble,
                   "typedef %s __attribute__((may_alias, aligned(%u))) %s_at%u;\n", type->text,
                   alignment, type->text, alignment);
    type->named_alignments |= alignment;
    return arena_format(source->arena, "*(%s%s %s_at%u *)%s", is_volatile ? "volatile " : "",
                        source_space(source, source->ids[pointer].type), type->text, alignment,
                        source->ids[pointer].text);
}

/* Moves `at` past one placeholder, which follows its dollar sign. */
static const char *fill(const Source *source, SourceInstruction instruction, const char **at)
{
    const SourceId *result = &source->ids[instruction.operands[0]];
    if (**at == 'T' || **at == 'S')
        return *(*at)++ == 'T' ? result->text : signed_name(result);
    if (**at == 'A') {
        ++*at;
        return bytes_of(result) == sizeof(int64_t) ? "atom" : "atomic";
    }
    bool is_pointer = **at == 'p', is_signed = (*at)[is_pointer] == 's';
    *at += is_pointer + is_signed;
    uint32_t id = instruction.operands[2 + *(*at)++ - '0'];
    const char *text = source->ids[id].text;
    if (is_pointer)
        return arena_format(source->arena, "(volatile %s %s *)%s",
                            source_space(source, source->ids[id].type),
                            is_signed ? signed_name(result) : result->text, text);
    return is_signed ? arena_format(source->arena, "(%s)%s", signed_name(type_of(source, id)), text)
                     : text;
}

static const char *expand(const Source *source, SourceInstruction instruction, const char *template)
{
    const char *text = "";
    for (const char *at = template; *at;) {
        int plain = 0;
        while (at[plain] && at[plain] != '$')
            plain++;
        const char *start = at;
        at += plain + (at[plain] == '$');
        text = arena_format(source->arena, "%s%.*s%s", text, plain, start,
                            start[plain] ? fill(source, instruction, &at) : "");
    }
    return text;
}

static const char *call(const Source *source, const char *name, uint32_t count,
                        const uint32_t *arguments)
{
    const char *list = "";
    for (uint32_t at = 0; at < count; at++)
        list = arena_format(source->arena, "%s%s%s", list, at ? ", " : "",
                            source->ids[arguments[at]].text);
    return arena_format(source->arena, "%s(%s)", name, list);
}

/* The IR names its math as OpenCL C does. */
static const char *call_library(const Source *source, SourceInstruction instruction)
{
    uint32_t function = instruction.operands[3];
    for (size_t at = 0; at < sizeof integer_templates / sizeof *integer_templates; at++)
        if (integer_templates[at].function == function)
            return expand(source, instruction, integer_templates[at].template);
    for (IrMath math = 0; math < IR_MATH_COUNT; math++)
        if (spirv_math_function(math) == function)
            return call(source, ir_math_info[math].text, instruction.count - 4,
                        instruction.operands + 4);
    return NULL;
}

static const char *load(Source *source, SourceInstruction instruction)
{
    const uint32_t *operands = instruction.operands;
    if (source->ids[operands[0]].definition.op == SpvOpTypeVector)
        return "(ulong3)(get_global_id(0), 0, 0)";
    uint32_t flags = instruction.count > 3 ? operands[3] : 0;
    return source_access(source, operands[2], flags & SpvMemoryAccessAlignedMask ? operands[4] : 0,
                         flags & SpvMemoryAccessVolatileMask);
}

const char *source_expression(Source *source, SourceInstruction instruction)
{
    const uint32_t *operands = instruction.operands;
    bool gives_pointer = source->ids[operands[0]].definition.op == SpvOpTypePointer;
    switch (instruction.op) {
    case SpvOpBitcast:
        return expand(source, instruction, gives_pointer ? "($T)$0" : "as_$T($0)");
    case SpvOpLoad:
        return load(source, instruction);
    case SpvOpExtInst:
        return call_library(source, instruction);
    case SpvOpFunctionCall:
        return call(source, source->ids[operands[2]].text, instruction.count - 3, operands + 3);
    case SpvOpCompositeExtract:
        return arena_format(source->arena, "%s.s%u", source->ids[operands[2]].text, operands[3]);
    default:
        for (size_t at = 0; at < sizeof templates / sizeof *templates; at++)
            if (templates[at].op == instruction.op)
                return expand(source, instruction, templates[at].template);
        return NULL;
    }
}
