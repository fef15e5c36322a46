#if NET
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace ParallelGpu.Clr
{
    /// <summary>Finds the target of a virtual call from types alone.</summary>
    internal static class MetadataDispatch
    {
        private const BindingFlags InstanceMembers =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        public static MethodInfo Resolve(Type type, MethodInfo method)
        {
            Type owner = method.DeclaringType!;
            if (!owner.IsAssignableFrom(type))
                throw Unimplemented(type, method);
            if (!method.IsVirtual)
                return method;
            MethodInfo declared = method.IsGenericMethod ? method.GetGenericMethodDefinition() : method;
            MethodInfo target = owner.IsInterface ? Implementation(type, declared) : Override(type, declared);
            return method.IsGenericMethod ? target.MakeGenericMethod(method.GetGenericArguments()) : target;
        }

        private static MethodInfo Implementation(Type type, MethodInfo method)
        {
            InterfaceMapping map = type.GetInterfaceMap(method.DeclaringType!);
            for (int i = 0; i < map.InterfaceMethods.Length; i++)
            {
                if (map.InterfaceMethods[i].MetadataToken == method.MetadataToken
                    && map.TargetMethods[i] is MethodInfo target)
                    return target.DeclaringType!.IsInterface ? DefaultOf(type, method, target) : target;
            }
            throw Unimplemented(type, method);
        }

        /// <summary>The map names a default method's interface with its reference types erased.</summary>
        private static MethodInfo DefaultOf(Type type, MethodInfo method, MethodInfo erased)
        {
            Type? owner = null;
            foreach (Type candidate in type.GetInterfaces())
            {
                if (candidate.HasSameMetadataDefinitionAs(erased.DeclaringType!)
                    && method.DeclaringType!.IsAssignableFrom(candidate)
                    && (owner is null || candidate == method.DeclaringType
                        || Array.IndexOf(candidate.GetInterfaces(), method.DeclaringType) >= 0))
                    owner = candidate;
            }
            return (MethodInfo?)owner?.GetMemberWithSameMetadataDefinitionAs(erased) ?? erased;
        }

        private static MethodInfo Override(Type type, MethodInfo method)
        {
            if (type == method.DeclaringType || type.BaseType is null)
                return method;
            MethodInfo inherited = Override(type.BaseType, method);
            foreach (MethodInfo candidate in Named(type, method.Name, BindingFlags.DeclaredOnly))
            {
                if (candidate.IsVirtual && (SharesSlot(candidate, inherited)
                    || CovariantlyOverridden(candidate) is MethodInfo slot && SharesSlot(slot, inherited)))
                    return candidate;
            }
            return inherited;
        }

        private static bool SharesSlot(MethodInfo left, MethodInfo right) =>
            left.GetBaseDefinition().HasSameMetadataDefinitionAs(right.GetBaseDefinition());

        /// <summary>An override that narrows the result has a slot of its own, and takes over the
        /// nearest inherited method with its parameters.</summary>
        private static MethodInfo? CovariantlyOverridden(MethodInfo method)
        {
            if (!method.IsDefined(typeof(PreserveBaseOverridesAttribute), false))
                return null;
            foreach (MethodInfo candidate in Named(method.DeclaringType!.BaseType!, method.Name, 0))
            {
                if (candidate.IsVirtual && HasSameParameters(candidate, method))
                    return candidate;
            }
            return null;
        }

        private static bool HasSameParameters(MethodInfo inherited, MethodInfo method)
        {
            Type[] arguments = method.GetGenericArguments();
            if (inherited.GetGenericArguments().Length != arguments.Length)
                return false;
            ParameterInfo[] wanted = method.GetParameters();
            ParameterInfo[] found =
                (arguments.Length > 0 ? inherited.MakeGenericMethod(arguments) : inherited).GetParameters();
            bool same = wanted.Length == found.Length;
            for (int i = 0; same && i < wanted.Length; i++)
                same = wanted[i].ParameterType == found[i].ParameterType;
            return same;
        }

        private static MemberInfo[] Named(Type type, string name, BindingFlags flags) =>
            type.GetMember(name, MemberTypes.Method, InstanceMembers | flags);

        private static Exception Unimplemented(Type type, MethodInfo method) => new MissingMethodException(
            type.Name + " does not implement " + method.DeclaringType!.Name + "." + method.Name);
    }
}
#endif
