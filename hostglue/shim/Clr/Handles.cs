#if NET
using System;
using System.Collections;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// The engine's ids of types, methods and fields: equal exactly when they name the same thing,
    /// and valid until it is unloaded, which they do not hold up. Null and zero map to each other.
    /// </summary>
    internal static class Handles
    {
        /// <summary>For <see cref="HeadStart"/>.</summary>
        public const string UsedFirst = $"{nameof(Intern)} {nameof(ScopeOf)} {nameof(Within)} {nameof(Of)} {nameof(ToMethod)} {nameof(ToType)} {nameof(ToField)}";

        private static readonly Scope permanent = new();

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

        /// <summary>Whether it can be unloaded, so that no cache may refer to it.</summary>
        public static bool IsCollectible(MemberInfo member) => ScopeOf(member) != permanent;

        private static IntPtr Intern(MemberInfo member)
        {
            if (permanent.Ids[member] is IntPtr known)
                return known;
            Hashtable ids = ScopeOf(member).Ids;
            lock (ids)
                return (IntPtr)(ids[member] ??= GCHandle.ToIntPtr(GCHandle.Alloc(member, GCHandleType.WeakTrackResurrection)));
        }

        // A generic method is unloaded with its type, or with any of its own arguments.
        [MethodImpl(MethodImplOptions.NoOptimization)]
        private static Scope ScopeOf(MemberInfo member)
        {
            Scope scope = Within(permanent, member as Type ?? member.DeclaringType);
            if (member is MethodInfo { IsGenericMethod: true } method)
                foreach (Type argument in method.GetGenericArguments())
                    scope = Within(scope, argument);
            return scope;
        }

        private static Scope Within(Scope outer, Type? type) => type is { IsCollectible: true } ? outer.Inner(type) : outer;

        /// <summary>
        /// Keeps members alive, and their weak ids with them, for as long as the types that lead to it are
        /// loaded. The permanent one ends only with this copy of the shim.
        /// </summary>
        private sealed class Scope
        {
            // A Hashtable is precompiled, and readers need no lock.
            public readonly Hashtable Ids = new();
            private ConditionalWeakTable<Type, Scope>? inner;

            unsafe ~Scope()
            {
                lock (Ids)
                {
                    foreach (IntPtr id in Ids.Values)
                    {
                        // AutoParallel makes ids before the engine is loaded.
                        if (Native.Shim != null)
                            Native.Forget(Native.Shim, id);
                        GCHandle.FromIntPtr(id).Free();
                    }
                    Ids.Clear();
                }
            }

            public Scope Inner(Type type)
            {
                lock (Ids)
                    return (inner ??= new()).GetValue(type, _ => new Scope());
            }
        }
    }
}
#endif
