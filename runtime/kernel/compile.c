#include "runtime/kernel/compile.h"

#include "ir/optimize.h"
#include "ir/text/text.h"
#include "runtime/kernel/adapt.h"
#include "runtime/kernel/disk_cache.h"
#include "runtime/kernel/dump.h"

#include <stdlib.h>

typedef struct Compilation {
    RuntimeDevice *device;
    IrModule *module;
    const bool *kept;
    const CodegenOptions *options;
    Diag *diag;
} Compilation;

static bool specialise(void *state)
{
    Compilation *compilation = state;
    if (compilation->kept)
        ir_remove_checks(compilation->module, compilation->kept);
    if (!compilation->options->distinct)
        ir_restore_fences(compilation->module);
    return adapt_module(compilation->module, compilation->device, compilation->options->fast_math,
                        compilation->diag);
}

static bool obtain_image(const Compilation *compilation, CodegenImage *image)
{
    RuntimeDevice *device = compilation->device;
    const Backend *backend = device->backend;
    Diag *diag = compilation->diag;
    char *text = ir_print(compilation->module, diag);
    if (!text)
        return false;
    CacheKey key = cache_key(text, backend->name, backend->target ? backend->target() : "",
                             compilation->options);
    Dump dump = {backend, compilation->module, compilation->options, key};
    bool dumped = dump_ir(&dump, text, diag);
    free(text);
    if (!dumped)
        return false;
    bool is_cached = !codegen_has_lines(compilation->module);
    device->run.from_cache = is_cached && cache_find(key, image);
    if (!device->run.from_cache) {
        CodegenImage emitted;
        if (!backend->emit(compilation->module, compilation->options, &emitted, diag))
            return false;
        *image = emitted;
        if (is_cached)
            cache_store(key, image);
    }
    return dump_code(&dump, image, diag);
}

static bool choose_rival(const Compilation *compilation, CodegenOptions *options)
{
    uint32_t lanes;
    if (!codegen_rival_lanes(compilation->module, options, &lanes, compilation->diag))
        return false;
    options->lanes = lanes;
    return lanes != 0;
}

static void *compile(RuntimeDevice *device, const IrModule *module, const bool *kept,
                     const CodegenOptions *options, bool as_rival, Diag *diag)
{
    KernelSource source = {.options = *options};
    Compilation compilation = {device, ir_module_clone(module, diag), kept, &source.options, diag};
    if (!compilation.module)
        return NULL;
    source.module = compilation.module;
    void *kernel = NULL;
    if (arena_protect(specialise, &compilation, diag) &&
        (!as_rival || choose_rival(&compilation, &source.options)) &&
        obtain_image(&compilation, &source.image)) {
        source.private_bytes = ir_private_bytes(compilation.module);
        kernel = device->backend->load(device->driver, &source, diag);
    }
    free(source.image.bytes);
    ir_module_destroy(compilation.module);
    return kernel;
}

void *compile_variant(RuntimeDevice *device, const IrModule *module, const bool *kept,
                      const CodegenOptions *options, Diag *diag)
{
    return compile(device, module, kept, options, false, diag);
}

void *compile_rival(RuntimeDevice *device, const IrModule *module, const bool *kept,
                    const CodegenOptions *options, Diag *diag)
{
    return compile(device, module, kept, options, true, diag);
}
