using System;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Gives the values that a kernel adds over a range, in no particular order.</summary>
        /// <exception cref="InvalidOperationException">There are more than <paramref name="capacity"/>.</exception>
        public T[] Collect<T, TKernel>(int fromInclusive, int toExclusive, int capacity, TKernel kernel)
            where T : struct where TKernel : struct, IGpuCollectKernel<T>
        {
            Require.NotNegative(capacity, nameof(capacity));
            executor.RequireOpen();
            int count = Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive));
            if (count == 0)
                return new T[0];
            using (var list = new AppendList<T>(executor, capacity, count))
            {
                For(fromInclusive, toExclusive, new Collector<T, TKernel> { output = list.View, kernel = kernel, first = fromInclusive, shift = list.Shift });
                return list.ToArray();
            }
        }

        // Faults and refusals quote these fields, so they are named as the user's parameters.
        private struct Collector<T, TKernel> : IGpuForKernel where T : struct where TKernel : struct, IGpuCollectKernel<T>
        {
            public GpuAppendView<T> output;
            public TKernel kernel;
            public int first, shift;

            public void Execute(int index) => kernel.Execute(index, output.ForShard((index - first) >> shift));
        }
    }
}
