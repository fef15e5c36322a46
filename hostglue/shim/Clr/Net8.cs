#if NET8_0
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

#pragma warning disable CS8500 // A TypedReference is put together from its two words.

namespace ParallelGpu
{
    /// <summary>What the shim uses of .NET 10, in the assembly for .NET 8 and 9.</summary>
    internal static unsafe class Net8
    {
        extension(Delegate function)
        {
            public bool HasSingleTarget => InvocationList((MulticastDelegate)function) is not object[];
        }

        extension(RuntimeHelpers)
        {
            public static int SizeOf(RuntimeTypeHandle handle)
            {
                Type type = Type.GetTypeFromHandle(handle)!;
                if (!type.IsValueType)
                    return IntPtr.Size;
                // An array type is far quicker to make than code, but not every struct has one.
                bool hasArrays = !type.IsByRefLike && Clr.Layout.InstanceSizeOf(type) <= ushort.MaxValue;
                return hasArrays ? Clr.Layout.StrideOf(type.MakeArrayType().TypeHandle.Value) : EmitSizeOf(type)();
            }

            public static object Box(ref byte value, RuntimeTypeHandle type)
            {
                fixed (byte* address = &value)
                {
                    IntPtr* words = stackalloc[] { (IntPtr)address, type.Value };
                    return TypedReference.ToObject(*(TypedReference*)words);
                }
            }
        }

        /// <summary>Fills a CilConversions. The answers depend on the processor too, so each is tried.</summary>
        [MethodImpl(MethodImplOptions.NoOptimization)]
        public static void DescribeConversions(bool* conversions)
        {
            double tooLarge = 3e9;
            ulong pastHalfOfFloatStep = 0x8000008000000001, pastHalfOfDoubleStep = 0x8000000000000401;
            conversions[0] = (int)tooLarge != int.MaxValue;
            conversions[1] = (float)pastHalfOfFloatStep == 9223372036854775808f;
            conversions[2] = (double)pastHalfOfDoubleStep == 9223372036854775808d;
        }

        private static Func<int> EmitSizeOf(Type type)
        {
            var method = new DynamicMethod(type.Name, typeof(int), null, restrictedSkipVisibility: true);
            ILGenerator code = method.GetILGenerator();
            code.Emit(OpCodes.Sizeof, type);
            code.Emit(OpCodes.Ret);
            return method.CreateDelegate<Func<int>>();
        }

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_invocationList")]
        private static extern ref object InvocationList(MulticastDelegate function);
    }

    internal struct PinnedGCHandle<T>(T target) where T : class
    {
        private const nint PinnedMark = 1;

        private GCHandle handle = GCHandle.Alloc(target, GCHandleType.Pinned);

        public T Target
        {
            get => Unsafe.As<T>(handle.Target);
            set => PinnedTargets.Set(default, GCHandle.ToIntPtr(handle) & ~PinnedMark, value);
        }

        public void Dispose() => handle.Free();
    }

    internal static class PinnedTargets
    {
        /// <summary>Unlike GCHandle.Target, this pins an object that holds references.</summary>
        [UnsafeAccessor(UnsafeAccessorKind.StaticMethod, Name = "InternalSet")]
        public static extern void Set(GCHandle owner, IntPtr handle, object target);
    }
}
#endif
