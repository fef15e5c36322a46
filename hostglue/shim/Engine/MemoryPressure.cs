using System;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>
    /// Runs the collector when the native memory of all executors has doubled, so that forgotten ones
    /// are finalised. Mono ignores <see cref="GC.AddMemoryPressure"/>.
    /// </summary>
    internal static class MemoryPressure
    {
        private const long LeastGrowthBytes = 32 << 20;

        private static readonly object measuring = new object();
        private static long baselineBytes; // the least that was held since the last collection

        /// <summary>For a new executor, which holds little yet.</summary>
        public static void Relieve()
        {
            lock (measuring)
            {
                long heldBytes = HeldBytes(), growthBytes = heldBytes - baselineBytes;
                // A collection takes time in proportion to the managed heap.
                if (growthBytes < Math.Max(baselineBytes, LeastGrowthBytes) || growthBytes < GC.GetTotalMemory(false))
                    return;
                baselineBytes = heldBytes;
            }
            // Its caller may hold a lock that some finaliser needs, so it waits for none.
            GC.Collect();
        }

        public static void NoteClosed()
        {
            lock (measuring)
                baselineBytes = Math.Min(baselineBytes, HeldBytes());
        }

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_held_bytes")]
        private static extern long HeldBytes();
    }
}
