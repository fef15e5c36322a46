using System;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>
    /// One allocation on a device. Views refer to this object, never to an address, so memory that is
    /// reused cannot be reached through an old view. The marshaller knows it by name.
    /// </summary>
    internal sealed unsafe class DeviceMemory : IDisposable
    {
        private readonly Executor owner;
        private IntPtr buffer;

        /// <summary>Stands for memory that a launch supplies, and is never opened itself.</summary>
        public DeviceMemory()
        {
        }

        private DeviceMemory(Executor owner, int length, int elementBytes, bool isZeroed)
        {
            this.owner = owner;
            ElementBytes = elementBytes;
            Length = length;
            lock (owner)
            {
                owner.RequireOpen();
                owner.FreeWhatIsUnused();
                buffer = owner.Heap.Allocate(this, (long)length * ElementBytes, isZeroed);
            }
        }

        public int Length { get; }

        public int ElementBytes { get; }

        /// <summary>Hold it across steps that must not be interleaved with other calls.</summary>
        public object Lock => owner;

        public Executor Owner => owner;

        /// <summary>An address, or OpenCL's memory object.</summary>
        public IntPtr Handle
        {
            get
            {
                RequireLive();
                return Native.BufferHandle(buffer);
            }
        }

        public static DeviceMemory Allocate<T>(Executor owner, int length, bool isZeroed = true) where T : struct
        {
            Element<T>.Require();
            return new DeviceMemory(owner, length, Element<T>.Bytes, isZeroed);
        }

        public void RequireLive()
        {
            owner.RequireOpen();
            if (buffer == IntPtr.Zero)
                throw new ObjectDisposedException("GpuBuffer", "The device memory has been disposed.");
        }

        /// <summary>The native buffer, for a launch on <paramref name="user"/>.</summary>
        public IntPtr Open(Executor user, string parameter)
        {
            RequireLive();
            if (user != owner)
                throw new ArgumentException("The device memory belongs to another Gpu.", parameter);
            return buffer;
        }

        /// <summary>Counts a scope in or out. Call it under the lock.</summary>
        public void SetKept(bool isKept)
        {
            if (buffer != IntPtr.Zero)
                Native.KeepBuffer(buffer, isKept ? 1 : 0);
        }

        /// <summary>The caller has checked that the elements fit.</summary>
        public void Write<T>(int offset, ReadOnlySpan<T> source) where T : struct
        {
            lock (owner)
            {
                RequireLive();
                if (source.Length == 0)
                    return;
                fixed (byte* bytes = &FirstByte(source))
                    Failure.Check(Native.Write(buffer, (long)offset * ElementBytes, bytes, (long)source.Length * ElementBytes));
            }
        }

        /// <summary>The caller has checked that the elements fit.</summary>
        public void Read<T>(int offset, Span<T> destination) where T : struct
        {
            lock (owner)
            {
                RequireLive();
                if (destination.Length == 0)
                    return;
                fixed (byte* bytes = &FirstByte<T>(destination))
                    Failure.Check(Native.Read(buffer, (long)offset * ElementBytes, bytes, (long)destination.Length * ElementBytes));
            }
        }

        public T ReadFirst<T>() where T : struct
        {
            T value = default(T);
            Read(0, MemoryMarshal.CreateSpan(ref value, 1));
            return value;
        }

        public T[] ReadFirst<T>(int count) where T : struct
        {
            var values = new T[count];
            Read(0, new Span<T>(values));
            return values;
        }

        public void Dispose()
        {
            lock (owner)
            {
                if (buffer != IntPtr.Zero)
                    owner.Heap.Release(buffer);
                buffer = IntPtr.Zero;
                owner.FreeWhatIsUnused();
            }
        }

        // Of one element only, because a span of bytes ends at 2 GiB.
        private static ref byte FirstByte<T>(ReadOnlySpan<T> span) where T : struct =>
            ref MemoryMarshal.GetReference(MemoryMarshal.AsBytes(span.Slice(0, 1)));
    }
}
