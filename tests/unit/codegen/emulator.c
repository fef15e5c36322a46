#include "tests/unit/codegen/emulator.h"

#include "codegen/compile.h"
#include "codegen/processor.h"
#include "ir/group/group.h"
#include "tests/unit/codegen/meeting.h"

#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_THREADS = 5, FILLING_BLOCKS = 3, LEADING_ARGUMENTS = 3, ARGUMENT_LIMIT = 16 };
enum { WARP_THREADS = 32, WARP_LIMIT = 2, THREAD_LIMIT = WARP_LIMIT * WARP_THREADS };

/* The calling convention lets a kernel ignore the arguments that it lacks. */
#define FOUR_WORDS uint64_t, uint64_t, uint64_t, uint64_t
#define FOUR_FROM(words) (words)[0], (words)[1], (words)[2], (words)[3]
typedef void Entry(FOUR_WORDS, FOUR_WORDS, FOUR_WORDS, FOUR_WORDS);

static const char *llvm_text;
static struct {
    Entry *entry;
    uint64_t arguments[ARGUMENT_LIMIT];
    uint32_t blocks;
    bool shares_memory;
    Meeting block, warps[WARP_LIMIT];
    uint32_t first_block;
    uint32_t sent[THREAD_LIMIT]; /* zero but during a shuffle or a ballot */
} launch;
static _Thread_local uint32_t thread_number, block_number;

static uint32_t read_thread(void)
{
    return thread_number;
}
static uint32_t read_block(void)
{
    return block_number;
}
static uint32_t read_threads(void)
{
    return BLOCK_THREADS;
}
static uint32_t read_blocks(void)
{
    return launch.blocks;
}
static void wait_for_block(void)
{
    meeting_wait(&launch.block);
}
static void wait_for_warp(void)
{
    meeting_wait(&launch.warps[thread_number / WARP_THREADS]);
}

/* Gives the words of the lanes in the mask, or-ed together. */
static uint32_t exchange(uint32_t word, uint32_t lanes)
{
    launch.sent[thread_number] = word;
    wait_for_warp();
    uint32_t received = 0;
    for (uint32_t lane = 0; lane < WARP_THREADS; lane++)
        if (lanes >> lane & 1)
            received |= launch.sent[thread_number - (thread_number % WARP_THREADS) + lane];
    wait_for_warp();
    launch.sent[thread_number] = 0;
    return received;
}
static uint32_t shuffle(uint32_t lanes, uint32_t word, uint32_t lane, uint32_t last_lane)
{
    return exchange(word, lanes & 1U << (lane & last_lane));
}
static uint32_t ballot(uint32_t lanes, uint8_t vote)
{
    return exchange((vote & 1U) << thread_number % WARP_THREADS, lanes);
}

static void replace_intrinsics(const Lowering *lowering, LLVMModuleRef module)
{
    const struct {
        const char *name;
        uintptr_t address;
    } rows[] = {{"llvm.nvvm.read.ptx.sreg.tid.x", (uintptr_t)read_thread},
                {"llvm.nvvm.read.ptx.sreg.ctaid.x", (uintptr_t)read_block},
                {"llvm.nvvm.read.ptx.sreg.ntid.x", (uintptr_t)read_threads},
                {"llvm.nvvm.read.ptx.sreg.nctaid.x", (uintptr_t)read_blocks},
                {"llvm.nvvm.bar.warp.sync", (uintptr_t)wait_for_warp},
                {"llvm.nvvm.shfl.sync.idx.i32", (uintptr_t)shuffle},
                {"llvm.nvvm.vote.ballot.sync", (uintptr_t)ballot},
                {"llvm.nvvm.barrier.cta.sync.aligned.all", (uintptr_t)wait_for_block}};
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        LLVMValueRef intrinsic = LLVMGetNamedFunction(module, rows[index].name);
        LLVMValueRef address = lower_integer(lowering, IR_I64, (int64_t)rows[index].address);
        if (intrinsic)
            LLVMReplaceAllUsesWith(intrinsic, LLVMConstIntToPtr(address, LLVMTypeOf(intrinsic)));
    }
}

