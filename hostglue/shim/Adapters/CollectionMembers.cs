using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace ParallelGpu
{
    internal enum Accessor { None, Get, Set, Count }

    /// <summary>The indexer and the count that a type declares or inherits: all that its snapshot may stand for.</summary>
    internal sealed class CollectionMembers
    {
        private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.DeclaredOnly;

        // An interface can inherit several of each.
        private readonly MethodInfo[] getters, setters, counts;

        public CollectionMembers(Type type, Type element)
        {
            IEnumerable<Type> owners = type.IsInterface ? type.GetInterfaces().Concat(new[] { type }) : WithBases(type);
            MethodInfo[] methods = owners.SelectMany(owner => owner.GetMethods(Declared | BindingFlags.NonPublic)).ToArray();
            getters = Nearest(methods.Where(method => method.IsPublic && Matches(method, element, typeof(int))));
            setters = Nearest(methods.Where(method => getters.Any(getter => AreOneProperty(getter, method))));

            // Of a Count and a Length, such as a sparse vector has, nothing says which one is the snapshot's.
            counts = new[] { "Count", "Length" }
                .SelectMany(name => Nearest(owners.SelectMany(owner => owner.GetMember(name, Declared))))
                .Select(member => (member as PropertyInfo)?.GetGetMethod())
                .Where(getter => getter != null && Matches(getter, typeof(int)))
                .ToArray();
            if (counts.Any(count => count.Name != counts[0].Name))
                counts = new MethodInfo[0];
        }

        public bool HasIndexer => getters.Length > 0;

        /// <summary>Whether the method has the shape of an indexer's accessor or of a count.</summary>
        public static bool MayInclude(MethodBase method)
        {
            ParameterInfo[] parameters = method.GetParameters();
            if (parameters.Length == 0)
                return method.Name.EndsWith("get_Count", StringComparison.Ordinal) || method.Name.EndsWith("get_Length", StringComparison.Ordinal);
            return parameters[0].ParameterType == typeof(int) && parameters.Length == (((MethodInfo)method).ReturnType == typeof(void) ? 2 : 1);
        }

        /// <summary>Which of these members the host would run for a call of the method on exactly that type.</summary>
        public Accessor Identify(Type actual, MethodInfo method)
        {
            MethodInfo target = Resolve(actual, method);
            if (AreSame(Implementation(actual, counts), target))
                return Accessor.Count;

            // With half of the indexer overridden, reads and writes would go to different places.
            MethodInfo getter = Implementation(actual, getters), setter = Implementation(actual, setters);
            if (getter == null || (setter == null && setters.Length > 0))
                return Accessor.None;

            // A class may add a setter to the indexer of an interface.
            bool sets = setter != null ? AreSame(setter, target) : AreOneProperty(getter, target);
            return AreSame(getter, target) ? Accessor.Get : sets ? Accessor.Set : Accessor.None;
        }

        /// <summary>The one method that the members mean for the type. Null if they mean several, or one with a body is overridden.</summary>
        private static MethodInfo Implementation(Type actual, MethodInfo[] members)
        {
            MethodInfo[] targets = Array.ConvertAll(members, member => Resolve(actual, member));
            bool isIntact = members.All(member => member.IsAbstract || AreSame(member, targets[0]));
            return isIntact && targets.All(target => AreSame(target, targets[0])) ? targets.FirstOrDefault() : null;
        }

        private static MethodInfo Resolve(Type actual, MethodInfo method)
        {
#if NET
            return Clr.MetadataDispatch.Resolve(actual, method);
#else
            if (method.DeclaringType.IsInterface)
            {
                InterfaceMapping map = actual.GetInterfaceMap(method.DeclaringType);
                int slot = Array.FindIndex(map.InterfaceMethods, member => member.MetadataToken == method.MetadataToken);
                return slot < 0 ? method : map.TargetMethods[slot] ?? method;
            }
            return WithBases(actual).SelectMany(owner => owner.GetMethods(Declared | BindingFlags.NonPublic))
                .First(candidate => AreSame(candidate.GetBaseDefinition(), method.GetBaseDefinition()));
#endif
        }

        private static IEnumerable<Type> WithBases(Type type)
        {
            for (; type != null; type = type.BaseType)
                yield return type;
        }

        /// <summary>Those that no member of a more derived type hides or overrides.</summary>
        private static TMember[] Nearest<TMember>(IEnumerable<TMember> members)
            where TMember : MemberInfo =>
            members.Where(member => !members.Any(other => member.DeclaringType.IsAssignableFrom(other.DeclaringType) &&
                !other.DeclaringType.IsAssignableFrom(member.DeclaringType))).ToArray();

        private static bool AreOneProperty(MethodInfo getter, MethodInfo setter) =>
            setter.Name == "s" + getter.Name.Substring(1) && Matches(setter, typeof(void), typeof(int), getter.ReturnType) &&
            setter.GetBaseDefinition().DeclaringType == getter.GetBaseDefinition().DeclaringType;

        // Reflection makes another object for each type that a method is seen through.
        private static bool AreSame(MethodInfo left, MethodInfo right) =>
            left != null && left.DeclaringType == right.DeclaringType && left.MetadataToken == right.MetadataToken;

        private static bool Matches(MethodInfo method, Type result, params Type[] parameters) =>
            method.IsSpecialName && method.ReturnType == result &&
            method.GetParameters().Select(parameter => parameter.ParameterType).SequenceEqual(parameters);
    }
}
