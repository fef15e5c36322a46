// A process may end, by Environment.Exit or by returning from Main, while its other threads use the engine.
using System;
using System.Runtime.CompilerServices;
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

        // PoCL would otherwise find the kernels in its own cache.
        static void WhileCompiling(Action end, [CallerMemberName] string test = null)
        {
            if (Child.Role == null)
            {
                for (int run = 0; run < Effort.Of(250, quick: 1); run++) Child.Run(run.ToString(), new[] { "POCL_KERNEL_CACHE=0" }, test);
                return;
            }
            SlowTheExit();
            Repeat(Compile);
            Repeat(Compile);
            // By the processor's time, which a busy machine does not stretch.
            double until = Effort.ProcessorSeconds + (0.35 + int.Parse(Child.Role) * 0.137) % 0.6;
            while (Effort.ProcessorSeconds < until) Thread.Sleep(5);
            end();
        }

        public static void DuringCompilationByExit()
        {
            // Threads that only call getpid are enough to show it.
            if (Host.IsMono) throw new SkipException("Mono's own Exit may abort while another thread enters a native call");
            WhileCompiling(() => Environment.Exit(0));
        }

        public static void DuringCompilationByReturn() => WhileCompiling(() => { });

        public static void DuringALoopOfHours()
        {
            if (Host.IsMono) throw new SkipException("Mono waits for every native call before it exits");
            if (Child.Role == null)
            {
                foreach (string role in new[] { "exit", "return" }) Child.Run(role, new string[0]);
                return;
            }
            Device.Gpu.Dispose(); // later, it might wait for the device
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
            if (Child.Role == "exit") Environment.Exit(0);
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
