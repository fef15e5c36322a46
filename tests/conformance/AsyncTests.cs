// Asynchronous loops and copies.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class AsyncTests
    {
        // No device gets through this, so only a cancellation ends the loop.
        const long Endless = 1L << 60;

        static Gpu Gpu => Device.Gpu;

        sealed class Reports : IProgress<long>
        {
            public readonly List<long> Values = new List<long>();
            public readonly ManualResetEventSlim Started = new ManualResetEventSlim();

            public void Report(long value)
            {
                Values.Add(value);
                Started.Set();
            }
        }

        static void Await(Task task) => task.GetAwaiter().GetResult();

        /// <summary>Does <paramref name="meanwhile"/> once the loop is under way, and then cancels it.</summary>
        static void During(Gpu gpu, Action<long> body, Action meanwhile)
        {
            var reports = new Reports();
            using (var source = new CancellationTokenSource())
            {
                Task loop = gpu.ForAsync(0, Endless, body, reports, source.Token);
                try
                {
                    while (!reports.Started.Wait(10))
                        if (loop.IsCompleted) Await(loop);
                    meanwhile();
                }
                finally
                {
                    source.Cancel();
                }
                var error = Check.Thrown(() => Await(loop)) as OperationCanceledException;
                Check.True(loop.IsCanceled && error?.CancellationToken == source.Token, "the task is " + loop.Status);
            }
        }

        public static void ManyLoopsAtOnce()
        {
            int[][] outputs = Fill(8, k => new int[N]);
            Await(Task.WhenAll(outputs.Select((output, k) => Gpu.ForAsync(0, N, i => output[i] = i * k))));
            Check.Equal(Fill(8, k => Fill(N, i => i * k)), outputs);
        }

        public static void ProgressRisesToTheCount()
        {
            var reports = new Reports();
            var output = new int[300007];
            Await(Gpu.ForAsync(7, output.Length, i => output[i] += i, reports));
            Check.True(output.SequenceEqual(Fill(output.Length, i => i < 7 ? 0 : i)), "some iteration did not run once");
            Check.Equal(reports.Values.Distinct().OrderBy(done => done).ToList(), reports.Values);
            Check.Equal(300000L, reports.Values.Last());
        }

        public static void CancellationChangesNoCollection()
        {
            var counts = new int[1 << 16];
            During(Gpu, i => GpuAtomic.Add(ref counts[i & 0xFFFF], 1), () => { });
            Check.True(counts.All(count => count == 0), "the array has changed");
        }

        public static void CancellationKeepsWritesToBuffers()
        {
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(1))
            {
                GpuView<int> view = buffer.View;
                Task queued = null;
                During(Gpu, i => { if (i == 0) view[0] = 5; }, () =>
                {
                    using (var source = new CancellationTokenSource())
                    {
                        queued = buffer.CopyFromAsync(new[] { 9 }, source.Token);
                        source.Cancel();
                        Check.True(Check.Thrown(() => Await(queued)) is OperationCanceledException, "the waiting copy was not cancelled");
                    }
                });
                Check.Equal(new[] { 5 }, buffer.ToArrayAsync().Result);
            }
        }

        public static void CancelledBeforeItStarts()
        {
            var data = new int[1];
            Task loop = Gpu.ForAsync(0, 1, i => data[i] = 1, new CancellationToken(true));
            Check.True(loop.IsCanceled && data[0] == 0, "it ran");
        }

        public static void IndependentCallsOverlap()
        {
            int[] busy = new int[1], other = new int[N];
            During(Gpu, i => { if (i == 0) busy[0] = 1; }, () =>
            {
                Await(Gpu.ForAsync(0, N, i => other[i] = i));
                Gpu.For(0, N, i => other[i] *= 2);
                using (GpuBuffer<int> buffer = Gpu.Upload(other))
                    Check.Equal(Fill(N, i => 2 * i), buffer.ToArrayAsync().Result);
            });
        }

        public static void BuffersDoNotWaitForHostLoops()
        {
            int[] busy = new int[1], fourth = new int[1];
            Action<long> spin = i => { if (i < 0) busy[0] = 1; };
            Task waiting = null;
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(1))
            {
                GpuView<int> view = buffer.View;
                During(Gpu, spin, () => During(Gpu, spin, () => During(Gpu, spin, () =>
                {
                    waiting = Gpu.ForAsync(0, 1, i => fourth[i] = 4);
                    Task loop = Gpu.ForAsync(0, 1, i => view[i] = 5);
                    Check.Equal(new[] { 5 }, buffer.ToArrayAsync().Result);
                    Await(loop);
                })));
            }
            Await(waiting);
            Check.Equal(4, fourth[0]);
        }

        public static void CallsOnBuffersKeepTheirOrder()
        {
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(N))
            {
                GpuView<int> view = buffer.View;
                var tasks = new List<Task> { buffer.CopyFromAsync(Fill(N, i => i)) };
                foreach (int digit in new[] { 1, 2, 3, 4, 5 })
                    tasks.Add(Gpu.ForAsync(0, N, i => view[i] = 10 * view[i] + digit));
                Check.Equal(Fill(N, i => 100000 * i + 12345), buffer.ToArrayAsync().Result);
                Await(Task.WhenAll(tasks));
            }
        }

        public static void LateFaultChangesNothing()
        {
            var data = new int[200000];
            Task loop = Gpu.ForAsync(0, data.Length + 1, i => data[i] = 1, new Reports());
            Check.Throws<IndexOutOfRangeException>(() => Await(loop));
            Check.True(data.All(value => value == 0), "the array has changed");
            Check.Throws<NotSupportedException>(() => Await(Gpu.ForAsync(0, 1, i => Console.WriteLine())));
            Check.Throws<ArgumentNullException>(() => Gpu.ForAsync(0, 1, null), "body");
        }

        public static void DisposalWhileALoopRuns()
        {
            var gpu = new Gpu(Device.Options);
            var busy = new int[1];
            During(gpu, i => { if (i == 0) busy[0] = 1; }, gpu.Dispose);
            Check.Throws<ObjectDisposedException>(() => gpu.ForAsync(0, 1, i => busy[i] = 1));
        }

        public static void ManagedLoopsCancelToo()
        {
            var busy = new int[1];
            using (var gpu = new Gpu(new GpuOptions { Backend = GpuBackend.Managed }))
                During(gpu, i => busy[0] = 1, () => { });
            Check.Equal(1, busy[0]);
        }
    }
}
