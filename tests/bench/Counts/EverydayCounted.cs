// The rows of the everyday table, which are small for a card. A test runs them only if it names them.
using System.Collections.Generic;
using System.Reflection;

namespace Bench
{
    static class EverydayCounted
    {
        // The fewest threads and the most sectors, in thousands: about a fifth either side of what was counted.
        static readonly Dictionary<string, double[]> limits = new Dictionary<string, double[]>
        {
            ["RectangularProduct"] = new[] { 52.0, 690 },
            ["FlatProduct"] = new[] { 74.0, 660 },
            ["JaggedProduct"] = new[] { 74.0, 1400 },
            ["QuantisedProduct"] = new[] { 1.6, 630 },
            ["LuFactorisation"] = new[] { 0.26, 22000 },
            ["Covariance"] = new[] { 21.0, 4800 },
            ["Transpose"] = new[] { 630.0, 4000 },
            ["FloydWarshall"] = new[] { 0.2, 45000 },
            ["Triangles"] = new[] { 8.1, 24000 },
            ["PageRank"] = new[] { 40.0, 11000 },
            ["Sepia"] = new[] { 1700.0, 1400 },
            ["BilinearResize"] = new[] { 740.0, 2400 },
            ["Sobel"] = new[] { 1300.0, 1100 },
            ["GaussianRows"] = new[] { 740.0, 2400 },
            ["JuliaSet"] = new[] { 200.0, 38 },
            ["Convolution"] = new[] { 75.0, 3000 },
            ["Softmax"] = new[] { 0.82, 770 },
            ["LayerNorm"] = new[] { 1.6, 1100 },
            ["Attention"] = new[] { 0.31, 18000 },
            ["KMeans"] = new[] { 32.0, 7000 },
            ["NearestNeighbours"] = new[] { 0.2, 6100 },
            ["Jacobi"] = new[] { 200.0, 8200 },
            ["Diffusion"] = new[] { 600.0, 4900 },
            ["Life"] = new[] { 390.0, 450 },
            ["Biquad"] = new[] { 0.051, 750 },
            ["BinomialOptions"] = new[] { 0.82, 7500 },
            ["HandMadeChunks"] = new[] { 800.0, 300 },
            ["EditDistance"] = new[] { 16.0, 5200 },
            ["Crc32"] = new[] { 0.2, 3400 },
            ["Adler32"] = new[] { 0.33, 4100 },
            ["CsvTotals"] = new[] { 32.0, 4100 },
        };

        public static void All(CountTable counts)
        {
            if (counts.IsBrief) return;
            foreach (MethodInfo method in Program.FindMethods(nameof(EverydayRows) + "."))
                method.Invoke(null, new object[]
                {
                    new Table("", new[] { counts.Gpu })
                    {
                        Visitor = (name, output, row) =>
                        {
                            CountTable.Line line = counts.Add(name, 0, output, row.Find(Row.ParallelFor).Run, row.Find(Row.Ours).Run);
                            double[] limit;
                            if (limits.TryGetValue(method.Name, out limit))
                                line.Threads((long)(1000 * limit[0])).AtMost(line.Counts.Sectors, (long)(1000 * limit[1]), "sectors");
                        },
                    },
                });
        }
    }
}
