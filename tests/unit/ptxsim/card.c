#include "tests/unit/ptxsim/card.h"

#include <criterion/redirect.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 8192 };

Card card;

void require(Result result)
{
    cr_assert_eq(result, SUCCESS, "%d: %s", result, ptxsim.complaint);
}

void expect_complaint(Result result, Result expected, const char *words)
{
    cr_expect(result == expected && strstr(ptxsim.complaint, words),
              "wanted %d with '%s', but got %d with '%s'", expected, words, result,
              ptxsim.complaint);
    *ptxsim.complaint = '\0';
}

void card_open(uint32_t sm)
{
    if (card.context)
        require(cuDevicePrimaryCtxRelease_v2(0));
    else
        cr_redirect_stderr();
    ptxsim.sm = sm;
    require(cuInit(0));
    require(cuDevicePrimaryCtxRetain(&card.context, 0));
    require(cuCtxSetCurrent(card.context));
    require(cuStreamCreate(&card.stream, STREAM_NON_BLOCKING));
    require(cuMemAlloc_v2(&card.cells, CELL_BYTES));
    require(cuMemsetD8Async(card.cells, 0, CELL_BYTES, card.stream));
    require(cuStreamSynchronize(card.stream));
    *ptxsim.complaint = '\0';
    ptxsim.warning = NULL;
}

Result card_load(const char *ptx)
{
    char text[TEXT_BYTES];
    (void)snprintf(text, sizeof text, ".version 7.8\n.target sm_%lu\n.address_size 64\n%s",
                   ptxsim.sm, ptx);
    Result result = cuModuleLoadData(&card.module, text);
    return result ? result : cuModuleGetFunction(&card.kernel, card.module, "kernel");
}

Result card_load_body(const char *body)
{
    char text[TEXT_BYTES];
    (void)snprintf(text, sizeof text, "%s%s\nret;\n}\n",
                   ".entry kernel(.param .u64 cells) {\n"
                   ".reg .pred %odd, %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>;\n"
                   ".reg .b64 %cells, %own, %d<4>;\n"
                   ".shared .align 16 .b8 shared[256]; .local .align 16 .b8 local[256];\n"
                   "ld.param.u64 %cells, [cells]; mad.wide.u32 %own, %tid.x, 4, %cells;\n"
                   "and.b32 %r7, %tid.x, 1; setp.ne.b32 %odd, %r7, 0;\n",
                   body);
    return card_load(text);
}

Result card_launch(uint32_t blocks, uint32_t threads)
{
    return cuLaunchKernel(card.kernel, blocks, 1, 1, threads, 1, 1, 0, card.stream,
                          (void *[]){&card.cells}, NULL);
}

Result card_run(const char *body, uint32_t threads)
{
    Result result = card_load_body(body);
    if (!result)
        result = card_launch(1, threads);
    return result ? result : cuStreamSynchronize(card.stream);
}

uint32_t card_cell(size_t index)
{
    uint32_t value = 0;
    require(cuMemcpyDtoH_v2(&value, card.cells + (index * sizeof value), sizeof value));
    return value;
}
