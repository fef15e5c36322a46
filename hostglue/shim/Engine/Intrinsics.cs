using System;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>The engine knows these by name; their bodies are what happens on the host.</summary>
    internal static class Intrinsics
    {
        public static unsafe ref T Element<T>(object storage, int index)
        {
            var memory = (DeviceMemory)storage;
            if (memory == null || !memory.Owner.IsRunningManaged)
                throw new NotSupportedException("Device memory is reached only from inside a loop; on the host, use ToArray or CopyTo.");
            if ((uint)index >= (uint)memory.Length)
                throw new IndexOutOfRangeException($"The index {index} is outside a view of {memory.Length} elements.");
            return ref MemoryMarshal.GetReference(new Span<T>((byte*)memory.Handle + (long)index * ParallelGpu.Element<T>.Bytes, 1));
        }

        public static int Length(object storage) => ((DeviceMemory)storage)?.Length ?? 0;
    }
}
