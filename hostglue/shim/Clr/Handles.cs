#if NET
using System;
using System.Collections;
using System.Reflection;
using System.Runtime.InteropServices;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// The engine's ids of types, methods and fields: equal exactly when they name the same thing,
    /// and valid for the life of the process. Null and zero map to each other.
    /// </summary>
    internal static class Handles
    {
        /// <summary>For <see cref="HeadStart"/>.</summary>
        public const string UsedFirst = $"{nameof(ShareTable)} {nameof(Intern)} {nameof(Of)} {nameof(ToMethod)} {nameof(ToType)} {nameof(ToField)}";

        // A Hashtable is precompiled, and readers need no lock.
        private static readonly Hashtable ids = ShareTable();

        public static IntPtr Of(Type? type) => type is null ? IntPtr.Zero : Intern(type);

        public static IntPtr Of(MethodBase? method)
        {
            if (method is null)
                return IntPtr.Zero;
            // Reflection makes another object for each derived type that a member is seen through.
            if (method.DeclaringType is Type owner && !ReferenceEquals(owner, method.ReflectedType))
                method = MethodBase.GetMethodFromHandle(method.MethodHandle, owner.TypeHandle)!;
            return Intern(method);
        }

        public static IntPtr Of(FieldInfo? field)
        {
            if (field is null)
                return IntPtr.Zero;
            if (field.DeclaringType is Type owner && !ReferenceEquals(owner, field.ReflectedType))
                field = FieldInfo.GetFieldFromHandle(field.FieldHandle, owner.TypeHandle);
            return Intern(field);
        }

        public static Type ToType(IntPtr id) => (Type)GCHandle.FromIntPtr(id).Target!;

        public static MethodBase ToMethod(IntPtr id) => (MethodBase)GCHandle.FromIntPtr(id).Target!;

        public static FieldInfo ToField(IntPtr id) => (FieldInfo)GCHandle.FromIntPtr(id).Target!;

        // Each load context may have its own copy of the shim, and the engine asks any one of them.
        private static Hashtable ShareTable()
        {
            const string Key = "ParallelGpu.Clr.Handles";
            lock (string.Intern(Key))
            {
                if (AppContext.GetData(Key) is not Hashtable table)
                    AppContext.SetData(Key, table = new Hashtable());
                return table;
            }
        }

        private static IntPtr Intern(object member)
        {
            if (ids[member] is IntPtr known)
                return known;
            lock (ids)
                return (IntPtr)(ids[member] ??= GCHandle.ToIntPtr(GCHandle.Alloc(member)));
        }
    }
}
#endif
