// Stencils, signals and simulations, for the everyday table.
using System;
using static Bench.Workload;

namespace Bench
{
    static partial class EverydayRows
    {
        public static void Jacobi(Table table)
        {
            int n = 500;
            double[,] start = Grid(n, n, 20), even = new double[n, n], odd = (double[,])start.Clone();
            table.Add("Jacobi, 20 steps, double[,]", Output.OfGrid(even), row => row.Loops(loop =>
            {
                Array.Copy(start, even, start.Length);
                for (int step = 0; step < 20; step++)
                {
                    double[,] before = step % 2 == 0 ? even : odd, after = step % 2 == 0 ? odd : even;
                    loop(1, n - 1, y =>
                    {
                        for (int x = 1; x < n - 1; x++)
                            after[y, x] = 0.25 * (before[y - 1, x] + before[y + 1, x] + before[y, x - 1] + before[y, x + 1]);
                    });
                }
            }).InC("jacobi", n, start, even, odd).WithFastMath());
        }

        public static void Diffusion(Table table)
        {
            int n = 150, plane = n * n;
            float[] u = Floats(n * plane, 21), next = new float[u.Length];
            float rate = 0.1f;
            table.Add("3-D diffusion, float[]", Output.Of(next), row => row.Loops(loop => loop(1, n - 1, z =>
            {
                for (int y = 1; y < n - 1; y++)
                    for (int x = 1; x < n - 1; x++)
                    {
                        int at = z * plane + y * n + x;
                        next[at] = u[at] + rate * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - plane] + u[at + plane] - 6 * u[at]);
                    }
            })).InC("diffusion", n, plane, u, next).WithFastMath());
        }

        public static void Life(Table table)
        {
            int size = 700;
            bool[][] board = Fill(size, y => Fill(size, x => Hash(y * size + x, 22) % 3 == 0)), next = Fill(size, y => new bool[size]);
            table.Add("game of life, bool[][]", Output.OfRows(next), row => row.Loops(loop => loop(0, size, y =>
            {
                for (int x = 0; x < size; x++)
                {
                    int neighbours = 0;
                    for (int dy = -1; dy <= 1; dy++)
                        for (int dx = -1; dx <= 1; dx++)
                            if ((dx != 0 || dy != 0) && board[(y + dy + size) % size][(x + dx + size) % size]) neighbours++;
                    next[y][x] = neighbours == 3 || (neighbours == 2 && board[y][x]);
                }
            })).InC("life", size, board, next));
        }

        public static void Biquad(Table table)
        {
            int channels = 32, samples = 48000;
            float[][] input = Fill(channels, c => Floats(samples, 23 + (uint)c, -1, 1)), output = Fill(channels, c => new float[samples]);
            float b0 = 0.2f, b1 = 0.4f, b2 = 0.2f, a1 = -0.37f, a2 = 0.2f;
            table.Add("biquad filter, float[][]", Output.OfRows(output), row => row.Loops(loop => loop(0, channels, c =>
            {
                float first = 0, second = 0;
                for (int t = 0; t < samples; t++)
                {
                    float x = input[c][t], y = b0 * x + first;
                    first = b1 * x - a1 * y + second;
                    second = b2 * x - a2 * y;
                    output[c][t] = y;
                }
            })).InC("biquad", channels, samples, input, output).WithFastMath());
        }

        public static void BinomialOptions(Table table)
        {
            const int Steps = 128;
            float[] spots = Floats(1000, 24, 80, 120), prices = new float[spots.Length];
            double up = 1.02, strike = 100, chance = 0.505, discount = 0.9996;
            table.Add("binomial option trees", Output.Of(prices), row => row.Loops(loop => loop(0, spots.Length, i =>
            {
                var values = new double[Steps + 1];
                double price = spots[i];
                for (int k = 0; k < Steps; k++) price /= up;
                for (int k = 0; k <= Steps; k++, price *= up * up) values[k] = Math.Max(price - strike, 0);
                for (int step = Steps; step > 0; step--)
                    for (int k = 0; k < step; k++) values[k] = discount * (chance * values[k + 1] + (1 - chance) * values[k]);
                prices[i] = (float)values[0];
            })).InC("binomial_options", spots.Length, spots, prices).WithFastMath());
        }

        public static void HandMadeChunks(Table table)
        {
            int chunks = 4;
            float[] x = Floats(1000000, 25, -6, 6), y = new float[x.Length];
            table.Add("sigmoid in four chunks", Output.Near(y, 1e-6f), row => row.Loops(loop => loop(0, chunks, chunk =>
            {
                int size = (x.Length + chunks - 1) / chunks, end = Math.Min(x.Length, (chunk + 1) * size);
                for (int i = chunk * size; i < end; i++) y[i] = (float)(1 / (1 + Math.Exp(-x[i])));
            })).InC("hand_made_chunks", chunks, x.Length, x, y).WithFastMath());
        }
    }
}
