// Reductions and sums.
using System;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class ReduceTests
    {
        static Gpu Gpu => Device.Gpu;

        // Either side of where another pass or another block begins.
        static readonly int[] Lengths = { 0, 1, 2, 3, 4, 5, 6, 33, 34, 35, 63, 64, 65, 127, 128, 257, 1090, 1156, 1157, 2048, 2049, 4096, 4097, 32769, 300007 };

        public static void KeepsTheOrder()
        {
            foreach (int length in Lengths)
            {
                Affine[] data = Fill(length, k => Affine.Of(k - 5));
                Affine expected = data.Aggregate(new Compose().Identity, Affine.Then);
                Check.Equal(expected, Gpu.Reduce(data, new Compose()));
                Check.True(Affine.AreEqual(Fill(length, k => Affine.Of(k - 5)), data), "the input has changed");
                using (GpuBuffer<Affine> buffer = Gpu.Upload(data)) Check.Equal(expected, Gpu.Reduce(buffer, new Compose()));
                Check.Equal(expected, Gpu.Reduce(-5, length - 5, Affine.Of, new Compose().Identity, Affine.Then));
            }
        }

        public static void IntegerSumsWrap()
        {
            foreach (int length in Lengths)
            {
                ulong[] data = Noise(1, bits => bits * 0x100000001UL, length);
                ulong expected = data.Aggregate(0UL, (total, value) => total + value);
                Check.Equal(expected, Gpu.Reduce(data, new UInt64Sum()));
                Check.Equal((long)expected, Gpu.Reduce(Array.ConvertAll(data, value => (long)value), new Int64Sum()));
                Check.Equal((uint)expected, Gpu.Reduce(Array.ConvertAll(data, value => (uint)value), new UInt32Sum()));
                Check.Equal((int)expected, Gpu.Reduce(Array.ConvertAll(data, value => (int)value), new Int32Sum()));
                Check.Equal((int)expected, Gpu.Sum(0, length, i => (int)data[i]));
                Check.Equal(expected, Gpu.Sum(0, length, i => data[i]));
            }
        }

        public static void FloatingSumsAreCloseAndRepeat()
        {
            float[] data = Noise(2, bits => bits / 4294967296f, 300007);
            double exact = data.Sum(value => (double)value);
            float sum = Gpu.Reduce(data, new Float32Sum());
            Check.True(Math.Abs(sum - exact) < exact * 1e-5, $"{sum} is far from {exact}");
            for (int run = 0; run < 5; run++) Check.Equal(sum, Gpu.Sum(0, data.Length, i => data[i]));
            double wide = Gpu.Reduce(Array.ConvertAll(data, value => (double)value), new Float64Sum());
            Check.True(Math.Abs(wide - exact) < exact * 1e-12, $"{wide} is far from {exact}");
            double minusZero = BitConverter.Int64BitsToDouble(long.MinValue);
            Check.Equal(minusZero, Gpu.Reduce(new[] { minusZero }, new Float64Sum()));
        }

        public static void SumsRangesAtTheEndsOfInt()
        {
            const long Count = 100001;
            Check.Equal(Count * int.MaxValue - Count * (Count + 1) / 2, Gpu.Sum(int.MaxValue - (int)Count, int.MaxValue, i => (long)i));
            Check.Equal(Count * int.MinValue + Count * (Count - 1) / 2, Gpu.Sum(int.MinValue, int.MinValue + (int)Count, i => (long)i));
        }

        public static void NeedsNoChecks()
        {
            foreach (int length in new[] { 1, 2, 5, 1090, 300007 })
            {
                Gpu.Reduce(new Affine[length], new Compose());
                Check.True(Gpu.LastRun.GuardHeld, length + ": " + Gpu.LastRun);
                Gpu.Reduce(new float[length], new Float32Sum());
                Check.True(Gpu.LastRun.GuardHeld, length + ": " + Gpu.LastRun);
            }
        }

        struct Modular : IGpuReduction<int>
        {
            public int Modulus;

            public int Identity => int.Parse("42");

            public int Combine(int left, int right) => (left + right) % Modulus;
        }

        public static void UsesTheOperationsFieldsAndTheHostsIdentity()
        {
            int[] data = Fill(5000, k => k);
            Check.Equal(data.Sum() % 97, Gpu.Reduce(data, new Modular { Modulus = 97 }));
            Check.Equal(42, Gpu.Reduce(new int[0], new Modular()));
            Check.Equal(7, Gpu.Reduce(new[] { 7 }, new Modular()));
            Check.Throws<DivideByZeroException>(() => Gpu.Reduce(data, new Modular()));
        }

        public static void RejectsBadInputs()
        {
            int[] data = Ints(1);
            Check.Throws<ArgumentNullException>(() => Gpu.Reduce((int[])null, new Int32Sum()), "data");
            Check.Throws<ArgumentNullException>(() => Gpu.Reduce((GpuBuffer<int>)null, new Int32Sum()), "buffer");
            Check.Throws<ArgumentNullException>(() => Gpu.Sum(0, 0, (Func<int, int>)null), "map");
            Check.Throws<ArgumentNullException>(() => Gpu.Reduce(0, 0, i => i, 0, null), "combine");
            Check.Throws<ArgumentOutOfRangeException>(() => Gpu.Sum(-2, int.MaxValue, i => i), "to");
            Check.Throws<IndexOutOfRangeException>(() => Gpu.Sum(0, N + 1, i => data[i]));
            GpuBuffer<int> buffer = Gpu.Upload(data);
            buffer.Dispose();
            Check.Throws<ObjectDisposedException>(() => Gpu.Reduce(buffer, new Int32Sum()));
        }
    }
}
