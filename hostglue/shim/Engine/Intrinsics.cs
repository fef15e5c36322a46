using System;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>The engine knows these by name; their bodies are what happens on the host.</summary>
    internal static class Intrinsics
    {
        public static ref T Element<T>(object storage, int index)
        {
            Span<T> elements = Open<T>((DeviceMemory)storage);
            if ((uint)index >= (uint)elements.Length)
                throw new IndexOutOfRangeException($"The index {index} is outside a view of {elements.Length} elements.");
            return ref MemoryMarshal.GetReference(elements.Slice(index));
        }

        public static Span<T> Elements<T>(object storage) => storage == null ? default(Span<T>) : Open<T>((DeviceMemory)storage);

        public static int Length(object storage) => ((DeviceMemory)storage)?.Length ?? 0;

        private static unsafe Span<T> Open<T>(DeviceMemory memory)
        {
            if (memory == null || !memory.Owner.IsRunningManaged)
                throw new NotSupportedException("Device memory is reached only from inside a loop; on the host, use ToArray or CopyTo.");
            return new Span<T>((void*)memory.Handle, memory.Length);
        }
    }
}
