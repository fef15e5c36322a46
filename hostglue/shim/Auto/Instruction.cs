using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace ParallelGpu
{
    /// <summary>One instruction of a method, for what must be known before the engine is loaded.</summary>
    internal struct Instruction
    {
        private const int WidePrefix = 0xFE;

        private static readonly Dictionary<short, OpCode> byValue = new Dictionary<short, OpCode>();

        public OpCode OpCode;

        /// <summary>Zero unless it has one, two or four bytes.</summary>
        public int Operand;

        static Instruction()
        {
            foreach (FieldInfo field in typeof(OpCodes).GetFields())
            {
                var opCode = (OpCode)field.GetValue(null);
                byValue[opCode.Value] = opCode;
            }
        }

        /// <summary>False too if the method has no IL, or if its IL may be edited.</summary>
        public static bool TrueForAll(MethodBase method, Predicate<Instruction> test)
        {
#if NET
            if (System.Reflection.Metadata.MetadataUpdater.IsSupported)
                return false;
#endif
            byte[] code = method.GetMethodBody()?.GetILAsByteArray();
            for (int at = 0; at < code?.Length;)
            {
                Instruction next;
                if (!byValue.TryGetValue(code[at] == WidePrefix ? (short)(WidePrefix << 8 | code[at + 1]) : code[at], out next.OpCode))
                    return false;
                at += next.OpCode.Size;
                int size = OperandBytes(next.OpCode.OperandType, code, at);
                next.Operand = size == 1 ? code[at] : size == 2 ? BitConverter.ToUInt16(code, at) : size == 4 ? BitConverter.ToInt32(code, at) : 0;
                at += size;
                if (!test(next))
                    return false;
            }
            return code != null;
        }

        public bool MayRead(int argument) =>
            OpCode == OpCodes.Ldarg_S || OpCode == OpCodes.Ldarga_S || OpCode == OpCodes.Ldarg || OpCode == OpCodes.Ldarga
                ? Operand == argument
                : OpCode == OpCodes.Jmp || (argument <= 3 && OpCode.Value == OpCodes.Ldarg_0.Value + argument);

        private static int OperandBytes(OperandType type, byte[] code, int at)
        {
            switch (type)
            {
                case OperandType.InlineNone:
                    return 0;
                case OperandType.ShortInlineBrTarget:
                case OperandType.ShortInlineI:
                case OperandType.ShortInlineVar:
                    return 1;
                case OperandType.InlineVar:
                    return 2;
                case OperandType.InlineI8:
                case OperandType.InlineR:
                    return 8;
                case OperandType.InlineSwitch:
                    return 4 + 4 * BitConverter.ToInt32(code, at);
                default:
                    return 4;
            }
        }
    }
}
