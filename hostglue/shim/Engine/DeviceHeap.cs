using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>
    /// The native buffers of one executor; used under its lock. Forgotten ones are found through weak
    /// handles, since a finaliser would have to wait for that lock.
    /// </summary>
    internal sealed unsafe class DeviceHeap
    {
        // The collector cannot see device memory, so it is asked to run whenever that has doubled.
        private const long FirstCollectionBytes = 256L << 20;
        private const long OverheadBytes = 1024;

        private readonly IntPtr executor;
        private readonly Dictionary<IntPtr, Allocation> live = new Dictionary<IntPtr, Allocation>();
        private readonly List<IntPtr> released = new List<IntPtr>();
        private long liveBytes, nextCollectionBytes = FirstCollectionBytes;
        private int collectionsSeen;

        public DeviceHeap(IntPtr executor)
        {
            this.executor = executor;
        }

        /// <summary>The buffer lasts until it is released, or its owner is collected.</summary>
        public IntPtr Allocate(object owner, long sizeBytes, bool isZeroed)
        {
            if (liveBytes > nextCollectionBytes)
                Collect();
            IntPtr buffer;
            Failure* failure = Native.Allocate(executor, sizeBytes, isZeroed ? 1 : 0, &buffer);
            if (failure != null && failure->IsOutOfMemory && live.Count > 0)
            {
                Collect();
                failure = Native.Allocate(executor, sizeBytes, isZeroed ? 1 : 0, &buffer);
            }
            Failure.Check(failure);
            live.Add(buffer, new Allocation { Owner = GCHandle.Alloc(owner, GCHandleType.WeakTrackResurrection), SizeBytes = sizeBytes + OverheadBytes });
            liveBytes += sizeBytes + OverheadBytes;
            return buffer;
        }

        /// <summary>A launch may still hold the buffer, so it waits for <see cref="FreeReleased"/>.</summary>
        public void Release(IntPtr buffer) => released.Add(buffer);

        public void FreeReleased()
        {
            if (live.Count == 0)
                return;
            foreach (IntPtr buffer in released)
                Free(buffer);
            released.Clear();
            if (collectionsSeen != GC.CollectionCount(GC.MaxGeneration))
                FreeForgotten();
        }

        public void FreeAll()
        {
            new List<IntPtr>(live.Keys).ForEach(Free);
            released.Clear();
        }

        private void Collect()
        {
            GC.Collect();
            FreeForgotten();
            nextCollectionBytes = Math.Max(FirstCollectionBytes, 2 * liveBytes);
        }

        // A launch keeps the owners of its buffers alive, so this is safe inside one.
        private void FreeForgotten()
        {
            collectionsSeen = GC.CollectionCount(GC.MaxGeneration);
            var forgotten = new List<IntPtr>();
            foreach (KeyValuePair<IntPtr, Allocation> entry in live)
                if (entry.Value.Owner.Target == null && !released.Contains(entry.Key))
                    forgotten.Add(entry.Key);
            forgotten.ForEach(Free);
        }

        private void Free(IntPtr buffer)
        {
            Allocation allocation = live[buffer];
            allocation.Owner.Free();
            liveBytes -= allocation.SizeBytes;
            live.Remove(buffer);
            Native.Free(buffer);
        }

        private sealed class Allocation
        {
            // A WeakReference would be finalised along with the executor, while a user's finaliser still has the owner.
            public GCHandle Owner;
            public long SizeBytes;
        }
    }
}
