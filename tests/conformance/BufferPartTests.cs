// Fill, copies between buffers, and slices.
using System;
using System.Linq;
using ParallelGpu;

namespace Conformance
{
    static class BufferPartTests
    {
        const int N = 1000;

        static int[] Counting => Inputs.Fill(N, i => i);

        public static void FillSetsAllOrAPart()
        {
            using (var buffer = Device.Gpu.Allocate<(byte, double)>(N))
            {
                buffer.Fill((1, -0.0));
                buffer.Fill((2, 0.5), 3, N - 10);
                buffer.Fill((3, 0), N, 0);
                Check.Equal(Inputs.Fill(N, i => i >= 3 && i < N - 7 ? ((byte)2, 0.5) : ((byte)1, -0.0)), buffer.ToArray());
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.Fill((0, 0), -1, 1), "offset");
                Check.Throws<ArgumentOutOfRangeException>(() => buffer.Fill((0, 0), 1, N), "count");
                buffer.Dispose();
                Check.Throws<ObjectDisposedException>(() => buffer.Fill((0, 0)));
            }
        }

        public static void ACopyWithinABufferMayOverlap()
        {
            foreach (int[] move in new[] { new[] { 0, 1, N - 1 }, new[] { 7, 2, 900 }, new[] { 0, 500, 500 }, new[] { 5, 5, 10 }, new[] { N, 0, 0 } })
                using (GpuBuffer<int> buffer = Device.Gpu.Upload(Counting))
                {
                    int[] expected = Counting;
                    Array.Copy(expected, move[0], expected, move[1], move[2]);
                    buffer.CopyToBuffer(move[0], buffer, move[1], move[2]);
                    Check.Equal(expected, buffer.ToArray());
                }
        }

        public static void ACopyReachesAnyExecutor()
        {
            using (var other = new Gpu(new GpuOptions { Backend = GpuBackend.Managed }))
            using (GpuBuffer<int> source = Device.Gpu.Upload(Counting), near = Device.Gpu.Allocate<int>(N), far = other.Allocate<int>(N + 1))
            {
                source.CopyToBuffer(near);
                Check.Equal(0L, Device.Gpu.LastRun.UploadedBytes + Device.Gpu.LastRun.DownloadedBytes);
                far.Fill(-1);
                near.CopyToBuffer(1, far, 2, N - 1);
                Check.Equal(new[] { -1, -1 }.Concat(Counting.Skip(1)).ToArray(), far.ToArray());
                Check.Throws<ArgumentException>(() => source.CopyToBuffer(far), "destination");
                Check.Throws<ArgumentNullException>(() => source.CopyToBuffer(null), "destination");
                Check.Throws<ArgumentOutOfRangeException>(() => source.CopyToBuffer(1, near, 0, N), "count");
                near.Dispose();
                Check.Throws<ObjectDisposedException>(() => source.CopyToBuffer(0, near, 0, 0));
            }
        }

        public static void UploadTakesASpan()
        {
            using (GpuBuffer<int> part = Device.Gpu.Upload(new Span<int>(Counting, 5, 3)), none = Device.Gpu.Upload(default(ReadOnlySpan<int>)))
                Check.Equal(new[] { 5, 6, 7 }, part.ToArray().Concat(none.ToArray()).ToArray());
        }

        static int Last(ReadOnlySpan<int> span) => span[span.Length - 1];

        public static void SlicesAreTakenOnTheHostOrInALoop()
        {
            using (GpuBuffer<int> buffer = Device.Gpu.Upload(Counting))
            {
                GpuView<int> view = buffer.View;
                GpuSlice<int> upper = view.Slice(400).Slice(100), lower = view.Slice(0, 500);
                Device.For(0, upper.Length, i => upper[i] -= lower[i]);
                Check.True(Device.Gpu.LastRun.GuardHeld, Device.Gpu.LastRun.GuardReason);
                Check.Equal(Inputs.Fill(N, i => Math.Min(i, 500)), buffer.ToArray());

                var ends = new int[10];
                Device.For(0, 10, row => ends[row] = Last(view.Slice(10 * row, 10)));
                Check.Equal(Inputs.Fill(10, row => 10 * row + 9), ends);

                Check.Throws<IndexOutOfRangeException>(() => Device.For(0, 501, i => lower[i] = 0));
                Check.Throws<ArgumentOutOfRangeException>(() => Device.For(0, 2, i => ends[i] = view.Slice(i, N).Length), "length");
                Check.Throws<ArgumentOutOfRangeException>(() => view.Slice(N + 1), "start");
                Check.Throws<NotSupportedException>(() => lower[0] = 1);
            }
        }
    }
}
