// Strings, checksums and parsing, for the everyday table.
using System;
using static Bench.Workload;

namespace Bench
{
    static partial class EverydayRows
    {
        public static void EditDistance(Table table)
        {
            string[] words = Fill(20000, i => new string(Fill(5 + (int)(Hash(i, 60) % 20), k => (char)('a' + Hash(i * 32 + k, 61) % 26))));
            string wanted = "parallelisation";
            var distances = new int[words.Length];
            table.Add("edit distance, string[]", Output.Of(distances), row => row.Loops(loop => loop(0, words.Length, i =>
            {
                string word = words[i];
                var costs = new int[32];
                for (int k = 0; k <= word.Length; k++) costs[k] = k;
                foreach (char letter in wanted)
                {
                    int diagonal = costs[0]++;
                    for (int k = 1; k <= word.Length; k++)
                    {
                        int replacing = diagonal + (word[k - 1] == letter ? 0 : 1);
                        diagonal = costs[k];
                        costs[k] = Math.Min(replacing, Math.Min(costs[k], costs[k - 1]) + 1);
                    }
                }
                distances[i] = costs[word.Length];
            })).InC("edit_distance", words.Length, words, wanted, distances));
        }

        public static void Crc32(Table table)
        {
            int blockBytes = 16384;
            uint[] sums = new uint[256], remainders = Fill(256, value =>
            {
                uint bits = (uint)value;
                for (int k = 0; k < 8; k++) bits = (bits & 1) != 0 ? 0xEDB88320 ^ (bits >> 1) : bits >> 1;
                return bits;
            });
            byte[] data = Bytes(sums.Length * blockBytes, 62);
            table.Add("CRC-32 of blocks", Output.Of(sums), row => row.Loops(loop => loop(0, sums.Length, block =>
            {
                uint crc = uint.MaxValue;
                for (int k = 0; k < blockBytes; k++) crc = remainders[(crc ^ data[block * blockBytes + k]) & 0xFF] ^ (crc >> 8);
                sums[block] = ~crc;
            })).InC("crc32_of_blocks", sums.Length, blockBytes, remainders, data, sums));
        }

        public static void Adler32(Table table)
        {
            byte[][] files = Fill(400, i => Bytes(1000 + (int)(Hash(i, 63) % 15000), (uint)i));
            var sums = new uint[files.Length];
            table.Add("Adler-32, byte[][]", Output.Of(sums), row => row.Loops(loop => loop(0, files.Length, i =>
            {
                uint low = 1, high = 0;
                foreach (byte value in files[i])
                {
                    low = (low + value) % 65521;
                    high = (high + low) % 65521;
                }
                sums[i] = high << 16 | low;
            })).InC("adler32_of_files", files.Length, files, sums));
        }

        public static void CsvTotals(Table table)
        {
            string[] lines = Fill(40000, i => string.Join(",", Ints(10 + i % 10, (uint)i, 100000)));
            var totals = new long[lines.Length];
            table.Add("totals of CSV lines", Output.Of(totals), row => row.Loops(loop => loop(0, lines.Length, i =>
            {
                long total = 0;
                int field = 0;
                foreach (char symbol in lines[i])
                {
                    if (symbol == ',')
                    {
                        total += field;
                        field = 0;
                    }
                    else
                    {
                        field = field * 10 + (symbol - '0');
                    }
                }
                totals[i] = total + field;
            })).InC("csv_totals", lines.Length, lines, totals));
        }
    }
}
