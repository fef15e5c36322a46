/* Copies of the kernel's arithmetic, which the host evaluates before a launch. */
#ifndef CILGPU_CIL_RESOLVE_FORMULAS_H
#define CILGPU_CIL_RESOLVE_FORMULAS_H

#include "cil/compiler.h"

/* False unless the value follows from captures, elements of captured arrays and, if `may_vary`, the
 * iteration. */
bool cil_formula(const Compiler *compiler, IrRef ref, bool may_vary, CilFormula *formula);

/* Those of the tests on the way to the block that have formulas, innermost first. Returns their
 * number, which is at most CIL_CONDITION_LIMIT. */
uint32_t cil_conditions(Compiler *compiler, IrBlockRef block, bool may_vary, CilFormula *formulas);

#endif
