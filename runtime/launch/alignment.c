#include "runtime/launch/alignment.h"

#include "ir/analysis/provenance.h"
#include "ir/lower/alignment.h"

static Alignment needs_of(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (ir_is_plain_access(function, ref))
        return (Alignment){.access_bits = (uint8_t)(value->immediate - 1)};
    if (ir_is_atomic(value->op))
        return (Alignment){.atomic_bits = (uint8_t)(ir_type_info[value->type].size_bytes - 1)};
    return (Alignment){0};
}

void alignment_analyse(RuntimeProgram *program, Arena *arena)
{
    const IrModule *module = program->module;
    IrProvenance provenance = ir_provenance(module, arena);
    IR_EACH_FUNCTION (module, function)
        IR_ALL_VALUES (function, ref) {
            Alignment needs = needs_of(function, ref);
            if (!needs.access_bits && !needs.atomic_bits)
                continue;
            IR_EACH_SOURCE (&provenance, function, ir_operand(function, ref, 0), source) {
                program->alignments[source].access_bits |= needs.access_bits;
                program->alignments[source].atomic_bits |= needs.atomic_bits;
            }
        }
}

static uintptr_t bits_of(const RuntimeStorage *storage)
{
    return storage->size_bytes ? (uintptr_t)storage->address : 0;
}

static uintptr_t address_bits(IrParameterKind kind, const RuntimeArgument *argument)
{
    if (kind == IR_PARAMETER_ROWS)
        return runtime_outline(argument->rows).address_bits;
    return kind == IR_PARAMETER_BUFFER && !argument->resident ? bits_of(&argument->storage) : 0;
}

bool alignment_check(const RuntimeProgram *program, const RuntimeArgument *arguments,
                     unsigned *layout, Diag *diag)
{
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        const IrParameter *parameter = &program->module->parameters.items[index];
        Alignment needs = program->alignments[index];
        uintptr_t bits = address_bits(parameter->kind, &arguments[index]);
        if (bits & needs.atomic_bits)
            return diag_fail(
                diag, DIAG_ARGUMENT, NULL,
                "an atomic operation needs the memory of %s to start at a multiple of %d bytes",
                parameter->name, needs.atomic_bits + 1);
        if (bits & needs.access_bits)
            *layout |= LAYOUT_UNALIGNED;
    }
    return true;
}
