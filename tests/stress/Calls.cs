// Small calls of many kinds, each of which checks its result. Their arrays are young, so the collector moves them.
using System;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class Calls
    {
        const int Length = 32;

        // Each triples the values.
        static readonly Action<Gpu, int[]>[] Common = { Flat, Jagged, Faulting, Resident }, Rare = { Summed, Grouped, Awaited, Adapted };

        /// <summary>The common kinds take turns, and one call in seventeen is of a rare one.</summary>
        public static void Make(Gpu gpu, int turn)
        {
            int[] values = Fill(Length, k => k + turn);
            (turn % 17 == 0 ? Rare : Common)[turn % 4](gpu, values);
            for (int k = 0; k < Length; k++) Check.True(values[k] == (k + turn) * 3, "a value is wrong");
        }

        static void Flat(Gpu gpu, int[] values) => gpu.For(0, Length, i => values[i] *= 3);

        static void Jagged(Gpu gpu, int[] values)
        {
            int[][] rows = Fill(Length, k => new[] { 0, values[k] });
            gpu.For(0, Length, i => rows[i][0] = rows[i][1] * 3);
            for (int k = 0; k < Length; k++) values[k] = rows[k][0];
        }

        static void Faulting(Gpu gpu, int[] values)
        {
            Exception error = Check.Thrown(() => gpu.For(0, Length + 1, i => values[i] = 0));
            if (!(error is IndexOutOfRangeException)) throw error ?? new CheckException("the fault was lost");
            for (int k = 0; k < Length; k++) values[k] *= 3;
        }

        static void Resident(Gpu gpu, int[] values)
        {
            using (GpuBuffer<int> buffer = gpu.Upload(values))
            {
                GpuView<int> view = buffer.View;
                gpu.For(0, Length, i => view[i] *= 3);
                buffer.CopyTo(values);
            }
        }

        static void Summed(Gpu gpu, int[] values)
        {
            int first = gpu.Sum(0, 3, i => values[i]) - 3;
            for (int k = 0; k < Length; k++) values[k] = first + 3 * k;
        }

        static void Grouped(Gpu gpu, int[] values) => gpu.Launch(2, Length / 2, () =>
        {
            Span<int> shared = Group.Shared<int>(Group.Size);
            shared[Group.Size - 1 - Group.IndexX] = values[Grid.GlobalIndexX];
            Group.Barrier();
            values[Grid.GlobalIndexX] = shared[Group.Size - 1 - Group.IndexX] * 3;
        });

        static void Awaited(Gpu gpu, int[] values) => gpu.ForAsync(0, Length, i => values[i] *= 3).GetAwaiter().GetResult();

        sealed class Cells
        {
            public int[] Values;

            static Cells() => GpuCollectionAdapters.Register<Cells, int>(cells =>
                new GpuCollectionSnapshot<int>((int[])cells.Values.Clone(), commit: all => all.CopyTo(cells.Values, 0)));

            public int this[int index]
            {
                get { throw new NotImplementedException(); }
                set { throw new NotImplementedException(); }
            }
        }

        static void Adapted(Gpu gpu, int[] values)
        {
            var cells = new Cells { Values = values };
            gpu.For(0, Length, i => cells[i] *= 3);
        }
    }
}
