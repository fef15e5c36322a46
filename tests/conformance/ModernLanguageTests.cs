// C# that only Roslyn compiles.
#if NET
using System;
using System.Runtime.CompilerServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class ModernLanguageTests
    {
        public static object LocalFunctions(Loop loop)
        {
            int[] values = Ints(1);
            int scale = 3;
            int Scaled(int value) => value * scale;
            void Body(int i)
            {
                int total = 0;
                void Add(int amount) => total += Scaled(amount) + i;
                static int Square(int value) => value * value;
                for (int k = 0; k < i % 4; k++) Add(Square(k));
                values[i] += total;
            }
            loop(0, N, Body);
            return values;
        }

        readonly record struct Range2(int Low, int High)
        {
            public int Width => High - Low;
        }

        static int Classify(in Range2 range) => range switch
        {
            (0, _) => 1,
            { Width: < 0 and > -500 } => 2,
            var (low, high) when low % 2 == high % 2 => 3,
            _ => 4,
        };

        public static object PatternsRecordsAndRefLocals(Loop loop)
        {
            Range2[] ranges = Noise(2, v => new Range2((int)(v % 5) * 200, (int)(v >> 22)));
            Range2 captured = new(1, 2);
            int[] left = Ints(3), right = Ints(4);
            loop(0, N, i =>
            {
                int local = 1;
                ref int target = ref i % 2 == 0 ? ref left[i] : ref local;
                for (int k = 0; k < i % 4; k++)
                {
                    target += Classify(ranges[i]) + Classify(in captured);
                    target = ref k == 0 ? ref right[i] : ref local;
                }
                (left[i], right[i]) = (right[i] >>> 3, left[i] + local);
                Range2 moved = ranges[i] with { Low = 0 };
                ranges[i] = moved == ranges[i] ? captured : moved;
            });
            return new object[] { ranges, left, right };
        }

        [InlineArray(5)]
        struct Five
        {
            float element;
        }

        public static object InlineArrays(Loop loop)
        {
            var items = new Five[N];
            var captured = new Five();
            for (int k = 0; k < 5; k++) captured[k] = k + 0.5f;
            loop(0, N, i =>
            {
                var local = new Five();
                Span<int> order = [4, 2, i % 5], steps = stackalloc int[] { 1, 2, 3 };
                foreach (int k in order) local[k] += captured[(i + k) % 5] * steps[k % 3];
                items[i] = local;
                items[i][i % 3]++;
            });
            return Fill(N * 5, k => items[k / 5][k % 5]);
        }

        static T Horner<T>(T x, T coefficient) where T : System.Numerics.INumber<T> => (x * coefficient + T.One) * x - T.Abs(coefficient);

        public static object GenericMath(Loop loop)
        {
            var results = new double[N];
            loop(0, N, i => results[i] = Horner(i, -3) + Horner(i * 0.5f, 0.1f) + Horner((nint)i, 2));
            return results;
        }
    }
}
#endif
