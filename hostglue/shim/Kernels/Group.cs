using System;

namespace ParallelGpu.Kernels
{
    /// <summary>The items that share memory with the calling one, and can wait for it.</summary>
    /// <remarks>Every item of the group must take part in a broadcast, a reduction or a scan.</remarks>
    public static class Group
    {
        // Stands in for a warp where warps are not native.
        private const int SegmentLength = 16;

        /// <summary>The place of the item in its group, along x.</summary>
        public static int IndexX => Item.Value(Item.X);

        /// <summary>The place of the item in its group, along y.</summary>
        public static int IndexY => Item.Value(Item.Y);

        /// <summary>The place of the item in its group, along z.</summary>
        public static int IndexZ => Item.Value(Item.Z);

        /// <summary>The number of items in a group, along x.</summary>
        public static int DimensionX => Item.Extent(Item.ItemsX);

        /// <summary>The number of items in a group, along y.</summary>
        public static int DimensionY => Item.Extent(Item.ItemsY);

        /// <summary>The number of items in a group, along z.</summary>
        public static int DimensionZ => Item.Extent(Item.ItemsZ);

        /// <summary>The number of the item in its group, counting along x first.</summary>
        public static int Index => Item.Value(Item.Flat);

        /// <summary>The number of items in a group.</summary>
        public static int Size => DimensionX * DimensionY * DimensionZ;

        /// <summary>
        /// Waits until every item of the group that has not returned is here. Each then sees what the
        /// others wrote before.
        /// </summary>
        public static void Barrier() => Item.WaitForGroup();

        /// <summary>An array that the items of one group share. It starts as zeros.</summary>
        /// <param name="length">Made from constants, captured values and the sizes of the launch.</param>
        public static Span<T> Shared<T>(int length) where T : struct => Item.Shared<T>(length);

        /// <summary>Gives every item the value of the one whose <see cref="Index"/> is <paramref name="index"/>.</summary>
        public static T Broadcast<T>(T value, int index) where T : struct
        {
            if ((uint)index >= (uint)Size)
                throw new ArgumentOutOfRangeException(nameof(index), "The group has no such item.");
            Span<T> cell = Item.Scratch<T>(1);
            if (Index == index)
                cell[0] = value;
            Barrier();
            T result = cell[0];
            Barrier();
            return result;
        }

        /// <summary>Gives every item the values of all, combined in the order of <see cref="Index"/>.</summary>
        public static T Reduce<T, TOperation>(T value, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            T total;
            Scan(value, operation, false, out total);
            return total;
        }

        /// <summary>Combines the values of the items up to the calling one, with its own.</summary>
        public static T InclusiveScan<T, TOperation>(T value, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            T total;
            return Scan(value, operation, false, out total);
        }

        /// <summary>Combines the values of the items before the calling one; the first gets the identity.</summary>
        public static T ExclusiveScan<T, TOperation>(T value, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            T total;
            return Scan(value, operation, true, out total);
        }

        /// <summary>The same, and gives every item all the values combined.</summary>
        public static T ExclusiveScan<T, TOperation>(T value, TOperation operation, out T total) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            return Scan(value, operation, true, out total);
        }

        // Each segment is scanned by itself, and then every item folds the segments' totals.
        private static T Scan<T, TOperation>(T value, TOperation operation, bool exclusive, out T total)
            where T : struct where TOperation : struct, IGpuReduction<T>
        {
            bool shuffles = Warp.IsNative;
            int width = shuffles ? Warp.Size : SegmentLength;
            int segments = (Size + width - 1) / width;
            int segment = (int)((uint)Index / (uint)width), lane = Index & (width - 1);
            Span<T> scratch = Item.Scratch<T>(shuffles ? segments : segments + segments * width);

            T inclusive, before;
            if (shuffles)
            {
                inclusive = Warp.InclusiveScan(value, operation);
                before = exclusive ? Warp.ShuffleUp(inclusive, 1) : inclusive;
            }
            else
            {
                int first = segments + segment * width;
                scratch[segments + Index] = value;
                Barrier();
                before = scratch[first];
                for (int k = 1; k < lane; k++)
                    before = operation.Combine(before, scratch[first + k]);
                inclusive = lane > 0 ? operation.Combine(before, value) : value;
            }
            if (lane == width - 1 || Index == Size - 1)
                scratch[segment] = inclusive;
            Barrier();

            T earlier = total = scratch[0];
            for (int k = 1; k < segments; k++)
            {
                earlier = k == segment ? total : earlier;
                total = operation.Combine(total, scratch[k]);
            }
            Barrier();

            if (exclusive && lane == 0)
                return segment > 0 ? earlier : operation.Identity;
            T own = exclusive ? before : inclusive;
            return segment > 0 ? operation.Combine(earlier, own) : own;
        }
    }
}