static bool retarget(Lowering *lowering, Diag *diag)
{
    LLVMModuleRef module = NULL;
    char *message = NULL;
    LLVMMemoryBufferRef text =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(llvm_text, strlen(llvm_text), "");
    if (LLVMParseIRInContext(lowering->context, text, &module, &message))
        return diag_fail(diag, DIAG_INTERNAL, NULL, "%s", message);
    LLVMSetTarget(module, LLVMGetTarget(lowering->module));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(lowering->module));
    LLVMSetModuleInlineAsm2(module, "", 0);
    LLVMSetFunctionCallConv(LLVMGetNamedFunction(module, CODEGEN_ENTRY), LLVMCCallConv);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        static const char *const keys[] = {"target-cpu", "target-features"};
        for (size_t index = 0; index < COUNT_OF(keys); index++)
            LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, keys[index],
                                             strlen(keys[index]));
    }
    replace_intrinsics(lowering, module);
    return !LLVMLinkModules2(lowering->module, module);
}

Emulated emulator_load(const IrModule *module, bool aligned)
{
    CodegenOptions options = {.distinct = true, .aligned = aligned, .sm = 90};
    Emulated kernel = {.parameter_count = module->parameters.count,
                       .group_size = ir_group_shape(module).size};
    cr_assert_leq(LEADING_ARGUMENTS + kernel.parameter_count, ARGUMENT_LIMIT);
    char *ptx = emit_text(codegen_ptx, module, options),
         *text = emit_text(codegen_llvm, module, options);
    kernel.grid = codegen_ptx_grid(&(CodegenImage){(uint8_t *)ptx, strlen(ptx)});
    free(ptx);

    const Processor *host = processor_host();
    CompileTarget target = {.triple = host->triple,
                            .processor = host->name,
                            .features = host->features,
                            .passes = "globaldce",
                            .build = retarget};
    Diag diag = {0};
    CodegenImage object;
    llvm_text = text;
    cr_assert(codegen_compile(&target, COMPILE_OBJECT, module, &options, &object, &diag), "%s",
              diag.message);
    kernel.code.loaded = codegen_load(&object, &kernel.code.entry, &diag);
    cr_assert_not_null(kernel.code.loaded, "%s", diag.message);
    free(object.bytes);
    free(text);
    return kernel;
}

/* There is one shared memory, so blocks that use it take turns. */
static void *run_thread(void *number)
{
    const uint64_t *words = launch.arguments;
    thread_number = (uint32_t)(uintptr_t)number;
    for (block_number = launch.first_block; block_number < launch.blocks; block_number++) {
        launch.entry(FOUR_FROM(words), FOUR_FROM(words + 4), FOUR_FROM(words + 8),
                     FOUR_FROM(words + 12));
        if (launch.shares_memory)
            wait_for_block();
    }
    meeting_leave(&launch.block);
    meeting_leave(&launch.warps[thread_number / WARP_THREADS]);
    return NULL;
}

static void run_blocks(uint32_t size, uint32_t first, uint32_t end)
{
    pthread_t threads[THREAD_LIMIT];
    cr_assert_leq(size, THREAD_LIMIT);
    launch.first_block = first;
    launch.blocks = end;
    meeting_open(&launch.block, size);
    for (uint32_t start = 0; start < size; start += WARP_THREADS)
        meeting_open(&launch.warps[start / WARP_THREADS],
                     size - start < WARP_THREADS ? size - start : WARP_THREADS);
    for (uintptr_t number = 0; number < size; number++)
        cr_assert_eq(pthread_create(&threads[number], NULL, run_thread, (void *)number), 0);
    for (size_t number = 0; number < size; number++)
        pthread_join(threads[number], NULL);
}

IrFaultRecord emulator_run(const Emulated *kernel, int64_t first, int64_t count,
                           const uint64_t *block)
{
    IrFaultRecord record = {0};
    launch.entry = (Entry *)(uintptr_t)kernel->code.entry;
    launch.arguments[0] = first;
    launch.arguments[1] = count;
    launch.arguments[2] = (uintptr_t)&record;
    memcpy(launch.arguments + LEADING_ARGUMENTS, block, kernel->parameter_count * sizeof *block);
    launch.blocks =
        (codegen_grid_threads(kernel->grid, first, count) + BLOCK_THREADS - 1) / BLOCK_THREADS;
    launch.shares_memory = kernel->grid.strides;
    if (kernel->grid.strides && launch.blocks > FILLING_BLOCKS)
        launch.blocks = FILLING_BLOCKS;

    if (!kernel->group_size)
        run_blocks(BLOCK_THREADS, 0, launch.blocks);
    for (uint32_t group = 0; kernel->group_size && group < count / kernel->group_size; group++)
        run_blocks(kernel->group_size, group, group + 1);
    return record;
}
