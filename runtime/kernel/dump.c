#include "runtime/kernel/dump.h"

#include "ir/os/files.h"
#include "ir/os/process.h"
#include "ir/pass.h"
#include "ir/text/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEM_BYTES = 96, ENDING_BYTES = 64, DUMP_SM = 90 };

static const char *dump_folder(void)
{
    const char *folder = os_environment("CILGPU_DUMP");
    return folder && *folder ? folder : NULL;
}

/* The kernel's name with each run of anything but ASCII letters and digits as one underscore. */
static void make_stem(const char *name, char stem[STEM_BYTES])
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    size_t length = 0;
    for (; *name && length < STEM_BYTES - 1; name++) {
        if (strchr(plain, *name))
            stem[length++] = *name;
        else if (!length || stem[length - 1] != '_')
            stem[length++] = '_';
    }
    stem[length] = '\0';
}

static bool write_named(const IrModule *module, const char *ending, const void *bytes,
                        size_t size_bytes, Diag *diag)
{
    char stem[STEM_BYTES];
    char name[OS_NAME_BYTES];
    make_stem(module->name, stem);
    (void)snprintf(name, sizeof name, "%s-%s", *stem ? stem : "kernel", ending);
    Folder folder;
    bool is_open = files_open_folder(dump_folder(), false, &folder);
    bool written = is_open && files_publish(folder, name, &(Bytes){bytes, size_bytes}, 1);
    if (!written)
        diag_fail(diag, DIAG_HOST, NULL, "cannot write %s in %s, which CILGPU_DUMP names: %s", name,
                  dump_folder(), strerror(errno));
    if (is_open)
        files_close_folder(folder);
    return written;
}

static bool write_file(const Dump *dump, const char *extension, const void *bytes,
                       size_t size_bytes, Diag *diag)
{
    char ending[ENDING_BYTES];
    (void)snprintf(ending, sizeof ending, "%016" PRIx64 ".%s", dump->key.high, extension);
    return write_named(dump->lowered, ending, bytes, size_bytes, diag);
}

static bool write_and_free(const Dump *dump, const char *extension, const CodegenImage *image,
                           Diag *diag)
{
    bool written = write_file(dump, extension, image->bytes, image->size_bytes, diag);
    free(image->bytes);
    return written;
}

static bool dump_pass(const char *pass, const IrModule *module, Diag *diag)
{
    static atomic_uint count;
    const char *choice = os_environment("CILGPU_DUMP_AFTER");
    if (!choice || !dump_folder() || !ir_selects_pass(choice, pass))
        return true;
    char ending[ENDING_BYTES];
    (void)snprintf(ending, sizeof ending, "%05u-%s.ir", ++count, pass);
    char *text = ir_print(module, diag);
    bool written = text && write_named(module, ending, text, strlen(text), diag);
    free(text);
    return written;
}

/* At load, because the front end runs passes before the runtime sees a kernel. */
__attribute__((constructor)) static void listen_to_passes(void)
{
    ir_set_pass_listener(dump_pass);
}

bool dump_ir(const Dump *dump, const char *ir_text, Diag *diag)
{
    return !dump_folder() || write_file(dump, "ir", ir_text, strlen(ir_text), diag);
}

bool dump_code(const Dump *dump, const CodegenImage *image, Diag *diag)
{
    const Backend *backend = dump->backend;
    if (!dump_folder())
        return true;
    CodegenImage text;
    bool written =
        backend->emit_for_dump
            ? backend->emit_for_dump(dump->lowered, &dump->variant->options, &text, diag) &&
                  write_and_free(dump, backend->dump_extension, &text, diag)
            : write_file(dump, dump->variant->options.as_source ? "cl" : backend->dump_extension,
                         image->bytes, image->size_bytes, diag);
    /* A grouped kernel is specialised for its own device's warps and limits. */
    if (!written || backend->emit == codegen_ptx || !dump->original ||
        ir_group_launch(dump->original))
        return written;
    CodegenVariant on_cuda = codegen_usual_variant(codegen_ptx, DUMP_SM);
    on_cuda.kept = dump->variant->kept;
    on_cuda.unaligned = dump->variant->unaligned;
    on_cuda.options.aligned = !on_cuda.unaligned;
    on_cuda.options.distinct = dump->variant->options.distinct;
    on_cuda.options.fast_math = dump->variant->options.fast_math;
    return codegen_build(dump->original, &on_cuda, codegen_ptx, &text, diag) &&
           write_and_free(dump, "ptx", &text, diag);
}
