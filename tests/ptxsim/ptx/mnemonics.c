/* From a word such as ld.global.nc.v4.f32 to an instruction that lacks only its operands. */
#include "tests/ptxsim/ptx/parser.h"

#define AS_TYPE_INFO(name, text, bits, kind)                                 \
    {bits, KIND_##kind, (UINT64_C(1) << (bits) / 2 << ((bits) + 1) / 2) - 1, \
     KIND_##kind == KIND_SIGNED ? UINT64_C(1) << ((bits) + 63) % 64 : 0},
const TypeInfo type_info[TYPE_COUNT] = {TYPES(AS_TYPE_INFO)};

#define AS_OPCODE_INFO(name, text, signature, domain, target) {signature, domain, target},
const OpcodeInfo opcode_info[OPCODE_COUNT] = {OPCODES(AS_OPCODE_INFO)};

#define AS_TEXT(name, text) text,
#define AS_FIRST_TEXT(name, text, ...) text,
static const char *const type_names[] = {TYPES(AS_FIRST_TEXT)};
static const char *const opcode_names[] = {OPCODES(AS_FIRST_TEXT)};
static const char *const mode_names[] = {MODES(AS_TEXT)};
static const char *const flag_names[] = {FLAGS(AS_TEXT)};
static const char *const rounding_names[] = {ROUNDINGS(AS_TEXT)};
static const char *const space_names[] = {SPACES(AS_TEXT)};
static const char *const vector_names[] = {"v2", "v4", "v8"};

/* Scopes and cache hints change nothing where all memory is sequentially consistent. */
static const char *const hint_names[] = {"cta", "gpu", "sys", "gl", "sc", "acq_rel", "weak",
                                         "ca",  "cg",  "cs",  "lu", "cv", "wb",      "wt"};

static bool find_name(const char *name, const char *const *names, size_t count, size_t *index)
{
    for (*index = 0; *name && *index < count; ++*index)
        if (strcmp(name, names[*index]) == 0)
            return true;
    return false;
}
#define FIND_NAME(name, names, index) find_name(name, names, COUNT_OF(names), index)

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

Type type_named(const char *name)
{
    size_t index = 0;
    return FIND_NAME(name, type_names, &index) ? (Type)index : TYPE_NONE;
}

Space space_named(const char *name)
{
    size_t index = 0;
    if (strcmp(name, "shared::cta") == 0)
        return SPACE_SHARED;
    if (starts_with(name, "param::"))
        return SPACE_PARAMETER;
    return FIND_NAME(name, space_names, &index) ? (Space)index : SPACE_GENERIC;
}

static bool add_modifier(Instruction *instruction, const char *name)
{
    size_t index = 0;
    if (type_named(name))
        *(instruction->type ? &instruction->source_type : &instruction->type) = type_named(name);
    else if (space_named(name))
        instruction->space = space_named(name);
    else if (FIND_NAME(name, flag_names, &index))
        instruction->flags |= 1U << index;
    else if (FIND_NAME(name, mode_names, &index))
        *(instruction->mode ? &instruction->combination : &instruction->mode) = (Mode)index;
    else if (FIND_NAME(name, rounding_names, &index))
        instruction->rounding = (Rounding)index;
    else if (FIND_NAME(name, vector_names, &index))
        instruction->vector_length = 2 << index;
    else
        return FIND_NAME(name, hint_names, &index) || starts_with(name, "L1::") ||
               starts_with(name, "L2::");
    return true;
}

static bool is_in_domain(Type type, Domain domain)
{
    bool holds_reals = is_real(type) || type == TYPE_F32X2;
    return domain == UNTYPED || (type && (holds_reals ? domain != INTEGERS : domain != REALS));
}

static bool is_simulated(const Instruction *instruction)
{
    switch (instruction->opcode) {
    case OP_CONVERT:
        return instruction->type && instruction->source_type &&
               !(instruction->flags & FLAG_RECTIFY);
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_REDUCE:
        if (instruction->type == TYPE_PREDICATE ||
            (instruction->opcode != OP_LOAD && instruction->space == SPACE_CONSTANT))
            return false;
        break;
    case OP_PERMUTE:
        if (instruction->mode)
            return false;
        break;
    case OP_SHUFFLE:
    case OP_VOTE:
        if (!(instruction->flags & FLAG_SYNC))
            return false;
        break;
    default:
        break;
    }
    return instruction->type != TYPE_F16 &&
           is_in_domain(instruction->type, opcode_info[instruction->opcode].domain);
}

static Instruction decode(Parser *parser)
{
    char *rest = arena_string(&parser->scratch, parser->token);
    size_t opcode = 0;
    if (!FIND_NAME(strsep(&rest, "."), opcode_names, &opcode))
        parser_fail(parser, "unknown instruction '%s'", parser->token);
    Instruction instruction = {.opcode = (Opcode)opcode, .vector_length = 1};
    for (const char *modifier = NULL; (modifier = strsep(&rest, "."));)
        if (!add_modifier(&instruction, modifier))
            parser_fail(parser, "unknown instruction '%s' (.%s)", parser->token, modifier);
    if (!is_simulated(&instruction))
        parser_fail(parser, "unknown instruction '%s'", parser->token);
    return instruction;
}

/* A module has few different mnemonics, so each is decoded once. */
Instruction decode_mnemonic(Parser *parser)
{
    uint64_t *known = arena_map_at(&parser->scratch, &parser->mnemonics, parser->token,
                                   strlen(parser->token) + 1);
    if (!*known) {
        Instruction instruction = decode(parser);
        *known = (uintptr_t)arena_copy(&parser->scratch, &instruction, sizeof instruction);
    }
    return *(const Instruction *)*known;
}
