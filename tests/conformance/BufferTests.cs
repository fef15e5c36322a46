// Memory that stays on the device, and the views of it.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class BufferTests
    {
        static Gpu Gpu => Device.Gpu;

        public static void StartsAsZerosEvenWhereMemoryIsReused()
        {
            Gpu.Upload(Ints(1)).Dispose();
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(N)) Check.Equal(new int[N], buffer.ToArray());
        }

        public static void UploadKeepsNoLink()
        {
            int[] data = Ints(1);
            using (GpuBuffer<int> buffer = Gpu.Upload(data))
            {
                Array.Clear(data, 0, N);
                Check.Equal(Ints(1), buffer.ToArray());
                Check.Equal(N, buffer.DeviceView.Length);
            }
        }

        public static void KeepsItsValuesBetweenLoops()
        {
            int[] output = new int[N], input = Ints(2);
            using (GpuBuffer<int> buffer = Gpu.Upload(input))
            {
                GpuView<int> view = buffer.DeviceView, alias = buffer.View;
                for (int pass = 0; pass < 3; pass++) Gpu.For(0, N, i => { view[i] += i; alias[i] += 1; });
                Gpu.For(0, N, i => output[i] = view[view.Length - 1 - i]);
            }
            Check.Equal(Fill(N, i => input[N - 1 - i] + 3 * (N - i)), output);
        }

        static void Turn(Span<int> row)
        {
            int first = row[0];
            row.Slice(1).CopyTo(row);
            row[row.Length - 1] = first;
        }

        static int CountOf(ReadOnlySpan<int> values) => values.Length;

        public static void ViewsAreSpansInALoop()
        {
            const int Width = 5;
            int[] expected = Ints(3), lengths = new int[N / Width];
            using (GpuBuffer<int> buffer = Gpu.Upload(expected))
            {
                GpuView<int> view = buffer.View;
                Gpu.For(0, N / Width, row =>
                {
                    Span<int> all = view;
                    Turn(all.Slice(row * Width, Width));
                    lengths[row] = CountOf(view);
                });
                for (int row = 0; row < N / Width; row++) Turn(new Span<int>(expected, row * Width, Width));
                Check.Equal(expected, buffer.ToArray());
                Check.Equal(Fill(N / Width, row => N), lengths);
                Check.Throws<ArgumentOutOfRangeException>(() => Gpu.For(0, 1, i => Turn(view.AsSpan().Slice(N - i, Width))));
                Check.Throws<NotSupportedException>(() => view.AsSpan());
            }
        }

        struct Measure : IGpuForKernel
        {
            public GpuView<int> Unset;
            public int[] Lengths;

            public void Execute(int index)
            {
                Span<int> all = Unset;
                Lengths[index] = all.Length > 0 ? all[0] : -1;
            }
        }

        public static void ADefaultViewInAKernelIsAnEmptySpan()
        {
            var lengths = new int[2];
            Gpu.For(0, 2, new Measure { Unset = default(GpuView<int>), Lengths = lengths });
            Check.Equal(new[] { -1, -1 }, lengths);
        }

        struct Awkward
        {
            public bool Flag;
            public char Letter;
            public double? Maybe;
        }

        public static void HoldsPrivateTypesWithBoolCharAndNullable()
        {
            Func<int, Awkward> make = i => new Awkward { Flag = i % 2 == 0, Letter = (char)(1000 + i), Maybe = i % 3 == 0 ? (double?)null : i };
            using (GpuBuffer<Awkward> buffer = Gpu.Allocate<Awkward>(N))
            {
                GpuView<Awkward> view = buffer.DeviceView;
                Gpu.For(0, N, i => view[i] = make(i));
                Check.Equal(Fill(N, make), buffer.ToArray());
            }
        }

        public static void MayBeEmpty()
        {
            var lengths = new[] { -1 };
            using (GpuBuffer<float> buffer = Gpu.Upload(new float[0]))
            {
                GpuView<float> view = buffer.DeviceView;
                Gpu.For(0, 1, i => lengths[i] = view.Length);
                Check.Equal(0, lengths[0] + buffer.ToArray().Length);
                Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, 1, i => view[i] = 1));
            }
        }

        public static void RejectsBadArguments()
        {
            Check.Throws<ArgumentOutOfRangeException>(() => Gpu.Allocate<int>(-1), "length");
            Check.Throws<ArgumentNullException>(() => Gpu.Upload<int>(null), "data");
            Check.Throws<NotSupportedException>(() => Gpu.Allocate<ArraySegment<int>>(1));
        }

        public static void CopiesParts()
        {
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(6))
            {
                buffer.CopyFrom(new[] { 1, 2, 3, 4, 5, 6 });
                buffer.CopyFrom(4, new[] { 50, 60 });
                buffer.CopyFrom(1, new[] { 0, 0, 20, 0 }, 2, 1);
                buffer.CopyFrom(0, new ReadOnlySpan<int>(new[] { 0, 10 }, 1, 1));
                buffer.CopyFrom(6, new int[3], 3, 0);
                int[] all = new int[6], tail = new int[2], middle = new int[4], spanned = new int[3];
                buffer.CopyTo(all);
                buffer.CopyTo(4, tail);
                buffer.CopyTo(2, middle, 1, 2);
                buffer.CopyTo(1, new Span<int>(spanned, 1, 2));
                buffer.CopyTo(6, new int[0]);
                Check.Equal(new[] { new[] { 10, 20, 3, 4, 50, 60 }, new[] { 50, 60 }, new[] { 0, 3, 4, 0 }, new[] { 0, 20, 3 } },
                    new[] { all, tail, middle, spanned });
            }
        }

        public static void RejectsCopiesThatDoNotFit()
        {
            var two = new int[2];
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(4))
            {
                Check.Throws<ArgumentNullException>(() => buffer.CopyFrom(null), "source");
                Check.Throws<ArgumentNullException>(() => buffer.CopyFrom(0, (int[])null), "source");
                Check.Throws<ArgumentNullException>(() => buffer.CopyTo(0, null, 0, 0), "destination");
                Check.Throws<ArgumentException>(() => buffer.CopyFrom(two));
                Check.Throws<ArgumentException>(() => buffer.CopyTo(two));
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyFrom(3, two), "destinationOffset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyFrom(0, new int[5]), "destinationOffset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyTo(-1, two), "sourceOffset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyFrom(5, two, 3, -1), "destinationOffset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyFrom(0, two, 3, -1), "sourceOffset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyFrom(0, two, 1, 2), "count");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyTo(5, two, 3, -1), "sourceOffset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyTo(0, two, 3, -1), "destinationOffset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.CopyTo(3, two, 0, int.MaxValue), "count");
            }
        }

        public static void AFaultKeepsHostDataAndTheBufferUsable()
        {
            var host = new int[N];
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(N))
            {
                GpuView<int> view = buffer.DeviceView;
                Check.Mentions(Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, N, i => { host[i] = 1; view[i + 1] = 1; })), N);
                Check.Equal(new int[N], host);
                Check.Equal(0, buffer.ToArray()[0]);
            }
        }

        public static void AFaultKeepsWhatItsIterationWroteToABuffer()
        {
            const int Rows = 256, Failing = 70, Rounds = 37;
            int width = 100;
            int[] ends = Fill(Rows, i => i == Failing ? Rounds : -1);
            using (GpuBuffer<float> buffer = Gpu.Allocate<float>(Rows * width))
            {
                GpuView<float> view = buffer.DeviceView;
                Check.Throws<InvalidOperationException>(() => Gpu.For(0, Rows, i =>
                {
                    float total = 0;
                    for (int k = 0, end = ends[i]; k < width; k++)
                    {
                        if (k == end) throw new InvalidOperationException("the end");
                        view[i * width + k] = total += 0.5f;
                    }
                }));
                Check.Equal(Fill(width, k => k < Rounds ? (k + 1) * 0.5f : 0),
                    new ArraySegment<float>(buffer.ToArray(), Failing * width, width).ToArray());
            }
        }

        public static void ViewsExpireWithTheirBuffer()
        {
            var host = new int[N];
            GpuBuffer<int> buffer = Gpu.Allocate<int>(N);
            GpuView<int> view = buffer.DeviceView;
            Action<int> body = i => { view[i] += 1; host[i] = view[i]; };
            Gpu.For(0, N, body);
            buffer.Dispose();
            buffer.Dispose();
            using (GpuBuffer<int> successor = Gpu.Allocate<int>(N))
            {
                Check.Throws<ObjectDisposedException>(() => Gpu.For(0, N, body));
                Check.Equal(new int[N], successor.ToArray());
            }
            view = default(GpuView<int>);
            Check.Throws<ObjectDisposedException>(() => Gpu.For(0, N, body));
            Check.Equal(Fill(N, i => 1), host);
            Check.Equal(N, buffer.Length);
            Check.Throws<ObjectDisposedException>(() => buffer.ToArray());
            Check.Throws<ObjectDisposedException>(() => buffer.CopyFrom(host));
            Check.Throws<ObjectDisposedException>(() => view = buffer.DeviceView);
        }

        // Its finaliser runs among those of all that it holds.
        sealed class Owner
        {
            public GpuBuffer<int>[] Buffers = { };
            public Action<Exception> Report;

            ~Owner()
            {
                try
                {
                    foreach (GpuBuffer<int> buffer in Buffers) buffer.Dispose();
                }
                catch (Exception error)
                {
                    Report(error);
                }
            }
        }

        public static void AFinaliserMayDisposeBuffers()
        {
            Exception failure = null;
            Background.OnThreads(1, thread =>
            {
                // Finalisers run in an order that depends on their objects' ages.
                var owners = Fill(8, k => new Owner { Report = error => failure = error });
                Gpu[] gpus = Fill(8, k => new Gpu(Device.Options));
                for (int k = 0; k < owners.Length; k++)
                {
                    if (k % 2 == 1) owners[k] = new Owner { Report = owners[k].Report };
                    owners[k].Buffers = Fill(3, number => gpus[k].Allocate<int>(1));
                    if (k < 4) GC.Collect();
                }
            });
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Check.True(failure == null, failure?.ToString());
        }

        public static void BelongsToOneExecutor()
        {
            var other = new Gpu(Device.Options);
            GpuBuffer<int> buffer = other.Allocate<int>(N);
            GpuView<int> view = buffer.DeviceView;
            Check.Throws<ArgumentException>(() => Gpu.For(0, N, i => view[i] = 1));
            Check.Throws<ArgumentException>(() => Gpu.Reduce(buffer, new Int32Sum()), "buffer");
            other.Dispose();
            Check.Throws<ObjectDisposedException>(() => buffer.ToArray());
            Check.Throws<ObjectDisposedException>(() => other.Allocate<int>(1));
            buffer.Dispose();
        }

        public static void ViewsAreExemptFromTheTOfFor()
        {
            var output = new int[N];
            using (GpuBuffer<double> buffer = Gpu.Upload(Fill(N, i => i + 0.5)))
            {
                GpuView<double> view = buffer.DeviceView;
                Gpu.For<int>(0, N, i => output[i] = (int)view[i]);
            }
            Check.Equal(Fill(N, i => i), output);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static GpuView<int> ViewOfAForgottenBuffer() => Gpu.Upload(Ints(3)).DeviceView;

        public static void AViewKeepsAForgottenBufferAlive()
        {
            GpuView<int> view = ViewOfAForgottenBuffer();
            for (int k = 0; k < 3; k++)
            {
                GC.Collect();
                Gpu.Upload(Ints(4));
            }
            var output = new int[N];
            Gpu.For(0, N, i => output[i] = view[i]);
            Check.Equal(Ints(3), output);
        }

        // Device memory counts towards the process's only where the device is the CPU.
        public static void ForgottenBuffersAreReclaimed()
        {
            const int Megabyte = 1 << 20, Count = 40;
            var data = new byte[32 * Megabyte];
            using (var gpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            {
                long before = Process.GetCurrentProcess().WorkingSet64;
                for (int k = 0; k < Count; k++) gpu.Upload(data);
                long grown = Process.GetCurrentProcess().WorkingSet64 - before;
                Check.True(grown < Count / 2L * data.Length, $"the process grew by {grown / Megabyte} MiB");
            }
        }

#pragma warning disable 169, 649
        unsafe struct Huge
        {
            fixed byte bytes[1 << 15];
        }
#pragma warning restore 169, 649

        public static void RunningOutOfMemoryLeavesTheExecutorUsable()
        {
            Check.Throws<OutOfMemoryException>(() => Gpu.Allocate<Huge>(int.MaxValue));
            KeepsItsValuesBetweenLoops();
        }
    }
}
