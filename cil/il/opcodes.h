/* Every CIL opcode (ECMA-335 III), as the action that it shares with its variants. */
#ifndef CILGPU_CIL_IL_OPCODES_H
#define CILGPU_CIL_IL_OPCODES_H

/* Calls and returns move as many values as their signature says. */
enum { CIL_BY_SIGNATURE = -1 };

// clang-format off
#define CIL_ACTIONS(X) /* name, values popped, values pushed */ \
    X(NOTHING, 0, 0) X(UNSUPPORTED, 0, 0) X(CONSTRAIN, 0, 0) X(VOLATILE, 0, 0) \
    X(DUPLICATE, 1, 2) X(POP, 1, 0) X(NULL, 0, 1) X(CONSTANT, 0, 1) X(STRING, 0, 1) \
    X(TOKEN, 0, 1) X(SIZE_OF, 0, 1) \
    X(LOAD_ARGUMENT, 0, 1) X(ARGUMENT_ADDRESS, 0, 1) X(STORE_ARGUMENT, 1, 0) \
    X(LOAD_LOCAL, 0, 1) X(LOCAL_ADDRESS, 0, 1) X(STORE_LOCAL, 1, 0) \
    X(LOAD_FIELD, 1, 1) X(FIELD_ADDRESS, 1, 1) X(STORE_FIELD, 2, 0) \
    X(LOAD_STATIC, 0, 1) X(STATIC_ADDRESS, 0, 1) X(STORE_STATIC, 1, 0) \
    X(LOAD_ELEMENT, 2, 1) X(ELEMENT_ADDRESS, 2, 1) X(STORE_ELEMENT, 3, 0) X(LENGTH, 1, 1) \
    X(LOAD_INDIRECT, 1, 1) X(STORE_INDIRECT, 2, 0) X(COPY_OBJECT, 2, 0) X(CLEAR_OBJECT, 1, 0) \
    X(COPY_BLOCK, 3, 0) X(FILL_BLOCK, 3, 0) \
    X(ARITHMETIC, 2, 1) X(SHIFT, 2, 1) X(NEGATE, 1, 1) X(COMPLEMENT, 1, 1) X(COMPARE, 2, 1) \
    X(CONVERT, 1, 1) X(CONVERT_UNSIGNED, 1, 1) X(CHECK_FINITE, 1, 1) \
    X(CONVERT_CHECKED, 1, 1) X(CONVERT_CHECKED_UNSIGNED, 1, 1) \
    X(NEW_ARRAY, 1, 1) X(STACK_ALLOCATE, 1, 1) X(METHOD_POINTER, 0, 1) X(VIRTUAL_POINTER, 1, 1) \
    X(BOX, 1, 1) X(UNBOX, 1, 1) X(UNBOX_ANY, 1, 1) X(CAST, 1, 1) X(TEST_TYPE, 1, 1) \
    X(CALL, CIL_BY_SIGNATURE, CIL_BY_SIGNATURE) X(NEW_OBJECT, CIL_BY_SIGNATURE, 1) \
    X(CALL_VIRTUAL, CIL_BY_SIGNATURE, CIL_BY_SIGNATURE) X(RETURN, CIL_BY_SIGNATURE, 0) \
    X(CALL_POINTER, CIL_BY_SIGNATURE, CIL_BY_SIGNATURE) \
    X(JUMP, 0, 0) X(BRANCH_IF_TRUE, 1, 0) X(BRANCH_IF_FALSE, 1, 0) X(BRANCH_COMPARE, 2, 0) \
    X(SWITCH, 1, 0) X(THROW, 1, 0) X(LEAVE, 0, 0) X(END_FINALLY, 0, 0)

/* The detail is the operand where none is encoded, else a CilKind, CilOperator or CilComparison.
 * A kind of VOID means that the token gives the type. */
