#include "runtime/kernel/compile.h"

#include "ir/text/text.h"
#include "runtime/cpu/phases.h"
#include "runtime/kernel/disk_cache.h"
#include "runtime/kernel/dump.h"

#include <stdlib.h>

/* `original` is what was lowered, for the dump; NULL for a phase. */
static bool obtain_image(RuntimeDevice *device, KernelSource *source, const IrModule *original,
                         const CodegenVariant *variant, Diag *diag)
{
    const Backend *backend = device->backend;
    char *text = ir_print(source->module, diag);
    if (!text)
        return false;
    CacheKey key =
        cache_key(text, backend->name, backend->target ? backend->target() : "", &source->options);
    key.low ^= source->module->is_strict; /* the text does not show it */
    Dump dump = {backend, original, source->module, variant, key};
    bool dumped = dump_ir(&dump, text, diag);
    free(text);
    if (!dumped)
        return false;
    bool is_cached = !codegen_has_lines(source->module);
    device->run.from_cache = is_cached && cache_find(key, &source->image);
    if (!device->run.from_cache) {
        CodegenImage emitted;
        if (!backend->emit(source->module, &source->options, &emitted, diag))
            return false;
        source->image = emitted;
        if (is_cached)
            cache_store(key, &emitted);
    }
    return dump_code(&dump, &source->image, diag);
}

static void *load(RuntimeDevice *device, const IrModule *original, const IrModule *lowered,
                  const CodegenVariant *variant, Diag *diag)
{
    KernelSource source = {
        .module = lowered, .private_bytes = ir_private_bytes(lowered), .options = variant->options};
    void *kernel = obtain_image(device, &source, original, variant, diag)
                       ? device->backend->load(device->driver, &source, diag)
                       : NULL;
    free(source.image.bytes);
    return kernel;
}

void *compile_variant(RuntimeDevice *device, const IrModule *module, const CodegenVariant *variant,
                      Diag *diag)
{
    if (codegen_cuts(module, variant))
        return phases_compile(device, module, variant, diag);
    IrModule *lowered = codegen_lower(module, variant, NULL, diag);
    void *kernel = lowered ? load(device, module, lowered, variant, diag) : NULL;
    ir_module_destroy(lowered);
    return kernel;
}

void *compile_candidate(RuntimeDevice *device, const IrModule *module,
                        const CodegenVariant *variant, Diag *diag)
{
    IrModule *lowered = codegen_lower(module, variant, NULL, diag);
    CodegenVariant candidate = *variant;
    void *kernel = lowered &&
                           codegen_candidate_lanes(lowered, &variant->options,
                                                   &candidate.options.lanes, diag) &&
                           candidate.options.lanes
                       ? load(device, module, lowered, &candidate, diag)
                       : NULL;
    ir_module_destroy(lowered);
    return kernel;
}

void *compile_phase(RuntimeDevice *device, const IrModule *cut, const IrPhases *phases,
                    uint32_t number, const CodegenVariant *variant, Diag *diag)
{
    IrModule *lowered = codegen_lower_phase(cut, phases, number, variant, diag);
    void *kernel = lowered ? load(device, NULL, lowered, variant, diag) : NULL;
    ir_module_destroy(lowered);
    return kernel;
}
