using System;

namespace ParallelGpu
{
    /// <summary>
    /// Reduces in passes, each of which leaves one partial result for an iteration. The grouping depends
    /// only on the count and the kind of device, so results repeat. Only the first pass reads the input.
    /// </summary>
    internal static class Reducer<T, TOperation> where T : struct where TOperation : struct, IGpuReduction<T>
    {
        private const int CpuFewestRuns = 64, CpuMostRuns = 1024, CpuHalfRun = 41, GpuRun = 32;
        private const int CpuSumLanes = 64, CpuSumTerms = 64, HostSumLimit = 256;
        private const int GpuSumLanes = 1024;

        // About as many as the threads that a large card holds.
        private const int SumPartials = 1 << 18;

        private static readonly bool isSum = default(TOperation) is ISum;

        public static T Run<TSource>(Executor executor, TSource source, int count, TOperation operation)
            where TSource : struct, ISource<T>
        {
            Element<T>.Require();
            executor.RequireOpen();
            if (count == 0)
                return operation.Identity;
            if (executor.Backend == GpuBackend.Cpu)
                return isSum && count >= CpuSumLanes ? Run(executor, new InterleavedPass<TSource>(source, operation, count), operation)
                    : Run(executor, new OrderedPass<TSource>(source, operation, count, HalfRunOnCpu(count)), operation);
            using (executor.BeginBatch())
                return !isSum ? Run(executor, new RunPass<TSource>(source, operation, count), operation)
                    : count <= SumPartials ? Run(executor, new MapPass<TSource>(source, count), operation)
                    : Run(executor, new WidePass<TSource>(source, operation, count), operation);
        }

        private static T Run<TPass>(Executor executor, TPass pass, TOperation operation) where TPass : struct, IPass
        {
            DeviceMemory partials = executor.Spares.Take<T>(pass.Iterations);
            try
            {
                StructLoop<Storing<TPass>>.Run(executor, 0, pass.Iterations, new Storing<TPass> { pass = pass, partials = new GpuView<T>(partials) });
                return FoldPartials(executor, partials, pass.Iterations, operation);
            }
            finally
            {
                executor.Spares.GiveBack(partials);
            }
        }

        private static T FoldPartials(Executor executor, DeviceMemory partials, int count, TOperation operation)
        {
            if (count == 1)
                return partials.ReadFirst<T>();
            var view = new GpuView<T>(partials);
            var source = new ViewStore<T>(view);
            if (executor.Backend != GpuBackend.Cpu)
                return isSum ? GroupSum<T, TOperation>.Run(executor, view, count) : Run(executor, source, count, operation);
            if (isSum)
                return count <= HostSumLimit ? AddOnHost(partials, count) : Run(executor, source, count, operation);
            return Run(executor, new OrderedPass<ViewStore<T>>(source, operation, count, count / 2), operation);
        }

        // Cheaper than another launch. Only for sums: a user's operation may read a view.
        private static unsafe T AddOnHost(DeviceMemory partials, int count)
        {
            byte* room = stackalloc byte[HostSumLimit * sizeof(long)];
            var values = new Span<T>(room, count);
            partials.Read(0, values);
            T total = values[0];
            for (int k = 1; k < count; k++)
                total = default(TOperation).Combine(total, values[k]);
            return total;
        }

        // A value may cost anything to compute, so even a short input is shared among cores and lanes.
        private static int HalfRunOnCpu(int count)
        {
            int half = Math.Max(Math.Min(count / (2 * CpuFewestRuns), CpuHalfRun), count / (2 * CpuMostRuns));
            // One more than an odd multiple of 8: whole vectors follow the first value, and lanes use different cache sets.
            return half < 9 ? half : ((half - 9) & ~15) + 9;
        }

        private static int DivideUp(int dividend, int divisor) => (dividend - 1) / divisor + 1;

        private interface IPass
        {
            int Iterations { get; }

            T Fold(int iteration);
        }

        private struct Storing<TPass> : IGpuForKernel where TPass : struct, IPass
        {
            public TPass pass;
            public GpuView<T> partials;

            public void Execute(int index) => partials.Store(index, pass.Fold(index));
        }

        /// <summary>
        /// An iteration folds the two halves of a run of values side by side, so that one need not wait for
        /// the other; without halves, a run is one value. The last iteration also takes what fills no run.
        /// </summary>
        private struct OrderedPass<TSource> : IPass where TSource : struct, ISource<T>
        {
            private TSource source;
            private TOperation operation;
            private readonly int count, half, runLength, lastRun, runsEnd;

            public OrderedPass(TSource source, TOperation operation, int count, int longestHalf)
            {
                this.source = source;
                this.operation = operation;
                this.count = count;
                half = Math.Min(longestHalf, count / 2);
                runLength = Math.Max(2 * half, 1);
                Iterations = count / runLength;
                lastRun = Iterations - 1;
                runsEnd = Iterations * runLength;
            }

