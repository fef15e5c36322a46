#include "cil/cil.h"
#include "cil/il/decode.h"
#include "cil/metadata/display.h"

#include <inttypes.h>
#include <stdarg.h>

typedef struct Listing {
    const CilHost *host;
    CilMethodId method;
    FILE *output;
    Arena arena;
    Diag *diag;
} Listing;

/* Write errors are left for the caller to find when it closes the stream. */
__attribute__((format(printf, 2, 3))) static void print(Listing *listing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(listing->output, format, arguments);
    va_end(arguments);
}

static void print_type(Listing *listing, CilTypeUse use)
{
    print(listing, "%s%s", cil_display_type(listing->host, &listing->arena, use.type),
          use.by_ref ? "&" : "");
}

static bool print_method(Listing *listing, CilMethodId method)
{
    CilMethodInfo info;
    if (!listing->host->describe_method(method, &info, listing->diag))
        return false;
    const CilTypeUse *parameters =
        arena_copy(&listing->arena, info.parameters, info.parameter_count * sizeof *parameters);
    print(listing, "%s", info.is_static ? "" : "instance ");
    print_type(listing, info.result);
    print(listing, " %s(", cil_display_method(listing->host, &listing->arena, method));
    for (uint32_t i = 0; i < info.parameter_count; i++) {
        print(listing, "%s", i ? ", " : "");
        print_type(listing, parameters[i]);
    }
    print(listing, ")");
    return true;
}

static bool print_field(Listing *listing, CilFieldId field)
{
    CilFieldInfo info;
    if (!listing->host->describe_field(field, &info, listing->diag))
        return false;
    const char *name = arena_string(&listing->arena, info.name);
    print_type(listing, info.type);
    print(listing, " %s.%s", cil_display_type(listing->host, &listing->arena, info.owner), name);
    return true;
}

static void print_string(Listing *listing, const uint16_t *units, uint32_t length)
{
    print(listing, "\"");
    for (uint32_t i = 0; i < length; i++) {
        if (units[i] < ' ' || units[i] > '~')
            print(listing, "\\u%04x", units[i]);
        else
            print(listing, "%s%c", units[i] == '"' || units[i] == '\\' ? "\\" : "", units[i]);
    }
    print(listing, "\"");
}

static bool print_member(Listing *listing, uint32_t token)
{
    CilTokenInfo info;
    if (!listing->host->resolve_token(listing->method, token, &info, listing->diag))
        return false;
    if (info.method)
        return print_method(listing, info.method);
    if (info.field)
        return print_field(listing, info.field);
    if (info.type)
        print_type(listing, (CilTypeUse){.type = info.type});
    else
        print_string(listing, info.string, info.string_length);
    return true;
}

static void print_operand(Listing *listing, const CilInstruction *instruction)
{
    union {
        int64_t bits;
        float single;
        double wide;
    } number = {instruction->operand};

    switch (instruction->encoding) {
    case CIL_OPERAND_TOKEN:
        /* A token that will not resolve does not end the listing. */
        if (!print_member(listing, (uint32_t)number.bits))
            print(listing, "0x%08x // cannot be loaded", (uint32_t)number.bits);
        break;
    case CIL_OPERAND_NEAR:
    case CIL_OPERAND_FAR:
    case CIL_OPERAND_TARGETS:
        for (uint32_t i = 0; i < cil_target_count(instruction); i++)
            print(listing, "%sIL_%04x", i ? ", " : "", cil_target(instruction, i));
        break;
    case CIL_OPERAND_F32:
        print(listing, "%.9g", (double)number.single);
        break;
    case CIL_OPERAND_F64:
        print(listing, "%.17g", number.wide);
        break;
    default:
        print(listing, "%" PRId64, number.bits);
    }
}

static void print_handler(Listing *listing, CilHandler handler)
{
    static const char *const kinds[] = {"catch", "filter", "finally", "?", "fault"};
    print(listing, "  .try IL_%04x to IL_%04x %s IL_%04x to IL_%04x\n", handler.try_offset,
          handler.try_offset + handler.try_length,
          handler.kind <= CIL_HANDLER_FAULT ? kinds[handler.kind] : "?", handler.handler_offset,
          handler.handler_offset + handler.handler_length);
}

static bool print_listing(void *state)
{
    Listing *listing = state;
    CilBodyInfo body;
    print(listing, ".method ");
    if (!print_method(listing, listing->method) ||
        !listing->host->read_body(listing->method, &body, listing->diag))
        return false;
    print(listing, "\n");
    for (uint32_t i = 0; i < body.handler_count; i++)
        print_handler(listing, body.handlers[i]);

    const uint8_t *code = arena_copy(&listing->arena, body.code, body.code_bytes);
    const CilTypeUse *locals =
        arena_copy(&listing->arena, body.locals, body.local_count * sizeof *locals);
    for (uint32_t i = 0; i < body.local_count; i++) {
        print(listing, "  .local %u ", i);
        print_type(listing, locals[i]);
        print(listing, "\n");
    }

    CilInstruction instruction;
    for (uint32_t offset = 0; offset < body.code_bytes; offset = instruction.next_offset) {
        if (!cil_decode(code, body.code_bytes, offset, &instruction))
            return diag_fail(listing->diag, DIAG_INVALID_IL, NULL,
                             "there is no valid instruction at IL_%04x", offset);
        print(listing, "  IL_%04x: %s", offset, instruction.text);
        if (instruction.encoding != CIL_OPERAND_NONE) {
            print(listing, " ");
            print_operand(listing, &instruction);
        }
        print(listing, "\n");
    }
    return true;
}

bool cil_disassemble(const CilHost *host, CilMethodId method, FILE *output, Diag *diag)
{
    Listing listing = {.host = host, .method = method, .output = output, .diag = diag};
    bool listed = arena_protect(print_listing, &listing, diag);
    arena_release(&listing.arena);
    return listed;
}