#define CIL_OPCODES(X) /* code, text, operand, action, detail */ \
    X(0x00, "nop", NONE, NOTHING, 0) \
    X(0x01, "break", NONE, NOTHING, 0) \
    X(0x02, "ldarg.0", NONE, LOAD_ARGUMENT, 0) \
    X(0x03, "ldarg.1", NONE, LOAD_ARGUMENT, 1) \
    X(0x04, "ldarg.2", NONE, LOAD_ARGUMENT, 2) \
    X(0x05, "ldarg.3", NONE, LOAD_ARGUMENT, 3) \
    X(0x06, "ldloc.0", NONE, LOAD_LOCAL, 0) \
    X(0x07, "ldloc.1", NONE, LOAD_LOCAL, 1) \
    X(0x08, "ldloc.2", NONE, LOAD_LOCAL, 2) \
    X(0x09, "ldloc.3", NONE, LOAD_LOCAL, 3) \
    X(0x0A, "stloc.0", NONE, STORE_LOCAL, 0) \
    X(0x0B, "stloc.1", NONE, STORE_LOCAL, 1) \
    X(0x0C, "stloc.2", NONE, STORE_LOCAL, 2) \
    X(0x0D, "stloc.3", NONE, STORE_LOCAL, 3) \
    X(0x0E, "ldarg.s", U8, LOAD_ARGUMENT, 0) \
    X(0x0F, "ldarga.s", U8, ARGUMENT_ADDRESS, 0) \
    X(0x10, "starg.s", U8, STORE_ARGUMENT, 0) \
    X(0x11, "ldloc.s", U8, LOAD_LOCAL, 0) \
    X(0x12, "ldloca.s", U8, LOCAL_ADDRESS, 0) \
    X(0x13, "stloc.s", U8, STORE_LOCAL, 0) \
    X(0x14, "ldnull", NONE, NULL, 0) \
    X(0x15, "ldc.i4.m1", NONE, CONSTANT, -1) \
    X(0x16, "ldc.i4.0", NONE, CONSTANT, 0) \
    X(0x17, "ldc.i4.1", NONE, CONSTANT, 1) \
    X(0x18, "ldc.i4.2", NONE, CONSTANT, 2) \
    X(0x19, "ldc.i4.3", NONE, CONSTANT, 3) \
    X(0x1A, "ldc.i4.4", NONE, CONSTANT, 4) \
    X(0x1B, "ldc.i4.5", NONE, CONSTANT, 5) \
    X(0x1C, "ldc.i4.6", NONE, CONSTANT, 6) \
    X(0x1D, "ldc.i4.7", NONE, CONSTANT, 7) \
    X(0x1E, "ldc.i4.8", NONE, CONSTANT, 8) \
    X(0x1F, "ldc.i4.s", I8, CONSTANT, 0) \
    X(0x20, "ldc.i4", I32, CONSTANT, 0) \
    X(0x21, "ldc.i8", I64, CONSTANT, 0) \
    X(0x22, "ldc.r4", F32, CONSTANT, 0) \
    X(0x23, "ldc.r8", F64, CONSTANT, 0) \
    X(0x25, "dup", NONE, DUPLICATE, 0) \
    X(0x26, "pop", NONE, POP, 0) \
    X(0x27, "jmp", TOKEN, UNSUPPORTED, 0) \
    X(0x28, "call", TOKEN, CALL, 0) \
    X(0x29, "calli", TOKEN, CALL_POINTER, 0) \
    X(0x2A, "ret", NONE, RETURN, 0) \
    X(0x2B, "br.s", NEAR, JUMP, 0) \
    X(0x2C, "brfalse.s", NEAR, BRANCH_IF_FALSE, 0) \
    X(0x2D, "brtrue.s", NEAR, BRANCH_IF_TRUE, 0) \
    X(0x2E, "beq.s", NEAR, BRANCH_COMPARE, CIL_EQ) \
    X(0x2F, "bge.s", NEAR, BRANCH_COMPARE, CIL_GE) \
    X(0x30, "bgt.s", NEAR, BRANCH_COMPARE, CIL_GT) \
    X(0x31, "ble.s", NEAR, BRANCH_COMPARE, CIL_LE) \
    X(0x32, "blt.s", NEAR, BRANCH_COMPARE, CIL_LT) \
    X(0x33, "bne.un.s", NEAR, BRANCH_COMPARE, CIL_NE_UN) \
    X(0x34, "bge.un.s", NEAR, BRANCH_COMPARE, CIL_GE_UN) \
    X(0x35, "bgt.un.s", NEAR, BRANCH_COMPARE, CIL_GT_UN) \
    X(0x36, "ble.un.s", NEAR, BRANCH_COMPARE, CIL_LE_UN) \
    X(0x37, "blt.un.s", NEAR, BRANCH_COMPARE, CIL_LT_UN) \
    X(0x38, "br", FAR, JUMP, 0) \
    X(0x39, "brfalse", FAR, BRANCH_IF_FALSE, 0) \
    X(0x3A, "brtrue", FAR, BRANCH_IF_TRUE, 0) \
    X(0x3B, "beq", FAR, BRANCH_COMPARE, CIL_EQ) \
    X(0x3C, "bge", FAR, BRANCH_COMPARE, CIL_GE) \
    X(0x3D, "bgt", FAR, BRANCH_COMPARE, CIL_GT) \
    X(0x3E, "ble", FAR, BRANCH_COMPARE, CIL_LE) \
    X(0x3F, "blt", FAR, BRANCH_COMPARE, CIL_LT) \
    X(0x40, "bne.un", FAR, BRANCH_COMPARE, CIL_NE_UN) \
    X(0x41, "bge.un", FAR, BRANCH_COMPARE, CIL_GE_UN) \
    X(0x42, "bgt.un", FAR, BRANCH_COMPARE, CIL_GT_UN) \
    X(0x43, "ble.un", FAR, BRANCH_COMPARE, CIL_LE_UN) \
    X(0x44, "blt.un", FAR, BRANCH_COMPARE, CIL_LT_UN) \
    X(0x45, "switch", TARGETS, SWITCH, 0) \
    X(0x46, "ldind.i1", NONE, LOAD_INDIRECT, CIL_I8) \
    X(0x47, "ldind.u1", NONE, LOAD_INDIRECT, CIL_U8) \
    X(0x48, "ldind.i2", NONE, LOAD_INDIRECT, CIL_I16) \
    X(0x49, "ldind.u2", NONE, LOAD_INDIRECT, CIL_U16) \
    X(0x4A, "ldind.i4", NONE, LOAD_INDIRECT, CIL_I32) \
    X(0x4B, "ldind.u4", NONE, LOAD_INDIRECT, CIL_U32) \
    X(0x4C, "ldind.i8", NONE, LOAD_INDIRECT, CIL_I64) \
    X(0x4D, "ldind.i", NONE, LOAD_INDIRECT, CIL_NINT) \
    X(0x4E, "ldind.r4", NONE, LOAD_INDIRECT, CIL_F32) \
    X(0x4F, "ldind.r8", NONE, LOAD_INDIRECT, CIL_F64) \
    X(0x50, "ldind.ref", NONE, LOAD_INDIRECT, CIL_CLASS) \
    X(0x51, "stind.ref", NONE, STORE_INDIRECT, CIL_CLASS) \
    X(0x52, "stind.i1", NONE, STORE_INDIRECT, CIL_I8) \
    X(0x53, "stind.i2", NONE, STORE_INDIRECT, CIL_I16) \
    X(0x54, "stind.i4", NONE, STORE_INDIRECT, CIL_I32) \
    X(0x55, "stind.i8", NONE, STORE_INDIRECT, CIL_I64) \
    X(0x56, "stind.r4", NONE, STORE_INDIRECT, CIL_F32) \
    X(0x57, "stind.r8", NONE, STORE_INDIRECT, CIL_F64) \
    X(0x58, "add", NONE, ARITHMETIC, CIL_ADD) \
    X(0x59, "sub", NONE, ARITHMETIC, CIL_SUB) \
    X(0x5A, "mul", NONE, ARITHMETIC, CIL_MUL) \
    X(0x5B, "div", NONE, ARITHMETIC, CIL_DIV) \
    X(0x5C, "div.un", NONE, ARITHMETIC, CIL_DIV_UN) \
    X(0x5D, "rem", NONE, ARITHMETIC, CIL_REM) \
    X(0x5E, "rem.un", NONE, ARITHMETIC, CIL_REM_UN) \
    X(0x5F, "and", NONE, ARITHMETIC, CIL_AND) \
    X(0x60, "or", NONE, ARITHMETIC, CIL_OR) \
    X(0x61, "xor", NONE, ARITHMETIC, CIL_XOR) \
    X(0x62, "shl", NONE, SHIFT, CIL_SHL) \
    X(0x63, "shr", NONE, SHIFT, CIL_SHR) \
    X(0x64, "shr.un", NONE, SHIFT, CIL_SHR_UN) \
    X(0x65, "neg", NONE, NEGATE, 0) \
    X(0x66, "not", NONE, COMPLEMENT, 0) \
    X(0x67, "conv.i1", NONE, CONVERT, CIL_I8) \
    X(0x68, "conv.i2", NONE, CONVERT, CIL_I16) \
    X(0x69, "conv.i4", NONE, CONVERT, CIL_I32) \
    X(0x6A, "conv.i8", NONE, CONVERT, CIL_I64) \
    X(0x6B, "conv.r4", NONE, CONVERT, CIL_F32) \
    X(0x6C, "conv.r8", NONE, CONVERT, CIL_F64) \
    X(0x6D, "conv.u4", NONE, CONVERT, CIL_U32) \
    X(0x6E, "conv.u8", NONE, CONVERT, CIL_U64) \
    X(0x6F, "callvirt", TOKEN, CALL_VIRTUAL, 0) \
    X(0x70, "cpobj", TOKEN, COPY_OBJECT, 0) \
    X(0x71, "ldobj", TOKEN, LOAD_INDIRECT, 0) \
    X(0x72, "ldstr", TOKEN, STRING, 0) \
    X(0x73, "newobj", TOKEN, NEW_OBJECT, 0) \
    X(0x74, "castclass", TOKEN, CAST, 0) \
    X(0x75, "isinst", TOKEN, TEST_TYPE, 0) \
    X(0x76, "conv.r.un", NONE, CONVERT_UNSIGNED, 0) \
    X(0x79, "unbox", TOKEN, UNBOX, 0) \
    X(0x7A, "throw", NONE, THROW, 0) \
    X(0x7B, "ldfld", TOKEN, LOAD_FIELD, 0) \
    X(0x7C, "ldflda", TOKEN, FIELD_ADDRESS, 0) \
    X(0x7D, "stfld", TOKEN, STORE_FIELD, 0) \
    X(0x7E, "ldsfld", TOKEN, LOAD_STATIC, 0) \
    X(0x7F, "ldsflda", TOKEN, STATIC_ADDRESS, 0) \
    X(0x80, "stsfld", TOKEN, STORE_STATIC, 0) \
    X(0x81, "stobj", TOKEN, STORE_INDIRECT, 0) \
    X(0x82, "conv.ovf.i1.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_I8) \
    X(0x83, "conv.ovf.i2.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_I16) \
    X(0x84, "conv.ovf.i4.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_I32) \
    X(0x85, "conv.ovf.i8.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_I64) \
    X(0x86, "conv.ovf.u1.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_U8) \
    X(0x87, "conv.ovf.u2.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_U16) \
    X(0x88, "conv.ovf.u4.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_U32) \
    X(0x89, "conv.ovf.u8.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_U64) \
    X(0x8A, "conv.ovf.i.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_NINT) \
    X(0x8B, "conv.ovf.u.un", NONE, CONVERT_CHECKED_UNSIGNED, CIL_NUINT) \
    X(0x8C, "box", TOKEN, BOX, 0) \
    X(0x8D, "newarr", TOKEN, NEW_ARRAY, 0) \
    X(0x8E, "ldlen", NONE, LENGTH, 0) \
    X(0x8F, "ldelema", TOKEN, ELEMENT_ADDRESS, 0) \
    X(0x90, "ldelem.i1", NONE, LOAD_ELEMENT, CIL_I8) \
    X(0x91, "ldelem.u1", NONE, LOAD_ELEMENT, CIL_U8) \
    X(0x92, "ldelem.i2", NONE, LOAD_ELEMENT, CIL_I16) \
    X(0x93, "ldelem.u2", NONE, LOAD_ELEMENT, CIL_U16) \
    X(0x94, "ldelem.i4", NONE, LOAD_ELEMENT, CIL_I32) \
    X(0x95, "ldelem.u4", NONE, LOAD_ELEMENT, CIL_U32) \
    X(0x96, "ldelem.i8", NONE, LOAD_ELEMENT, CIL_I64) \
    X(0x97, "ldelem.i", NONE, LOAD_ELEMENT, CIL_NINT) \
    X(0x98, "ldelem.r4", NONE, LOAD_ELEMENT, CIL_F32) \
    X(0x99, "ldelem.r8", NONE, LOAD_ELEMENT, CIL_F64) \
    X(0x9A, "ldelem.ref", NONE, LOAD_ELEMENT, CIL_CLASS) \
    X(0x9B, "stelem.i", NONE, STORE_ELEMENT, CIL_NINT) \
    X(0x9C, "stelem.i1", NONE, STORE_ELEMENT, CIL_I8) \
    X(0x9D, "stelem.i2", NONE, STORE_ELEMENT, CIL_I16) \
    X(0x9E, "stelem.i4", NONE, STORE_ELEMENT, CIL_I32) \
    X(0x9F, "stelem.i8", NONE, STORE_ELEMENT, CIL_I64) \
    X(0xA0, "stelem.r4", NONE, STORE_ELEMENT, CIL_F32) \
    X(0xA1, "stelem.r8", NONE, STORE_ELEMENT, CIL_F64) \
    X(0xA2, "stelem.ref", NONE, STORE_ELEMENT, CIL_CLASS) \
    X(0xA3, "ldelem", TOKEN, LOAD_ELEMENT, 0) \
    X(0xA4, "stelem", TOKEN, STORE_ELEMENT, 0) \
    X(0xA5, "unbox.any", TOKEN, UNBOX_ANY, 0) \
    X(0xB3, "conv.ovf.i1", NONE, CONVERT_CHECKED, CIL_I8) \
    X(0xB4, "conv.ovf.u1", NONE, CONVERT_CHECKED, CIL_U8) \
    X(0xB5, "conv.ovf.i2", NONE, CONVERT_CHECKED, CIL_I16) \
    X(0xB6, "conv.ovf.u2", NONE, CONVERT_CHECKED, CIL_U16) \
    X(0xB7, "conv.ovf.i4", NONE, CONVERT_CHECKED, CIL_I32) \
    X(0xB8, "conv.ovf.u4", NONE, CONVERT_CHECKED, CIL_U32) \
    X(0xB9, "conv.ovf.i8", NONE, CONVERT_CHECKED, CIL_I64) \
    X(0xBA, "conv.ovf.u8", NONE, CONVERT_CHECKED, CIL_U64) \
    X(0xC2, "refanyval", TOKEN, UNSUPPORTED, 0) \
    X(0xC3, "ckfinite", NONE, CHECK_FINITE, 0) \
    X(0xC6, "mkrefany", TOKEN, UNSUPPORTED, 0) \
    X(0xD0, "ldtoken", TOKEN, TOKEN, 0) \
    X(0xD1, "conv.u2", NONE, CONVERT, CIL_U16) \
    X(0xD2, "conv.u1", NONE, CONVERT, CIL_U8) \
    X(0xD3, "conv.i", NONE, CONVERT, CIL_NINT) \
    X(0xD4, "conv.ovf.i", NONE, CONVERT_CHECKED, CIL_NINT) \
    X(0xD5, "conv.ovf.u", NONE, CONVERT_CHECKED, CIL_NUINT) \
    X(0xD6, "add.ovf", NONE, ARITHMETIC, CIL_ADD_OVF) \
    X(0xD7, "add.ovf.un", NONE, ARITHMETIC, CIL_ADD_OVF_UN) \
    X(0xD8, "mul.ovf", NONE, ARITHMETIC, CIL_MUL_OVF) \
    X(0xD9, "mul.ovf.un", NONE, ARITHMETIC, CIL_MUL_OVF_UN) \
    X(0xDA, "sub.ovf", NONE, ARITHMETIC, CIL_SUB_OVF) \
    X(0xDB, "sub.ovf.un", NONE, ARITHMETIC, CIL_SUB_OVF_UN) \
    X(0xDC, "endfinally", NONE, END_FINALLY, 0) \
    X(0xDD, "leave", FAR, LEAVE, 0) \
    X(0xDE, "leave.s", NEAR, LEAVE, 0) \
    X(0xDF, "stind.i", NONE, STORE_INDIRECT, CIL_NINT) \
    X(0xE0, "conv.u", NONE, CONVERT, CIL_NUINT) \
    X(0xFE00, "arglist", NONE, UNSUPPORTED, 0) \
    X(0xFE01, "ceq", NONE, COMPARE, CIL_EQ) \
    X(0xFE02, "cgt", NONE, COMPARE, CIL_GT) \
    X(0xFE03, "cgt.un", NONE, COMPARE, CIL_GT_UN) \
    X(0xFE04, "clt", NONE, COMPARE, CIL_LT) \
    X(0xFE05, "clt.un", NONE, COMPARE, CIL_LT_UN) \
    X(0xFE06, "ldftn", TOKEN, METHOD_POINTER, 0) \
    X(0xFE07, "ldvirtftn", TOKEN, VIRTUAL_POINTER, 0) \
    X(0xFE09, "ldarg", U16, LOAD_ARGUMENT, 0) \
    X(0xFE0A, "ldarga", U16, ARGUMENT_ADDRESS, 0) \
    X(0xFE0B, "starg", U16, STORE_ARGUMENT, 0) \
    X(0xFE0C, "ldloc", U16, LOAD_LOCAL, 0) \
    X(0xFE0D, "ldloca", U16, LOCAL_ADDRESS, 0) \
    X(0xFE0E, "stloc", U16, STORE_LOCAL, 0) \
    X(0xFE0F, "localloc", NONE, STACK_ALLOCATE, 0) \
    X(0xFE11, "endfilter", NONE, UNSUPPORTED, 0) \
    X(0xFE12, "unaligned.", U8, NOTHING, 0) \
    X(0xFE13, "volatile.", NONE, VOLATILE, 0) \
    X(0xFE14, "tail.", NONE, NOTHING, 0) \
    X(0xFE15, "initobj", TOKEN, CLEAR_OBJECT, 0) \
    X(0xFE16, "constrained.", TOKEN, CONSTRAIN, 0) \
    X(0xFE17, "cpblk", NONE, COPY_BLOCK, 0) \
    X(0xFE18, "initblk", NONE, FILL_BLOCK, 0) \
    X(0xFE19, "no.", U8, NOTHING, 0) \
    X(0xFE1A, "rethrow", NONE, UNSUPPORTED, 0) \
    X(0xFE1C, "sizeof", TOKEN, SIZE_OF, 0) \
    X(0xFE1D, "refanytype", NONE, UNSUPPORTED, 0) \
    X(0xFE1E, "readonly.", NONE, NOTHING, 0)

typedef enum CilOperator {
    CIL_ADD, CIL_SUB, CIL_MUL, CIL_DIV, CIL_DIV_UN, CIL_REM, CIL_REM_UN, CIL_AND, CIL_OR, CIL_XOR,
    CIL_SHL, CIL_SHR, CIL_SHR_UN,
    CIL_ADD_OVF, CIL_ADD_OVF_UN, CIL_SUB_OVF, CIL_SUB_OVF_UN, CIL_MUL_OVF, CIL_MUL_OVF_UN
} CilOperator;

/* _UN: unsigned for integers, true on NaN for floats. */
typedef enum CilComparison {
    CIL_EQ, CIL_GE, CIL_GT, CIL_LE, CIL_LT, CIL_NE_UN, CIL_GE_UN, CIL_GT_UN, CIL_LE_UN, CIL_LT_UN
} CilComparison;
// clang-format on

#define CIL_AS_ACTION(name, pops, pushes) CIL_DO_##name,
typedef enum CilAction { CIL_ACTIONS(CIL_AS_ACTION) CIL_ACTION_COUNT } CilAction;

#endif
