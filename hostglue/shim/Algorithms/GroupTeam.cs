using System;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>A group with an item for each digit.</summary>
    internal readonly struct GroupTeam : ITeam
    {
        private const int Items = Radix.Digits, SharedBytes = 32 << 10, GroupsPerUnit = 8;

        // A segment's items find those with the same digit through the bits of one word.
        private const int SegmentItems = 32, Segments = Items / SegmentItems, ItemElements = Radix.TileLength / Items;

        public int Size => Items;

        public int Index => Group.Index;

        private static int Segment => Group.Index / SegmentItems;

        private static int Lane => Group.Index % SegmentItems;

        public static bool Suits(GpuDevice device) => device.IsGpu && device.MaxGroupSize >= Items && device.MaxSharedBytes >= SharedBytes;

        /// <summary>A group's scan shares fewer than two values for each item.</summary>
        public static bool SuitsScanOf<T>(GpuDevice device) => Suits(device) && 2L * Items * Element<T>.Bytes <= device.MaxSharedBytes;

        public int MostChunks(Executor executor) => executor.ComputeUnits * GroupsPerUnit;

        public void Run(Gpu gpu, int chunks, Action<int> work) => gpu.Launch(chunks, Items, () => work(Grid.IndexX));

        public void Barrier() => Group.Barrier();

        public T ExclusiveScan<T, TOperation>(T value, TOperation operation, out T total) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            return Group.ExclusiveScan(value, operation, out total);
        }

        public Span<int> Counters() => Group.Shared<int>(Radix.Digits);

        public void Increment(ref int counter) => GpuAtomic.Add(ref counter, 1);

        // Each tile is put in order in shared memory first, so that neighbouring items write neighbours.
        public void Distribute<TElements>(TElements elements, int first, int end, Span<int> cursors) where TElements : struct, IRadixElements
        {
            Span<uint> peers = Group.Shared<uint>(Segments * Radix.Digits);
            Span<int> counts = Group.Shared<int>(Segments * Radix.Digits), shifts = Group.Shared<int>(Radix.Digits);
            Span<ushort> order = Group.Shared<ushort>(Radix.TileLength);
            int[] cells = new int[ItemElements], ranks = new int[ItemElements];
            for (int left = end - first; left > 0; left -= Radix.TileLength)
            {
                int tile = end - left;
                for (int own = 0; own < ItemElements; own++)
                {
                    // Places past the end take the last digit, and so stay last.
                    int index = tile + PlaceOf(own);
                    cells[own] = Segment * Radix.Digits + ((uint)index < (uint)end ? elements.Digit(index) : Radix.Digits - 1);
                }
                for (int own = 0; own < ItemElements; own++)
                    ranks[own] = RankInSegment(peers, counts, cells[own] & (Segments * Radix.Digits - 1));
                Group.Barrier();
                CountsToStarts(counts, cursors, shifts);
                Group.Barrier();
                for (int own = 0; own < ItemElements; own++)
                    order[(counts[cells[own] & (Segments * Radix.Digits - 1)] + ranks[own]) & (Radix.TileLength - 1)] = (ushort)PlaceOf(own);
                Group.Barrier();
                for (int segment = 0; segment < Segments; segment++)
                    counts[segment * Radix.Digits + Group.Index] = 0;
                for (int own = 0; own < ItemElements; own++)
                {
                    int place = own * Items + Group.Index, index = tile + order[place];
                    if ((uint)index < (uint)end)
                        elements.Move(index, shifts[elements.Digit(index)] + place);
                }
                Group.Barrier();
            }
        }

        private static int PlaceOf(int own) => (Segment * ItemElements + own) * SegmentItems + Lane;

        /// <summary>How many elements of the segment came before this one with its digit.</summary>
        private static int RankInSegment(Span<uint> peers, Span<int> counts, int cell)
        {
            uint own = 1u << Lane;
            GpuAtomic.Or(ref peers[cell], own);
            WaitForSegment();
            uint same = peers[cell];
            int rank = counts[cell] + CountBits(same & (own - 1));
            WaitForSegment();
            if (same >> Lane == 1)
            {
                counts[cell] = rank + 1;
                peers[cell] = 0;
            }
            WaitForSegment();
            return rank;
        }

        /// <summary>Finds where each segment's elements of the item's digit begin in the tile, and how far they then move.</summary>
        private static void CountsToStarts(Span<int> counts, Span<int> cursors, Span<int> shifts)
        {
            int digit = Group.Index, total = 0;
            for (int segment = 0; segment < Segments; segment++)
                total += counts[segment * Radix.Digits + digit];
            int start = Group.ExclusiveScan(total, new Int32Sum());
            shifts[digit] = cursors[digit] - start;
            cursors[digit] += total;
            for (int segment = 0; segment < Segments; segment++)
            {
                int count = counts[segment * Radix.Digits + digit];
                counts[segment * Radix.Digits + digit] = start;
                start += count;
            }
        }

        private static void WaitForSegment()
        {
            if (Warp.IsNative && Warp.Size == SegmentItems)
                Warp.Barrier();
            else
                Group.Barrier();
        }

        // Mono has no BitOperations.
        private static int CountBits(uint bits)
        {
            bits -= (bits >> 1) & 0x55555555;
            bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
            return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24);
        }
    }
}
