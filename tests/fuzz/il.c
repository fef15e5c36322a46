/* Any IL is a kernel or a refusal. An input is the bodies of the toy program, with NEXT_BODY
 * between them. Each starts with its handlers: HANDLER and five bytes, as in CilHandler. */
#include "tests/fuzz/pipeline.h"
#include "tests/unit/cil/toy_host.h"

#include <string.h>

/* Neither is an opcode. */
enum { NEXT_BODY = 0xF0, HANDLER = 0xF1, HANDLER_BYTES = 6 };

static ToyCode read_body(const uint8_t *start, const uint8_t *end)
{
    static const CilHandlerKind kinds[] = {CIL_HANDLER_CATCH, CIL_HANDLER_FILTER,
                                           CIL_HANDLER_FINALLY, CIL_HANDLER_FAULT};
    ToyCode code = {0};
    for (; end - start >= HANDLER_BYTES && *start == HANDLER &&
           code.handler_count < TOY_HANDLER_LIMIT;
         start += HANDLER_BYTES)
        code.handlers[code.handler_count++] =
            (CilHandler){kinds[start[1] % 4], start[2], start[3], start[4], start[5]};
    code.bytes = start;
    code.size_bytes = (size_t)(end - start);
    return code;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ToyCode bodies[TOY_BODY_COUNT] = {0};
    const uint8_t *end = data + size;
    for (uint32_t k = 0; k < TOY_BODY_COUNT && data < end; k++) {
        const uint8_t *next = memchr(data, NEXT_BODY, (size_t)(end - data));
        bodies[k] = read_body(data, next ? next : end);
        data = next ? next + 1 : end;
    }

    Diag diag;
    CilKernel kernel;
    if (!toy_compile_all(bodies, &kernel, &diag)) {
        fuzz_require(diag_is_refusal(diag.code), diag.message);
        return 0;
    }
    fuzz_round_trip(kernel.module);
    fuzz_back_end(kernel.module);
    ir_module_destroy(kernel.module);
    return 0;
}
