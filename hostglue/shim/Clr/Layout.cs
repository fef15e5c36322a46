#if NET
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

#pragma warning disable CS0649 // Only the layout of the probes is used.
#pragma warning disable CS8500 // A pinned object's address is read from a variable that refers to it.

namespace ParallelGpu.Clr
{
    /// <summary>
    /// Sizes and offsets as the runtime chose them. Public API gives them only through emitted code, which
    /// is slow to make, so they are read from the runtime's own records. All such reads are in this class,
    /// and <see cref="RequireKnown"/> tries each on objects whose layout it can see.
    /// </summary>
    internal static unsafe class Layout
    {
        /// <summary>From an object's address to its first field.</summary>
        public const int HeaderBytes = sizeof(long);

        private const int ObjectOverheadBytes = 16;

        public static PlatformNotSupportedException Unknown() =>
            new("This version of .NET describes its objects in a new way; update CilGpu.");

        [MethodImpl(MethodImplOptions.NoOptimization)]
        public static void RequireKnown()
        {
            var probe = new Probe<string>();
            var array = new Mixed[3];
            fixed (byte* inherited = &probe.Inherited)
            fixed (Mixed* elements = array, value = &probe.Value)
            {
                IntPtr address = *(IntPtr*)&probe, arrayAddress = *(IntPtr*)&array;
                byte* fields = (byte*)address + HeaderBytes;
                bool isKnown = TypeOf(arrayAddress) == typeof(Mixed[]).TypeHandle.Value
                    && LengthOf(arrayAddress) == array.Length
                    && StrideOf(TypeOf(arrayAddress)) == sizeof(Mixed)
                    && InstanceSizeOf(typeof(Probe<string>)) == (byte*)(value + 1) - fields
                    && OffsetOf(typeof(ProbeBase).GetField(nameof(probe.Inherited))!) == inherited - fields
                    && OffsetOf(typeof(Probe<string>).GetField(nameof(probe.Value))!) == (byte*)value - fields
                    && OffsetOf(typeof(Mixed).GetField(nameof(Mixed.Wide))!) == (byte*)&elements->Wide - (byte*)elements;
                if (!isKnown)
                    throw Unknown();
            }
        }

        /// <summary>The method table of the pinned object.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static IntPtr TypeOf(IntPtr address) => *(IntPtr*)address;

        /// <summary>Of the pinned array; negative if it has more elements than an int counts.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static int LengthOf(IntPtr address) => *(int*)(address + HeaderBytes);

        /// <summary>Of the elements, from an array's method table.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ushort StrideOf(IntPtr methodTable) => *(ushort*)methodTable;

        /// <summary>The stride of a value, a reference or a pointer in an array.</summary>
        public static int SizeOf(Type type) => RuntimeHelpers.SizeOf(type.TypeHandle);

        /// <summary>Room for all the fields of a class.</summary>
        public static int InstanceSizeOf(Type type) =>
            Math.Max(((int*)type.TypeHandle.Value)[1] - ObjectOverheadBytes, 0);

        /// <summary>From the start of a struct, or from the end of an object's header.</summary>
        public static int OffsetOf(FieldInfo field) => ((int*)field.FieldHandle.Value)[3] & 0x7FFFFFF;

        /// <summary>How often an inline array repeats its only field; zero in other structs.</summary>
        public static int RepeatCountOf(FieldInfo field)
        {
            Type owner = field.DeclaringType!;
            int count = SizeOf(owner) / SizeOf(field.FieldType);
            return count > 1 && owner.IsDefined(typeof(InlineArrayAttribute), false) ? count : 0;
        }

        public static byte[] MappedDataOf(FieldInfo field)
        {
            var data = new byte[SizeOf(field.FieldType)];
            RuntimeHelpers.InitializeArray(data, field.FieldHandle);
            return data;
        }

        private struct Mixed
        {
            public byte Narrow;
            public long Wide;
        }

        private class ProbeBase
        {
            public long First;
            public byte Inherited;
        }

        private sealed class Probe<T> : ProbeBase
        {
            public T? Reference;
            public Mixed Value;
        }
    }
}
#endif
