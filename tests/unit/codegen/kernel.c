#include "tests/unit/codegen/kernel.h"

#include "ir/text/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const uint32_t test_widths[5] = {1, 4, 8, 16, 64};

IrModule *parse_kernel(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    cr_assert_geq(length, 0);

    Diag diag;
    IrModule *module = ir_parse(text, &diag);
    cr_assert_not_null(module, "%s\n%s", diag.message, text);
    free(text);
    return module;
}

char *emit_text(CodegenEmitter *emitter, const IrModule *module, CodegenOptions options)
{
    Diag diag;
    CodegenImage image;
    cr_assert(emitter(module, &options, &image, &diag), "%s", diag.message);
    return (char *)image.bytes;
}

static TestKernel load_with(const IrModule *module, CodegenOptions options)
{
    Diag diag;
    CodegenImage object;
    cr_assert(codegen_object(module, &options, &object, &diag), "%s, %u lanes: %s", module->name,
              options.lanes, diag.message);
    TestKernel kernel = {0};
    kernel.loaded = codegen_load(&object, &kernel.entry, &diag);
    cr_assert_not_null(kernel.loaded, "%s", diag.message);
    free(object.bytes);
    return kernel;
}

TestKernel load_kernel(const IrModule *module, uint32_t lanes)
{
    return load_with(module, (CodegenOptions){.distinct = true, .lanes = lanes});
}

TestKernel load_plain_kernel(const IrModule *module)
{
    return load_with(module, (CodegenOptions){.lanes = 1});
}

IrFaultRecord run_kernel(TestKernel kernel, int64_t first, int64_t count, const uint64_t *block)
{
    IrFaultRecord record = {0};
    kernel.entry(first, count, &record, block, count);
    return record;
}

IrFaultRecord run_once(const IrModule *module, uint32_t lanes, int64_t first, int64_t count,
                       const uint64_t *block)
{
    TestKernel kernel = load_kernel(module, lanes);
    IrFaultRecord record = run_kernel(kernel, first, count, block);
    codegen_unload(kernel.loaded);
    return record;
}

void *fenced_memory(size_t size_bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), inner = (size_bytes + page - 1) / page * page;
    char *start = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(start != MAP_FAILED && mprotect(start + page, inner, PROT_READ | PROT_WRITE) == 0);
    return start + page + inner - size_bytes;
}

uint64_t next_random(uint64_t *state)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = (*state ^ *state >> 32) * UINT64_C(0xd6e8feb86659fd93);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return mixed ^ mixed >> 32;
}

SeedRange test_seeds(uint64_t usual_count)
{
    char *seeds = getenv("CILGPU_TEST_SEEDS");
    if (!seeds || !strchr(seeds, ':'))
        return (SeedRange){0, usual_count};
    uint64_t first = strtoull(seeds, &seeds, 10);
    return (SeedRange){first, strtoull(seeds + 1, NULL, 10)};
}
