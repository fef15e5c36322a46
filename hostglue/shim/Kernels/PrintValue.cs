using System;

namespace ParallelGpu.Kernels
{
    /// <summary>A number, a truth value or a character, on its way to <see cref="Kernel.Print(string, PrintValue[])"/>.</summary>
    public readonly struct PrintValue
    {
        internal readonly TypeCode Type;
        internal readonly long Bits;

        internal PrintValue(TypeCode type, long bits)
        {
            Type = type;
            Bits = bits;
        }

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(byte value) => new PrintValue(TypeCode.Byte, value);

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(ushort value) => new PrintValue(TypeCode.UInt16, value);

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(int value) => new PrintValue(TypeCode.Int32, value);

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(uint value) => new PrintValue(TypeCode.UInt32, value);

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(long value) => new PrintValue(TypeCode.Int64, value);

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(ulong value) => new PrintValue(TypeCode.UInt64, unchecked((long)value));

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(float value) => new PrintValue(TypeCode.Single, BitConverter.SingleToInt32Bits(value));

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(double value) => new PrintValue(TypeCode.Double, BitConverter.DoubleToInt64Bits(value));

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(bool value) => new PrintValue(TypeCode.Boolean, value ? 1 : 0);

        /// <summary>Keeps the value and its type.</summary>
        public static implicit operator PrintValue(char value) => new PrintValue(TypeCode.Char, value);

        internal object Box()
        {
            switch (Type)
            {
                case TypeCode.Empty:
                    return null;
                case TypeCode.UInt64:
                    return unchecked((ulong)Bits);
                case TypeCode.Single:
                    return BitConverter.Int32BitsToSingle((int)Bits);
                case TypeCode.Double:
                    return BitConverter.Int64BitsToDouble(Bits);
                default:
                    return Convert.ChangeType(Bits, Type);
            }
        }
    }
}
