#include "tests/unit/codegen/simulated.h"

#include "tests/ptxsim/api.h"

#include <stdlib.h>
#include <string.h>

/* So few that small counts end within a block, and make threads stride. */
enum { BLOCK_THREADS = 5, FILLING_BLOCKS = 3 };
enum { LEADING_ARGUMENTS = 3, ARGUMENT_LIMIT = 16 };

static void require(Result result)
{
    cr_assert_eq(result, SUCCESS, "%s", ptxsim.complaint);
}

static void enter_context(void)
{
    static Context *context;
    if (context)
        return;
    ptxsim.races = true;
    require(cuInit(0));
    require(cuDevicePrimaryCtxRetain(&context, 0));
    require(cuCtxSetCurrent(context));
}

Simulated simulated_load(const IrModule *module, uint32_t sm, bool aligned)
{
    char *ptx = emit_text(codegen_ptx, module,
                          (CodegenOptions){.distinct = true, .aligned = aligned, .sm = sm});
    Simulated kernel = {.grid = codegen_ptx_grid(&(CodegenImage){(uint8_t *)ptx, strlen(ptx)}),
                        .parameter_count = module->parameters.count,
                        .group_size = ir_group_geometry(module).size};
    cr_assert_leq(LEADING_ARGUMENTS + kernel.parameter_count, ARGUMENT_LIMIT);
    ptxsim.sm = sm;
    enter_context();
    require(cuModuleLoadData(&kernel.module, ptx));
    require(cuModuleGetFunction(&kernel.function, kernel.module, CODEGEN_ENTRY));
    free(ptx);
    return kernel;
}

void simulated_unload(const Simulated *kernel)
{
    require(cuModuleUnload(kernel->module));
}

IrFaultRecord simulated_run(const Simulated *kernel, int64_t first, int64_t count,
                            const uint64_t *block, const Reachable *memory)
{
    IrFaultRecord record = {0};
    uint64_t words[ARGUMENT_LIMIT] = {first, count, (uintptr_t)&record};
    memcpy(words + LEADING_ARGUMENTS, block, kernel->parameter_count * sizeof *block);
    void *arguments[ARGUMENT_LIMIT];
    for (size_t index = 0; index < ARGUMENT_LIMIT; index++)
        arguments[index] = &words[index];
    uint32_t threads = kernel->group_size ? kernel->group_size : BLOCK_THREADS;
    uint64_t blocks = (codegen_grid_threads(kernel->grid, first, count) + threads - 1) / threads;
    if (kernel->grid.strides && blocks > FILLING_BLOCKS)
        blocks = FILLING_BLOCKS;

    require(cuMemHostRegister_v2(&record, sizeof record, 0));
    for (const Reachable *each = memory; each->bytes; each++)
        require(cuMemHostRegister_v2(each->bytes, each->size_bytes, 0));
    require(
        cuLaunchKernel(kernel->function, blocks, 1, 1, threads, 1, 1, 0, NULL, arguments, NULL));
    require(cuCtxSynchronize());
    for (const Reachable *each = memory; each->bytes; each++)
        require(cuMemHostUnregister(each->bytes));
    require(cuMemHostUnregister(&record));
    return record;
}