            public int Iterations { get; }

            public T Fold(int iteration)
            {
                int first = iteration * runLength;
                T total = source.Read(first);
                if (half > 0)
                {
                    T later = source.Read(first + half);
                    for (int k = 1; k < half; k++)
                    {
                        total = operation.Combine(total, source.Read(first + k));
                        later = operation.Combine(later, source.Read(first + (half + k)));
                    }
                    total = operation.Combine(total, later);
                }
                if (iteration == lastRun)
                    for (int index = runsEnd; index < count; index++)
                        total = operation.Combine(total, source.Read(index));
                return total;
            }
        }

        /// <summary>
        /// The same for a GPU, which reads the runs through shared memory because one plain loop has all their
        /// loads. The last iteration also takes what fills no run.
        /// </summary>
        private struct RunPass<TSource> : IPass where TSource : struct, ISource<T>
        {
            private TSource source;
            private TOperation operation;
            private readonly int count, runLength, lastRun, runsEnd;

            public RunPass(TSource source, TOperation operation, int count)
            {
                this.source = source;
                this.operation = operation;
                this.count = count;
                runLength = Math.Min(GpuRun, count);
                Iterations = count / runLength;
                lastRun = Iterations - 1;
                runsEnd = Iterations * runLength;
            }

            public int Iterations { get; }

            public T Fold(int iteration)
            {
                T total = default(T);
                for (int k = 0; k < runLength; k++)
                {
                    T value = source.Read(iteration * runLength + k);
                    total = k == 0 ? value : operation.Combine(total, value);
                }
                if (iteration == lastRun)
                    for (int index = runsEnd; index < count; index++)
                        total = operation.Combine(total, source.Read(index));
                return total;
            }
        }

        /// <summary>A value may cost anything to compute, so each gets a thread while the card has them.</summary>
        private struct MapPass<TSource> : IPass where TSource : struct, ISource<T>
        {
            private TSource source;

            public MapPass(TSource source, int count)
            {
                this.source = source;
                Iterations = count;
            }

            public int Iterations { get; }

            public T Fold(int iteration) => source.Read(iteration);
        }

        /// <summary>The iterations of a block take its values in turn, so that neighbours read neighbours.</summary>
        private struct InterleavedPass<TSource> : IPass where TSource : struct, ISource<T>
        {
            private TSource source;
            private TOperation operation;
            private readonly int count, lanes, terms;

            public InterleavedPass(TSource source, TOperation operation, int count)
            {
                this.source = source;
                this.operation = operation;
                this.count = count;
                lanes = CpuSumLanes;
                terms = Math.Max(Math.Min(CpuSumTerms, DivideUp(count, lanes)), count / SumPartials);
                Iterations = DivideUp(count, lanes * terms) * lanes;
            }

            public int Iterations { get; }

            public T Fold(int iteration)
            {
                int first = iteration / lanes * lanes * terms + iteration % lanes;
                T total = default(T);
                for (int term = 0; term < terms; term++)
                {
                    int index = first + term * lanes;
                    if ((uint)index < (uint)count)
                        total = operation.Combine(total, source.Read(index));
                }
                return total;
            }
        }

        /// <summary>
        /// The same for a GPU, over groups of four values, which it reads with one load.
        /// The last iteration also takes what fills no group.
        /// </summary>
        private struct WidePass<TSource> : IPass where TSource : struct, ISource<T>
        {
            private const int Group = 4;

            private TSource source;
            private TOperation operation;
            private readonly int count, groups, terms, lastIteration;

            public WidePass(TSource source, TOperation operation, int count)
            {
                this.source = source;
                this.operation = operation;
                this.count = count;
                groups = count / Group;
                terms = DivideUp(groups, SumPartials);
                Iterations = DivideUp(groups, GpuSumLanes * terms) * GpuSumLanes;
                lastIteration = Iterations - 1;
            }

            public int Iterations { get; }

            public T Fold(int iteration)
            {
                int first = iteration / GpuSumLanes * GpuSumLanes * terms + iteration % GpuSumLanes;
                T total = default(T);
                for (int term = 0; term < terms; term++)
                {
                    int group = first + term * GpuSumLanes;
                    if ((uint)group >= (uint)groups)
                        continue;
                    int index = group * Group;
                    T left = operation.Combine(source.Read(index), source.Read(index + 1));
                    T right = operation.Combine(source.Read(index + 2), source.Read(index + 3));
                    total = operation.Combine(total, operation.Combine(left, right));
                }
                if (iteration == lastIteration)
                    for (int index = groups * Group; index < count; index++)
                        total = operation.Combine(total, source.Read(index));
                return total;
            }
        }
    }
}
