using System;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    internal static class ScanTile<T>
    {
        private const int ItemBytes = 64, MostItemElements = 16;

        /// <summary>An item's run has an odd length, so that the items' elements lie in different banks.</summary>
        public static readonly int Length = GroupTeam.Items * (Math.Max(Math.Min(ItemBytes / Element<T>.Bytes, MostItemElements) - 1, 0) | 1);
    }

    /// <summary>
    /// A group's scan of one tile, in two steps. Neighbouring items move neighbouring elements to and from
    /// shared memory, where each item then has a run of its own.
    /// </summary>
    internal static class ScanTile
    {
        /// <summary>Loads the tile, and gives the fold of the runs before the item's.</summary>
        public static T Fold<T, TOperation, TInput>(Span<T> tile, TInput input, int first, int end, TOperation operation, out T total)
            where T : struct where TOperation : struct, IGpuReduction<T> where TInput : struct, ISource<T>
        {
            int run = tile.Length / GroupTeam.Items;
            for (int turn = 0; turn < run; turn++)
            {
                int place = turn * GroupTeam.Items + Group.Index, index = first + place;
                tile[place] = (uint)index < (uint)end ? input.Read(index) : operation.Identity;
            }
            Group.Barrier();
            T own = tile[Group.Index * run];
            for (int k = 1; k < run; k++)
                own = operation.Combine(own, tile[Group.Index * run + k]);
            return Group.ExclusiveScan(own, operation, out total);
        }

        /// <summary><paramref name="before"/> is from Fold, and <paramref name="carry"/> the fold of the earlier tiles.</summary>
        public static void Write<T, TOperation, TOutput>(Span<T> tile, int first, int end, T carry, T before, TOperation operation, TOutput output)
            where T : struct where TOperation : struct, IGpuReduction<T> where TOutput : struct, IScanOutput<T>
        {
            int run = tile.Length / GroupTeam.Items;
            T running = Group.Index == 0 ? carry : operation.Combine(carry, before);
            for (int k = 0; k < run; k++)
            {
                running = operation.Combine(running, tile[Group.Index * run + k]);
                tile[Group.Index * run + k] = running;
            }
            Group.Barrier();
            for (int turn = 0; turn < run; turn++)
            {
                int place = turn * GroupTeam.Items + Group.Index, index = first + place;
                T previous = tile[Math.Max(place - 1, 0)];
                if ((uint)index < (uint)end)
                    output.Write(index, place == 0 ? carry : previous, tile[place]);
            }
            Group.Barrier();
        }
    }
}
