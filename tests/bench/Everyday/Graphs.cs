// Graphs, for the everyday table.
using System;
using System.Collections.Generic;
using System.Linq;
using static Bench.Workload;

namespace Bench
{
    static partial class EverydayRows
    {
        // Row k does not change in round k, so no iteration writes what another reads.
        public static void FloydWarshall(Table table)
        {
            int n = 256;
            int[] lengths = Ints(n * n, 70, 1000);
            var distances = new int[n, n];
            table.Add("Floyd-Warshall, int[,]", Output.OfGrid(distances), row => row.Loops(loop =>
            {
                Buffer.BlockCopy(lengths, 0, distances, 0, lengths.Length * sizeof(int));
                for (int k = 0; k < n; k++)
                    loop(0, n, i =>
                    {
                        for (int j = 0; j < n; j++)
                            if (distances[i, k] + distances[k, j] < distances[i, j]) distances[i, j] = distances[i, k] + distances[k, j];
                    });
            }).InC("floyd_warshall", n, lengths, distances));
        }

        public static void Triangles(Table table)
        {
            int nodes = 10000;
            List<int>[] neighbours = Fill(nodes, node => Ints(24, (uint)node, 200).Select(step => (node + 1 + step) % nodes).Distinct().OrderBy(other => other).ToList());
            var counts = new int[nodes];
            table.Add("triangles, List<int>[]", Output.Of(counts), row => row.Loops(loop => loop(0, nodes, node =>
            {
                List<int> mine = neighbours[node];
                int count = 0;
                foreach (int other in mine)
                {
                    List<int> theirs = neighbours[other];
                    for (int a = 0, b = 0; a < mine.Count && b < theirs.Count;)
                    {
                        int difference = mine[a] - theirs[b];
                        if (difference == 0) count++;
                        if (difference <= 0) a++;
                        if (difference >= 0) b++;
                    }
                }
                counts[node] = count;
            })).InC("triangles", nodes, neighbours, counts));
        }

        public static void PageRank(Table table)
        {
            int pages = 50000;
            int[][] linksTo = Fill(pages, page => Ints(1 + (int)(Hash(page, 71) % 20), (uint)page, pages));
            var linksOut = new int[pages];
            foreach (int[] sources in linksTo)
                foreach (int source in sources) linksOut[source]++;
            double[] even = new double[pages], odd = new double[pages];
            table.Add("PageRank, 6 steps, int[][]", Output.Of(even), row => row.Loops(loop =>
            {
                even.AsSpan().Fill(1.0 / pages);
                for (int step = 0; step < 6; step++)
                {
                    double[] ranks = step % 2 == 0 ? even : odd, next = step % 2 == 0 ? odd : even;
                    loop(0, pages, page =>
                    {
                        double sum = 0;
                        foreach (int source in linksTo[page]) sum += ranks[source] / linksOut[source];
                        next[page] = 0.15 / pages + 0.85 * sum;
                    });
                }
            }).InC("page_rank", pages, linksTo, linksOut, even, odd).WithFastMath());
        }
    }
}
