// Measures rows, and prints them once for each device beside their baselines.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using ParallelGpu;

namespace Bench
{
    sealed class Table
    {
        const int NameWidth = 28, TimeWidth = 11, RatioWidth = 9;
        readonly string title;
        IReadOnlyList<Gpu> devices;
        readonly List<Line> lines = new List<Line>();

        // A measured row, without its data.
        sealed class Line
        {
            public string Name;
            public List<Contender> Contenders;

            public Contender Find(string name, Gpu device) =>
                name == Row.BestPeer ? Fastest(Row.PartitionedRanges, Row.OpenCLC)
                : name == Row.BetterCSharp ? Fastest(Row.ParallelFor, Row.PartitionedRanges)
                : Contenders.Find(contender => contender.Name == name && (contender.Device ?? device) == device);

            Contender Fastest(params string[] names) => Contenders.Where(peer => names.Contains(peer.Name)).OrderBy(peer => peer.Seconds).FirstOrDefault();
        }

        public Table(string title, IReadOnlyList<Gpu> devices)
        {
            this.title = title;
            this.devices = devices;
        }

        public IReadOnlyList<Gpu> Devices => devices;

        public bool WithHost { get; set; } = true;

        /// <summary>If set, it is given each row, which the table then neither checks nor times.</summary>
        public Action<string, Output, Row> Visitor { get; set; }

        /// <summary>Ours is AutoParallel, which chooses its own device.</summary>
        public bool IsAutomatic { get; set; }

        public bool ResultsAgreed { get; private set; } = true;

        public void UseOnlyCpu() => devices = devices.Where(device => device.Backend == GpuBackend.Cpu).ToArray();

        /// <summary>Checks that the contenders agree with the first, then times them.</summary>
        public void Add(string name, Output output, Func<Row, Row> addContenders)
        {
            using (var row = new Row(devices, WithHost, IsAutomatic))
            {
                addContenders(row);
                if (Visitor != null)
                {
                    Visitor(name, output, row);
                    return;
                }
                if (IsAutomatic) Timing.Settle(row.Find(Row.Ours).Run);
                RemoveWrong(name, output, row);
                Timing.Measure(row.Contenders);
                row.Contenders.ForEach(contender => contender.Run = contender.Fetch = null);
                lines.Add(new Line { Name = name, Contenders = row.Contenders });
            }
        }

        void RemoveWrong(string name, Output output, Row row)
        {
            byte[] expected = output.Expected ?? output.After(row.Contenders[0].RunAndFetch);
            IEnumerable<Contender> others = row.Contenders.Skip(output.Expected == null ? 1 : 0);
            foreach (Contender wrong in others.Where(other => !output.Agree(expected, output.After(other.RunAndFetch), other.IsApproximate)).ToArray())
            {
                Console.WriteLine($"FAIL {name}: the result of {wrong.Name} {wrong.Device?.Backend} differs from that of {(output.Expected == null ? row.Contenders[0].Name : "the host")}");
                row.Contenders.Remove(wrong);
                ResultsAgreed = false;
            }
        }

        /// <summary>For each row, the baseline's time over ours; null where either is missing.</summary>
        public double?[] Ratios(string baseline, Gpu device, string ours = Row.Ours) => lines.Select(line => Ratio(line, baseline, device, ours)).ToArray();

        public void Print()
        {
            PrintDefault();
            List<Line> fast = lines.Where(line => line.Contenders.Exists(contender => contender.Name == Row.FastMath)).ToList();
            if (fast.Count == 0) return;
            var table = new Table(title + " with FastMath", devices);
            table.UseOnlyCpu();
            table.lines.AddRange(fast);
            table.Print(Row.FastMath, table.Names().Intersect(new[] { Row.Ours, TwinLibrary.FastOpenMP.Name, TwinLibrary.OpenBlas.Name }).ToArray());
        }

        IEnumerable<string> Names() => lines.SelectMany(line => line.Contenders).Select(contender => contender.Name).Distinct();

        void PrintDefault()
        {
            string[] baselines = Names().Except(new[] { Row.Ours, Row.FastMath, TwinLibrary.FastOpenMP.Name }).ToArray();
            if (WithHost && baselines.Contains(Row.OpenCLC)) baselines = baselines.Concat(new[] { Row.BestPeer }).ToArray();
            else if (baselines.Take(2).SequenceEqual(new[] { Row.ParallelFor, Row.PartitionedRanges }))
                baselines = baselines.Take(2).Concat(new[] { Row.BetterCSharp }).Concat(baselines.Skip(2)).ToArray();
            Print(Row.Ours, baselines);
        }

        void Print(string ours, string[] baselines)
        {
            foreach (Gpu device in IsAutomatic ? devices.Take(1) : devices)
            {
                Console.WriteLine(IsAutomatic ? $"\n{title}, through AutoParallel" : $"\n{title} on {device.Backend} ({device.DeviceName})");
                PrintLine("", ours, baselines.Select(name => name.PadLeft(TimeWidth + RatioWidth)));
                foreach (Line line in lines)
                    PrintLine(line.Name, Time(line.Find(ours, device)), baselines.Select(name => Cell(Time(line.Find(name, device)), Ratio(line, name, device, ours))));
                if (lines.Count > 1)
                    PrintLine("geometric mean", "", baselines.Select(name => Cell("", GeometricMean(Ratios(name, device, ours)))));
            }
        }

        static void PrintLine(string name, string ours, IEnumerable<string> cells) =>
            Console.WriteLine(("  " + name.PadRight(NameWidth) + ours.PadLeft(TimeWidth) + string.Concat(cells)).TrimEnd());

        static string Cell(string time, double? ratio) =>
            time.PadLeft(TimeWidth) + (ratio?.ToString("0.00x", CultureInfo.InvariantCulture) ?? "").PadLeft(RatioWidth);

        static double? Ratio(Line line, string baseline, Gpu device, string ours) => line.Find(baseline, device)?.Seconds / line.Find(ours, device)?.Seconds;

        public static double? GeometricMean(IEnumerable<double?> ratios)
        {
            double[] logarithms = ratios.Where(ratio => ratio != null).Select(ratio => Math.Log(ratio.Value)).ToArray();
            return logarithms.Length == 0 ? (double?)null : Math.Exp(logarithms.Average());
        }

        static string Time(Contender contender)
        {
            if (contender == null) return "";
            bool brief = contender.Seconds < 1e-3;
            return (contender.Seconds * (brief ? 1e6 : 1e3)).ToString("0.00", CultureInfo.InvariantCulture) + (brief ? " us" : " ms");
        }
    }
}
