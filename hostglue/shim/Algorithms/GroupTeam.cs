using System;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>A group with an item for each digit.</summary>
    internal readonly struct GroupTeam : ITeam
    {
        public const int Items = Radix.Digits;

        private const int SharedBytes = 32 << 10, GroupsPerUnit = 8;

        // A segment's items find those with the same digit through the bits of one word.
        private const int SegmentItems = 32, Segments = Items / SegmentItems, ItemElements = Radix.TileLength / Items;
        private const int Cells = Segments * Radix.Digits;

        public int Size => Items;

        public int Index => Group.Index;

        private static int Segment => Group.Index / SegmentItems;

        private static int Lane => Group.Index % SegmentItems;

        public static bool Suits(GpuDevice device) => device.IsGpu && device.MaxGroupSize >= Items && device.MaxSharedBytes >= SharedBytes;

        /// <summary>Beside the tile, a group's scan shares fewer than two values for each item.</summary>
        public static bool SuitsScanOf<T>(GpuDevice device) =>
            Suits(device) && (ScanTile<T>.Length + 2L * Items) * Element<T>.Bytes <= device.MaxSharedBytes;

        public int MostChunks(Executor executor) => executor.ComputeUnits * GroupsPerUnit;

        public void Run(Gpu gpu, int chunks, Action<int> work) => gpu.Launch(chunks, Items, () => work(Grid.IndexX));

        public void Barrier() => Group.Barrier();

        public int TileLength<T>() => ScanTile<T>.Length;

        public Span<T> Tile<T>() where T : struct => Group.Shared<T>(ScanTile<T>.Length);

        public T Scan<T, TOperation, TInput, TOutput>(Span<T> tile, TInput input, int first, int end, T carry, TOperation operation, TOutput output)
            where T : struct where TOperation : struct, IGpuReduction<T> where TInput : struct, ISource<T> where TOutput : struct, IScanOutput<T>
        {
            for (int left = end - first; left > 0; left -= tile.Length)
            {
                T total, before = ScanTile.Fold(tile, input, end - left, end, operation, out total);
                if (output.IsWanted)
                    ScanTile.Write(tile, end - left, end, carry, before, operation, output);
                carry = operation.Combine(carry, total);
            }
            return carry;
        }

        public Span<int> Counters() => Group.Shared<int>(Radix.Digits);

        public void Increment(ref int counter) => GpuAtomic.Add(ref counter, 1);

        // Each tile is put in order in shared memory first, so that neighbouring items write neighbours.
        public void Distribute<TKey, TValue, TElements>(TElements elements, int first, int end, Span<int> cursors)
            where TKey : struct where TValue : struct where TElements : struct, IRadixElements<TKey, TValue>
        {
            Span<uint> peers = Group.Shared<uint>(Cells);
            Span<ushort> counts = Group.Shared<ushort>(Cells);
            Span<int> shifts = Group.Shared<int>(Radix.Digits);
            var keys = new TKey[ItemElements];
            int[] cells = new int[ItemElements], ranks = new int[ItemElements], targets = new int[ItemElements];
            for (int left = end - first; left > 0; left -= Radix.TileLength)
            {
                int tile = end - left;
                for (int own = 0; own < ItemElements; own++)
                {
                    // Places past the end take the last digit, and so stay last.
                    int index = tile + PlaceOf(own);
                    keys[own] = (uint)index < (uint)end ? elements.Key(index) : default(TKey);
                    cells[own] = Segment * Radix.Digits + ((uint)index < (uint)end ? elements.Digit(keys[own]) : Radix.Digits - 1);
                }
                for (int own = 0; own < ItemElements; own++)
                    ranks[own] = RankInSegment(peers, counts, cells[own] & (Cells - 1));
                Group.Barrier();
                CountsToStarts(counts, cursors, shifts);
                Group.Barrier();
                Span<TKey> ordered = Item.Scratch<TKey>(Radix.TileLength);
                for (int own = 0; own < ItemElements; own++)
                {
                    ranks[own] += counts[cells[own] & (Cells - 1)];
                    ordered[ranks[own] & (Radix.TileLength - 1)] = keys[own];
                }
                Group.Barrier();
                for (int segment = 0; segment < Segments; segment++)
                    counts[segment * Radix.Digits + Group.Index] = 0;
                for (int own = 0; own < ItemElements; own++)
                {
                    int place = own * Items + Group.Index;
                    TKey key = ordered[place];
                    targets[own] = place < left ? shifts[elements.Digit(key)] + place : -1;
                    elements.PutKey(targets[own], key);
                }
                Group.Barrier();
                if (!elements.HasValues)
                    continue;

                // A larger value fills sectors by itself, and goes straight to its place.
                bool areSmall = Element<TValue>.Bytes <= sizeof(long);
                Span<TValue> values = Item.Scratch<TValue>(areSmall ? Radix.TileLength : 0);
                for (int own = 0; own < ItemElements; own++)
                {
                    int index = tile + PlaceOf(own);
                    if ((uint)index >= (uint)end)
                        continue;
                    if (areSmall)
                        values[ranks[own] & (Radix.TileLength - 1)] = elements.Value(index);
                    else
                        elements.PutValue(shifts[cells[own] & (Radix.Digits - 1)] + ranks[own], elements.Value(index));
                }
                Group.Barrier();
                for (int own = 0; own < ItemElements; own++)
                    if (areSmall)
                        elements.PutValue(targets[own], values[own * Items + Group.Index]);
                Group.Barrier();
            }
        }

        private static int PlaceOf(int own) => (Segment * ItemElements + own) * SegmentItems + Lane;

        /// <summary>How many elements of the segment came before this one with its digit.</summary>
        private static int RankInSegment(Span<uint> peers, Span<ushort> counts, int cell)
        {
            uint own = 1u << Lane;
            GpuAtomic.Or(ref peers[cell], own);
            WaitForSegment();
            uint same = peers[cell];
            int rank = counts[cell] + CountBits(same & (own - 1));
            WaitForSegment();
            if (same >> Lane == 1)
            {
                counts[cell] = (ushort)(rank + 1);
                peers[cell] = 0;
            }
            WaitForSegment();
            return rank;
        }

        /// <summary>Finds where each segment's elements of the item's digit begin in the tile, and how far they then move.</summary>
        private static void CountsToStarts(Span<ushort> counts, Span<int> cursors, Span<int> shifts)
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
                counts[segment * Radix.Digits + digit] = (ushort)start;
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
