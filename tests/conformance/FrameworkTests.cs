// Types and methods of the class library that kernels may use.
using System;
using System.Numerics;
using System.Threading;
using static Conformance.Inputs;

namespace Conformance
{
    static class FrameworkTests
    {
        public static object InterlockedOperations(Loop loop)
        {
            const int Count = 20011;
            byte[] data = Noise(1, v => (byte)v, Count);
            int[] bins = new int[256], words = { 0, 0, int.MinValue, 0 }, tickets = new int[Count];
            var longs = new long[3];
            loop(0, Count, i =>
            {
                Interlocked.Increment(ref bins[data[i]]);
                Interlocked.Decrement(ref words[0]);
                tickets[Interlocked.Increment(ref words[1]) - 1]++;
                Interlocked.Add(ref words[3], data[i]);
                Interlocked.Add(ref longs[0], (long)i << 20);
                Interlocked.Increment(ref longs[1]);
                Interlocked.Exchange(ref longs[2], 5);
                for (int seen = int.MinValue, value = (int)Hash(i, 2); value > seen;)
                    seen = Interlocked.CompareExchange(ref words[2], value, seen);
            });
            return new object[] { bins, words, tickets, longs };
        }

        struct Cells { public int Word; public long Wide; public float Single; public double Double; }

        public static object InterlockedResults(Loop loop)
        {
            Cells[] cells = Noise(3, v => new Cells { Word = (int)(v % 3), Wide = v % 3, Single = v % 3, Double = v % 3 });
            var results = new double[N];
            loop(0, N, i =>
            {
                int local = i;
                results[i] = Interlocked.CompareExchange(ref cells[i].Word, 7, 1) + 10 * Interlocked.CompareExchange(ref cells[i].Wide, 8, 2)
                    + 100 * Interlocked.CompareExchange(ref cells[i].Single, 0.5f, 1) + 1000 * Interlocked.CompareExchange(ref cells[i].Double, 0.25, 0)
                    + Interlocked.Add(ref cells[i].Word, 3) * Interlocked.Decrement(ref cells[i].Wide) + Interlocked.Read(ref cells[i].Wide)
                    + Interlocked.Exchange(ref cells[i].Single, i) * Interlocked.Exchange(ref cells[i].Double, -i) + Interlocked.Increment(ref local);
            });
            return new object[] { cells, results };
        }

        public static object BitCasts(Loop loop)
        {
            float[] singles = Floats(4);
            double[] doubles = Doubles(5);
            loop(0, N, i =>
            {
                singles[i] = BitConverter.Int32BitsToSingle(0x5F3759DF - (BitConverter.SingleToInt32Bits(singles[i]) >> 1 & 0x3FFFFFFF));
                doubles[i] = BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(doubles[i]) ^ long.MinValue + 1);
            });
            return new object[] { singles, doubles };
        }

        // Hosts regroup and fuse vector arithmetic as their hardware allows, so these inputs keep it exact.
        static Vector4[] SmallVectors(uint seed) =>
            Noise(seed, v => new Vector4((v & 15) - 7f, (v >> 4 & 15) - 7f, (v >> 8 & 15) + 1f, (v >> 12 & 15) + 0.5f));

        public static object Vectors(Loop loop)
        {
            Vector4[] four = SmallVectors(6);
            var three = new Vector3[N];
            var two = new Vector2[N];
            var light = new Vector3(1, -2, 0.5f);
            loop(0, N, i =>
            {
                Vector4 v = four[i];
                var position = new Vector3(v.X, v.Y, v.Z);
                three[i] = Vector3.Cross(position, light) * 2 + Vector3.Min(position, Vector3.One) - Vector3.Abs(-position) / 4 + Vector3.UnitY * Vector3.Dot(position, light);
                two[i] = Vector2.Lerp(new Vector2(v.X, v.W), new Vector2(v.Z), 0.25f) + Vector2.Normalize(new Vector2(0, 4)) * position.LengthSquared();
                four[i] = Vector4.Max(v * v, new Vector4(position, 3)) + new Vector4(position == light ? 1 : 2);
                four[i].W = position.Length();
            });
            return new object[] { four, three, two };
        }

        public static object QuaternionsAndMatrices(Loop loop)
        {
            Vector4[] vectors = SmallVectors(7);
            var turns = new Quaternion[N];
            var matrices = new Matrix4x4[N];
            Matrix4x4 view = Matrix4x4.CreateScale(2, 3, 0.5f) * Matrix4x4.CreateTranslation(1, -2, 4);
            loop(0, N, i =>
            {
                Vector4 v = vectors[i];
                turns[i] = new Quaternion(v.X, v.Y, v.Z, v.W) * Quaternion.Conjugate(new Quaternion(1, 2, -3, 4)) + Quaternion.Identity;
                matrices[i] = Matrix4x4.Transpose(Matrix4x4.CreateTranslation(v.X, v.Y, v.Z) * view) + Matrix4x4.Identity;
                vectors[i] = Vector4.Transform(v, view) + Vector4.One;
            });
            return new object[] { vectors, turns, matrices };
        }

