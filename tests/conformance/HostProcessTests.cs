// The engine is a guest in its host's process: other threads, the collector and signal handlers keep working.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class HostProcessTests
    {

        public static void ThreadsShareAnExecutor() => Background.OnThreads(4, thread =>
        {
            for (int round = 0; round < 50; round++) Smoke.Test(Device.For, thread * 100 + round);
        });

        public static void ThreadsHaveTheirOwnExecutors() => Background.OnThreads(3, thread =>
        {
            using (var gpu = new Gpu(Device.Options))
                for (int round = 0; round < 20; round++) Smoke.Test(gpu.For, thread * 100 + round);
        });

        public static void DisposeRacesWithCalls()
        {
            var gpu = new Gpu(Device.Options);
            int calls = 0;
            Background.OnThreads(3, thread => Check.Throws<ObjectDisposedException>(() =>
            {
                while (true)
                {
                    Smoke.Test(gpu.For, thread);
                    if (Interlocked.Increment(ref calls) == 30) gpu.Dispose();
                }
            }));
        }

        // Fresh arrays are the ones that a collection moves. The first round compiles under the same pressure.
        public static void OtherThreadsAllocateAndCollect()
        {
            using (Background.Collector())
                for (int round = 0; round < 100; round++)
                    Oracle.Compare(Device.For, loop =>
                    {
                        int[] values = Ints((uint)round, 40);
                        int[][] rows = Fill(40, k => new int[1 + k % 3]);
                        loop(0, 40, i =>
                        {
                            for (int k = 0; k < 2000; k++) values[i] = values[i] * 3 + k;
                            rows[i][0] = values[i];
                        });
                        return new object[] { values, rows };
                    });
        }

        public static void CapturesAreNotKeptAlive() => Check.KeepsNothingAlive(() =>
        {
            var values = new int[N];
            Device.For(0, N, i => values[i] = i);
            Check.Throws<IndexOutOfRangeException>(() => Device.For(0, N + 1, i => values[i] = i));
            return values;
        });

        [MethodImpl(MethodImplOptions.NoInlining)]
        static int LengthOver(int[] array, int divisor) => array.Length / divisor;

        // The runtime finds both by signals, whose handlers OpenCL drivers like to replace.
        public static void TheHostStillCatchesItsOwnFaults()
        {
            using (var gpu = new Gpu(Device.Options))
            {
                Smoke.Test(gpu.For);
                Check.Throws<NullReferenceException>(() => LengthOver(null, 1));
                Check.Throws<DivideByZeroException>(() => LengthOver(new int[1], 0));
            }
            Check.Throws<NullReferenceException>(() => LengthOver(null, 1));
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static float Half(float value) => value * 0.5f;

        public static void TheCallersFloatingPointModeIsKept()
        {
            using (var gpu = new Gpu(new GpuOptions { Backend = Device.Gpu.Backend, FastMath = true })) Smoke.Test(gpu.For);
            Check.Equal(2, BitConverter.SingleToInt32Bits(Half(BitConverter.Int32BitsToSingle(4))));
        }
    }
}
