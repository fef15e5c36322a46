/* One instruction, from its guard to its semicolon. */
#include "tests/ptxsim/ptx/parser.h"

#include <ctype.h>

static Type type_with_bits(uint32_t bits)
{
    return bits == 8 ? TYPE_B8 : bits == 16 ? TYPE_B16 : bits == 32 ? TYPE_B32 : TYPE_B64;
}

static Slot parse_argument(Parser *parser)
{
    const Symbol *symbol = find_symbol(parser, parser->token);
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || symbol->space != SPACE_LOCAL)
        parser_fail(parser, "unknown argument '%s'", parser->token);
    advance(parser);
    return symbol->slot;
}

static bool matches_callee(Slots slots, const Function *callee)
{
    if (slots.count != callee->parameters.count + 1 ||
        slots.items[0].size_bytes != callee->result.size_bytes)
        return false;
    for (uint32_t index = 0; index < callee->parameters.count; index++)
        if (slots.items[index + 1].size_bytes != callee->parameters.items[index].size_bytes)
            return false;
    return true;
}

static void parse_call(Parser *parser, Instruction *call)
{
    Module *module = parser->module;
    Slot result = {0};
    if (accept_token(parser, "(")) {
        result = parse_argument(parser);
        expect_token(parser, ")");
        expect_token(parser, ",");
    }
    LIST_PUSH(&module->arena, call->slots, result);
    const Symbol *callee = find_symbol(parser, parser->token);
    if (!callee || callee->kind != SYMBOL_FUNCTION)
        parser_fail(parser, "unknown function '%s'", parser->token);
    call->target = callee->index;
    advance(parser);
    if (accept_token(parser, ",")) {
        expect_token(parser, "(");
        for (; !accept_token(parser, ")"); accept_token(parser, ","))
            LIST_PUSH(&module->arena, call->slots, parse_argument(parser));
    }
    if (!matches_callee(call->slots, module->functions.items[call->target]))
        parser_fail(parser, "a call does not match the parameters of '%s'", callee->name);
}

/* Either side of mov may be a vector, whose elements share the bits of the type. */
static void parse_side_of_move(Parser *parser, Instruction *move, unsigned role)
{
    if (!is_at(parser, "{")) {
        move->operands[role == AS_SOURCE] = parse_operand(parser, move, move->type, role);
        return;
    }
    uint32_t count = 1;
    for (const char *letter = parser->rest; *letter && *letter != '}'; letter++)
        count += *letter == ',';
    move->source_type = type_with_bits(type_info[move->type].bits / count);
    if (move->opcode != OP_MOVE ||
        type_info[move->source_type].bits * count != type_info[move->type].bits)
        parser_fail(parser, "a vector has the wrong length");
    move->opcode = role == AS_SOURCE ? OP_PACK : OP_UNPACK;
    parse_elements(parser, move, move->source_type, role);
}

static void parse_barrier(Parser *parser, Instruction *barrier)
{
    if (barrier->flags & FLAG_WARP) {
        barrier->opcode = OP_WARP_BARRIER;
        barrier->operands[barrier->operand_count++] =
            parse_operand(parser, barrier, TYPE_U32, AS_SOURCE);
        return;
    }
    if (barrier->opcode == OP_ALIGNED_BARRIER)
        barrier->flags |= FLAG_ALIGNED;
    barrier->opcode = OP_BARRIER;
    parser->module->has_barrier = true;
    if (barrier->flags & FLAG_REDUCE) {
        barrier->operands[0] = parse_operand(parser, barrier, barrier->type, AS_RESULT);
        expect_token(parser, ",");
    }
    barrier->target = (uint32_t)parse_number(parser, TYPE_U32);
    if (barrier->flags & FLAG_REDUCE) {
        expect_token(parser, ",");
        barrier->operands[1] = parse_operand(parser, barrier, TYPE_PREDICATE, AS_SOURCE);
    }
}

static Type type_of_operand(const Instruction *instruction, char letter)
{
    bool is_result_or_addend = instruction->operand_count % 3 == 0;
    if (instruction->mode == MODE_WIDE && is_result_or_addend)
        return type_with_bits(2 * type_info[instruction->type].bits);
    switch (tolower(letter)) {
    case 'u':
        return TYPE_U32;
    case 'p':
        return TYPE_PREDICATE;
    case 'f':
        return instruction->source_type;
    default:
        return instruction->type;
    }
}

