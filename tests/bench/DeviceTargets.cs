// The timed targets for an NVIDIA card and for SPIR-V, each beside what was measured.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using ParallelGpu;

namespace Bench
{
    sealed class DeviceTargets
    {
        const string ProbeFlag = "--card-name", CardFlag = "--card-targets", CompileFlag = "--card-compile", SpirvFlag = "--spirv-target";
        public static readonly string[] Flags = { ProbeFlag, CardFlag, CompileFlag, SpirvFlag };
        const string Pinned = "pinned memory", Copy = "device copy";
        const int Skipped = 77;
        readonly Gpu device;
        readonly List<string> verdicts = new List<string>();
        bool allMet = true;

        DeviceTargets(Gpu device)
        {
            this.device = device;
        }

        /// <summary>Does what the flag asks. CardFlag takes a part's name. CompileFlag takes a kernel's, and only runs it once.</summary>
        public static int Run(string flag, string[] names)
        {
            Gpu device;
            try
            {
                device = new Gpu(new GpuOptions { Backend = flag == SpirvFlag ? GpuBackend.OpenCL : GpuBackend.Cuda });
            }
            catch (InvalidOperationException error)
            {
                Console.WriteLine("skipped: " + error.Message);
                return Skipped;
            }
            using (device)
            {
                Console.WriteLine(device.DeviceName);
                if (flag == CompileFlag) return Compile(device, names);
                if (flag == ProbeFlag) return 0;
                var targets = new DeviceTargets(device);
                if (flag == SpirvFlag) targets.MeasureSpirv();
                else targets.MeasureCard(names.Single());
                Console.WriteLine("\nSpeed of cilgpu, as a multiple of the other's");
                targets.verdicts.ForEach(Console.WriteLine);
                return targets.allMet ? 0 : 1;
            }
        }

        static int Compile(Gpu device, string[] names)
        {
            var table = new Table("", new[] { device }) { WithHost = false, Visitor = (name, output, row) => row.Find(Row.Ours).Run() };
            foreach (var method in Program.FindMethods(names.Select(name => nameof(KernelRows) + "." + name).ToArray()))
                method.Invoke(null, new object[] { table });
            Console.WriteLine(device.LastRun);
            return device.LastRun.GuardHeld ? 0 : 1;
        }

        void MeasureSpirv()
        {
            Judge("kernels against OpenCL C, mean", Measure("Resident data", rows => rows.AddResident()), Row.OpenCLC, Table.GeometricMean, 1 / 1.15);
            Table forms = MeasureTable("Row forms", table => Array.ForEach(Program.FindMethods(nameof(FormRows) + "."), method => method.Invoke(null, new object[] { table })));
            Judge("row form against the flat form, worst", forms, FormRows.Flat, Enumerable.Min, 1 / 1.3);
        }

        void MeasureCard(string part) =>
            new Dictionary<string, Action> { ["nests"] = MeasureNests, ["kernels"] = MeasureKernels, ["algorithms"] = MeasureAlgorithms, ["calls"] = MeasureCalls }[part]();

        void MeasureNests()
        {
            Table nests = MeasureTable("Nests", table => new DeviceNests(table, device).AddAll());
            Table product = MeasureTable("Product", table => new DeviceNests(table, device).AddBesideCublas());
            Judge("nests against a thread for each row, mean", nests, DeviceNests.ByRows, Table.GeometricMean, 10);
            Judge("nests against flattened CUDA C, worst", nests, DeviceNests.Flattened, Enumerable.Min, 1 / 1.2);
            Judge("product against cuBLAS", product, Cublas.Name, Enumerable.Min, 1 / 2.0);
        }

        void MeasureKernels()
        {
            Table resident = Measure("Resident data", rows => rows.AddResident());
            Table bandwidth = Measure("Bandwidth", rows => rows.AddBandwidth(Copy));
            Table launch = Measure("Launch", rows => rows.AddLaunch());
            Judge("kernels against expert CUDA C, worst", resident, DeviceKernels.Expert, Enumerable.Min, 1 / 1.1);
            Judge("kernels against plain CUDA C, mean", resident, DeviceKernels.Plain, Table.GeometricMean, 1.5);
            Judge("saxpy against a device copy", bandwidth, Copy, Enumerable.Min, 0.9);
            Judge("one element against a bare launch", launch, DeviceKernels.Plain, Enumerable.Min, 1 / 1.3);
        }

        void MeasureAlgorithms()
        {
            JudgeBesideCub("reduce", 1 / 1.2);
            JudgeBesideCub("scan", 1 / 1.2);
            JudgeBesideCub("sort", 1 / 2.0);
        }

        void MeasureCalls()
        {
            Table calls = Measure("Whole calls", rows => rows.AddWholeCalls());
            Table transfers = Measure("Transfers", rows => rows.AddTransfers(Pinned));
            Table steps = MeasureTable("Time steps", TimeSteps.AddRows);
            Judge("whole call against CUDA C, mean", calls, Row.CudaCall, Table.GeometricMean, 3);
            Judge("transfers against pinned memory, worst", transfers, Pinned, Enumerable.Min, 0.8);
            Judge("kept arrays against buffers, worst", steps, TimeSteps.Buffers, Enumerable.Min, 1 / 1.05);
        }

        void JudgeBesideCub(string algorithm, double least) =>
            Judge(algorithm + " against CUB", MeasureTable("Algorithms", table => AlgorithmRows.AddBesideCub(table, device, algorithm)), AlgorithmRows.Cub, Enumerable.Min, least);

        Table Measure(string title, Action<DeviceKernels> addRows) => MeasureTable(title, table => addRows(new DeviceKernels(table, device)));

        Table MeasureTable(string title, Action<Table> addRows)
        {
            var table = new Table(title, new[] { device }) { WithHost = false };
            addRows(table);
            table.Print();
            allMet &= table.ResultsAgreed;
            return table;
        }

        // A row that was skipped or gave a wrong result leaves its target unmeasured.
        void Judge(string name, Table table, string baseline, Func<IEnumerable<double?>, double?> summarise, double least)
        {
            double?[] ratios = table.Ratios(baseline, device);
            double? speed = ratios.Contains(null) ? null : summarise(ratios);
            allMet &= speed >= least;
            verdicts.Add(string.Format(CultureInfo.InvariantCulture, "  {0,-42}{1,7:0.00x}   at least {2:0.00x}   {3}",
                name, speed, least, speed == null ? "NOT MEASURED" : speed >= least ? "met" : "MISSED"));
        }
    }
}
