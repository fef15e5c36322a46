#include "runtime/kernel/dump.h"

#include "ir/group/phases.h"
#include "runtime/os/files.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEM_BYTES = 96, DUMP_SM = 90 };

static const char *dump_folder(void)
{
    const char *folder = getenv("CILGPU_DUMP");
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

static bool write_file(const Dump *dump, const char *extension, const void *bytes,
                       size_t size_bytes, Diag *diag)
{
    char stem[STEM_BYTES];
    char name[NAME_MAX];
    make_stem(dump->module->name, stem);
    (void)snprintf(name, sizeof name, "%s-%016" PRIx64 ".%s", *stem ? stem : "kernel",
                   dump->key.high, extension);
    int folder = files_open_folder(dump_folder(), 0777);
    bool written = folder >= 0 &&
                   files_publish(folder, name, 0666, &(struct iovec){(void *)bytes, size_bytes}, 1);
    if (!written)
        diag_fail(diag, DIAG_HOST, NULL, "cannot write %s in %s, which CILGPU_DUMP names: %s", name,
                  dump_folder(), strerror(errno));
    if (folder >= 0)
        close(folder);
    return written;
}

static bool write_emitted(const Dump *dump, const char *extension, CodegenEmitter *emit,
                          const CodegenOptions *options, Diag *diag)
{
    CodegenImage image;
    if (!emit(dump->module, options, &image, diag))
        return false;
    bool written = write_file(dump, extension, image.bytes, image.size_bytes, diag);
    free(image.bytes);
    return written;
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
    bool written =
        backend->emit_for_dump
            ? write_emitted(dump, backend->dump_extension, backend->emit_for_dump, dump->options,
                            diag)
            : write_file(dump, backend->dump_extension, image->bytes, image->size_bytes, diag);
    /* A grouped kernel is shaped for its own device's warps and limits. */
    if (!written || backend->emit == codegen_ptx || ir_group_launch(dump->module) ||
        ir_is_phase(dump->module))
        return written;
    CodegenOptions options = *dump->options;
    options.sm = DUMP_SM;
    options.aligned = true; /* as nearly every call on CUDA is */
    return write_emitted(dump, "ptx", codegen_ptx, &options, diag);
}
