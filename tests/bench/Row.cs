// One job, and the contenders that do it.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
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
        public double Seconds;
    }

    sealed class Row
    {
        public const string Ours = "cilgpu", ParallelFor = "Parallel.For", PartitionedRanges = "ranges";

        public readonly List<Contender> Contenders = new List<Contender>();
        readonly IReadOnlyList<Gpu> devices;

        public Row(IReadOnlyList<Gpu> devices)
        {
            this.devices = devices;
        }

        public static void ForRanges(int count, Action<int, int> range) =>
            Parallel.ForEach(Partitioner.Create(0, count), bounds => range(bounds.Item1, bounds.Item2));

        public Row OnHost(string name, Action run)
        {
            Contenders.Add(new Contender { Name = name, Run = run });
            return this;
        }

        /// <summary>Under any other name than Ours, it is a baseline for that device alone.</summary>
        public Row OnDevices(Action<Gpu> run, string name = Ours)
        {
            foreach (Gpu device in devices) Contenders.Add(new Contender { Name = name, Device = device, Run = () => run(device) });
            return this;
        }

        /// <summary>The same lambda, through Parallel.For and through cilgpu.</summary>
        public Row For(int count, Action<int> body) =>
            OnHost(ParallelFor, () => Parallel.For(0, count, body)).OnDevices(gpu => gpu.For(0, count, body));

        /// <summary>What an expert writes: a plain loop over each of a few large ranges.</summary>
        public Row Ranges(int count, Action<int, int> range) => OnHost(PartitionedRanges, () => ForRanges(count, range));
    }
}
