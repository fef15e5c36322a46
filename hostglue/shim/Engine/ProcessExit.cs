// Mono needs none of this: before it exits, it waits for every native call to return.
#if NET
using System;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>Tells the engine of an exit in time to get other threads out of the drivers.</summary>
    internal static class ProcessExit
    {
        private static readonly object subscribing = new object();
        private static bool isSubscribed;

        /// <summary>Call it before any driver is loaded.</summary>
        public static void Subscribe()
        {
            Native.RequireLoaded();
            // The event would keep the assembly loaded.
            if (typeof(ProcessExit).Assembly.IsCollectible)
                return;
            lock (subscribing)
            {
                if (!isSubscribed)
                    AppDomain.CurrentDomain.ProcessExit += (sender, arguments) => ExpectExit();
                isSubscribed = true;
            }
        }

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_expect_exit")]
        private static extern void ExpectExit();
    }
}
#endif
