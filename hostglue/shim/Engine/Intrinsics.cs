using System;

namespace ParallelGpu
{
    /// <summary>The engine knows these by name; their bodies are what happens on the host.</summary>
    internal static class Intrinsics
    {
        public static ref T Element<T>(object storage, int index)
        {
            throw new NotSupportedException("Device memory is reached only from inside a loop; on the host, use ToArray or CopyTo.");
        }

        public static int Length(object storage) => ((DeviceMemory)storage)?.Length ?? 0;
    }
}