static void parse_by_letter(Parser *parser, Instruction *instruction, char letter)
{
    Operand *operand = &instruction->operands[instruction->operand_count];
    Type type = type_of_operand(instruction, letter);
    unsigned role = (isupper(letter) ? AS_RESULT : 0) | (strchr("Lsf", letter) ? MAY_BE_WIDER : 0);
    if (letter == 'm') {
        *operand = parse_address(parser, instruction);
    } else if (instruction->opcode == OP_LOAD || instruction->opcode == OP_STORE) {
        parse_elements(parser, instruction, type, role);
        if (instruction->elements.count != instruction->vector_length)
            parser_fail(parser, "a vector has the wrong length");
    } else {
        *operand = parse_operand(parser, instruction, type, role);
        if ((role & AS_RESULT) && accept_token(parser, "|"))
            instruction->second_result =
                parse_operand(parser, instruction, TYPE_PREDICATE, AS_RESULT);
    }
}

static void parse_by_signature(Parser *parser, Instruction *instruction)
{
    for (const char *letter = opcode_info[instruction->opcode].signature; *letter; letter++) {
        if (*letter == '?') {
            if (is_at(parser, ";"))
                return;
            continue;
        }
        if (instruction->operand_count)
            expect_token(parser, ",");
        parse_by_letter(parser, instruction, *letter);
        instruction->operand_count++;
    }
}

static void parse_operands(Parser *parser, Instruction *instruction)
{
    switch (instruction->opcode) {
    case OP_MOVE:
        parse_side_of_move(parser, instruction, AS_RESULT);
        expect_token(parser, ",");
        parse_side_of_move(parser, instruction, AS_SOURCE);
        break;
    case OP_BRANCH_INDEXED:
        instruction->operands[0] = parse_operand(parser, instruction, TYPE_U32, AS_SOURCE);
        expect_token(parser, ",");
        instruction->target = parse_label_name(parser);
        break;
    case OP_BRANCH:
        instruction->target = parse_label_name(parser);
        break;
    case OP_CALL:
        parse_call(parser, instruction);
        break;
    case OP_RETURN:
        instruction->operands[0] = parser->function->link;
        if (parser->function->is_entry)
            instruction->opcode = OP_EXIT;
        break;
    case OP_ALIGNED_BARRIER:
    case OP_BARRIER:
        parse_barrier(parser, instruction);
        break;
    default:
        parse_by_signature(parser, instruction);
    }
}

/* It covers the features that LLVM chooses between. */
static uint32_t least_target(const Instruction *instruction)
{
    const TypeInfo *type = &type_info[instruction->type];
    bool chooses = instruction->opcode == OP_MINIMUM || instruction->opcode == OP_MAXIMUM;
    if (instruction->type == TYPE_F32X2 || (chooses && instruction->operand_count == 4) ||
        instruction->vector_length * type->bits > 128)
        return 100;
    if (type->kind == KIND_PAIR || (instruction->flags & FLAG_RECTIFY))
        return 90;
    if (instruction->flags & FLAG_KEEP_NAN)
        return 80;
    return instruction->flags & ORDERING_FLAGS ? 70 : opcode_info[instruction->opcode].least_target;
}

void parse_instruction(Parser *parser)
{
    Module *module = parser->module;
    Instruction prefix = {.line = parser->line};
    if (accept_token(parser, "@"))
        prefix.guard = parse_operand(parser, &prefix, TYPE_PREDICATE, AS_SOURCE);
    Instruction instruction = decode_mnemonic(parser);
    instruction.line = prefix.line;
    instruction.guard = prefix.guard;
    instruction.negates_guard = prefix.negates_predicate;

    int length = (int)strlen(parser->token);
    const char *mnemonic = parser->rest - length;
    advance(parser);
    parse_operands(parser, &instruction);
    if (!is_at(parser, ";"))
        parser_fail(parser, "unknown form of '%.*s', at '%s'", length, mnemonic, parser->token);
    if (least_target(&instruction) > module->target)
        parser_fail(parser, "'%.*s' needs sm_%u", length, mnemonic, least_target(&instruction));
    if (instruction.opcode == OP_STORE && instruction.space == SPACE_PARAMETER)
        parser_fail(parser, "a kernel's parameters cannot be written");
    advance(parser);
    module->has_non_coherent_load |= (instruction.flags & FLAG_NON_COHERENT) != 0;
    LIST_PUSH(&module->arena, module->code, instruction);
}
