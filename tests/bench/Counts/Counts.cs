// What the PTX simulator counts.
using System;
using System.Runtime.InteropServices;

namespace Bench
{
    /// <summary>SimulatorCounts of tests/ptxsim/control.h.</summary>
    [StructLayout(LayoutKind.Sequential)]
    struct Counts
    {
        public const int SectorBytes = 32;

        /// <summary>Of the largest launch.</summary>
        public long Threads;

        public long Blocks, Sectors, GlobalBytes, GlobalAtomics, MovedBytes, Launches, Waits, Instructions;

        public static Counts Of(Action run)
        {
            Counts counts;
            ptxsim_take_counts(out counts);
            run();
            ptxsim_take_counts(out counts);
            return counts;
        }

        [DllImport("libcuda.so.1")] static extern void ptxsim_take_counts(out Counts counts);
    }
}
