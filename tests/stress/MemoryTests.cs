// What a process holds does not grow with its calls or its executors.
using System;
using System.IO;
using System.Runtime.InteropServices;
using ParallelGpu;

namespace Conformance
{
    static class MemoryTests
    {
        unsafe struct MallocInfo
        {
            public fixed long Fields[10];
        }

        [DllImport("libc.so.6")]
        static extern MallocInfo mallinfo2();

        static unsafe long NativeBytes()
        {
            const int MappedField = 4, InUseField = 7;
            MallocInfo native = mallinfo2();
            return native.Fields[MappedField] + native.Fields[InUseField];
        }

        static long[] Held()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            // .NET counts the gaps that a sweep leaves among young objects.
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
            long managed = GC.GetTotalMemory(true);
            return new[]
            {
                NativeBytes(), managed, Effort.Status("Threads"),
                Directory.GetFileSystemEntries("/proc/self/fd").Length, File.ReadAllLines("/proc/self/maps").Length,
            };
        }

        // The slack is for the host's own compiler and collector.
        internal static void MustBeFlat(int count, Action<int> step)
        {
            string[] names = { "native bytes", "managed bytes", "threads", "open files", "mappings" };
            long[] slack = { 2 * Effort.MiB, Effort.MiB / 4, 4, 4, 100 };
            for (int k = 0; k < count / 10; k++) step(k);
            long[] before = Held();
            for (int k = 0; k < count; k++) step(k);
            long[] after = Held();
            for (int k = 0; k < names.Length; k++)
            {
                string growth = $"{names[k]} grew by {after[k] - before[k]}";
                Program.Note(growth);
                Check.True(after[k] - before[k] <= slack[k], growth);
            }
        }

        public static void FlatOverCalls() => MustBeFlat(Effort.Of(1000000), turn => Calls.Make(Device.Gpu, turn));

        public static void FlatOverRefusals() => MustBeFlat(Effort.Of(10000), turn =>
            Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => Console.WriteLine(i))));

        // Every tenth is left to its finaliser.
        public static void FlatOverExecutors() => MustBeFlat(Effort.Of(1000), turn =>
        {
            var gpu = new Gpu(Device.Options);
            Calls.Make(gpu, turn);
            if (turn % 10 != 0) gpu.Dispose();
        });

        static bool IsOnCpu => Device.Gpu.Backend == GpuBackend.Cpu;

        // Nothing here collects, or allocates enough to make the host do so. It only lets finalisers catch up.
        static void ForgottenOnesMustGo(int count, Action<int> useAndForget)
        {
            long allowed = (IsOnCpu ? 192 : 400) * Effort.MiB;
            long before = Held()[0], peak = 0;
            for (int turn = 0; turn < count; turn++)
            {
                useAndForget(turn);
                GC.WaitForPendingFinalizers();
                peak = Math.Max(peak, NativeBytes() - before);
            }
            Program.Note($"native memory rose by {peak / Effort.MiB} MiB");
            Check.True(peak < allowed + GC.GetTotalMemory(false), $"native memory rose by {peak / Effort.MiB} MiB");
        }

        // The CPU sets the whole array aside, and other devices copy it through their staging.
        static void Count(Gpu gpu, int[] data) => gpu.For(0, data.Length, i => data[i] = checked(data[i] + 1));

        public static void FlatOverForgottenExecutors()
        {
            int[] data = new int[4 << 20];
            int few = IsOnCpu ? 20 : 12, count = Effort.Of(200, quick: few);
            ForgottenOnesMustGo(count, turn => Count(new Gpu(Device.Options), data));
            ForgottenOnesMustGo(count, turn => new Gpu(Device.Options).Allocate<int>(data.Length));

            Gpu[] opened = Inputs.Fill(few, turn => new Gpu(Device.Options));
            ForgottenOnesMustGo(opened.Length, turn =>
            {
                Count(opened[turn], data);
                opened[turn] = null;
            });
            Check.Equal(count + opened.Length, data[0]);
        }
    }
}
