// A process may end, by Environment.Exit or by returning from Main, while its other threads use the engine.
using System;
using System.Runtime.InteropServices;
using System.Threading;
using ParallelGpu;

namespace Conformance
{
    static class ExitTests
    {
        const int Side = 64;

        [DllImport("libc.so.6")]
        static extern IntPtr dlsym(IntPtr library, string name);

        [DllImport("libc.so.6")]
        static extern int __cxa_atexit(IntPtr handler, IntPtr argument, IntPtr library);

        // Exit handlers run newest first. This one leaves other threads time to trip over what newer ones destroyed.
        static void SlowTheExit() => __cxa_atexit(dlsym(IntPtr.Zero, "usleep"), (IntPtr)200000, IntPtr.Zero);

        static void Repeat(Action<Gpu> work)
        {
            var started = new SemaphoreSlim(0);
            new Thread(() =>
            {
                while (true)
                    using (var gpu = new Gpu(Device.Options))
                    {
                        started.Release();
                        work(gpu);
                    }
            }) { IsBackground = true }.Start();
            started.Wait();
        }

        static void Compile(Gpu gpu)
        {
            float[] x = new float[Side * Side], y = new float[Side * Side];
            gpu.For(0, Side, i =>
            {
                for (int k = 0; k < Side; k++) y[i * Side + k] = (float)Math.Sin(x[i * Side + k]) + k;
            });
            gpu.For(0, Side * Side, i =>
            {
                float sum = 0;
                for (int k = 0; k < Side; k++) sum += x[i / Side * Side + k] * x[k * Side + i % Side];
                y[i] = sum;
            });
        }

        static void End(int turn)
        {
            if (turn % 2 == 0) Environment.Exit(0);
        }

        // PoCL would otherwise find the kernels in its own cache.
        public static void DuringCompilation()
        {
            if (Child.Role == null)
            {
                for (int run = 0; run < Effort.Of(500, quick: 2); run++) Child.Run(run.ToString(), new[] { "POCL_KERNEL_CACHE=0" });
                return;
            }
            int turn = int.Parse(Child.Role);
            SlowTheExit();
            Repeat(Compile);
            Repeat(Compile);
            // By the processor's time, which a busy machine does not stretch.
            for (double end = Effort.ProcessorSeconds + (0.25 + turn * 0.137) % 0.6; Effort.ProcessorSeconds < end;) Thread.Sleep(5);
            End(turn);
        }

        public static void DuringALoopOfHours()
        {
            if (Type.GetType("Mono.Runtime") != null) throw new SkipException("Mono waits for every native call before it exits");
            if (Child.Role == null)
            {
                for (int run = 0; run < 2; run++) Child.Run(run.ToString(), new string[0]);
                return;
            }
            var running = new SemaphoreSlim(0);
            Repeat(gpu =>
            {
                var states = new ulong[1024];
                for (long steps = 1; ; steps = 1L << 40)
                {
                    gpu.For(0, states.Length, i =>
                    {
                        for (long step = 0; step < steps; step++) states[i] = (states[i] ^ states[i] >> 7) * 5 + 1;
                    });
                    running.Release();
                }
            });
            running.Wait();
            Thread.Sleep(100);
            End(int.Parse(Child.Role));
        }

        public static void HandlersMayStillRunLoops()
        {
            if (Child.Role == null)
            {
                Check.True(Child.Run("handler", new string[0]).Contains("ran on both"), "the handler did not finish");
                return;
            }
            AppDomain.CurrentDomain.ProcessExit += (sender, arguments) =>
            {
                Smoke.Test(Device.For);
                var other = new Thread(() => Smoke.Test(Device.For));
                other.Start();
                other.Join();
                Console.WriteLine("ran on both threads");
            };
            Environment.Exit(0);
        }
    }
}
