#include "tests/fuzz/pipeline.h"

#include "codegen/codegen.h"
#include "ir/guard/guard.h"
#include "ir/optimize.h"
#include "ir/text/text.h"
#include "ir/undo/check_slice.h"
#include "ir/undo/undo_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_require(bool holds, const char *message)
{
    if (holds)
        return;
    (void)fprintf(stderr, "FAIL %s\n", message);
    abort();
}

void fuzz_round_trip(const IrModule *module)
{
    Diag diag;
    char *text = ir_print(module, &diag);
    fuzz_require(text, diag.message);
    IrModule *parsed = ir_parse(text, &diag);
    fuzz_require(parsed, diag.message);
    char *again = ir_print(parsed, &diag);
    fuzz_require(again && !strcmp(text, again), text);
    free(again);
    free(text);
    ir_module_destroy(parsed);
}

static bool log_writes(void *module)
{
    ir_log_writes(module, ir_log_runs(module, UINT64_MAX));
    return true;
}

static void prepare_for_faults(const IrModule *module)
{
    Diag diag;
    IrModule *logged = ir_module_clone(module, &diag);
    IrModule *slice = NULL;
    bool prepared = logged && arena_protect(log_writes, logged, &diag) &&
                    ir_verify(logged, true, &diag) && ir_slice_checks(module, false, &slice, &diag);
    fuzz_require(prepared || diag_is_refusal(diag.code), diag.message);
    ir_module_destroy(logged);
    ir_module_destroy(slice);
}

void fuzz_back_end(const IrModule *module)
{
    Diag diag;
    IrGuard *guard = ir_guard_create(module, false, &diag);
    fuzz_require(guard, diag.message);
    IrInterval parameters[IR_PARAMETER_LIMIT];
    for (uint32_t k = 0; k < module->parameters.count; k++)
        parameters[k] =
            (IrInterval){module->parameters.items[k].kind == IR_PARAMETER_SCALAR ? 100 : 0, 100};
    ir_guard_evaluate(guard, parameters, 0, 9);
    ir_guard_evaluate(guard, parameters, INT32_MIN, INT32_MAX);
    ir_guard_destroy(guard);

    prepare_for_faults(module);

    CodegenImage image = {0};
    fuzz_require(codegen_spirv(module, &(CodegenOptions){0}, &image, &diag) ||
                     diag_is_refusal(diag.code),
                 diag.message);
    free(image.bytes);
}
