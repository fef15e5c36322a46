#include "cil/metadata/display.h"
#include "hostglue/cli/commands.h"
#include "hostglue/cli/grouped.h"
#include "ir/os/files.h"
#include "ir/os/process.h"
#include "ir/os/text.h"
#include "ir/pass.h"
#include "ir/text/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_STEM_LIMIT = 200 };

static bool emit_ir(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                    Diag *diag)
{
    (void)options;
    char *text = ir_print(module, diag);
    *image = (CodegenImage){(uint8_t *)text, text ? strlen(text) : 0};
    return text != NULL;
}

struct CliFormat {
    const char *name, *extension;
    const char *comment;  /* what starts one; NULL in a binary format */
    CodegenEmitter *emit; /* NULL for the IL itself */
};

static const CliFormat formats[] = {{"ptx", "ptx", "//", codegen_ptx},
                                    {"spirv", "spv", NULL, codegen_spirv},
                                    {"opencl", "cl", "//", codegen_opencl},
                                    {"llvm", "ll", ";", codegen_llvm},
                                    {"ir", "ir", ";", emit_ir},
                                    {"il", "il", "//", NULL},
                                    {"asm", "s", "//", codegen_assembly}};

const CliFormat *cli_find_format(const char *name)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

typedef struct Piece {
    const char *name;
    const char *heading;
    const void *bytes;
    size_t size_bytes;
} Piece;

typedef struct Dumper {
    CliProgram *program;
    const CliDump *request;
    const CliFormat *written; /* the request's, or that of the IR after a pass */
    bool joins;               /* the pieces make one PTX module */
    ArenaMap directives;      /* those that it has so far */
    Piece kernel;             /* names the one that is being compiled */
    LIST(Piece) pieces;
} Dumper;

static bool list_il(const CilHost *host, const CilKernelUse *use, CodegenImage *image, Diag *diag)
{
    OsText text;
    FILE *stream = os_open_text(&text) ? text.stream : NULL;
    bool listed = stream && cil_disassemble(host, cli_written_method(use), stream, diag);
    for (size_t i = 1; listed && i < CIL_BINDING_LIMIT && use->bindings[i].method; i++)
        listed = cil_disassemble(host, use->bindings[i].method, stream, diag);
    if (!stream || !os_close_text(&text))
        listed = diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of memory");
    if (listed)
        *image = (CodegenImage){.bytes = (uint8_t *)text.bytes, .size_bytes = text.size_bytes};
    else
        free(text.bytes);
    return listed;
}

static bool emit_module(const Dumper *dumper, const IrModule *module, CodegenImage *image,
                        Diag *diag)
{
    const CliDump *request = dumper->request;
    CodegenEmitter *emit = request->format->emit;
    if (emit == emit_ir)
        return emit_ir(module, NULL, image, diag);
    CodegenVariant variant = codegen_usual_variant(emit, request->sm);
    if (request->drops_checks)
        variant.kept = ARENA_NEW(&dumper->program->arena, bool, module->faults.count);
    if (dumper->joins && dumper->pieces.count)
        variant.options.symbol_suffix = dumper->pieces.count + 1;
    return ir_group_launch(module) ? cli_emit_grouped(emit, module, &variant, image, diag)
                                   : codegen_build(module, &variant, emit, image, diag);
}

static bool generate(Dumper *dumper, const CilKernelUse *use, CodegenImage *image, Diag *diag)
{
    if (!dumper->request->format->emit)
        return list_il(dumper->program->runtime->host, use, image, diag);
    CilKernel kernel;
    if (!cli_compile(dumper->program, use, &kernel, diag))
        return false;
    bool emitted = emit_module(dumper, kernel.module, image, diag);
    ir_module_destroy(kernel.module);
    return emitted;
}

