// Scans, sorts and filters beside plain C#, and on an NVIDIA card beside CUB.
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    static class AlgorithmRows
    {
        public const string Cub = "CUB";
        const string Serial = "one thread", CubLibrary = "cub_baselines";
        const int Count = 1 << 24;

        static int[] Keys()
        {
            var random = new GpuRandom(1, 0);
            var keys = new int[Count];
            for (int k = 0; k < keys.Length; k++) keys[k] = (int)random.NextUInt32();
            return keys;
        }

        public static void Scans(Table table)
        {
            int[] keys = Keys(), data = new int[Count];
            table.Add("scan int " + Size(Count), Output.Of(() => keys.CopyTo(data, 0), () => data), row => row
                .OnHost(Serial, () => ScanInPlace(data))
                .OnDevices(gpu => gpu.InclusiveScan(data, new Int32Sum())));
        }

        static void ScanInPlace(int[] data)
        {
            int total = 0;
            for (int i = 0; i < data.Length; i++) data[i] = total += data[i];
        }

        public static void Sorts(Table table)
        {
            int[] keys = Keys();
            AddSort(table, "sort int ", keys);
            AddSort(table, "sort float ", Array.ConvertAll(keys, key => key / 1000f));
        }

        // Both contenders' times include a copy of the unsorted keys.
        static void AddSort<T>(Table table, string name, T[] keys) where T : struct
        {
            var data = new T[Count];
            Func<T[]> unsorted = () =>
            {
                keys.CopyTo(data, 0);
                return data;
            };
            table.Add(name + Size(Count), Output.Of(data), row => row.OnHost(Serial, () => Array.Sort(unsorted())).OnDevices(gpu => gpu.Sort(unsorted())));
        }

        public static void Filters(Table table)
        {
            int[] keys = Keys(), kept = null;
            table.Add("filter int " + Size(Count), Output.Of(() => kept = null, () => kept), row => row
                .OnHost(Serial, () => kept = Array.FindAll(keys, key => key > 0))
                .OnDevices(gpu => kept = gpu.Filter(keys, key => key > 0)));
        }

        public static void BesideCub(Table table)
        {
            Gpu card = table.Devices.FirstOrDefault(device => device.Backend == GpuBackend.Cuda);
            if (card == null) Console.WriteLine($"{Cub} is skipped: there is no CUDA device");
            else foreach (string algorithm in new[] { "reduce", "scan", "sort" }) AddBesideCub(table, card, algorithm);
        }

        /// <summary>One row over resident data. Both contenders of a sort first copy the unsorted keys.</summary>
        internal static void AddBesideCub(Table table, Gpu card, string algorithm)
        {
            int[] keys = Keys(), result = new int[Count];
            using (GpuBuffer<int> input = card.Upload(keys), data = card.Allocate<int>(Count), output = card.Allocate<int>(Count))
            {
                GpuView<int> from = input.View, to = data.View;
                Action restore = () => card.For(0, Count, i => to[i] = from[i]);
                Action ours, cub, fetchOurs = () => data.CopyTo(result), fetchCub = fetchOurs;
                if (algorithm == "reduce")
                {
                    ours = () => result[0] = card.Reduce(data, new Int32Sum());
                    cub = () =>
                    {
                        Check(cub_sum(data.DevicePointer, output.DevicePointer, Count, card.Stream));
                        output.CopyTo(0, result, 0, 1);
                    };
                    fetchOurs = fetchCub = null;
                }
                else if (algorithm == "scan")
                {
                    ours = () => card.InclusiveScan(data, new Int32Sum());
                    cub = () => Check(cub_scan(data.DevicePointer, data.DevicePointer, Count, card.Stream));
                }
                else
                {
                    ours = restore + (() => card.Sort(data));
                    cub = restore + (() => Check(cub_sort(data.DevicePointer, output.DevicePointer, Count, card.Stream)));
                    fetchCub = () => output.CopyTo(result);
                }
                table.Add($"{algorithm} buffer {Size(Count)}", Output.Of(restore + (() => Array.Clear(result, 0, Count)), () => result), row =>
                {
                    row.OnDevice(card, ours, fetchOurs);
                    if (File.Exists(Path.Combine(AppContext.BaseDirectory, $"lib{CubLibrary}.so")))
                        row.Contenders.Add(new Contender { Name = Cub, Device = card, Run = cub, Fetch = fetchCub });
                    else
                        Console.WriteLine($"{Cub} is skipped: lib{CubLibrary}.so was not built");
                    return row;
                });
            }
        }

        static void Check(int error)
        {
            if (error != 0) throw new InvalidOperationException($"{Cub} failed with CUDA error {error}.");
        }

        [DllImport(CubLibrary)] static extern int cub_sum(IntPtr input, IntPtr output, int count, IntPtr stream);
        [DllImport(CubLibrary)] static extern int cub_scan(IntPtr input, IntPtr output, int count, IntPtr stream);
        [DllImport(CubLibrary)] static extern int cub_sort(IntPtr input, IntPtr output, int count, IntPtr stream);
    }
}
