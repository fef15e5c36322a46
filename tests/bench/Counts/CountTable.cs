// Prints what jobs cost on the simulator, and holds each to its limits.
//
// Each public static method of a class whose name ends in "Counted" takes a CountTable and adds rows.
using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using ParallelGpu;

namespace Bench
{
    sealed class CountTable
    {
        public const string Flag = "--counts";
        const string TestFlag = "--test", Format = "{0,-34}{1,10:N0}{2,13:N0}{3,12:N0}{4,8:0.00x}{5,9}{6,6}{7,13:N0}{8,11:N0}{9,15:N0}";

        public readonly Gpu Gpu;

        /// <summary>A test prints only failures, and may use smaller sizes.</summary>
        public readonly bool IsTest;

        /// <summary>A test that names no rows leaves out the slow ones.</summary>
        public readonly bool IsBrief;

        int passed, failed;

        CountTable(Gpu gpu, string[] words)
        {
            Gpu = gpu;
            IsTest = words.Contains(TestFlag);
            IsBrief = IsTest && words.Length == 1;
        }

        public static int Run(string[] words)
        {
            MethodInfo[] methods = Program.FindMethodsOf("Counted", words.Where(word => word != TestFlag).ToArray());
            using (var gpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cuda }))
            {
                var table = new CountTable(gpu, words);
                table.Print("", "threads", "sectors", "needed", "ratio", "launches", "waits", "bytes moved", "atomics", "instructions");
                foreach (MethodInfo method in methods) ((Action<CountTable>)method.CreateDelegate(typeof(Action<CountTable>)))(table);
                Console.WriteLine($"{table.passed} passed, {table.failed} failed, 0 skipped");
                return table.failed == 0 && table.passed > 0 ? 0 : 1;
            }
        }

        /// <summary>Counts a warm run, whose output must be the host's.</summary>
        /// <param name="neededBytes">What the kernels would read and write if they touched each element once.</param>
        /// <param name="fetch">Brings the result to the output, and is not counted.</param>
        public Line Add(string name, long neededBytes, Output output, Action onHost, Action run, Action fetch = null)
        {
            byte[] expected = output.After(onHost);
            output.After(run);
            Counts counts = default(Counts);
            byte[] actual = output.After(() =>
            {
                counts = Counts.Of(run);
                fetch?.Invoke();
            });
            var line = new Line(this, name, counts, neededBytes / Counts.SectorBytes);
            Print(name, counts.Threads, counts.Sectors, neededBytes > 0 ? (object)line.NeededSectors : null, neededBytes > 0 ? (object)((double)counts.Sectors / line.NeededSectors) : null,
                counts.Launches, counts.Waits, counts.MovedBytes, counts.GlobalAtomics, counts.Instructions);
            return line.Expect(output.Agree(expected, actual), "the host's result");
        }

        /// <summary>The same for one loop.</summary>
        public Line AddLoop(string name, long neededBytes, Output output, int count, Action<int> body) =>
            Add(name, neededBytes, output, () => { for (int i = 0; i < count; i++) body(i); }, () => Gpu.For(0, count, body));

        void Print(params object[] cells)
        {
            if (!IsTest) Console.WriteLine(string.Format(CultureInfo.InvariantCulture, Format, cells));
        }

        /// <summary>A counted row. Each expectation is a test.</summary>
        public sealed class Line
        {
            public readonly Counts Counts;
            public readonly long NeededSectors;
            readonly CountTable table;
            readonly string name;

            public Line(CountTable table, string name, Counts counts, long neededSectors)
            {
                this.table = table;
                this.name = name;
                Counts = counts;
                NeededSectors = neededSectors;
            }

            public Line Expect(bool holds, string what)
            {
                if (holds) table.passed++;
                else
                {
                    table.failed++;
                    Console.WriteLine($"FAIL {name}: expected {what}");
                }
                return this;
            }

            public Line AtMost(long count, long most, string what) => Expect(count <= most, $"at most {most} {what}, not {count}");

            public Line Threads(long least) => Expect(Counts.Threads >= least, $"at least {least} threads, not {Counts.Threads}");

            public Line Sectors(double timesNeeded) => AtMost(Counts.Sectors, (long)(timesNeeded * NeededSectors), "sectors");

            public Line Launches(long most) => AtMost(Counts.Launches, most, "launches");

            public Line Waits(long most) => AtMost(Counts.Waits, most, "waits");

            public Line MovedBytes(long most) => AtMost(Counts.MovedBytes, most, "bytes moved");
        }
    }
}
