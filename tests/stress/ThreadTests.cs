// Many threads, a busy collector, and Dispose at the worst moments.
using System;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class ThreadTests
    {
        const int Threads = 8;

        // Each call takes a turn, and now and then one replaces an executor that others may be using.
        // A driver builds every kernel again for the new one, so on a GPU a long run does that less often.
        static void Race(int executorCount)
        {
            Gpu[] executors = Fill(executorCount, k => new Gpu(Device.Options));
            int calls = Effort.Of(100000), period = Device.Gpu.IsGpu && calls > 10000 ? 2999 : 499;
            int turns = 0, interrupted = 0;
            using (Background.Collector())
                Background.OnThreads(Threads, thread =>
                {
                    for (int turn; (turn = Interlocked.Increment(ref turns)) <= calls;)
                    {
                        if (turn % period == 0)
                            Interlocked.Exchange(ref executors[turn % executorCount], new Gpu(Device.Options)).Dispose();
                        try
                        {
                            Calls.Make(Volatile.Read(ref executors[thread % executorCount]), turn);
                        }
                        catch (ObjectDisposedException)
                        {
                            Interlocked.Increment(ref interrupted);
                        }
                    }
                });
            Array.ForEach(executors, gpu => gpu.Dispose());
            Program.Note($"{interrupted} calls met a disposed executor");
            Check.True(interrupted <= Threads * (calls / period), "a live executor claimed to be disposed");
        }

        public static void OnASharedExecutor() => Race(1);

        public static void OnSeparateExecutors() => Race(Threads);

        // Mono stops threads for a collection by a signal, even inside the C library's own locks. A caller
        // that blocks signals and then waits for such a lock stops the whole process for good.
        public static void CollectionsEndWhileKernelsLoad()
        {
            if (Device.Gpu.IsGpu) throw new SkipException("it is for the CPU");
            if (Child.Role == null)
            {
                Child.Run("load", new[] { "CILGPU_CACHE_DIR=" + Environment.GetEnvironmentVariable("CILGPU_CACHE_DIR") });
                return;
            }
            using (new Background(() => GC.Collect(0)))
                Background.OnThreads(2 * Threads, thread =>
                {
                    var cell = new int[1];
                    for (int turn = 1; turn <= Effort.Of(1000, quick: 60); turn++)
                    {
                        using (var gpu = new Gpu(Device.Options)) gpu.For(0, 1, i => cell[i]++);
                        Check.Equal(turn, cell[0]);
                    }
                });
        }

        // Neighbouring bytes, and the rows of one array, belong to different threads.
        public static void LoopsOverInterleavedPartsLoseNoWrite()
        {
            const int Parts = 3, Rounds = 30;
            foreach (int length in new[] { 100, 50000 })
            {
                var bytes = new byte[Parts * length];
                int[][] rows = Fill(Parts * 50, k => new int[1]);
                Background.OnThreads(Parts, part =>
                {
                    using (var gpu = new Gpu(Device.Options))
                        for (int round = 0; round < Rounds; round++)
                        {
                            gpu.For(0, length, i => bytes[Parts * i + part]++);
                            gpu.For(0, 50, i => rows[Parts * i + part][0]++);
                        }
                });
                Check.Equal(Fill(bytes.Length, k => (byte)Rounds), bytes);
                Check.Equal(Fill(rows.Length, k => new[] { Rounds }), rows);
            }
        }
    }
}
