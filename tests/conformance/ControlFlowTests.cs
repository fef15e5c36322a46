// Loops, jumps and switches, with neighbouring iterations taking different paths.
using static Conformance.Inputs;

namespace Conformance
{
    static class ControlFlowTests
    {
        public static object InclusiveBounds(Loop loop)
        {
            uint[] input = Noise(1);
            var results = new uint[N, 3];
            int captured = 4;
            loop(0, N, i =>
            {
                uint hash = input[i];
                for (int k = 0; k <= 0; k++) hash = hash * 3 + 1;
                for (int k = 1; k <= 0; k++) hash = 0;
                for (int k = -2; k <= 2; k++) hash = hash * 5 + (uint)k;
                for (int k = 0; k <= 10; k += 4) hash = hash * 7 + (uint)k;
                for (int k = 9; k >= 0; k -= 3) hash = hash * 11 + (uint)k;
                for (int k = 64; k >= 1; k >>= 1) hash = hash * 13 + (uint)k;
                results[i, 0] = hash;
                for (int k = int.MaxValue - 3; k <= int.MaxValue - 1; k++) hash = hash * 3 + (uint)k;
                for (uint k = 0x7FFFFFFE; k <= 0x80000001; k++) hash = hash * 5 + k;
                for (long k = uint.MaxValue; k <= 1L << 32; k++) hash = hash * 7 + (uint)(k >> 1);
                for (byte k = 253; k != 2; k++) hash = hash * 11 + k;
                for (int k = int.MaxValue - 1; k > 0; k++) hash = hash * 13 + 1;
                for (float k = 0; k <= 1; k += 0.25f) hash = hash * 17 + (uint)(k * 8);
                results[i, 1] = hash;
                int last;
                for (last = i % 7; last <= captured; last++)
                    for (int k = last; k >= i % 3; k--) hash = hash * 3 + (uint)k;
                results[i, 2] = hash + (uint)last;
            });
            return results;
        }

        static int FirstAbove(int[] values, int start, int limit)
        {
            for (int k = 0; k < 4; k++)
                if (values[(start + k) % values.Length] > limit) return k;
            return -1;
        }

        public static object BreakAndContinue(Loop loop)
        {
            int[] input = Ints(2);
            var results = new int[N, 4];
            loop(0, N, i =>
            {
                int stop = input[i] & 7, a = 1, b = i, c = input[i], outer, inner = -1;
                for (outer = 0; outer < 3; outer++)
                {
                    for (inner = 0; inner < 3; inner++)
                    {
                        int held = a;
                        a = b;
                        if (outer + inner == stop) break;
                        b = c;
                        if ((held & 3) == 0) continue;
                        c = held + inner;
                    }
                    if (inner == 1) break;
                    if (inner == 0) continue;
                    a -= c;
                }
                results[i, 0] = a * 961 + b * 31 + c;
                results[i, 1] = outer * 10 + inner;
                do
                {
                    if (stop > 5) break;
                    if (++stop == 2) continue;
                    a++;
                }
                while (stop < 4);
                results[i, 2] = a + stop;
                results[i, 3] = FirstAbove(input, i, 500);
            });
            return results;
        }

        public static object TripCountsThatDiffer(Loop loop)
        {
            var steps = new int[N];
            var peaks = new long[N];
            loop(0, N, i =>
            {
                long value = i + 1;
                while (true)
                {
                    if (value > peaks[i]) peaks[i] = value;
                    if (value == 1) return;
                    value = value % 2 == 0 ? value / 2 : value * 3 + 1;
                    steps[i]++;
                }
            });
            return new object[] { steps, peaks };
        }

        // A cycle with two ways in is no natural loop.
        public static object GotoIntoACycle(Loop loop)
        {
            int[] values = Ints(3);
            loop(0, N, i =>
            {
                int value = values[i], fuel = i % 11;
                if (value < 0) goto odd;
            even:
                value = value * 3 + 1;
                if (--fuel < 0) goto done;
            odd:
                value ^= fuel;
                for (int k = 0; k < 3; k++)
                    for (int j = 0; j < 3; j++)
                    {
                        if ((value + k * j) % 13 == 0) goto done;
                        if ((value + k + j) % 7 == 0) goto even;
                    }
                if (--fuel > 0) goto odd;
            done:
                values[i] = value * 16 + fuel;
            });
            return values;
        }

        struct Shape
        {
            public readonly byte Sides;
            public readonly double Size;

            public Shape(int sides, double size)
            {
                Sides = (byte)sides;
                Size = size;
            }
        }

        enum Kind : byte { Point, Line, Triangle, Square, Blob = 200 }

        static Shape Make(Kind kind, int size)
        {
            switch (kind)
            {
                case Kind.Point: return default(Shape);
                case Kind.Line: return new Shape(1, size);
                case Kind.Triangle:
                case Kind.Square:
                    if (size < 0) break;
                    return new Shape((int)kind + 1, size * 0.5);
                case Kind.Blob: goto case Kind.Line;
            }
            return new Shape(255, -1);
        }

        static int Sparse(long key)
        {
            switch (key)
            {
                case long.MinValue: return 1;
                case -2: return 2;
                case -1: return 3;
                case 0: return 4;
                case 1: return 5;
                case 1L << 32: return 6;
                case (1L << 32) + 1: return 7;
                default: return 8;
            }
        }

        public static object Switches(Loop loop)
        {
            int[] input = Ints(4), results = new int[N];
            long[] keys = Edges.Int64;
            var shapes = new Shape[N];
            loop(0, N, i =>
            {
                shapes[i] = Make((Kind)(i % 7 == 6 ? 200 : i % 7), input[i]);
                results[i] = Sparse(keys[i % keys.Length]);
                for (int k = 0; k < 5; k++)
                {
                    switch ((int)keys[(i + k) % keys.Length])
                    {
                        case 0: continue;
                        case 1: results[i] += 10; goto default;
                        case 2:
                            switch ((char)('a' + i % 4))
                            {
                                case 'a': return;
                                case 'b': continue;
                                case 'c': results[i] += 100; break;
                            }
                            break;
                        case 3: return;
                        default: results[i] *= 3; break;
                    }
                    results[i]++;
                }
            });
            return new object[] { shapes, results };
        }

        static bool Count(ref int calls, bool result)
        {
            calls = calls * 2 + 1;
            return result;
        }

        // The operand stack is not empty at these joins.
        public static object ConditionsInsideExpressions(Loop loop)
        {
            int[] input = Ints(5), results = new int[N];
            loop(0, N, i =>
            {
                int calls = 0, x = input[i];
                bool either = Count(ref calls, x > 0) && Count(ref calls, x % 2 == 0) || Count(ref calls, x % 3 == 0);
                bool both = Count(ref calls, x > 500) & Count(ref calls, either);
                results[i] += x++ + (either ? x-- * (both ? 2 : x < 0 ? --x : 5) : (x = calls)) + x * calls;
            });
            return results;
        }

        // What a branch not taken would do must not happen: here it would fault.
        public static object UntakenBranchesDoNotFault(Loop loop)
        {
            int[] input = Ints(6), results = new int[N], missing = null;
            int zero = 0;
            loop(0, N, i =>
            {
                int far = input[i] * 1000003, divisor = input[i] % 3;
                results[i] = far >= 0 && far < input.Length ? input[far] : divisor != 0 ? far / divisor : 1;
                if (missing != null) results[i] = missing[i];
                for (int k = 0; k < zero; k++) results[i] += input[N] / zero;
                if (i + 1 < N) results[i] += input[i + 1];
            });
            return results;
        }
    }
}
