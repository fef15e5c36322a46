using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace ParallelGpu
{
    /// <summary>
    /// Parallel has a local for each running task, made and finished on that task's thread. A loop in
    /// chunks has many, and finishes them at its end. That goes unnoticed if making one has no other effect.
    /// </summary>
    internal static class LocalInits
    {
        private const int MostMethods = 32;

        private static readonly HashSet<string> harmlessClasses = new HashSet<string>
        {
            "System.Math", "System.MathF", "System.Array", "System.String", "System.Tuple", "System.Runtime.CompilerServices.RuntimeHelpers",
        };

        /// <summary>Whether it takes nothing from a pool, a lock or its thread. In doubt, it does.</summary>
        public static bool OnlyMakesAValue(MethodBase method)
        {
            try
            {
                return IsHarmless(method, method.DeclaringType, new HashSet<MethodBase>());
            }
            catch (SystemException)
            {
                return false; // something that it names does not load
            }
        }

        // A program may borrow the framework's namespaces.
        private static bool IsFramework(Assembly assembly) =>
            assembly == typeof(object).Assembly || assembly.FullName.StartsWith("System", StringComparison.Ordinal);

        // `owner` is the closure, or the object whose method the delegate is.
        private static bool IsHarmless(MethodBase method, Type owner, HashSet<MethodBase> seen)
        {
            Type type = method.DeclaringType;
            string space = IsFramework(type.Assembly) ? type.Namespace ?? "" : "";
            if (type.IsArray)
                return method.Name != "Set";
            if (space == "System" || space == "System.Numerics" || space == "System.Collections.Generic")
                return type.IsValueType || method.IsConstructor || method.Name == "get_Count" || harmlessClasses.Contains(type.FullName);
            if (space.StartsWith("System.", StringComparison.Ordinal))
                return harmlessClasses.Contains(type.FullName);
            if (!seen.Add(method))
                return true;
            Type[] ofType = type.GetGenericArguments(), own = method.IsGenericMethod ? method.GetGenericArguments() : null;
            return seen.Count <= MostMethods && Instruction.TrueForAll(method, next =>
            {
                if (next.OpCode.OperandType == OperandType.InlineMethod)
                {
                    MethodBase callee = method.Module.ResolveMethod(next.Operand, ofType, own);
                    bool isOverridable = next.OpCode == OpCodes.Callvirt && callee.IsVirtual && !callee.IsFinal;
                    return (!isOverridable || (callee.Name == "get_Count" && IsFramework(callee.DeclaringType.Assembly))) && IsHarmless(callee, owner, seen);
                }
                if (next.OpCode.OperandType != OperandType.InlineField)
                    return next.OpCode != OpCodes.Calli;
                FieldInfo field = method.Module.ResolveField(next.Operand, ofType, own);
                if (field.IsStatic)
                    return next.OpCode != OpCodes.Stsfld && !field.IsDefined(typeof(ThreadStaticAttribute));
                return next.OpCode != OpCodes.Stfld || method.IsConstructor || !(field.DeclaringType.IsAssignableFrom(owner) || field.DeclaringType.Name.StartsWith("<", StringComparison.Ordinal));
            });
        }
    }
}
