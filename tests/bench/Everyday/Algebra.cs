// The everyday table has loops as programs give them to Parallel.For: a row to an iteration, with
// loops inside. None is written or chosen to suit the optimiser. These are its linear algebra.
using static Bench.Workload;

namespace Bench
{
    static partial class EverydayRows
    {
        public static void RectangularProduct(Table table)
        {
            int n = 250;
            double[,] a = Grid(n, n, 1), b = Grid(n, n, 2), c = new double[n, n];
            table.Add("product i-j-k, double[,]", Output.OfGrid(c), row => row.Loops(loop => loop(0, n, i =>
            {
                for (int j = 0; j < n; j++)
                {
                    double sum = 0;
                    for (int k = 0; k < n; k++) sum += a[i, k] * b[k, j];
                    c[i, j] = sum;
                }
            })).InC("rectangular_product", n, a, b, c).InOpenBlas(n, a, b, c).WithFastMath());
        }

        public static void FlatProduct(Table table)
        {
            int n = 300;
            float[] a = Floats(n * n, 3), b = Floats(n * n, 4), c = new float[n * n];
            table.Add("product i-k-j, float[]", Output.Of(c), row => row.Loops(loop => loop(0, n, i =>
            {
                for (int j = 0; j < n; j++) c[i * n + j] = 0;
                for (int k = 0; k < n; k++)
                {
                    float scale = a[i * n + k];
                    for (int j = 0; j < n; j++) c[i * n + j] += scale * b[k * n + j];
                }
            })).InC("flat_product", n, a, b, c).InOpenBlas(n, a, b, c).WithFastMath());
        }

        public static void JaggedProduct(Table table)
        {
            int n = 300;
            double[][] a = Jagged(n, n, 5), transposed = Jagged(n, n, 6), c = Jagged(n, n, 0);
            table.Add("product A B', double[][]", Output.OfRows(c), row => row.Loops(loop => loop(0, n, i =>
            {
                double[] left = a[i], result = c[i];
                for (int j = 0; j < result.Length; j++)
                {
                    double[] right = transposed[j];
                    double sum = 0;
                    for (int k = 0; k < left.Length; k++) sum += left[k] * right[k];
                    result[j] = sum;
                }
            })).InC("jagged_product", n, a, transposed, c).InOpenBlas(n, a, transposed, c, isTransposed: true).WithFastMath());
        }

        public static void QuantisedProduct(Table table)
        {
            int outputs = 2048, inputs = 4096;
            sbyte[] weights = Fill(outputs * inputs, k => (sbyte)Hash(k, 7)), x = Fill(inputs, k => (sbyte)Hash(k, 8));
            float[] scales = Floats(outputs, 9), y = new float[outputs];
            table.Add("matrix by vector, sbyte", Output.Of(y), row => row.Loops(loop => loop(0, outputs, i =>
            {
                int sum = 0;
                for (int k = 0; k < inputs; k++) sum += weights[i * inputs + k] * x[k];
                y[i] = sum * scales[i];
            })).InC("quantised_product", outputs, inputs, weights, x, scales, y));
        }

        public static void LuFactorisation(Table table)
        {
            int n = 300;
            double[][] matrix = Jagged(n, n, 10), lu = Jagged(n, n, 0);
            for (int i = 0; i < n; i++) matrix[i][i] += n;
            table.Add("LU, double[][]", Output.OfRows(lu), row => row.Loops(loop =>
            {
                for (int i = 0; i < n; i++) matrix[i].CopyTo(lu[i], 0);
                for (int k = 0; k < n - 1; k++)
                    loop(k + 1, n, i =>
                    {
                        double factor = lu[i][k] /= lu[k][k];
                        for (int j = k + 1; j < n; j++) lu[i][j] -= factor * lu[k][j];
                    });
            }).InC("lu_factorisation", n, matrix, lu).WithFastMath());
        }

        public static void Covariance(Table table)
        {
            int samples = 1000, features = 160;
            double[,] centred = Grid(samples, features, 11), covariance = new double[features, features];
            table.Add("covariance, double[,]", Output.OfGrid(covariance), row => row.Loops(loop => loop(0, features, i =>
            {
                for (int j = i; j < features; j++)
                {
                    double sum = 0;
                    for (int s = 0; s < samples; s++) sum += centred[s, i] * centred[s, j];
                    covariance[i, j] = covariance[j, i] = sum / (samples - 1);
                }
            })).InC("covariance", samples, features, centred, covariance).WithFastMath());
        }

        public static void Transpose(Table table)
        {
            int rows = 1500, columns = 2000;
            float[] source = Floats(rows * columns, 12), result = new float[source.Length];
            table.Add("transpose, float[]", Output.Of(result), row => row.Loops(loop => loop(0, rows, i =>
            {
                for (int j = 0; j < columns; j++) result[j * rows + i] = source[i * columns + j];
            })).InC("transpose", rows, columns, source, result));
        }
    }
}
