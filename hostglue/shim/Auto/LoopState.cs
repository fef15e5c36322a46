using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>The objects that only Parallel can make, and whether a body looks at its own.</summary>
    internal static class LoopState
    {
        public static readonly ParallelLoopResult Completed = Parallel.For(0, 0, index => { });

        private static ParallelLoopState idle;

        /// <summary>Of a loop that is never stopped. In a kernel, Stop and Break are traps that leave it alone.</summary>
        public static ParallelLoopState Idle
        {
            get
            {
                if (idle == null)
                    Parallel.For(0, 1, new ParallelOptions { MaxDegreeOfParallelism = 1 }, (index, state) => idle = state);
                return idle;
            }
        }

        public static bool IsIgnoredBy(MethodBase method)
        {
            ParameterInfo[] parameters = method.GetParameters();
            // A method group may take the state as an object.
            int position = Array.FindLastIndex(parameters, parameter => parameter.ParameterType == typeof(ParallelLoopState));
            if (position < 0)
                return parameters.Length == 1 && parameters[0].ParameterType != typeof(object);
#if NET
            if (System.Reflection.Metadata.MetadataUpdater.IsSupported)
                return false;
#endif
            if (Array.FindIndex(parameters, parameter => parameter.ParameterType.IsAssignableFrom(typeof(ParallelLoopState))) != position)
                return false;
            byte[] code = method.GetMethodBody()?.GetILAsByteArray();
            return code != null && !Instructions.Load(code, position + (method.IsStatic ? 0 : 1));
        }

        private static class Instructions
        {
            private const int WidePrefix = 0xFE;

            private static readonly Dictionary<short, OpCode> byValue = new Dictionary<short, OpCode>();

            static Instructions()
            {
                foreach (FieldInfo field in typeof(OpCodes).GetFields())
                {
                    var opCode = (OpCode)field.GetValue(null);
                    byValue[opCode.Value] = opCode;
                }
            }

            /// <summary>Whether the code may read the argument.</summary>
            public static bool Load(byte[] code, int argument)
            {
                for (int at = 0; at < code.Length;)
                {
                    OpCode opCode;
                    if (!byValue.TryGetValue(code[at] == WidePrefix ? (short)(WidePrefix << 8 | code[at + 1]) : code[at], out opCode))
                        return true;
                    at += opCode.Size;
                    bool loads = opCode == OpCodes.Ldarg_S || opCode == OpCodes.Ldarga_S ? code[at] == argument
                        : opCode == OpCodes.Ldarg || opCode == OpCodes.Ldarga || opCode == OpCodes.Jmp || (argument <= 3 && opCode.Value == OpCodes.Ldarg_0.Value + argument);
                    if (loads)
                        return true;
                    at += OperandBytes(opCode.OperandType, code, at);
                }
                return false;
            }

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
}
