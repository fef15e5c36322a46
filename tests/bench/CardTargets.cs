// The timed targets for an NVIDIA card, each beside what was measured.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using ParallelGpu;

namespace Bench
{
    sealed class CardTargets
    {
        public const string ProbeFlag = "--card-name", MeasureFlag = "--card-targets", CompileFlag = "--card-compile";
        const string Pinned = "pinned memory", Copy = "device copy";
        const int Skipped = 77;
        readonly Gpu card;
        readonly List<string> verdicts = new List<string>();
        bool allMet = true;

        CardTargets(Gpu card)
        {
            this.card = card;
        }

        /// <summary>Does what the flag asks. CompileFlag takes a kernel's name, and only runs it once.</summary>
        public static int Run(string flag, string[] names)
        {
            Gpu card;
            try
            {
                card = new Gpu(new GpuOptions { Backend = GpuBackend.Cuda });
            }
            catch (InvalidOperationException error)
            {
                Console.WriteLine("skipped: " + error.Message);
                return Skipped;
            }
            using (card)
            {
                Console.WriteLine(card.DeviceName);
                if (flag == CompileFlag) return Compile(card, names);
                return flag == ProbeFlag || new CardTargets(card).MeasureAll() ? 0 : 1;
            }
        }

        static int Compile(Gpu card, string[] names)
        {
            var table = new Table("", new[] { card }) { WithHost = false, IsRehearsal = true };
            foreach (var method in Program.FindMethods(names.Select(name => nameof(KernelRows) + "." + name).ToArray()))
                method.Invoke(null, new object[] { table });
            Console.WriteLine(card.LastRun);
            return card.LastRun.GuardHeld ? 0 : 1;
        }

        bool MeasureAll()
        {
            Table calls = Measure("Whole calls", CardKernels.AddWholeCalls);
            Table transfers = Measure("Transfers", table => CardKernels.AddTransfers(table, card, Pinned));
            Table resident = Measure("Resident data", table => CardKernels.AddResident(table, card));
            Table bandwidth = Measure("Bandwidth", table => CardKernels.AddBandwidth(table, card, Copy));
            Table launch = Measure("Launch", table => CardKernels.AddLaunch(table, card));

            Judge("whole call against CUDA C, mean", calls, Row.CudaCall, Table.GeometricMean, 3);
            Judge("transfers against pinned memory, worst", transfers, Pinned, Enumerable.Min, 0.8);
            Judge("kernels against expert CUDA C, worst", resident, CardKernels.Expert, Enumerable.Min, 1 / 1.1);
            Judge("kernels against plain CUDA C, mean", resident, CardKernels.Plain, Table.GeometricMean, 1.5);
            Judge("saxpy against a device copy", bandwidth, Copy, Enumerable.Min, 0.9);
            Judge("one element against a bare launch", launch, CardKernels.Plain, Enumerable.Min, 1 / 1.3);
            Console.WriteLine("\nSpeed of cilgpu, as a multiple of the other's");
            verdicts.ForEach(Console.WriteLine);
            return allMet;
        }

        Table Measure(string title, Action<Table> addRows)
        {
            var table = new Table(title, new[] { card }) { WithHost = false };
            addRows(table);
            table.Print();
            allMet &= table.ResultsAgreed;
            return table;
        }

        // A row that was skipped or gave a wrong result leaves its target unmeasured.
        void Judge(string name, Table table, string baseline, Func<IEnumerable<double?>, double?> summarise, double least)
        {
            double?[] ratios = table.Ratios(baseline, card);
            double? speed = ratios.Contains(null) ? null : summarise(ratios);
            allMet &= speed >= least;
            verdicts.Add(string.Format(CultureInfo.InvariantCulture, "  {0,-42}{1,7:0.00x}   at least {2:0.00x}   {3}",
                name, speed, least, speed == null ? "NOT MEASURED" : speed >= least ? "met" : "MISSED"));
        }
    }
}
