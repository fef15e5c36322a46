#include "cil/il/decode.h"

#include <criterion/criterion.h>

#define DECODE(instruction, ...)                                                          \
    cil_decode((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}), 0, \
               instruction)

Test(decode, knows_exactly_the_opcodes_of_the_standard)
{
    enum { STANDARD_OPCODES = 219 };
    int known = 0;
    for (int code = 0; code < 256; code++) {
        CilInstruction instruction;
        known += code != 0xFE && DECODE(&instruction, (uint8_t)code, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        known += DECODE(&instruction, 0xFE, (uint8_t)code, 0, 0, 0, 0);
    }
    cr_assert_eq(known, STANDARD_OPCODES);
}

Test(decode, gives_short_forms_their_implied_operand)
{
    CilInstruction instruction;
    cr_assert(DECODE(&instruction, 0x15));
    cr_assert_str_eq(instruction.text, "ldc.i4.m1");
    cr_assert_eq(instruction.operand, -1);
    cr_assert(DECODE(&instruction, 0x09));
    cr_assert_eq(instruction.action, CIL_DO_LOAD_LOCAL);
    cr_assert_eq(instruction.operand, 3);
}

Test(decode, extends_only_signed_operands)
{
    CilInstruction instruction;
    cr_assert(DECODE(&instruction, 0x1F, 0x80));
    cr_assert_eq(instruction.operand, -128);
    cr_assert(DECODE(&instruction, 0x11, 0x80));
    cr_assert_eq(instruction.operand, 128);
    cr_assert(DECODE(&instruction, 0xFE, 0x0C, 0x01, 0x80));
    cr_assert_eq(instruction.operand, 0x8001);
    cr_assert_eq(instruction.next_offset, 4);
}

Test(decode, measures_switch_targets_from_the_end_of_the_table)
{
    static const uint8_t code[] = {0x45, 2,    0,    0,    0,    1,    0,   0,
                                   0,    0xF3, 0xFF, 0xFF, 0xFF, 0x00, 0x2A};
    CilInstruction instruction;
    cr_assert(cil_decode(code, sizeof code, 0, &instruction));
    cr_assert_eq(cil_target_count(&instruction), 2);
    cr_assert_eq(cil_target(&instruction, 0), 14);
    cr_assert_eq(cil_target(&instruction, 1), 0);
    cr_assert(cil_falls_through(&instruction));
}

Test(decode, rejects_what_is_cut_off_or_leaves_the_code)
{
    CilInstruction instruction;
    cr_assert_not(DECODE(&instruction, 0xFE));
    cr_assert_not(DECODE(&instruction, 0x20, 1, 2, 3));
    cr_assert_not(DECODE(&instruction, 0x45, 0xFF, 0xFF, 0xFF, 0xFF, 0));
    cr_assert_not(DECODE(&instruction, 0x2B, 1, 0x2A));
    cr_assert_not(DECODE(&instruction, 0x2B, 0xFD, 0x2A));
}
