using System;
using System.Reflection;
#if NET
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
#else
using System.Runtime.InteropServices;
#endif

namespace ParallelGpu
{
    /// <summary>Between managed things and the engine's names for them, on either runtime.</summary>
    internal static unsafe class Ids
    {
#if NET
        public static IntPtr Of(Type type) => Clr.Handles.Of(type);

        public static IntPtr Of(MethodBase method) => Clr.Handles.Of(method);

        public static Type ToType(IntPtr id) => id == IntPtr.Zero ? null : Clr.Handles.ToType(id);

        public static MethodBase ToMethod(IntPtr id) => Clr.Handles.ToMethod(id);

        /// <summary>The one object for the method, which lives until it is unloaded. The runtime may make others.</summary>
        public static MethodBase Canonical(MethodBase method) => method is DynamicMethod ? method : ToMethod(Of(method));

        public static object ToObject(IntPtr pinnedAddress) => Unsafe.Read<object>(&pinnedAddress);

        public static object Box(Type type, IntPtr pinnedValue) => RuntimeHelpers.Box(ref *(byte*)pinnedValue, type.TypeHandle);
#else
        // Mono's runtime handles are its native pointers, but their constructors are internal.
        public static IntPtr Of(Type type) => Native.MonoClass(type.TypeHandle.Value);

        public static IntPtr Of(MethodBase method) => method.MethodHandle.Value;

        public static Type ToType(IntPtr id)
        {
            if (id == IntPtr.Zero)
                return null;
            IntPtr type = Native.MonoType(id);
            return Type.GetTypeFromHandle(*(RuntimeTypeHandle*)&type);
        }

        public static MethodBase ToMethod(IntPtr id) =>
            MethodBase.GetMethodFromHandle(*(RuntimeMethodHandle*)&id, default(RuntimeTypeHandle));

        public static MethodBase Canonical(MethodBase method) => method;

        public static object ToObject(IntPtr pinnedAddress) => Take(Native.MonoHold(pinnedAddress));

        public static object Box(Type type, IntPtr pinnedValue) => Take(Native.MonoBox(Of(type), pinnedValue));

        private static object Take(IntPtr held)
        {
            GCHandle handle = GCHandle.FromIntPtr(held);
            object target = handle.Target;
            handle.Free();
            return target;
        }
#endif
    }
}
