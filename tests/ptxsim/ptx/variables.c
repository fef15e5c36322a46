/* Declarations of variables, parameters and registers. */
#include "tests/ptxsim/ptx/parser.h"

enum { SIZE_LIMIT_BYTES = 1 << 30, REGISTER_LIMIT = 1 << 24 };

typedef struct Attributes {
    Type type;
    uint32_t alignment, pointee_alignment;
} Attributes;

static Attributes parse_attributes(Parser *parser)
{
    Attributes attributes = {0};
    for (bool is_pointer = false; parser->token[0] == '.';) {
        const char *name = parser->token + 1;
        if (accept_token(parser, ".align")) {
            *(is_pointer ? &attributes.pointee_alignment : &attributes.alignment) =
                (uint32_t)parse_number(parser, TYPE_U32);
        } else if (accept_token(parser, ".ptr")) {
            is_pointer = true;
        } else if ((is_pointer && space_named(name)) || (attributes.type = type_named(name))) {
            advance(parser);
        } else {
            parser_fail(parser, "unknown attribute '%s'", parser->token);
        }
    }
    if (type_info[attributes.type].bits < 8)
        parser_fail(parser, "a variable has no type that memory can hold");
    if (!attributes.alignment)
        attributes.alignment = type_info[attributes.type].bits / 8;
    return attributes;
}

static uint32_t parse_size(Parser *parser, Type type)
{
    uint64_t size_bytes = type_info[type].bits / 8;
    for (; accept_token(parser, "["); expect_token(parser, "]")) {
        size_bytes *= is_at(parser, "]") ? 0 : lesser(parse_number(parser, TYPE_U32), UINT32_MAX);
        if (size_bytes > SIZE_LIMIT_BYTES)
            parser_fail(parser, "a variable is too large");
    }
    return (uint32_t)size_bytes;
}

/* The count of bytes that the next variable of the space comes after. */
static uint32_t *end_of_space(Parser *parser, Space space)
{
    Function *function = parser->function;
    switch (space) {
    case SPACE_SHARED:
        return function && function->is_entry ? &function->shared_bytes
                                              : &parser->module->shared_bytes;
    case SPACE_CONSTANT:
        return &parser->module->constant_bytes;
    case SPACE_PARAMETER:
        return &function->parameter_bytes;
    default:
        return &parser->frame_bytes;
    }
}

static void parse_initial_values(Parser *parser, Slot slot, Type type)
{
    Module *module = parser->module;
    if (module->constant_bytes > CONSTANT_LIMIT_BYTES)
        parser_fail(parser, "the module has over 64 KiB of constants");
    if (!module->constant_space)
        module->constant_space = ARENA_NEW(&module->arena, uint8_t, CONSTANT_LIMIT_BYTES);
    if (!accept_token(parser, "="))
        return;
    bool has_braces = accept_token(parser, "{");
    uint32_t filled_bytes = 0, each_bytes = type_info[type].bits / 8;
    do {
        uint64_t value = parse_number(parser, type);
        if (filled_bytes >= slot.size_bytes)
            parser_fail(parser, "too many initial values");
        memcpy(module->constant_space + slot.offset + filled_bytes, &value, each_bytes);
        filled_bytes += each_bytes;
    } while (has_braces && accept_token(parser, ","));
    if (has_braces)
        expect_token(parser, "}");
}

Slot parse_variable(Parser *parser, Space space, bool is_extern)
{
    Attributes attributes = parse_attributes(parser);
    if (space == SPACE_GLOBAL)
        parser_fail(parser, "global variables such as '%s' are not simulated", parser->token);
    Symbol *symbol =
        define_symbol(parser, parser->token, (Symbol){.kind = SYMBOL_VARIABLE, .space = space});
    advance(parser);
    uint32_t size_bytes = parse_size(parser, attributes.type);
    if (space == SPACE_SHARED && is_extern) {
        symbol->kind = SYMBOL_DYNAMIC_SHARED;
        return symbol->slot;
    }
    uint32_t *end = end_of_space(parser, space);
    uint64_t offset = round_up(*end, attributes.alignment);
    if (offset + size_bytes > SIZE_LIMIT_BYTES)
        parser_fail(parser, "the variables of a state space are too large");
    symbol->slot = (Slot){(uint32_t)offset, size_bytes, attributes.pointee_alignment};
    *end = (uint32_t)offset + size_bytes;
    parser->module->frame_bytes = greater(parser->module->frame_bytes, parser->frame_bytes);
    if (space == SPACE_CONSTANT)
        parse_initial_values(parser, symbol->slot, attributes.type);
    return symbol->slot;
}

void parse_registers(Parser *parser)
{
    Module *module = parser->module;
    Type type = parser->token[0] == '.' ? type_named(parser->token + 1) : TYPE_NONE;
    if (!type)
        parser_fail(parser, "unknown register type '%s'", parser->token);
    advance(parser);
    do {
        Symbol *symbol = define_symbol(
            parser, parser->token,
            (Symbol){SYMBOL_REGISTER, module->register_count, 1, type_info[type].bits});
        advance(parser);
        if (accept_token(parser, "<")) {
            symbol->kind = SYMBOL_REGISTER_RANGE;
            symbol->count = lesser(parse_number(parser, TYPE_U32), REGISTER_LIMIT);
            expect_token(parser, ">");
        }
        module->register_count += symbol->count;
        if (module->register_count > REGISTER_LIMIT)
            parser_fail(parser, "the module has too many registers to simulate");
    } while (accept_token(parser, ","));
}
