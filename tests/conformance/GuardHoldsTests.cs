// Ordinary loops that must run without checks, however the compiler spells them.
using System;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class GuardHoldsTests
    {
        const int Side = 12, Area = Side * Side;

        static void Holds(int count, Action<int> body)
        {
            Device.Gpu.For(0, count, body);
            GpuRun run = Device.Gpu.LastRun;
            // Only tables tell the guard the lengths of rows.
            Check.True(run.GuardHeld || run.FollowedReferences, run.ToString());
        }

        public static void MatrixProduct()
        {
            int n = Side;
            float[] a = Floats(1, Area), b = Floats(2, Area), result = new float[Area];
            Holds(Area, i =>
            {
                int row = i / n, column = i % n;
                float sum = 0;
                for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
                result[i] = sum;
            });
        }

        public static void IndicesComputedInFloatingPoint()
        {
            int side = Side, wider = 29;
            double step = 0.37;
            float[] image = Floats(1, Area), result = new float[wider * wider];
            Holds(wider, y => { for (int x = 0; x < wider; x++) result[y * wider + x] = image[(int)(y * (float)side / wider) * side + (int)(x * (float)side / wider)]; });
            Holds(Area, i => result[i] = image[(int)Math.Floor(Area - 1 - i * step)] + image[(int)(float)(-i * -step + 0.5)]);
        }

        // Each scale puts the last index just inside the array or just outside.
        public static void BoundsInFloatingPointAreExact()
        {
            foreach (float scale in new[] { 0.99999994f, 1, 1.0069931f, 1.006993f, 1.0069929f, -0.006f, -0.007f, 0 })
                Oracle.Compare(Device.Gpu.For, () =>
                {
                    float[] image = Floats(1, Area), result = new float[Area];
                    return new Trial(1, Area, i => result[i] = image[(int)(i * scale)], result);
                });
        }

        public static void BlurWithClampedEdges()
        {
            int side = Side;
            float[] image = Floats(1, Area), weights = Floats(2, 25), result = new float[Area];
            Holds(Area, i =>
            {
                int x = i % side, y = i / side;
                float sum = 0;
                for (int dy = 0; dy < 5; dy++)
                {
                    int row = Math.Min(Math.Max(y + dy - 2, 0), side - 1);
                    for (int dx = 0; dx < 5; dx++)
                        sum += weights[dy * 5 + dx] * image[row * side + Math.Min(Math.Max(x + dx - 2, 0), side - 1)];
                }
                result[i] = sum;
            });
        }

        public static void BlurThatSkipsTheOutside()
        {
            int side = Side;
            float[] image = Floats(1, Area), weights = Floats(2, 9), result = new float[Area];
            Holds(Area, i =>
            {
                int y = i / side, x = i - y * side, tap = 0;
                float sum = 0;
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++, tap++)
                    {
                        if (x + dx < 0 || x + dx >= side || y + dy < 0 || y + dy >= side) continue;
                        sum += weights[tap] * image[(y + dy) * side + x + dx];
                    }
                result[y * side + x] = sum;
            });
        }

        public static void StencilOfTheInterior()
        {
            int side = Side;
            float[] heat = Floats(1, Area), result = new float[Area];
            Holds(Area, i =>
            {
                int x = i % side, y = i / side;
                bool inside = x > 0 && x < side - 1 && y > 0 && y < side - 1;
                if (inside) result[i] = heat[i - 1] + heat[i + 1] + heat[i - side] + heat[i + side];
            });
        }

        public static void NeighboursThatWrapAround()
        {
            int n = N;
            int[] cells = Ints(1), result = new int[N];
            Holds(N, i => result[i] = cells[(i + n - 1) % n] + cells[i == n - 1 ? 0 : i + 1] + (i != 0 ? cells[i - 1] : 0));
        }

        public static void EveryElementAgainstEveryOther()
        {
            float[] mass = Floats(1), result = new float[N];
            Holds(N, i =>
            {
                float sum = 0;
                foreach (float other in mass) sum += other * mass[i];
                for (int j = i + 1; j < mass.Length; j++) sum -= mass[j];
                for (int j = i; j-- > 0;) sum *= mass[j];
                result[i] = sum;
            });
        }

        public static void HistogramOfBytesAndOfClampedFloats()
        {
            byte[] data = Noise(1, bits => (byte)bits);
            float[] samples = Floats(2);
            var bins = new int[256];
            Holds(N, i =>
            {
                Interlocked.Increment(ref bins[data[i]]);
                int bin = (int)(samples[i] * 32);
                if (bin < 0) bin = 0;
                else if (bin >= bins.Length) bin = bins.Length - 1;
                Interlocked.Increment(ref bins[bin]);
            });
        }

        public static void RowsOfDifferentLengths()
        {
            int[][] rows = Fill(Side, length => Ints(1, length));
            var result = new int[Side];
            Holds(Side, i =>
            {
                int sum = 0;
                for (int j = 0; j < rows[i].Length; j++) sum += rows[i][j];
                foreach (int value in rows[i]) sum ^= value;
                result[i] = sum;
            });
        }

        public static void TilesWithAShortLastOne()
        {
            int tile = 16, count = (N + tile - 1) / tile;
            int[] data = Ints(1), result = new int[count];
            Holds(count, i =>
            {
                int end = Math.Min((i + 1) * tile, data.Length), sum = 0;
                for (int j = i * tile; j < end; j++) sum += data[j];
                result[i] = sum;
            });
        }

        public static void Butterflies()
        {
            const int Half = 128;
            float[] source = Floats(1, 2 * Half), roots = Floats(2, Half), target = new float[2 * Half];
            for (int span = 1; span <= Half; span *= 2)
            {
                Holds(Half, i => target[2 * i - i % span + span] = source[i] * roots[i % span * (Half / span)]);
                Holds(Half, i => target[2 * i - (i & (span - 1)) + span] = source[i ^ span]);
            }
        }

        public static void MirroredRows()
        {
            int side = Side;
            int[] image = Ints(1, Area), result = new int[Area];
            Holds(Area, i => result[i - i % side + side - 1 - i % side] = image[i]);
        }

        public static void ReversedBits()
        {
            int bits = 7;
            int[] data = Ints(1, 1 << bits), result = new int[1 << bits];
            Holds(data.Length, i =>
            {
                int reversed = 0;
                for (int bit = 0; bit < bits; bit++) reversed = reversed << 1 | (i >> bit & 1);
                result[reversed] = data[i];
            });
        }

        public static void TheBestOfEachRow()
        {
            int side = Side;
            float[] scores = Floats(1, Area), result = new float[Side];
            Holds(Side, i =>
            {
                int best = 0;
                for (int k = 1; k < side; k++)
                    if (scores[i * side + k] > scores[i * side + best]) best = k;
                result[i] = scores[i * side + best];
            });
        }

        public static void AnArrayThatIsNullWhenUnused()
        {
            int[] extra = null, result = new int[N];
            Holds(N, i => result[i] = extra != null ? extra[i] : 1);
        }
    }
}
