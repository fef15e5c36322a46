// The held-out table has more loops of the everyday kind, written without knowledge of the optimiser.
// Tuning for one of them moves it to the everyday table. These are its factorisations and products.
using System;
using static Bench.Workload;

namespace Bench
{
    static unsafe partial class HeldOutRows
    {
        public static void Cholesky(Table table)
        {
            int n = 400;
            double[,] a = Grid(n, n, 100), lower = new double[n, n];
            for (int i = 0; i < n; i++) a[i, i] += n;
            table.Add("Cholesky, double[,]", Output.OfGrid(lower), row => row.Loops(loop =>
            {
                for (int j = 0; j < n; j++)
                {
                    double diagonal = a[j, j];
                    for (int k = 0; k < j; k++) diagonal -= lower[j, k] * lower[j, k];
                    lower[j, j] = Math.Sqrt(diagonal);
                    if (j == n - 1) break;
                    loop(j + 1, n, i =>
                    {
                        double sum = a[i, j];
                        for (int k = 0; k < j; k++) sum -= lower[i, k] * lower[j, k];
                        lower[i, j] = sum / lower[j, j];
                    });
                }
            }).InC("cholesky", n, a, lower).WithFastMath());
        }

        public static void GramSchmidt(Table table)
        {
            int count = 120, length = 1000;
            double[][] vectors = Jagged(count, length, 101), q = Jagged(count, length, 0), r = Fill(count, k => new double[count]);
            table.Add("Gram-Schmidt, double[][]", Output.OfRows(q), row => row.Loops(loop =>
            {
                for (int k = 0; k < count; k++) vectors[k].CopyTo(q[k], 0);
                for (int k = 0; k < count; k++)
                {
                    double[] unit = q[k];
                    double squares = 0;
                    foreach (double value in unit) squares += value * value;
                    r[k][k] = Math.Sqrt(squares);
                    for (int i = 0; i < unit.Length; i++) unit[i] /= r[k][k];
                    if (k == count - 1) break;
                    loop(k + 1, count, j =>
                    {
                        double[] other = q[j];
                        double dot = 0;
                        for (int i = 0; i < other.Length; i++) dot += unit[i] * other[i];
                        r[k][j] = dot;
                        for (int i = 0; i < other.Length; i++) other[i] -= dot * unit[i];
                    });
                }
            }).InC("gram_schmidt", count, length, vectors, q, r).WithFastMath());
        }

        public static void ByteMatrices(Table table)
        {
            int batch = 128, inputs = 512, outputs = 256, inputZero = 120, outputZero = 128;
            byte[] x = Bytes(batch * inputs, 102), y = new byte[batch * outputs];
            sbyte[] weights = Fill(inputs * outputs, k => (sbyte)Hash(k, 103));
            int[] biases = Ints(outputs, 104, 10000);
            float[] scales = Floats(outputs, 105, 0.0002, 0.0006);
            table.Add("8-bit product, requantised", Output.Of(y), row => row.Loops(loop => loop(0, batch, i =>
            {
                for (int j = 0; j < outputs; j++)
                {
                    int sum = biases[j];
                    for (int k = 0; k < inputs; k++) sum += (x[i * inputs + k] - inputZero) * weights[k * outputs + j];
                    y[i * outputs + j] = (byte)Math.Clamp((int)MathF.Round(sum * scales[j]) + outputZero, 0, 255);
                }
            })).InC("byte_matrices", batch, inputs, outputs, inputZero, outputZero, x, weights, biases, scales, y));
        }

        // Each block of 32 weights has a scale and 16 bytes. The low halves of the bytes are its first 16 weights.
        public static void FourBitWeights(Table table)
        {
            int outputs = 2048, blocks = 64;
            byte[] packed = Bytes(outputs * blocks * 16, 106);
            float[] scales = Floats(outputs * blocks, 107), x = Floats(blocks * 32, 108, -1, 1), y = new float[outputs];
            table.Add("4-bit product, byte*", Output.Of(y), row => row.Loops(loop =>
            {
                fixed (byte* pinnedWeights = packed)
                fixed (float* pinnedScales = scales, pinnedInput = x, pinnedOutput = y)
                {
                    byte* weights = pinnedWeights;
                    float* blockScales = pinnedScales, input = pinnedInput, output = pinnedOutput;
                    loop(0, outputs, i =>
                    {
                        float total = 0;
                        for (int block = 0; block < blocks; block++)
                        {
                            byte* pairs = weights + (i * blocks + block) * 16;
                            float* values = input + block * 32;
                            float sum = 0;
                            for (int k = 0; k < 16; k++) sum += ((pairs[k] & 15) - 8) * values[k] + ((pairs[k] >> 4) - 8) * values[k + 16];
                            total += sum * blockScales[i * blocks + block];
                        }
                        output[i] = total;
                    });
                }
            }).InC("four_bit_weights", outputs, blocks, packed, scales, x, y).WithFastMath());
        }
    }
}
