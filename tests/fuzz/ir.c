/* Any text is a module or a syntax error, and any module survives the passes. */
#include "ir/optimize.h"
#include "ir/text/text.h"
#include "tests/fuzz/pipeline.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Diag diag;
    char *text = strndup((const char *)data, size);
    IrModule *module = ir_parse(text, &diag);
    free(text);
    fuzz_require(module || diag.code == DIAG_SYNTAX || diag.code == DIAG_LIMIT, diag.message);
    if (!module)
        return 0;
    fuzz_round_trip(module);
    if (ir_optimize(module, &diag))
        fuzz_back_end(module);
    ir_module_destroy(module);
    return 0;
}
