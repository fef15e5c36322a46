// One job, and the contenders that do it.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using ParallelGpu;

namespace Bench
{
    sealed class Contender
    {
        public string Name;

        /// <summary>Null for plain C#, which stands beside every device.</summary>
        public Gpu Device;

        public Action Run;

        /// <summary>Brings the result to the output, if Run leaves it elsewhere. Never timed.</summary>
        public Action Fetch;

        /// <summary>It may regroup floating-point operations, so its bits may differ.</summary>
        public bool IsApproximate;

        public double Seconds;

        public void RunAndFetch()
        {
            Run();
            Fetch?.Invoke();
        }
    }

    delegate void Loop(int from, int to, Action<int> body);

    sealed partial class Row : IDisposable
    {
        public const string Ours = "cilgpu", ParallelFor = "Parallel.For", PartitionedRanges = "ranges";
        public const string OpenCLC = "OpenCL C", BestPeer = "ranges or OpenCL C", BetterCSharp = "the better C#", CudaCall = "CUDA C";

        public readonly List<Contender> Contenders = new List<Contender>();
        readonly IReadOnlyList<Gpu> devices;
        readonly Stack<IDisposable> owned = new Stack<IDisposable>();
        readonly bool withHost, isAutomatic;
        Action<Gpu> runOurs;

        /// <summary>Without the host, only contenders that use a device take part. An automatic row has only Parallel and AutoParallel.</summary>
        public Row(IReadOnlyList<Gpu> devices, bool withHost, bool isAutomatic)
        {
            this.isAutomatic = isAutomatic;
            this.devices = devices;
            this.withHost = withHost;
        }

        public Contender Find(string name) => Contenders.Find(contender => contender.Name == name);

        /// <summary>Keeps a value until the row has been measured.</summary>
        public T Own<T>(T value) where T : IDisposable
        {
            owned.Push(value);
            return value;
        }

        public void Dispose()
        {
            while (owned.Count > 0) owned.Pop().Dispose();
        }

        public static void ForRanges(int count, Action<int, int> range) =>
            Parallel.ForEach(Partitioner.Create(0, count), bounds => range(bounds.Item1, bounds.Item2));

        public Row OnHost(string name, Action run)
        {
            if (withHost) Contenders.Add(new Contender { Name = name, Run = run });
            return this;
        }

        /// <summary>Under any other name than Ours, it is a baseline for that device alone.</summary>
        public Row OnDevices(Action<Gpu> run, string name = Ours)
        {
            if (name == Ours) runOurs = run;
            foreach (Gpu device in devices) Contenders.Add(new Contender { Name = name, Device = device, Run = () => run(device) });
            return this;
        }

        public Row OnDevice(Gpu device, Action run, Action fetch)
        {
            Contenders.Add(new Contender { Name = Ours, Device = device, Run = run, Fetch = fetch });
            return this;
        }

        /// <summary>A contender of native/, whose kinds baseline.c lists.</summary>
        public Row Native(string name, string kind, string sourceFile, NativeJob job, Gpu device = null)
        {
            NativeBaseline baseline = NativeBaseline.Open(name, kind, sourceFile, job);
            if (baseline != null) Contenders.Add(new Contender { Name = name, Device = device, Run = Own(baseline).Run, Fetch = baseline.Fetch });
            return this;
        }

        /// <summary>The same job in OpenCL C, in SIMD and, beside a CUDA device, in CUDA C with its copies.</summary>
        public Row ByHand(NativeJob job, bool inOpenCL = true)
        {
            if (withHost && inOpenCL) Native(OpenCLC, "opencl", "kernels.cl", job);
            if (withHost) Native("C SIMD", "simd", null, job);
            Gpu card = devices.FirstOrDefault(device => device.Backend == GpuBackend.Cuda);
            return card == null ? this : Native(CudaCall, "cuda call", "plain.ptx", job, card);
        }

        /// <summary>The same call of Parallel and of AutoParallel.</summary>
        public Row Converted(Action plain, Action converted) => OnHost(ParallelFor, plain).OnHost(Ours, converted);

        /// <summary>The same lambda, through Parallel.For and through cilgpu.</summary>
        public Row For(int count, Action<int> body) =>
            isAutomatic ? Loops(loop => loop(0, count, body)) : OnHost(ParallelFor, () => Parallel.For(0, count, body)).OnDevices(gpu => gpu.For(0, count, body));

        /// <summary>A job of one or more loops, with the same lambdas through Parallel.For, partitioned ranges and cilgpu.</summary>
        public Row Loops(Action<Loop> job) => isAutomatic
            ? Converted(() => job((from, to, body) => Parallel.For(from, to, body)), () => job((from, to, body) => AutoParallel.For(from, to, body)))
            : OnHost(ParallelFor, () => job((from, to, body) => Parallel.For(from, to, body)))
                .OnHost(PartitionedRanges, () => job((from, to, body) => ForRanges(to - from, (first, end) =>
                {
                    for (int i = from + first; i < from + end; i++) body(i);
                })))
                .OnDevices(gpu => job(gpu.For));

        /// <summary>What an expert writes: a plain loop over each of a few large ranges.</summary>
        public Row Ranges(int count, Action<int, int> range) => OnHost(PartitionedRanges, () => ForRanges(count, range));
    }
}
