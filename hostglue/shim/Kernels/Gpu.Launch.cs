using System;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    // Each form is a loop over the items of all groups. The engine compiles the extents that are 1 away.
    public sealed partial class Gpu
    {
        /// <summary>
        /// Runs <paramref name="body"/> once for each item of each group. It finds its place through
        /// <see cref="Grid"/>, <see cref="Group"/> and <see cref="Warp"/>. If an item faults, its
        /// exception is thrown from here and no captured collection changes.
        /// </summary>
        /// <exception cref="ArgumentOutOfRangeException">A group or its shared memory is too large for the device.</exception>
        /// <exception cref="NotSupportedException">The body does what a device cannot.</exception>
        public void Launch(int groups, int groupSize, Action body)
        {
            LaunchGroups(new Extent(groups, 1, 1), new Extent(groupSize, 1, 1), body, item =>
            {
                Item.Begin(groups, 1, 1, groupSize, 1, 1);
                body();
            });
        }

        /// <summary>The same, in two dimensions.</summary>
        public void Launch((int X, int Y) groups, (int X, int Y) groupSize, Action body)
        {
            LaunchGroups(new Extent(groups.X, groups.Y, 1), new Extent(groupSize.X, groupSize.Y, 1), body, item =>
            {
                Item.Begin(groups.X, groups.Y, 1, groupSize.X, groupSize.Y, 1);
                body();
            });
        }

        /// <summary>The same, in three dimensions.</summary>
        public void Launch((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, Action body)
        {
            LaunchGroups(new Extent(groups.X, groups.Y, groups.Z), new Extent(groupSize.X, groupSize.Y, groupSize.Z), body, item =>
            {
                Item.Begin(groups.X, groups.Y, groups.Z, groupSize.X, groupSize.Y, groupSize.Z);
                body();
            });
        }

        private void LaunchGroups(Extent groups, Extent groupSize, Action body, Action<int> kernel)
        {
            Require.NotNull(body, nameof(body));
            executor.RequireOpen();
            if (groups.Least < 0)
                throw new ArgumentOutOfRangeException(nameof(groups), groups.Least, "It must not be negative.");
            if (groupSize.Least <= 0)
                throw new ArgumentOutOfRangeException(nameof(groupSize), groupSize.Least, "It must be positive.");
            double items = groups.Volume * groupSize.Volume;
            if (items > int.MaxValue)
                throw new ArgumentOutOfRangeException(nameof(groups), $"A launch of {items:F0} items is over the limit of {int.MaxValue}.");
            if (items > 0 && executor.IsManaged)
                executor.RunManaged(0, (long)items, kernel, IntPtr.Zero, () => HostGrid.Run(groups, groupSize, body));
            else if (items > 0)
                executor.Launch(0, (long)items, kernel, IntPtr.Zero);
        }
    }
}
