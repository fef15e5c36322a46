#include "runtime/kernel/regular_variants.h"

#include "ir/lower/tables.h"
#include "runtime/kernel/specialised.h"

#include <stdlib.h>

enum { VARIANT_LIMIT = 8 };

static RuntimeProgram *create_program(const RuntimeProgram *general, const uint64_t *tables,
                                      Diag *diag)
{
    return program_derive(general, ir_tables_as_scalars(general->module, *tables, diag), diag);
}

RuntimeProgram *regular_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                        Diag *diag)
{
    uint64_t regular = 0;
    for (uint64_t left = program->bounding_tables; left; left &= left - 1)
        if (arguments[__builtin_ctzll(left)].low == arguments[__builtin_ctzll(left)].high)
            regular |= left & -left;
    if (!regular)
        return program;
    if (!program->regular_variants) {
        program->regular_variants = host_allocate(sizeof(SpecialisedList), diag);
        if (!program->regular_variants)
            return NULL;
        *program->regular_variants = (SpecialisedList){create_program, 1, VARIANT_LIMIT};
    }
    return specialised_select(program->regular_variants, program, &regular, diag);
}

void regular_variants_destroy(RuntimeProgram *program)
{
    if (program->regular_variants)
        specialised_trim(program->regular_variants, 0);
    host_release(program->regular_variants);
}
