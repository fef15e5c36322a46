// Loops over objects, strings, rows and dictionaries, beside each way that the CPU has to reach them.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    static class ObjectRows
    {
        const int Count = 1000000;

        sealed class Body
        {
            public double X, Speed;
            public int Cell;
            public long Hits { get; set; }
        }

        abstract class Shape
        {
            public double Size;
            public abstract double Area();
        }

        sealed class Square : Shape
        {
            public override double Area() => Size * Size;
        }

        sealed class Circle : Shape
        {
            public override double Area() => Math.PI * Size * Size;
        }

        [DllImport("libc.so.6")]
        static extern int setenv(string name, string value, int replaces);

        static Row Forced(this Row row, string name, string follows, int count, Action<int> body)
        {
            setenv("CILGPU_FOLLOW", follows, 1);
            Gpu gpu = row.Own(new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }));
            setenv("CILGPU_FOLLOW", "", 1);
            return row.OnHost(name, () => gpu.For(0, count, body));
        }

        // The collections are the same at each size; the loop reaches ever more of them.
        static void Add(Table table, string name, Output output, Action<int> body, int most = Count)
        {
            foreach (int count in new[] { 10, 1000, most })
                table.Add($"{name}, {count}", output, row => row
                    .For(count, body)
                    .Forced("tables", "0", count, body)
                    .Forced("in place", "1", count, body)
                    .Ranges(count, (first, end) =>
                    {
                        for (int i = first; i < end; i++) body(i);
                    }));
        }

        static Body[] Bodies() => Fill(Count, k => new Body { Speed = k % 100, Cell = (int)(Hash(k, 1) % Count) });

        static string[] Words(int count, uint seed) => Fill(count, k => (Hash(k, seed) % Count).ToString());

        public static void Reads(Table table)
        {
            Body[] bodies = Bodies();
            var result = new double[Count];
            Add(table, "Fields", Output.Of(result), i => result[i] = bodies[i].Speed * bodies[i].Cell);
            Add(table, "Scattered objects", Output.Of(result), i => result[i] = bodies[bodies[i].Cell].Speed);
            List<Shape> shapes = Fill(Count, k => Hash(k, 2) % 8 == 0 ? (Shape)new Square { Size = k } : new Circle { Size = k }).ToList();
            Add(table, "Virtual calls", Output.Of(result), i => result[i] = shapes[i].Area());
        }

        public static void Writes(Table table)
        {
            Body[] bodies = Bodies();
            Output output = Output.Of(() => Array.ForEach(bodies, body => body.X = body.Hits = 0), () => Fill(Count, k => bodies[k].X + bodies[k].Hits));
            Add(table, "Field writes", output, i => bodies[i].X += bodies[i].Speed);
            Add(table, "Checked writes", output, i => bodies[i].Hits = checked(bodies[i].Hits + bodies[i].Cell));
        }

        public static void Strings(Table table)
        {
            string[] words = Words(Count, 3);
            var sums = new int[Count];
            Add(table, "Strings", Output.Of(sums), i =>
            {
                int sum = 0;
                foreach (char letter in words[i]) sum = sum * 31 + letter;
                sums[i] = sum;
            });
        }

        public static void JaggedArrays(Table table)
        {
            double[][] points = Jagged(Count, 4, 4), scaled = Jagged(Count, 4, 5);
            var sums = new double[Count];
            Add(table, "Short rows", Output.Of(sums), i =>
            {
                double sum = 0;
                foreach (double value in points[i]) sum += value;
                sums[i] = sum;
            });
            Add(table, "Row writes", Output.OfRows(scaled), i =>
            {
                for (int k = 0; k < 4; k++) scaled[i][k] = 2 * points[i][k];
            });
        }

        public static void Dictionaries(Table table)
        {
            const int Entries = 100000;
            int[] keys = Ints(Entries, 6, 2 * Entries), found = new int[Entries];
            Dictionary<int, int> numbers = Enumerable.Range(0, Entries).ToDictionary(k => 2 * k, k => k);
            Add(table, "Int keys", Output.Of(found), i =>
            {
                int number;
                found[i] = numbers.TryGetValue(keys[i], out number) ? number : -1;
            }, Entries);
            string[] words = Words(Entries, 7);
            Dictionary<string, int> names = words.Distinct().ToDictionary(word => word, int.Parse);
            Add(table, "String keys", Output.Of(found), i => found[i] = names[words[i]], Entries);
            Dictionary<int, List<int>> lists = Enumerable.Range(0, Entries).ToDictionary(k => 2 * k, k => Ints(k % 5, 8, 100).ToList());
            Add(table, "List values", Output.Of(found), i =>
            {
                List<int> list;
                int sum = 0;
                if (lists.TryGetValue(keys[i], out list))
                    foreach (int value in list) sum += value;
                found[i] = sum;
            }, Entries);
        }
    }
}
