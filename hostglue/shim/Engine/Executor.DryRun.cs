using System;

namespace ParallelGpu
{
    /// <summary>What a loop would do, found without running it.</summary>
    internal struct DryRun
    {
        /// <summary>Whose buffers it uses; null if none.</summary>
        public Executor MemoryOwner;

        /// <summary>The native device that keeps an array that it captures; zero if none.</summary>
        public IntPtr Keeper;

        /// <summary>Whether the engine reaches all that it captures without the shim. Only then are its writes known.</summary>
        public bool IsPlain;

        /// <summary>Whether it may come to a static constructor that has yet to run. What it does after that is unknown.</summary>
        public bool IsPartial;

        public int WrittenCount;
        public bool IsDivisible;
    }

    internal sealed unsafe partial class Executor
    {
        /// <summary>Throws what a launch would throw before it runs. The loop is cut at <paramref name="bounds"/>.</summary>
        public DryRun DryRun(Delegate body, params long[] bounds)
        {
            fixed (long* first = bounds)
            {
                var dryRun = new RuntimeDryRun { Bounds = first, PartCount = bounds.Length - 1 };
                Executor owner = Call(bounds[0], bounds[bounds.Length - 1] - bounds[0], body, IntPtr.Zero, null, &dryRun);
                return new DryRun
                {
                    MemoryOwner = owner,
                    Keeper = dryRun.Keeper,
                    IsPlain = dryRun.PartCount > 0,
                    IsPartial = dryRun.IsPartial != 0,
                    WrittenCount = dryRun.WrittenCount,
                    IsDivisible = dryRun.IsDivisible != 0,
                };
            }
        }

        /// <summary>Whether a group of this grouped kernel may spin until one that started earlier has written.</summary>
        public bool GroupsMayWait(Action<int> kernel, long items)
        {
            long* bounds = stackalloc long[2];
            bounds[0] = 0;
            bounds[1] = items;
            var dryRun = new RuntimeDryRun { Bounds = bounds, PartCount = 1, GroupsMayWait = 1 };
            Call(0, items, kernel, IntPtr.Zero, null, &dryRun);
            return dryRun.GroupsMayWait != 0;
        }
    }
}
