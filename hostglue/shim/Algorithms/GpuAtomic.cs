using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>
    /// Indivisible updates of an element of an array, span or view, or of a field of one. Each returns
    /// the value that was held before. They work on the host too.
    /// </summary>
    /// <remarks>On a device the engine knows each by name; these bodies are for the host.</remarks>
    public static unsafe class GpuAtomic
    {
        /// <summary>Adds the value.</summary>
        public static int Add(ref int target, int value) => Update(ref target, value, (held, given) => held + given);

        /// <summary>Adds the value.</summary>
        public static long Add(ref long target, long value) => Update(ref target, value, (held, given) => held + given);

        /// <summary>Adds the value.</summary>
        public static uint Add(ref uint target, uint value) => Update(ref target, value, (held, given) => held + given);

        /// <summary>Adds the value.</summary>
        public static ulong Add(ref ulong target, ulong value) => Update(ref target, value, (held, given) => held + given);

        /// <summary>Adds the value.</summary>
        public static float Add(ref float target, float value) => Update(ref target, value, (held, given) => held + given);

        /// <summary>Adds the value.</summary>
        public static double Add(ref double target, double value) => Update(ref target, value, (held, given) => held + given);

        /// <summary>Keeps the lesser.</summary>
        public static int Min(ref int target, int value) => Update(ref target, value, (held, given) => Math.Min(held, given));

        /// <summary>Keeps the lesser.</summary>
        public static long Min(ref long target, long value) => Update(ref target, value, (held, given) => Math.Min(held, given));

        /// <summary>Keeps the lesser.</summary>
        public static uint Min(ref uint target, uint value) => Update(ref target, value, (held, given) => Math.Min(held, given));

        /// <summary>Keeps the lesser.</summary>
        public static ulong Min(ref ulong target, ulong value) => Update(ref target, value, (held, given) => Math.Min(held, given));

        /// <summary>Keeps the lesser.</summary>
        public static float Min(ref float target, float value) => Update(ref target, value, (held, given) => Math.Min(held, given));

        /// <summary>Keeps the lesser.</summary>
        public static double Min(ref double target, double value) => Update(ref target, value, (held, given) => Math.Min(held, given));

        /// <summary>Keeps the greater.</summary>
        public static int Max(ref int target, int value) => Update(ref target, value, (held, given) => Math.Max(held, given));

        /// <summary>Keeps the greater.</summary>
        public static long Max(ref long target, long value) => Update(ref target, value, (held, given) => Math.Max(held, given));

        /// <summary>Keeps the greater.</summary>
        public static uint Max(ref uint target, uint value) => Update(ref target, value, (held, given) => Math.Max(held, given));

        /// <summary>Keeps the greater.</summary>
        public static ulong Max(ref ulong target, ulong value) => Update(ref target, value, (held, given) => Math.Max(held, given));

        /// <summary>Keeps the greater.</summary>
        public static float Max(ref float target, float value) => Update(ref target, value, (held, given) => Math.Max(held, given));

        /// <summary>Keeps the greater.</summary>
        public static double Max(ref double target, double value) => Update(ref target, value, (held, given) => Math.Max(held, given));

        /// <summary>Stores the value.</summary>
        public static int Exchange(ref int target, int value) => Update(ref target, value, (held, given) => given);

        /// <summary>Stores the value.</summary>
        public static long Exchange(ref long target, long value) => Update(ref target, value, (held, given) => given);

        /// <summary>Stores the value.</summary>
        public static uint Exchange(ref uint target, uint value) => Update(ref target, value, (held, given) => given);

        /// <summary>Stores the value.</summary>
        public static ulong Exchange(ref ulong target, ulong value) => Update(ref target, value, (held, given) => given);

        /// <summary>Stores the value.</summary>
        public static float Exchange(ref float target, float value) => Update(ref target, value, (held, given) => given);

        /// <summary>Stores the value.</summary>
        public static double Exchange(ref double target, double value) => Update(ref target, value, (held, given) => given);

        /// <summary>Keeps the bits that are in the value.</summary>
        public static int And(ref int target, int value) => Update(ref target, value, (held, given) => held & given);

        /// <summary>Keeps the bits that are in the value.</summary>
        public static long And(ref long target, long value) => Update(ref target, value, (held, given) => held & given);

        /// <summary>Keeps the bits that are in the value.</summary>
        public static uint And(ref uint target, uint value) => Update(ref target, value, (held, given) => held & given);

        /// <summary>Keeps the bits that are in the value.</summary>
        public static ulong And(ref ulong target, ulong value) => Update(ref target, value, (held, given) => held & given);

        /// <summary>Sets the bits of the value.</summary>
        public static int Or(ref int target, int value) => Update(ref target, value, (held, given) => held | given);

        /// <summary>Sets the bits of the value.</summary>
        public static long Or(ref long target, long value) => Update(ref target, value, (held, given) => held | given);

        /// <summary>Sets the bits of the value.</summary>
        public static uint Or(ref uint target, uint value) => Update(ref target, value, (held, given) => held | given);

        /// <summary>Sets the bits of the value.</summary>
        public static ulong Or(ref ulong target, ulong value) => Update(ref target, value, (held, given) => held | given);

        /// <summary>Flips the bits of the value.</summary>
        public static int Xor(ref int target, int value) => Update(ref target, value, (held, given) => held ^ given);

        /// <summary>Flips the bits of the value.</summary>
        public static long Xor(ref long target, long value) => Update(ref target, value, (held, given) => held ^ given);

        /// <summary>Flips the bits of the value.</summary>
        public static uint Xor(ref uint target, uint value) => Update(ref target, value, (held, given) => held ^ given);

        /// <summary>Flips the bits of the value.</summary>
        public static ulong Xor(ref ulong target, ulong value) => Update(ref target, value, (held, given) => held ^ given);

        /// <summary>Stores the value if the target has the bits of the comparand.</summary>
        public static int CompareExchange(ref int target, int value, int comparand) => Swap(ref target, value, comparand);

        /// <summary>Stores the value if the target has the bits of the comparand.</summary>
        public static long CompareExchange(ref long target, long value, long comparand) => Swap(ref target, value, comparand);

        /// <summary>Stores the value if the target has the bits of the comparand.</summary>
        public static uint CompareExchange(ref uint target, uint value, uint comparand) => Swap(ref target, value, comparand);

        /// <summary>Stores the value if the target has the bits of the comparand.</summary>
        public static ulong CompareExchange(ref ulong target, ulong value, ulong comparand) => Swap(ref target, value, comparand);

        /// <summary>Stores the value if the target has the bits of the comparand.</summary>
        public static float CompareExchange(ref float target, float value, float comparand) => Swap(ref target, value, comparand);

        /// <summary>Stores the value if the target has the bits of the comparand.</summary>
        public static double CompareExchange(ref double target, double value, double comparand) => Swap(ref target, value, comparand);

        private static T Update<T>(ref T target, T value, Func<T, T, T> change) where T : struct
        {
            for (T held = target; ;)
            {
                T seen = Swap(ref target, change(held, value), held);
                if (Bits(seen) == Bits(held))
                    return held;
                held = seen;
            }
        }

        private static T Swap<T>(ref T target, T value, T comparand) where T : struct
        {
            Span<T> place = MemoryMarshal.CreateSpan(ref target, 1);
            long seen = Element<T>.Bytes == sizeof(int)
                ? Interlocked.CompareExchange(ref MemoryMarshal.GetReference(MemoryMarshal.Cast<T, int>(place)), (int)Bits(value), (int)Bits(comparand))
                : Interlocked.CompareExchange(ref MemoryMarshal.GetReference(MemoryMarshal.Cast<T, long>(place)), Bits(value), Bits(comparand));
            return MemoryMarshal.Read<T>(new ReadOnlySpan<byte>(&seen, sizeof(long)));
        }

        private static long Bits<T>(T value) where T : struct
        {
            long bits = 0;
            MemoryMarshal.GetReference(MemoryMarshal.Cast<byte, T>(new Span<byte>(&bits, sizeof(long)))) = value;
            return bits;
        }
    }
}
