/* Registers, constants, vectors and addresses. */
#include "tests/ptxsim/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const special_names[] = {[REGISTER_SINK] = "_",
                                            [REGISTER_THREAD] = "%tid.x",
                                            "%tid.y",
                                            "%tid.z",
                                            [REGISTER_BLOCK_SIZE] = "%ntid.x",
                                            "%ntid.y",
                                            "%ntid.z",
                                            [REGISTER_BLOCK] = "%ctaid.x",
                                            "%ctaid.y",
                                            "%ctaid.z",
                                            [REGISTER_GRID_SIZE] = "%nctaid.x",
                                            "%nctaid.y",
                                            "%nctaid.z",
                                            [REGISTER_LANE] = "%laneid",
                                            [REGISTER_WARP] = "%warpid",
                                            [REGISTER_LANES_EQUAL] = "%lanemask_eq",
                                            [REGISTER_LANES_BELOW] = "%lanemask_lt",
                                            [REGISTER_LANES_UP_TO] = "%lanemask_le",
                                            [REGISTER_LANES_ABOVE] = "%lanemask_gt",
                                            [REGISTER_LANES_FROM] = "%lanemask_ge"};

typedef struct Register {
    Operand number;
    uint32_t bits;
} Register;

static Operand constant(Parser *parser, uint64_t value)
{
    uint64_t *number =
        arena_map_at(&parser->scratch, &parser->constant_numbers, &value, sizeof value);
    if (!*number) {
        LIST_PUSH(&parser->scratch, parser->constants, value);
        *number = parser->constants.count;
    }
    return ~(Operand)(*number - 1);
}

static Operand special_register(Parser *parser, Operand number)
{
    if (number != REGISTER_SINK)
        parser->module->special_registers |= 1U << number;
    return number;
}

/* As %r7 is in %r<10>. */
static bool find_in_range(Parser *parser, Register *found)
{
    char stem[TOKEN_LIMIT_BYTES];
    size_t length = strlen(parser->token);
    while (length && isdigit((uint8_t)parser->token[length - 1]))
        length--;
    if (!parser->token[length])
        return false;
    memcpy(stem, parser->token, length);
    stem[length] = '\0';
    const Symbol *range = find_symbol(parser, stem);
    uint64_t index = strtoull(parser->token + length, NULL, 10);
    if (!range || range->kind != SYMBOL_REGISTER_RANGE || index >= range->count)
        return false;
    *found = (Register){(Operand)(range->index + index), range->bits};
    return true;
}

static bool find_register(Parser *parser, Register *found)
{
    if (find_in_range(parser, found))
        return true;
    const Symbol *symbol = find_symbol(parser, parser->token);
    if (symbol && symbol->kind == SYMBOL_REGISTER) {
        *found = (Register){(Operand)symbol->index, symbol->bits};
        return true;
    }
    for (size_t number = 0; number < COUNT_OF(special_names); number++) {
        if (special_names[number] && is_at(parser, special_names[number])) {
            *found = (Register){special_register(parser, (Operand)number), 32};
            return true;
        }
    }
    return false;
}

static const Symbol *parse_variable_name(Parser *parser)
{
    const Symbol *symbol = find_symbol(parser, parser->token);
    if (!symbol || (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_DYNAMIC_SHARED))
        parser_fail(parser, "unknown operand '%s'", parser->token);
    advance(parser);
    return symbol;
}

static Operand address_of(Parser *parser, const Symbol *variable, uint64_t offset)
{
    if (variable->kind == SYMBOL_DYNAMIC_SHARED)
        return special_register(parser, REGISTER_DYNAMIC_SHARED);
    return constant(parser, SPACE_START + variable->slot.offset + offset);
}

static Operand parse_immediate(Parser *parser, Type type)
{
    if (accept_token(parser, "WARP_SZ"))
        return constant(parser, WARP_LANES);
    if (is_at_number(parser)) {
        uint64_t value = parse_number(parser, type);
        return constant(parser, type == TYPE_PREDICATE ? value != 0 : value & type_info[type].mask);
    }
    const Symbol *variable = parse_variable_name(parser);
    bool has_offset = variable->kind == SYMBOL_VARIABLE && accept_token(parser, "+");
    return address_of(parser, variable, has_offset ? parse_number(parser, TYPE_S64) : 0);
}

Operand parse_operand(Parser *parser, Instruction *instruction, Type type, unsigned role)
{
    instruction->negates_predicate |= accept_token(parser, "!");
    Register found;
    if (!find_register(parser, &found)) {
        if (role & AS_RESULT)
            parser_fail(parser, "unknown operand '%s'", parser->token);
        return parse_immediate(parser, type);
    }
    if (found.number != REGISTER_SINK) {
        uint32_t bits = type_info[type].bits;
        if (role & MAY_BE_WIDER ? found.bits < bits : found.bits != bits)
            parser_fail(parser, "'%s' has %u bits where %u are needed", parser->token, found.bits,
                        bits);
        if ((role & AS_RESULT) && !instruction->result_mask)
            instruction->result_mask = low_bits(found.bits);
    }
    advance(parser);
    return found.number;
}

/* One operand, or several in braces. */
void parse_elements(Parser *parser, Instruction *instruction, Type type, unsigned role)
{
    bool has_braces = accept_token(parser, "{");
    do {
        LIST_PUSH(&parser->module->arena, instruction->elements,
                  parse_operand(parser, instruction, type, role));
    } while (has_braces && accept_token(parser, ","));
    if (has_braces)
        expect_token(parser, "}");
}

/* The parameters of a device function are in local memory. */
static Operand parse_base(Parser *parser, Instruction *instruction)
{
    Register found;
    if (find_register(parser, &found)) {
        if (instruction->space == SPACE_PARAMETER && !parser->function->is_entry)
            instruction->space = SPACE_LOCAL;
        advance(parser);
        return found.number;
    }
    if (is_at_number(parser))
        return constant(parser, parse_number(parser, TYPE_U64));
    const Symbol *variable = parse_variable_name(parser);
    if (instruction->space != SPACE_GENERIC && instruction->space != variable->space &&
        !(instruction->space == SPACE_PARAMETER && variable->space == SPACE_LOCAL))
        parser_fail(parser, "'%s' is in another state space", variable->name);
    instruction->space = variable->space;
    return address_of(parser, variable, 0);
}

Operand parse_address(Parser *parser, Instruction *instruction)
{
    expect_token(parser, "[");
    Operand base = parse_base(parser, instruction);
    if (accept_token(parser, "+") || is_at(parser, "-")) {
        int64_t offset = (int64_t)parse_number(parser, TYPE_S64);
        instruction->offset = (int32_t)offset;
        if (instruction->offset != offset)
            parser_fail(parser, "an offset needs more than 32 bits");
    }
    expect_token(parser, "]");
    return base;
}
