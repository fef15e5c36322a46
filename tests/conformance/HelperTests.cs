// Helpers called from many places are compiled once, and behave as if inlined.
using System;
using static Conformance.Inputs;

namespace Conformance
{
    static class HelperTests
    {
        interface IStep
        {
            void Run(ref uint state, uint[] table);
        }

        struct Leaf : IStep
        {
            public void Run(ref uint state, uint[] table) => state = state * 31 + table[state % 16];
        }

        // Both calls are in the code, and one in four states takes both.
        struct Twice<T> : IStep where T : struct, IStep
        {
            public void Run(ref uint state, uint[] table)
            {
                default(T).Run(ref state, table);
                if ((state >> 9 & 3) == 0) default(T).Run(ref state, table);
            }
        }

        struct Times64<T> : IStep where T : struct, IStep
        {
            public void Run(ref uint state, uint[] table) => default(Twice<Twice<Twice<Twice<Twice<Twice<T>>>>>>).Run(ref state, table);
        }

        static Trial Tree<T>(int tableLength) where T : struct, IStep
        {
            uint[] states = Noise(1), table = Noise(2, tableLength);
            return new Trial(0, N, i => default(Times64<Times64<Times64<T>>>).Run(ref states[i], table), states);
        }

        static void CheckTree<T>() where T : struct, IStep
        {
            Check.True(!Oracle.Compare(Device.For, () => Tree<T>(16)), "a full table must not fault");
            Check.True(Oracle.Compare(Device.For, () => Tree<T>(15)), "a short table must fault");
        }

        // Inlining everything would make 2^24 copies of the leaf, and the test would never end.
        // PoCL's own compiler walks every path of calls, for minutes at that size, so OpenCL gets 2^18.
        public static void ADeepTreeOfCalls()
        {
            if (Device.Gpu.Backend == ParallelGpu.GpuBackend.OpenCL) CheckTree<Leaf>();
            else CheckTree<Times64<Leaf>>();
        }

        struct Sample
        {
            public double Mean;
            public short Count;
        }

        static Sample Round(Sample sample, int[] values, ref int cursor, Func<int, int> weigh)
        {
            for (int k = 0; k < 3 + (cursor & 1); k++)
            {
                cursor = (cursor * 5 + 1) % values.Length;
                int weight = weigh(values[cursor]);
                if (weight % 7 == 0) continue;
                sample.Mean += (weight - sample.Mean) / ++sample.Count;
                if (sample.Mean > 900) return new Sample { Mean = -sample.Mean / 3, Count = (short)(cursor % 9) };
            }
            return sample;
        }

        static Sample Rounds4(Sample sample, int[] values, ref int cursor, Func<int, int> weigh) =>
            Round(Round(Round(Round(sample, values, ref cursor, weigh), values, ref cursor, weigh), values, ref cursor, weigh), values, ref cursor, weigh);

        static Sample Rounds16(Sample sample, int[] values, ref int cursor, Func<int, int> weigh) =>
            Rounds4(Rounds4(Rounds4(Rounds4(sample, values, ref cursor, weigh), values, ref cursor, weigh), values, ref cursor, weigh), values, ref cursor, weigh);

        static Sample Rounds64(Sample sample, int[] values, ref int cursor, Func<int, int> weigh) =>
            Rounds16(Rounds16(Rounds16(Rounds16(sample, values, ref cursor, weigh), values, ref cursor, weigh), values, ref cursor, weigh), values, ref cursor, weigh);

        // The same helpers get private and shared addresses, different arrays and different delegates.
        public static object SharedByDifferentCallers(Loop loop)
        {
            int[] first = Ints(3), second = Ints(4, 50), cursors = Fill(N, k => k);
            var samples = new Sample[N];
            int bias = 3;
            Func<int, int> doubled = value => value * 2, biased = value => value + bias;
            loop(0, N, i =>
            {
                int cursor = i;
                Sample sample = Rounds64(samples[i], first, ref cursor, doubled);
                if (i % 3 != 0) sample = Rounds64(sample, second, ref cursors[i], biased);
                samples[i] = Rounds16(sample, i % 2 == 0 ? first : second, ref cursor, biased);
            });
            return new object[] { samples, cursors };
        }

        // Names end up in PTX, SPIR-V and messages.
        struct Größe<Τ>
        {
            public static int Удвоить(int значение) => значение * 2;
        }

        public static object NamesOutsideAscii(Loop loop)
        {
            int[] données = Ints(5);
            loop(0, N, i => données[i] = Größe<int>.Удвоить(données[i]));
            return données;
        }
    }
}