static const char *heading_of(Dumper *dumper, const CilKernelUse *use, const char *name)
{
    Arena *arena = &dumper->program->arena;
    CilLine line;
    char *text =
        cli_locate(dumper->program, use, &line)
            ? arena_format(arena, "%s (%s:%u)", name, files_base_name(line.file), line.line)
            : arena_string(arena, name);
    bool only_ascii = dumper->request->format->emit == codegen_ptx; /* even in a comment */
    for (char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at) || (only_ascii && !isascii(*at)))
            *at = '?';
    return text;
}

/* A PTX module has one header, and room for 64 KiB of constant tables. */
static bool is_repeated(Dumper *dumper, const char *line, size_t length)
{
    static const char *const directives[] = {".version ", ".target ", ".address_size ", ".const "};
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++)
        if (strncmp(line, directives[i], strlen(directives[i])) == 0)
            return (*arena_map_at(&dumper->program->arena, &dumper->directives, line, length))++;
    return false;
}

/* Returns the size of what is left. */
static size_t drop_repeated_lines(Dumper *dumper, char *text)
{
    size_t kept = 0;
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        if (!is_repeated(dumper, line, length)) {
            memmove(text + kept, line, length);
            kept += length;
        }
        line += length;
    }
    return kept;
}

static void add_piece(Dumper *dumper, Piece piece, const CodegenImage *image)
{
    Arena *arena = &dumper->program->arena;
    piece.size_bytes =
        dumper->joins ? drop_repeated_lines(dumper, (char *)image->bytes) : image->size_bytes;
    piece.bytes = arena_copy(arena, image->bytes, piece.size_bytes);
    LIST_PUSH(arena, dumper->pieces, piece);
}

static Dumper *listening_dumper;

static bool add_pass(const char *pass, const IrModule *module, Diag *diag)
{
    Dumper *dumper = listening_dumper;
    Arena *arena = &dumper->program->arena;
    CodegenImage image;
    if (!ir_selects_pass(dumper->request->after, pass))
        return true;
    if (!emit_ir(module, NULL, &image, diag))
        return false;
    add_piece(dumper,
              (Piece){arena_format(arena, "%s.%05u.%s", dumper->kernel.name,
                                   dumper->pieces.count + 1, pass),
                      arena_format(arena, "%s after %s", dumper->kernel.heading, pass)},
              &image);
    free(image.bytes);
    return true;
}

static bool add_kernel(Dumper *dumper, const CilKernelUse *use, Diag *diag)
{
    const char *name = cil_display_method(dumper->program->runtime->host, &dumper->program->arena,
                                          cli_written_method(use));
    dumper->kernel = (Piece){name, heading_of(dumper, use, name)};
    CodegenImage image = {0};
    listening_dumper = dumper;
    ir_set_pass_listener(dumper->request->after ? add_pass : NULL);
    bool generated = generate(dumper, use, &image, diag);
    listening_dumper = NULL;
    if (generated && !dumper->request->after)
        add_piece(dumper, dumper->kernel, &image);
    free(image.bytes);
    return generated;
}

static void write_pieces(const CliFormat *format, const Piece *pieces, uint32_t count, FILE *output)
{
    for (uint32_t i = 0; i < count; i++) {
        if (format->comment)
            cli_print(output, "%s%s %s\n", i ? "\n" : "", format->comment, pieces[i].heading);
        (void)fwrite(pieces[i].bytes, 1, pieces[i].size_bytes, output);
    }
}

static bool write_file(const Dumper *dumper, const char *path, const Piece *pieces, uint32_t count)
{
    if (files_are_same(path, dumper->program->path))
        return cli_fail("will not write over the assembly %s", path);
    FILE *file = files_create(path);
    if (file) {
        write_pieces(dumper->written, pieces, count, file);
        bool failed = ferror(file) != 0;
        if (fclose(file) == 0 && !failed)
            return true;
    }
    return cli_fail("cannot write %s: %s", path, strerror(errno));
}

