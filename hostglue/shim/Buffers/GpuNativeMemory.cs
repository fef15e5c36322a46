using System;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>States the length of a block of memory that loops reach through pointers.</summary>
    public sealed unsafe class GpuNativeMemory : IDisposable
    {
        private IntPtr block;

        private GpuNativeMemory(IntPtr start, long lengthBytes)
        {
            IntPtr declared;
            Failure.Check(Native.Declare(start, lengthBytes, &declared));
            block = declared;
        }

        /// <summary>
        /// Until the result is disposed of, every loop takes a captured pointer into the block to stay within it.
        /// A GPU needs that where an index comes from data, and copies the block faster.
        /// </summary>
        /// <param name="start">The lowest address of the block.</param>
        /// <param name="lengthBytes">Its length.</param>
        public static GpuNativeMemory Declare(IntPtr start, long lengthBytes)
        {
            if (start == IntPtr.Zero)
                throw new ArgumentNullException(nameof(start));
            if (lengthBytes < 0)
                throw new ArgumentOutOfRangeException(nameof(lengthBytes), lengthBytes, "It must not be negative.");
            return new GpuNativeMemory(start, lengthBytes);
        }

        /// <inheritdoc cref="Declare(IntPtr, long)"/>
        public static GpuNativeMemory Declare(void* start, long lengthBytes) => Declare((IntPtr)start, lengthBytes);

        /// <summary>Withdraws the statement. It does not free the memory.</summary>
        public void Dispose()
        {
            IntPtr declared = Interlocked.Exchange(ref block, IntPtr.Zero);
            if (declared != IntPtr.Zero)
                Native.Withdraw(declared);
        }
    }
}
