/* Bytes of IL to instructions. */
#ifndef CILGPU_CIL_IL_DECODE_H
#define CILGPU_CIL_IL_DECODE_H

#include "cil/il/opcodes.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum CilOperand {
    CIL_OPERAND_NONE,
    CIL_OPERAND_I8,
    CIL_OPERAND_U8,
    CIL_OPERAND_U16,
    CIL_OPERAND_I32,
    CIL_OPERAND_I64,
    CIL_OPERAND_F32,
    CIL_OPERAND_F64,
    CIL_OPERAND_TOKEN,
    CIL_OPERAND_NEAR,
    CIL_OPERAND_FAR,
    CIL_OPERAND_TARGETS
} CilOperand;

typedef struct CilInstruction {
    const char *text;
    CilAction action;
    CilOperand encoding;
    int detail;
    int pops, pushes;
    uint32_t offset, next_offset;
    int64_t operand; /* a number, a float's bits, a token, or the count of a switch's targets */
    const uint8_t *switch_table;
} CilInstruction;

/* False for an unknown opcode, a cut-off operand, or a target outside the code. */
bool cil_decode(const uint8_t *code, uint32_t code_bytes, uint32_t offset,
                CilInstruction *instruction);

/* The offsets that it may jump to, not counting the next instruction. */
uint32_t cil_target_count(const CilInstruction *instruction);
uint32_t cil_target(const CilInstruction *instruction, uint32_t position);

bool cil_falls_through(const CilInstruction *instruction);

#endif
