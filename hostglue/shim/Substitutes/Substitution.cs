using System;
using System.Reflection;

namespace ParallelGpu.Substitutes
{
    /// <summary>
    /// Finds the C# that a kernel runs in place of a framework method whose own IL needs the runtime. A method of
    /// <c>Array</c> is replaced by the first in <c>ArrayMethods</c> with its name and signature, where <c>this</c> is
    /// the first parameter. cil/intrinsics/substitutes.c lists the methods that are asked about.
    /// </summary>
    internal static class Substitution
    {
        /// <summary>Null if there is none. On Mono the engine finds this by name.</summary>
        public static MethodInfo Find(MethodBase method)
        {
            if (method.DeclaringType == typeof(PrivateMethods))
                return method.GetGenericArguments()[0].GetMethod(method.Name, BindingFlags.NonPublic | BindingFlags.Instance);
            string owner = method.DeclaringType.Name.Split('`')[0];
            Type holder = typeof(Substitution).Assembly.GetType("ParallelGpu.Substitutes." + owner + "Methods");
            if (holder == null)
                return null;
            Type[] wanted = SignatureOf(method);
            MethodInfo first = null;
            string name = method.Name.Substring(method.Name.LastIndexOf('.') + 1);
            foreach (MemberInfo candidate in holder.GetMember(name, MemberTypes.Method, BindingFlags.Public | BindingFlags.Static))
            {
                if (first == null || candidate.MetadataToken < first.MetadataToken)
                    first = Instantiate((MethodInfo)candidate, wanted) ?? first;
            }
            return first;
        }

        /// <summary>The result, <c>this</c> and the parameters.</summary>
        private static Type[] SignatureOf(MethodBase method)
        {
            ParameterInfo[] parameters = method.GetParameters();
            int start = method.IsStatic ? 1 : 2;
            var types = new Type[start + parameters.Length];
            types[0] = (method as MethodInfo)?.ReturnType ?? typeof(void);
            if (!method.IsStatic)
                types[1] = method.DeclaringType.IsValueType ? method.DeclaringType.MakeByRefType() : method.DeclaringType;
            for (int i = 0; i < parameters.Length; i++)
                types[start + i] = parameters[i].ParameterType;
            return types;
        }

        private static MethodInfo Instantiate(MethodInfo candidate, Type[] wanted)
        {
            var arguments = new Type[candidate.GetGenericArguments().Length];
            if (!Unify(SignatureOf(candidate), wanted, arguments))
                return null;
            try
            {
                return arguments.Length == 0 ? candidate : candidate.MakeGenericMethod(arguments);
            }
            catch (ArgumentException)
            {
                return null; // reflection has no other test of constraints
            }
        }

        private static bool Unify(Type[] patterns, Type[] types, Type[] arguments)
        {
            bool matches = patterns.Length == types.Length;
            for (int i = 0; matches && i < types.Length; i++)
                matches = Unify(patterns[i], types[i], arguments);
            return matches;
        }

        private static bool Unify(Type pattern, Type type, Type[] arguments)
        {
            if (pattern.IsGenericParameter)
                return type == (arguments[pattern.GenericParameterPosition] ?? (arguments[pattern.GenericParameterPosition] = type));
            if (!pattern.ContainsGenericParameters)
                return pattern == type;
            if (pattern.HasElementType)
                return (pattern.IsByRef ? type.IsByRef : type.IsArray && type.GetArrayRank() == 1)
                    && Unify(pattern.GetElementType(), type.GetElementType(), arguments);
            return type.IsGenericType && type.GetGenericTypeDefinition() == pattern.GetGenericTypeDefinition()
                && Unify(pattern.GetGenericArguments(), type.GetGenericArguments(), arguments);
        }
    }
}
