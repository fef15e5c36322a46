using System;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>
        /// Holds arrays on the device until the result is disposed of, which brings back what was written. Meanwhile
        /// a loop that cannot fault, and writes only kept arrays and buffers, returns as soon as it is queued.
        /// </summary>
        /// <param name="data">Flat, rectangular or jagged arrays, and <see cref="GpuBuffer{T}"/>s.</param>
        /// <exception cref="NotSupportedException">An array's elements are or hold references.</exception>
        /// <exception cref="OutOfMemoryException">The device has no room; nothing is kept.</exception>
        public GpuKeepScope Keep(params object[] data)
        {
            Require.NotNull(data, nameof(data));
            // C# passes a lone jagged array as the list itself.
            return new GpuKeepScope(executor, data.GetType() == typeof(object[]) ? data : new object[] { data });
        }

        /// <summary>
        /// Locks an array in memory until the result is disposed of, so that a GPU copies it directly. Loops and the
        /// host use it as before. Locking takes about as long as a few copies, so it suits an array that moves often.
        /// </summary>
        /// <exception cref="NotSupportedException">The elements are or hold references.</exception>
        /// <exception cref="OutOfMemoryException">The driver cannot lock that much.</exception>
        public GpuPin Pin(Array array)
        {
            Require.NotNull(array, nameof(array));
            return new GpuPin(executor, array);
        }
    }
}
