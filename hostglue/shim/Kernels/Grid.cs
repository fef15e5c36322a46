namespace ParallelGpu.Kernels
{
    /// <summary>The groups of a launch, as the calling item sees them.</summary>
    public static class Grid
    {
        /// <summary>Which group the item belongs to, along x.</summary>
        public static int IndexX => Item.Value(Item.GroupX);

        /// <summary>Which group the item belongs to, along y.</summary>
        public static int IndexY => Item.Value(Item.GroupY);

        /// <summary>Which group the item belongs to, along z.</summary>
        public static int IndexZ => Item.Value(Item.GroupZ);

        /// <summary>The number of groups, along x.</summary>
        public static int DimensionX => Item.Extent(Item.GroupsX);

        /// <summary>The number of groups, along y.</summary>
        public static int DimensionY => Item.Extent(Item.GroupsY);

        /// <summary>The number of groups, along z.</summary>
        public static int DimensionZ => Item.Extent(Item.GroupsZ);

        /// <summary>The place of the item in the whole launch, along x.</summary>
        public static int GlobalIndexX => IndexX * Group.DimensionX + Group.IndexX;

        /// <summary>The place of the item in the whole launch, along y.</summary>
        public static int GlobalIndexY => IndexY * Group.DimensionY + Group.IndexY;

        /// <summary>The place of the item in the whole launch, along z.</summary>
        public static int GlobalIndexZ => IndexZ * Group.DimensionZ + Group.IndexZ;
    }
}
