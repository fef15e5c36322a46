#if NET
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// Sizes and offsets as the runtime chose them. No public API gives a managed offset without
    /// emitting code, so two words are read from the records that the runtime keeps for debuggers,
    /// after a check that they are where they have always been.
    /// </summary>
    internal static unsafe class MetadataLayout
    {
        private const int ObjectOverheadBytes = 16;

        static MetadataLayout()
        {
            if (OffsetOf(typeof(Probe).GetField(nameof(Probe.Last))!) != 16
                || InstanceSizeOf(typeof(Probe)) != 24)
                throw new PlatformNotSupportedException(
                    "This version of .NET describes its objects in a new way; update CilGpu.");
        }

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

#pragma warning disable CS0649 // Only its layout is used.
        private sealed class Probe
        {
            public long First, Second, Last;
        }
    }
}
#endif
