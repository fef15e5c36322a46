using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>A type as the element of a collection on a device.</summary>
    internal static class Element<T>
    {
        private static IntPtr id;

        /// <summary>The engine's id; only once an executor has been opened.</summary>
        public static IntPtr Id => id != IntPtr.Zero ? id : id = Ids.Of(typeof(T));

        /// <summary>The stride in an array.</summary>
        public static readonly int Bytes = MeasureBytes();

        public static void Require()
        {
            if (RuntimeHelpers.IsReferenceOrContainsReferences<T>())
                throw new NotSupportedException($"{typeof(T)} is or holds a reference, so a device cannot store it; use numbers and structs of numbers.");
        }

        private static int MeasureBytes()
        {
#if NET
            return Unsafe.SizeOf<T>();
#else
            var pair = new T[2];
            GCHandle pin = GCHandle.Alloc(pair, GCHandleType.Pinned);
            long bytes = (long)Marshal.UnsafeAddrOfPinnedArrayElement(pair, 1) - (long)Marshal.UnsafeAddrOfPinnedArrayElement(pair, 0);
            pin.Free();
            return (int)bytes;
#endif
        }
    }
}
