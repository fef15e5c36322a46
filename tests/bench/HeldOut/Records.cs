// Strings, parsing and graphs, for the held-out table.
using System;
using System.Linq;
using System.Text;
using static Bench.Workload;

namespace Bench
{
    static partial class HeldOutRows
    {
        static string Bases(int length, uint seed) => new string(Fill(length, k => "ACGT"[(int)(Hash(k, seed) % 4)]));

        public static void SmithWaterman(Table table)
        {
            string[] reads = Fill(500, i => Bases(80 + (int)(Hash(i, 130) % 40), (uint)i));
            string gene = Bases(150, 1000);
            var scores = new int[reads.Length];
            table.Add("Smith-Waterman, string[]", Output.Of(scores), row => row.Loops(loop => loop(0, reads.Length, r =>
            {
                string read = reads[r];
                int[] previous = new int[gene.Length + 1], current = new int[gene.Length + 1];
                int best = 0;
                for (int i = 0; i < read.Length; i++)
                {
                    for (int j = 1; j <= gene.Length; j++)
                    {
                        int aligned = previous[j - 1] + (read[i] == gene[j - 1] ? 2 : -1);
                        current[j] = Math.Max(Math.Max(aligned, 0), Math.Max(previous[j], current[j - 1]) - 2);
                        best = Math.Max(best, current[j]);
                    }
                    int[] swapped = previous;
                    previous = current;
                    current = swapped;
                }
                scores[r] = best;
            })).InC("smith_waterman", reads.Length, reads, gene, scores));
        }

        // A line is a station's name, a semicolon and a decimal number.
        public static void Measurements(Table table)
        {
            string[] lines = Fill(200000, i => $"{Bases(3 + (int)(Hash(i, 131) % 12), (uint)i)};{(int)(Hash(i, 132) % 160) - 40}.{Hash(i, 133) % 100}\n");
            byte[] text = Encoding.UTF8.GetBytes(string.Concat(lines));
            var starts = new int[lines.Length];
            for (int i = 1; i < starts.Length; i++) starts[i] = starts[i - 1] + lines[i - 1].Length;
            var values = new double[starts.Length];
            table.Add("decimals in UTF-8 lines", Output.Of(values), row => row.Loops(loop => loop(0, starts.Length, line =>
            {
                int at = starts[line];
                while (text[at] != ';') at++;
                bool isNegative = text[++at] == '-';
                if (isNegative) at++;
                double value = 0, divisor = 1;
                for (; text[at] >= '0' && text[at] <= '9'; at++) value = value * 10 + (text[at] - '0');
                if (text[at] == '.')
                    for (at++; text[at] != '\n'; at++)
                    {
                        value = value * 10 + (text[at] - '0');
                        divisor *= 10;
                    }
                values[line] = (isNegative ? -value : value) / divisor;
            })).InC("measurements", starts.Length, text, starts, values));
        }

        // The edges into a node are sources[firsts[node]] up to sources[firsts[node + 1]].
        public static void BellmanFord(Table table)
        {
            int nodes = 40000;
            var firsts = new int[nodes + 1];
            for (int node = 0; node < nodes; node++) firsts[node + 1] = firsts[node] + 2 + (int)(Hash(node, 134) % 12);
            int[] sources = Ints(firsts.Last(), 135, nodes), lengths = Ints(sources.Length, 136, 100), result = new int[nodes], spare = new int[nodes];
            table.Add("Bellman-Ford, 10 rounds", Output.Of(result), row => row.Loops(loop =>
            {
                result.AsSpan().Fill(int.MaxValue);
                result[0] = 0;
                for (int round = 0; round < 10; round++)
                {
                    int[] distances = round % 2 == 0 ? result : spare, next = round % 2 == 0 ? spare : result;
                    loop(0, nodes, node =>
                    {
                        int best = distances[node];
                        for (int edge = firsts[node]; edge < firsts[node + 1]; edge++)
                        {
                            int distance = distances[sources[edge]];
                            if (distance != int.MaxValue && distance + lengths[edge] < best) best = distance + lengths[edge];
                        }
                        next[node] = best;
                    });
                }
            }).InC("bellman_ford", nodes, firsts, sources, lengths, result, spare));
        }
    }
}
