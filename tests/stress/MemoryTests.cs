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

        static unsafe long[] Held()
        {
            const int MappedField = 4, InUseField = 7;
            GC.Collect();
            GC.WaitForPendingFinalizers();
            long managed = GC.GetTotalMemory(true);
            MallocInfo native = mallinfo2();
            return new[]
            {
                native.Fields[MappedField] + native.Fields[InUseField], managed, Effort.Status("Threads"),
                Directory.GetFileSystemEntries("/proc/self/fd").Length, File.ReadAllLines("/proc/self/maps").Length,
            };
        }

        // The slack is for the host's own compiler and collector.
        static void MustBeFlat(int count, Action<int> step)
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
    }
}
