using System;

namespace ParallelGpu
{
    // Each of these is a lambda like any other. An iteration works on its own copy of a kernel struct,
    // so Execute may change its fields.
    public sealed partial class Gpu
    {
        /// <summary>Runs a kernel once for each index, in any order.</summary>
        public void For<TKernel>(int fromInclusive, int toExclusive, TKernel kernel) where TKernel : struct, IGpuForKernel
        {
            For(fromInclusive, toExclusive, (int index) =>
            {
                TKernel own = kernel;
                own.Execute(index);
            });
        }

        /// <summary>Runs a kernel on each element of an array, in place.</summary>
        public void ForEach<T, TKernel>(T[] data, TKernel kernel) where T : struct where TKernel : struct, IGpuForEachKernel<T>
        {
            Require.NotNull(data, nameof(data));
            For(0, data.Length, (int index) =>
            {
                TKernel own = kernel;
                own.Execute(index, ref data[index]);
            });
        }

        /// <summary>Runs a kernel on each element of a buffer, and downloads nothing.</summary>
        public void ForEach<T, TKernel>(GpuBuffer<T> buffer, TKernel kernel) where T : struct where TKernel : struct, IGpuForEachKernel<T>
        {
            GpuView<T> view = ViewOf(buffer);
            For(0, buffer.Length, (int index) =>
            {
                TKernel own = kernel;
                own.Execute(index, ref view[index]);
            });
        }

        /// <summary>Gives the values that a kernel adds over a range, in no particular order.</summary>
        /// <exception cref="InvalidOperationException">There are more than <paramref name="capacity"/>.</exception>
        public T[] Collect<T, TKernel>(int fromInclusive, int toExclusive, int capacity, TKernel kernel)
            where T : struct where TKernel : struct, IGpuCollectKernel<T>
        {
            Require.NotNegative(capacity, nameof(capacity));
            executor.RequireOpen();
            if (Require.Steps(fromInclusive, toExclusive, nameof(toExclusive)) == 0)
                return new T[0];
            using (GpuAppendBuffer<T> values = CreateAppendBuffer<T>(capacity))
            {
                GpuAppendView<T> output = values.View;
                For(fromInclusive, toExclusive, (int index) =>
                {
                    TKernel own = kernel;
                    own.Execute(index, output);
                });
                return values.ToArray();
            }
        }

        /// <summary>Runs <c>body(x, y)</c> for each point of a grid. Neighbouring iterations differ in x.</summary>
        public void For2D(int width, int height, Action<int, int> body)
        {
            Require.NotNull(body, nameof(body));
            long count = (long)Math.Max(width, 0) * Math.Max(height, 0);
            if (count <= int.MaxValue)
                For(0, (int)count, (int index) => body(index % width, index / width));
            else
                For(0L, count, (long index) => body((int)(index % width), (int)(index / width)));
        }

        /// <summary>Runs <c>body(x, y, z)</c> for each point of a volume. Neighbouring iterations differ in x.</summary>
        public void For3D(int width, int height, int depth, Action<int, int, int> body)
        {
            Require.NotNull(body, nameof(body));
            long rows = (long)Math.Max(height, 0) * Math.Max(depth, 0);
            if (width > 0 && rows > long.MaxValue / width)
                throw new ArgumentOutOfRangeException(nameof(depth), depth, "A loop has at most Int64.MaxValue steps.");
            long count = rows * Math.Max(width, 0);
            if (count <= int.MaxValue)
                For(0, (int)count, (int index) => body(index % width, index / width % height, index / width / height));
            else
                For(0L, count, (long index) => body((int)(index % width), (int)(index / width % height), (int)(index / width / height)));
        }
    }
}
