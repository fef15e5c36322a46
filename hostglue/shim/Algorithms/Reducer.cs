using System;

namespace ParallelGpu
{
    /// <summary>
    /// Reduces in passes, each of which leaves one partial result for an iteration. The grouping depends
    /// only on the count and the kind of device, so results repeat. Only the first pass reads the input.
    /// </summary>
    internal static class Reducer<T, TOperation> where T : struct where TOperation : struct, IGpuReduction<T>
    {
        private const int CpuSerialLimit = 2048, CpuPartials = 1024, GpuGroups = 8;
        private const int CpuSumLanes = 64, CpuSumRounds = 64, GpuSumLanes = 1024, GpuSumRounds = 32, SumPartials = 1 << 18;

        private static readonly bool isSum = default(TOperation) is ISum;

        public static T Run<TSource>(Executor executor, TSource source, int count, TOperation operation)
            where TSource : struct, ISource<T>
        {
            Element<T>.Require();
            executor.RequireOpen();
            if (count == 0)
                return operation.Identity;
            bool onCpu = executor.Backend == GpuBackend.Cpu;
            if (!isSum || count <= CpuSerialLimit)
                return Run(executor, new OrderedPass<TSource>(source, operation, count, onCpu), operation);
            return onCpu ? Run(executor, new InterleavedPass<TSource>(source, operation, count), operation)
                : Run(executor, new WidePass<TSource>(source, operation, count), operation);
        }

        private static T Run<TPass>(Executor executor, TPass pass, TOperation operation) where TPass : struct, IPass
        {
            DeviceMemory partials = executor.Spares.Take<T>(pass.Iterations);
            try
            {
                var view = new GpuView<T>(partials);
                StructLoop<Storing<TPass>>.Run(executor, 0, pass.Iterations, new Storing<TPass> { pass = pass, partials = view });
                if (pass.Iterations == 1)
                    return partials.ReadFirst<T>();
                bool onGpu = executor.Backend == GpuBackend.Cuda || executor.Backend == GpuBackend.OpenCL;
                return isSum && onGpu ? GroupSum<T, TOperation>.Run(executor, view, pass.Iterations)
                    : Run(executor, new ViewSource<T>(view), pass.Iterations, operation);
            }
            finally
            {
                executor.Spares.GiveBack(partials);
            }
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
        /// An iteration folds one run of consecutive values: its first, then groups of four, which do not
        /// wait for each other. The last run also takes what fills no group.
        /// </summary>
        private struct OrderedPass<TSource> : IPass where TSource : struct, ISource<T>
        {
            private const int Group = 4;

            private TSource source;
            private TOperation operation;
            private readonly int count, groups, runLength, lastRun, groupsEnd;

            public OrderedPass(TSource source, TOperation operation, int count, bool onCpu)
            {
                this.source = source;
                this.operation = operation;
                this.count = count;
                // Long runs are an odd multiple of 16 values, plus one, so that lanes use different cache sets.
                groups = !onCpu ? GpuGroups : count <= CpuSerialLimit ? DivideUp(count, Group) : (count / (Group * CpuPartials) & ~7) + 4;
                runLength = 1 + groups * Group;
                Iterations = DivideUp(count, runLength);
                lastRun = Iterations - 1;
                groupsEnd = count - (count - lastRun * runLength - 1) % Group;
            }

            public int Iterations { get; }

            public T Fold(int iteration)
            {
                int first = iteration * runLength;
                T total = source.Read(first);
                for (int group = 0; group < groups; group++)
                {
                    int index = first + 1 + group * Group;
                    if ((uint)index >= (uint)Math.Max(groupsEnd - (Group - 1), 0))
                        continue;
                    T left = operation.Combine(source.Read(index), source.Read(index + 1));
                    T right = operation.Combine(source.Read(index + 2), source.Read(index + 3));
                    total = operation.Combine(total, operation.Combine(left, right));
                }
                if (iteration == lastRun)
                    for (int index = groupsEnd; index < count; index++)
                        total = operation.Combine(total, source.Read(index));
                return total;
            }
        }

        /// <summary>The iterations of a block take its values in turn, so that neighbours read neighbours.</summary>
        private struct InterleavedPass<TSource> : IPass where TSource : struct, ISource<T>
        {
            private TSource source;
            private TOperation operation;
            private readonly int count, lanes, rounds;

            public InterleavedPass(TSource source, TOperation operation, int count)
            {
                this.source = source;
                this.operation = operation;
                this.count = count;
                lanes = CpuSumLanes;
                rounds = Math.Max(CpuSumRounds, count / SumPartials);
                Iterations = DivideUp(count, lanes * rounds) * lanes;
            }

            public int Iterations { get; }

            public T Fold(int iteration)
            {
                int first = iteration / lanes * lanes * rounds + iteration % lanes;
                T total = default(T);
                for (int round = 0; round < rounds; round++)
                {
                    int index = first + round * lanes;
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
            private readonly int count, groups, rounds, lastIteration;

            public WidePass(TSource source, TOperation operation, int count)
            {
                this.source = source;
                this.operation = operation;
                this.count = count;
                groups = count / Group;
                rounds = Math.Max(GpuSumRounds, groups / SumPartials);
                Iterations = DivideUp(groups, GpuSumLanes * rounds) * GpuSumLanes;
                lastIteration = Iterations - 1;
            }

            public int Iterations { get; }

            public T Fold(int iteration)
            {
                int first = iteration / GpuSumLanes * GpuSumLanes * rounds + iteration % GpuSumLanes;
                T total = default(T);
                for (int round = 0; round < rounds; round++)
                {
                    int group = first + round * GpuSumLanes;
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