        public static object ComplexNumbers(Loop loop)
        {
            Complex[] values = Noise(8, v => new Complex((short)v * 0.01, (short)(v >> 16) * 0.03));
            var twiddle = new Complex(0.6, -0.8);
            loop(0, N, i => values[i] = (values[i] * twiddle + Complex.ImaginaryOne) / (Complex.Conjugate(values[i]) - 2) + (values[i] == twiddle ? 1 : -Complex.One));
            return values;
        }
#if NET

        public static void BitOperationsOnEdges() => Table.Binary(Edges.UInt64, (operation, wide, other) =>
        {
            uint narrow = (uint)wide;
            int count = (int)other;
            return operation switch
            {
                0 => BitOperations.PopCount(narrow) * 100 + BitOperations.PopCount(wide),
                1 => BitOperations.LeadingZeroCount(narrow) * 100 + BitOperations.LeadingZeroCount(wide),
                2 => BitOperations.TrailingZeroCount(narrow) * 100 + BitOperations.TrailingZeroCount(wide),
                3 => BitOperations.Log2(narrow) * 100 + BitOperations.Log2(wide),
                4 => BitOperations.RotateLeft(narrow, count) + 3L * BitOperations.RotateRight(narrow, count),
                5 => (long)(BitOperations.RotateLeft(wide, count) + 3 * BitOperations.RotateRight(wide, count)),
                6 => (long)(BitOperations.RoundUpToPowerOf2(narrow) + 3 * BitOperations.RoundUpToPowerOf2(wide)),
                7 => Table.Pack(BitOperations.IsPow2(narrow), BitOperations.IsPow2(wide), BitOperations.IsPow2((int)narrow), int.IsEvenInteger(count), false, false),
                8 => System.Buffers.Binary.BinaryPrimitives.ReverseEndianness((long)wide) + System.Buffers.Binary.BinaryPrimitives.ReverseEndianness(narrow),
                9 => BitConverter.SingleToUInt32Bits(narrow) + (long)BitConverter.DoubleToUInt64Bits(count),
                _ => Table.End<long>(),
            };
        });

        public static void Halves() => Table.Binary(
            Edges.Mirror(0, 2e-8, 6e-8, 6.1e-5, 0.1, 1, 1.0005, 2049, 65504, 65519.9, 65520, double.PositiveInfinity), (operation, a, b) =>
            {
                Half x = (Half)(float)a, y = (Half)b;
                return operation switch
                {
                    0 => (float)x,
                    1 => (double)y,
                    2 => (float)(x + y),
                    3 => (float)(x * y),
                    4 => (float)(-x / y),
                    5 => Table.Pack(x < y, x >= y, x == y, Half.IsNaN(x), Half.IsInfinity(x), Half.IsSubnormal(x)),
                    _ => Table.End<double>(),
                };
            });

        public static object InterlockedBitsAndUnsigned(Loop loop)
        {
            int[] words = { -1, 0 };
            ulong[] wide = { 0, 0 };
            loop(0, N, i =>
            {
                Interlocked.And(ref words[0], ~(1 << i % 20));
                Interlocked.Or(ref words[1], 2 << i % 9);
                Interlocked.Or(ref wide[0], 1UL << 20 + i % 44);
                Interlocked.Add(ref wide[1], ulong.MaxValue / 500);
            });
            return new object[] { words, wide };
        }

        public static object SearchingAndReversing(Loop loop)
        {
            int[] sorted = Fill(300, k => k / 3 * 5), rows = Noise(1, v => (int)(v % 2), 7 * N);
            double[] edges = { double.NaN, -1, 0, 0.5, 0.5, 7, double.PositiveInfinity }, probes = Doubles(2);
            var found = new (int, int, int, bool, long)[N];
            loop(0, N, i =>
            {
                Span<int> row = rows.AsSpan(7 * i, i % 8);
                row.Reverse();
                found[i] = (Array.BinarySearch(sorted, i - 9), Array.BinarySearch(edges, probes[i]), row.Count(1),
                    row[..(row.Length / 2)].SequenceEqual(row[^(row.Length / 2)..]),
                    System.Runtime.CompilerServices.Unsafe.ByteOffset(ref sorted[i % 7], ref sorted[i % 300]));
            });
            return new object[] { rows, found };
        }
#endif
    }
}
