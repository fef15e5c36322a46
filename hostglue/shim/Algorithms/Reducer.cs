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
            Pass<TSource> pass = !isSum || count <= CpuSerialLimit ? new OrderedPass<TSource>(count, onCpu)
                : onCpu ? (Pass<TSource>)new InterleavedPass<TSource>(count)
                : new WidePass<TSource>(count);
            using (DeviceMemory partials = DeviceMemory.Allocate<T>(executor, pass.Iterations))
            {
                pass.Source = source;
                pass.Operation = operation;
                pass.Partials = new GpuView<T>(partials);
                executor.Launch(0, pass.Iterations, new Action<int>(pass.Execute), IntPtr.Zero);
                return pass.Iterations == 1
                    ? partials.ReadFirst<T>(1)[0]
                    : Run(executor, new ViewSource<T>(pass.Partials), pass.Iterations, operation);
            }
        }

        private static int DivideUp(int dividend, int divisor) => (dividend - 1) / divisor + 1;

        private abstract class Pass<TSource>
        {
            public TSource Source;
            public TOperation Operation;
            public GpuView<T> Partials;
            public int Iterations;

            public abstract void Execute(int iteration);
        }

        /// <summary>
        /// An iteration folds one run of consecutive values: its first, then groups of four, which do not
        /// wait for each other. The last run also takes what fills no group.
        /// </summary>
        private sealed class OrderedPass<TSource> : Pass<TSource> where TSource : struct, ISource<T>
        {
            private const int Group = 4;

            private readonly int count, groups, runLength, lastRun, groupsEnd;

            public OrderedPass(int count, bool onCpu)
            {
                this.count = count;
                // Long runs are an odd multiple of 16 values, plus one, so that lanes use different cache sets.
                groups = !onCpu ? GpuGroups : count <= CpuSerialLimit ? DivideUp(count, Group) : (count / (Group * CpuPartials) & ~7) + 4;
                runLength = 1 + groups * Group;
                Iterations = DivideUp(count, runLength);
                lastRun = Iterations - 1;
                groupsEnd = count - (count - lastRun * runLength - 1) % Group;
            }

            public override void Execute(int iteration)
            {
                TSource source = Source;
                TOperation operation = Operation;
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
                Partials[iteration] = total;
            }
        }

        /// <summary>The iterations of a block take its values in turn, so that neighbours read neighbours.</summary>
        private sealed class InterleavedPass<TSource> : Pass<TSource> where TSource : struct, ISource<T>
        {
            private readonly int count, lanes, rounds;

            public InterleavedPass(int count)
            {
                this.count = count;
                lanes = CpuSumLanes;
                rounds = Math.Max(CpuSumRounds, count / SumPartials);
                Iterations = DivideUp(count, lanes * rounds) * lanes;
            }

            public override void Execute(int iteration)
            {
                TSource source = Source;
                TOperation operation = Operation;
                int first = iteration / lanes * lanes * rounds + iteration % lanes;
                T total = default(T);
                for (int round = 0; round < rounds; round++)
                {
                    int index = first + round * lanes;
                    if ((uint)index < (uint)count)
                        total = operation.Combine(total, source.Read(index));
                }
                Partials[iteration] = total;
            }
        }

        /// <summary>
        /// The same for a GPU, over groups of four values, which it reads with one load.
        /// The last iteration also takes what fills no group.
        /// </summary>
        private sealed class WidePass<TSource> : Pass<TSource> where TSource : struct, ISource<T>
        {
            private const int Group = 4;

            private readonly int count, groups, rounds, lastIteration;

            public WidePass(int count)
            {
                this.count = count;
                groups = count / Group;
                rounds = Math.Max(GpuSumRounds, groups / SumPartials);
                Iterations = DivideUp(groups, GpuSumLanes * rounds) * GpuSumLanes;
                lastIteration = Iterations - 1;
            }

            public override void Execute(int iteration)
            {
                TSource source = Source;
                TOperation operation = Operation;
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
                Partials[iteration] = total;
            }
        }
    }
}
