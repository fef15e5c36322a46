using System;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Runs a kernel once for each index, in any order.</summary>
        public void For<TKernel>(int fromInclusive, int toExclusive, TKernel kernel) where TKernel : struct, IGpuForKernel =>
            StructLoop<TKernel>.Run(executor, fromInclusive, toExclusive, kernel);

        /// <summary>Runs a kernel on each element of an array, in place.</summary>
        public void ForEach<T, TKernel>(T[] data, TKernel kernel) where T : struct where TKernel : struct, IGpuForEachKernel<T>
        {
            Require.NotNull(data, nameof(data));
            For(0, data.Length, new EachOfArray<T, TKernel> { data = data, kernel = kernel });
        }

        /// <summary>Runs a kernel on each element of a buffer, and downloads nothing.</summary>
        public void ForEach<T, TKernel>(GpuBuffer<T> buffer, TKernel kernel) where T : struct where TKernel : struct, IGpuForEachKernel<T>
        {
            GpuView<T> view = ViewOf(buffer);
            For(0, buffer.Length, new EachOfBuffer<T, TKernel> { buffer = view, kernel = kernel });
        }

        /// <summary>Runs <c>body(x, y)</c> for each point of a grid. Neighbouring iterations differ in x.</summary>
        public void For2D(int width, int height, Action<int, int> body)
        {
            Require.NotNull(body, nameof(body));
            long count = (long)Math.Max(width, 0) * Math.Max(height, 0);
            var plane = new Plane { width = width, body = body };
            if (count <= int.MaxValue)
                For(0, (int)count, plane);
            else
                For(0L, count, new Action<long>(plane.ExecuteLong));
        }

        /// <summary>Runs <c>body(x, y, z)</c> for each point of a volume. Neighbouring iterations differ in x.</summary>
        public void For3D(int width, int height, int depth, Action<int, int, int> body)
        {
            Require.NotNull(body, nameof(body));
            long rows = (long)Math.Max(height, 0) * Math.Max(depth, 0);
            if (width > 0 && rows > long.MaxValue / width)
                throw new ArgumentOutOfRangeException(nameof(depth), depth, "A loop has at most Int64.MaxValue iterations.");
            long count = rows * Math.Max(width, 0);
            var volume = new Volume { width = width, height = height, body = body };
            if (count <= int.MaxValue)
                For(0, (int)count, volume);
            else
                For(0L, count, new Action<long>(volume.ExecuteLong));
        }

        // Faults and refusals quote these fields, so they are named as the parameters above.
        private struct EachOfArray<T, TKernel> : IGpuForKernel where T : struct where TKernel : struct, IGpuForEachKernel<T>
        {
            public T[] data;
            public TKernel kernel;

            public void Execute(int index) => kernel.Execute(index, ref data[index]);
        }

        private struct EachOfBuffer<T, TKernel> : IGpuForKernel where T : struct where TKernel : struct, IGpuForEachKernel<T>
        {
            public GpuView<T> buffer;
            public TKernel kernel;

            public void Execute(int index) => kernel.Execute(index, ref buffer[index]);
        }

        private struct Plane : IGpuForKernel, IHasCoordinates
        {
            public int width;
            public Action<int, int> body;

            public void Execute(int index) => body(index % width, index / width);

            public void ExecuteLong(long index) => body((int)(index % width), (int)(index / width));

            public string Locate(long index) => $"x {index % width}, y {index / width}";
        }

        private struct Volume : IGpuForKernel, IHasCoordinates
        {
            public int width, height;
            public Action<int, int, int> body;

            public void Execute(int index) => body(index % width, index / width % height, index / width / height);

            public void ExecuteLong(long index) => body((int)(index % width), (int)(index / width % height), (int)(index / width / height));

            public string Locate(long index) => $"x {index % width}, y {index / width % height}, z {index / width / height}";
        }
    }
}
