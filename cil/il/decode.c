#include "cil/il/decode.h"

#include "cil/host.h"

#include <stddef.h>

enum { TWO_BYTE_PREFIX = 0xFE, ONE_BYTE_CODES = 0x100, TARGET_BYTES = 4 };

typedef struct Opcode {
    const char *text;
    CilOperand encoding;
    CilAction action;
    int detail;
} Opcode;

#define ROW_OF(code) (((code) & 0xFF) + ((code) >= ONE_BYTE_CODES ? ONE_BYTE_CODES : 0))
#define AS_OPCODE(code, text, operand, action, detail) \
    [ROW_OF(code)] = {text, CIL_OPERAND_##operand, CIL_DO_##action, detail},
static const Opcode opcodes[2 * ONE_BYTE_CODES] = {CIL_OPCODES(AS_OPCODE)};

#define AS_STACK_EFFECT(name, pops, pushes) [CIL_DO_##name] = {pops, pushes},
static const struct {
    int pops, pushes;
} stack_effects[CIL_ACTION_COUNT] = {CIL_ACTIONS(AS_STACK_EFFECT)};

static const struct {
    uint32_t size_bytes;
    bool is_signed;
} encodings[] = {
    [CIL_OPERAND_NONE] = {0, false},  [CIL_OPERAND_I8] = {1, true},
    [CIL_OPERAND_U8] = {1, false},    [CIL_OPERAND_U16] = {2, false},
    [CIL_OPERAND_I32] = {4, true},    [CIL_OPERAND_I64] = {8, true},
    [CIL_OPERAND_F32] = {4, false},   [CIL_OPERAND_F64] = {8, false},
    [CIL_OPERAND_TOKEN] = {4, false}, [CIL_OPERAND_NEAR] = {1, true},
    [CIL_OPERAND_FAR] = {4, true},    [CIL_OPERAND_TARGETS] = {4, false},
};

static int64_t read_number(const uint8_t *bytes, CilOperand encoding)
{
    uint32_t size_bytes = encodings[encoding].size_bytes;
    uint64_t bits = encodings[encoding].is_signed && bytes[size_bytes - 1] >= 0x80 ? UINT64_MAX : 0;
    while (size_bytes--)
        bits = bits << 8 | bytes[size_bytes];
    return (int64_t)bits;
}

bool cil_decode(const uint8_t *code, uint32_t code_bytes, uint32_t offset,
                CilInstruction *instruction)
{
    if (offset >= code_bytes)
        return false;
    uint64_t at = offset;
    size_t row = code[at++];
    if (row == TWO_BYTE_PREFIX && at < code_bytes)
        row = ONE_BYTE_CODES + code[at++];
    const Opcode *opcode = &opcodes[row];
    uint64_t end = at + encodings[opcode->encoding].size_bytes;
    if (!opcode->text || end > code_bytes)
        return false;

    *instruction = (CilInstruction){
        .text = opcode->text,
        .action = opcode->action,
        .encoding = opcode->encoding,
        .detail = opcode->detail,
        .pops = stack_effects[opcode->action].pops,
        .pushes = stack_effects[opcode->action].pushes,
        .offset = offset,
        .operand = end == at ? opcode->detail : read_number(code + at, opcode->encoding),
    };
    if (opcode->encoding == CIL_OPERAND_TARGETS) {
        instruction->switch_table = code + end;
        end += (uint64_t)instruction->operand * TARGET_BYTES;
        if (end > code_bytes)
            return false;
    }
    instruction->next_offset = (uint32_t)end;
    for (uint32_t k = 0; k < cil_target_count(instruction); k++)
        if (cil_target(instruction, k) >= code_bytes)
            return false;
    return true;
}

uint32_t cil_target_count(const CilInstruction *instruction)
{
    if (instruction->encoding == CIL_OPERAND_TARGETS)
        return (uint32_t)instruction->operand;
    return instruction->encoding == CIL_OPERAND_NEAR || instruction->encoding == CIL_OPERAND_FAR;
}

uint32_t cil_target(const CilInstruction *instruction, uint32_t position)
{
    int64_t distance = instruction->operand;
    if (instruction->switch_table)
        distance = read_number(instruction->switch_table + ((size_t)position * TARGET_BYTES),
                               CIL_OPERAND_FAR);
    return instruction->next_offset + (uint32_t)distance;
}

bool cil_falls_through(const CilInstruction *instruction)
{
    switch (instruction->action) {
    case CIL_DO_JUMP:
    case CIL_DO_LEAVE:
    case CIL_DO_RETURN:
    case CIL_DO_THROW:
    case CIL_DO_END_FINALLY:
    case CIL_DO_UNSUPPORTED:
        return false;
    default:
        return true;
    }
}
