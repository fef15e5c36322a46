// Each feature of the API, small and large, beside the best plain C# for the job.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    static class FeatureRows
    {
        const string Serial = "one thread";
        static readonly int[] Sizes = { 1 << 12, 1 << 24 }, ObjectCounts = { 1 << 10, 1 << 18 };

        static T FoldRanges<T>(int count, Func<int, int, T> range, Func<T, T, T> combine)
        {
            var parts = new SortedList<int, T>();
            Row.ForRanges(count, (from, to) =>
            {
                T part = range(from, to);
                lock (parts) parts.Add(from, part);
            });
            return parts.Values.Aggregate(combine);
        }

        static Row Folds<T>(Row row, int count, T[] result, Func<int, int, T> range, Func<T, T, T> combine) => row
            .OnHost(Serial, () => result[0] = range(0, count))
            .OnHost(Row.PartitionedRanges, () => result[0] = FoldRanges(count, range, combine));

        static Row Loops(Row row, int count, Action<int, int> range) => row.OnHost(Serial, () => range(0, count)).Ranges(count, range);

        /// <summary>Makes a value on each device's first use of it.</summary>
        sealed class PerDevice<T> : IDisposable where T : IDisposable
        {
            readonly Dictionary<Gpu, T> values = new Dictionary<Gpu, T>();
            readonly Func<Gpu, T> create;

            public PerDevice(Func<Gpu, T> create)
            {
                this.create = create;
            }

            public T this[Gpu gpu] => values.ContainsKey(gpu) ? values[gpu] : values[gpu] = create(gpu);

            public void Dispose() => values.Values.ToList().ForEach(value => value.Dispose());
        }

        public static void Sums(Table table)
        {
            foreach (int count in Sizes)
            {
                float[] x = Bits(count, 1), y = Enumerable.Reverse(x).ToArray(), result = new float[1];
                Func<int, int, float> sum = (from, to) =>
                {
                    float total = 0;
                    for (int i = from; i < to; i++) total += x[i];
                    return total;
                };
                Func<int, int, float> dot = (from, to) =>
                {
                    float total = 0;
                    for (int i = from; i < to; i++) total += x[i] * y[i];
                    return total;
                };
                table.Add($"Reduce array, {Size(count)}", Output.Of(result), row => Folds(row, count, result, sum, (a, b) => a + b)
                    .OnDevices(gpu => result[0] = gpu.Reduce(x, new Float32Sum())));
                using (var buffers = new PerDevice<GpuBuffer<float>>(gpu => gpu.Upload(x)))
                    table.Add($"Reduce buffer, {Size(count)}", Output.Of(result), row => Folds(row, count, result, sum, (a, b) => a + b)
                        .OnDevices(gpu => result[0] = gpu.Reduce(buffers[gpu], new Float32Sum())));
                table.Add($"Sum of products, {Size(count)}", Output.Of(result), row => Folds(row, count, result, dot, (a, b) => a + b)
                    .OnDevices(gpu => result[0] = gpu.Sum(0, count, i => x[i] * y[i])));
            }
        }

        public static void OrderedReduce(Table table)
        {
            foreach (int count in Sizes)
            {
                int[] x = Fill(count, k => (int)Hash(k, 2)), result = new int[1];
                Func<int, int, int> greatest = (from, to) =>
                {
                    int best = int.MinValue;
                    for (int i = from; i < to; i++) best = Math.Max(best, x[i]);
                    return best;
                };
                table.Add($"Reduce in order, {Size(count)}", Output.Of(result), row => Folds(row, count, result, greatest, Math.Max)
                    .OnDevices(gpu => result[0] = gpu.Reduce(0, count, i => x[i], int.MinValue, (a, b) => Math.Max(a, b))));
            }
        }

        struct Damp : IGpuForEachKernel<float>
        {
            public float Factor;

            public void Execute(int index, ref float value) => value = value * Factor + index;
        }

        public static void Kernels(Table table)
        {
            foreach (int count in Sizes)
            {
                var x = new float[count];
                int width = (int)Math.Sqrt(count);
                var damp = new Damp { Factor = 0.5f };
                Action<int, int> range = (from, to) =>
                {
                    for (int i = from; i < to; i++) x[i] = x[i] * 0.5f + i;
                };
                table.Add($"ForEach, {Size(count)}", Output.Of(x), row => Loops(row, count, range).OnDevices(gpu => gpu.ForEach(x, damp)));
                table.Add($"For over long, {Size(count)}", Output.Of(x), row => Loops(row, count, range)
                    .OnDevices(gpu => gpu.For(0L, (long)count, i => x[i] = x[i] * 0.5f + (int)i)));
                table.Add($"For2D, {Size(count)}", Output.Of(x), row => Loops(row, width, (from, to) =>
                    {
                        for (int y = from; y < to; y++)
                            for (int column = 0; column < width; column++) x[y * width + column] = column * 0.5f + y;
                    }).OnDevices(gpu => gpu.For2D(width, width, (column, y) => x[y * width + column] = column * 0.5f + y)));
            }
        }

        public static void Views(Table table)
        {
            foreach (int count in Sizes)
            {
                var x = new float[count];
                GpuBuffer<float> latest = null;
                Output output = Output.Of(() => latest = null, () => latest?.ToArray() ?? x);
                using (var buffers = new PerDevice<GpuBuffer<float>>(gpu => gpu.Allocate<float>(count)))
                    table.Add($"loop on a view, {Size(count)}", output, row => Loops(row, count, (from, to) =>
                    {
                        for (int i = from; i < to; i++) x[i] = i * 0.5f;
                    }).OnDevices(gpu =>
                    {
                        GpuView<float> view = (latest = buffers[gpu]).View;
                        gpu.For(0, count, i => view[i] = i * 0.5f);
                    }));
            }
        }

        struct Rare : IGpuCollectKernel<int>
        {
            public uint[] Keys;

            public void Execute(int index, GpuAppendView<int> output)
            {
                if (Keys[index] % 64 == 0) output.Add(index);
            }
        }

        public static void Collect(Table table)
        {
            foreach (int count in Sizes)
            {
                uint[] keys = Fill(count, k => Hash(k, 3));
                var found = new IEnumerable<int>[1];
                Func<int, int, IEnumerable<int>> range = (from, to) =>
                {
                    var hits = new List<int>();
                    for (int i = from; i < to; i++)
                        if (keys[i] % 64 == 0) hits.Add(i);
                    return hits;
                };
                table.Add($"Collect 1 in 64, {Size(count)}", Output.Of(() => found[0] = null, () => found[0].OrderBy(i => i).ToArray()), row =>
                    Folds(row, count, found, range, (a, b) => { ((List<int>)a).AddRange(b); return a; })
                        .OnDevices(gpu => found[0] = gpu.Collect<int, Rare>(0, count, count / 32, new Rare { Keys = keys })));
            }
        }

        public static void Atomics(Table table)
        {
            foreach (int count in Sizes)
            {
                int[] x = Fill(count, k => (int)Hash(k, 4) >> 8), total = new int[1];
                table.Add($"atomic total, {Size(count)}", Output.Of(total), row => Loops(row, count, (from, to) =>
                {
                    int part = 0;
                    for (int i = from; i < to; i++) part += x[i];
                    Interlocked.Add(ref total[0], part);
                }).OnDevices(gpu => gpu.For(0, count, i => GpuAtomic.Add(ref total[0], x[i]))));
            }
        }

        sealed class Signal
        {
            static Signal() => GpuCollectionAdapters.Register<Signal, float>(signal => new GpuCollectionSnapshot<float>(signal.Samples));

            public float[] Samples;

            public float this[int index]
            {
                get { return Samples[index]; }
                set { Samples[index] = value; }
            }
        }

        public static void Adapters(Table table)
        {
            foreach (int count in Sizes)
            {
                var signal = new Signal { Samples = new float[count] };
                table.Add($"adapter, {Size(count)}", Output.Of(signal.Samples), row => Loops(row, count, (from, to) =>
                {
                    for (int i = from; i < to; i++) signal[i] = signal[i] * 0.5f + i;
                }).OnDevices(gpu => gpu.For(0, count, i => signal[i] = signal[i] * 0.5f + i)));
            }
        }

        sealed class Node : IGpuObjectGraphAdapter<Node, int>
        {
            public int Value;
            public Node[] Next;

            public int ReadValue(Node source) => source.Value;

            public IReadOnlyList<Node> ReadReferences(Node source) => source.Next;

            public Node CreateObject(int value) => new Node();

            public void WriteValue(Node target, int value) => target.Value = value;

            public void WriteReferences(Node target, IReadOnlyList<Node> references) => target.Next = references.ToArray();
        }

        // The graph stays on the device; each iteration walks eight links from its root.
        public static void Graphs(Table table)
        {
            const int Steps = 8;
            foreach (int count in ObjectCounts)
            {
                Node[] nodes = Fill(count, k => new Node { Value = k });
                for (int k = 0; k < count; k++) nodes[k].Next = new[] { nodes[Hash(k, 5) % count], nodes[Hash(k, 6) % count] };
                var ends = new int[count];
                using (var graphs = new PerDevice<GpuObjectGraph<Node, int>>(gpu => gpu.UploadObjectGraph(nodes, new Node())))
                    table.Add($"graph walk, {Size(count)}", Output.Of(ends), row => Loops(row, count, (from, to) =>
                    {
                        for (int i = from; i < to; i++)
                        {
                            Node node = nodes[i];
                            for (int step = 0; step < Steps; step++) node = node.Next[step & 1];
                            ends[i] = node.Value;
                        }
                    }).OnDevices(gpu =>
                    {
                        GpuObjectGraphView<int> view = graphs[gpu].View;
                        gpu.For(0, count, i =>
                        {
                            GpuObjectHandle node = view.GetRoot(i);
                            for (int step = 0; step < Steps; step++) node = view.GetReference(node, step & 1);
                            ends[i] = view.Read(node);
                        });
                    }));
            }
        }
    }
}
