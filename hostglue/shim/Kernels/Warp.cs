namespace ParallelGpu.Kernels
{
    /// <summary>
    /// Neighbouring items of a group, its lanes, which pass values to each other directly. All the lanes
    /// of a warp must make the same calls; other warps need not.
    /// </summary>
    /// <remarks>Asking for a lane that the warp does not have gives the caller its own value.</remarks>
    public static class Warp
    {
        /// <summary>The lanes of a full warp: 32 on CUDA and OpenCL, and 16 on the CPU.</summary>
        public static int Size => Item.Value(Item.WarpSize);

        /// <summary>The place of the item in its warp.</summary>
        public static int Lane => Group.Index & (Size - 1);

        /// <summary>The place of the warp in its group.</summary>
        public static int Index => (int)((uint)Group.Index / (uint)Size);

        /// <summary>False where a warp operation may cost as much as a barrier of the whole group.</summary>
        internal static bool IsNative => Item.Value(Item.NativeWarps) != 0;

        // The last warp of a group may be short.
        private static int Count => Group.Size % Size == 0 || Index < Group.Size / Size ? Size : Group.Size % Size;

        /// <summary>Like <see cref="Group.Barrier"/>, for the lanes of one warp.</summary>
        public static void Barrier() => Item.WaitForWarp();

        /// <summary>The value of the given lane, which each caller may choose for itself.</summary>
        public static T Shuffle<T>(T value, int lane) where T : struct => Item.Shuffle(value, (uint)lane < (uint)Count ? lane : Lane);

        /// <summary>The value of lane <c>Lane - distance</c>.</summary>
        public static T ShuffleUp<T>(T value, int distance) where T : struct => Shuffle(value, unchecked(Lane - distance));

        /// <summary>The value of lane <c>Lane + distance</c>.</summary>
        public static T ShuffleDown<T>(T value, int distance) where T : struct => Shuffle(value, unchecked(Lane + distance));

        /// <summary>The value of lane <c>Lane ^ mask</c>.</summary>
        public static T ShuffleXor<T>(T value, int mask) where T : struct => Shuffle(value, Lane ^ mask);

        /// <summary>Gives every lane the value of one.</summary>
        public static T Broadcast<T>(T value, int lane) where T : struct => Shuffle(value, lane);

        /// <summary>A bit for each lane that passes true; lane 0 has the lowest.</summary>
        public static uint Ballot(bool vote) => unchecked((uint)Item.Ballot(vote));

        /// <summary>Whether some lane passes true.</summary>
        public static bool Any(bool vote) => Item.Ballot(vote) != 0;

        /// <summary>Whether no lane passes false.</summary>
        public static bool All(bool vote) => Item.Ballot(!vote) == 0;

        /// <summary>Gives every lane the values of all, combined in the order of the lanes.</summary>
        public static T Reduce<T, TOperation>(T value, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            return Item.Shuffle(InclusiveScan(value, operation), Count - 1);
        }

        /// <summary>Combines the values of the lanes up to the calling one, with its own.</summary>
        public static T InclusiveScan<T, TOperation>(T value, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            for (int distance = 1; distance < Size; distance *= 2)
            {
                T before = Item.Shuffle(value, Lane >= distance ? Lane - distance : Lane);
                if (Lane >= distance)
                    value = operation.Combine(before, value);
            }
            return value;
        }

        /// <summary>Combines the values of the lanes before the calling one; the first gets the identity.</summary>
        public static T ExclusiveScan<T, TOperation>(T value, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            T before = ShuffleUp(InclusiveScan(value, operation), 1);
            return Lane > 0 ? before : operation.Identity;
        }
    }
}