/* A name that needs no quoting in a shell. */
static char *file_stem(Arena *arena, const char *name)
{
    char *stem = arena_format(arena, "%.*s", FILE_STEM_LIMIT, name);
    for (char *at = stem; *at; at++)
        if (!isalnum((unsigned char)*at) && (*at != '.' || at == stem))
            *at = '_';
    return stem;
}

static bool write_folder(const Dumper *dumper, const char *folder)
{
    Arena *arena = &dumper->program->arena;
    if (!files_make_folder(folder))
        return cli_fail("cannot make the folder %s: %s", folder, strerror(errno));
    const char *slash = *files_base_name(folder) ? "/" : "";
    ArenaMap uses = {0};
    for (uint32_t i = 0; i < dumper->pieces.count; i++) {
        const char *stem = file_stem(arena, dumper->pieces.items[i].name);
        uint32_t use = (uint32_t)++*arena_map_at(arena, &uses, stem, strlen(stem));
        if (use > 1)
            stem = arena_format(arena, "%s-%u", stem, use);
        const char *path =
            arena_format(arena, "%s%s%s.%s", folder, slash, stem, dumper->written->extension);
        if (!write_file(dumper, path, &dumper->pieces.items[i], 1))
            return false;
        cli_print(stdout, "%s\n", path);
    }
    return true;
}

static bool names_folder(const char *path)
{
    return path && *path && (!*files_base_name(path) || files_is_folder(path));
}

static bool write_output(const Dumper *dumper)
{
    const CliDump *request = dumper->request;
    if (names_folder(request->output))
        return write_folder(dumper, request->output);
    if (!dumper->written->comment && dumper->pieces.count > 1) {
        cli_fail("one SPIR-V file holds one kernel; give a folder (-o FOLDER/), or name one of:");
        for (uint32_t i = 0; i < dumper->pieces.count; i++)
            cli_print(stderr, "  %s\n", dumper->pieces.items[i].name);
        return false;
    }
    if (request->output)
        return write_file(dumper, request->output, dumper->pieces.items, dumper->pieces.count);
    if (!dumper->written->comment && os_output_is_terminal())
        return cli_fail("SPIR-V is binary; give -o FILE, or pipe it to spirv-dis");
    write_pieces(dumper->written, dumper->pieces.items, dumper->pieces.count, stdout);
    return true;
}

bool cli_dump(CliProgram *program, const CliDump *request)
{
    CliKernels kernels = {0};
    if (!request->method)
        kernels = program->kernels;
    else if (!cli_select(program, request->method, !request->format->emit, &kernels))
        return false;

    Dumper dumper = {.program = program,
                     .request = request,
                     .written = request->after ? cli_find_format("ir") : request->format};
    dumper.joins = dumper.written->emit == codegen_ptx && !names_folder(request->output);
    bool may_lack_kernels = !request->method && program->unreadable.code;
    bool told_of_unreadable = false;
    bool refused = false;
    for (uint32_t i = 0; i < kernels.count; i++) {
        Diag diag;
        if (add_kernel(&dumper, &kernels.items[i], &diag))
            continue;
        if (diag.code == DIAG_ARGUMENT) /* --arch, not this kernel */
            return cli_fail("%s", diag.message);
        cli_report(program, &kernels.items[i], &diag, stderr);
        told_of_unreadable |= diag.code == program->unreadable.code;
        refused |= diag.code != DIAG_UNKNOWN_TARGET;
    }
    if (may_lack_kernels && !told_of_unreadable)
        cli_report(program, NULL, &program->unreadable, stderr);
    else if (!kernels.count)
        cli_fail("%s passes no lambda to a loop; name the METHOD to compile", program->path);
    else if (request->after && !dumper.pieces.count)
        cli_fail("no pass named '%s' did anything; --after all shows those that do",
                 request->after);
    return dumper.pieces.count && write_output(&dumper) && !refused && !may_lack_kernels;
}
