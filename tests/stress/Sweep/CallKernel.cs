using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

namespace Conformance
{
    /// <summary>A loop body, built from IL, that calls one method on captured arguments and logs all that it can see of the result.</summary>
    sealed class CallKernel
    {
        const int CellLength = 40, CellPosition = 16, LogLength = 96, DepthLimit = 3;

        static readonly string[] Properties = { "Length", "Count", "Offset", "HasValue", "Key", "Value", "Span" };

        readonly TypeBuilder builder;
        readonly ILGenerator il;
        readonly List<Type> logged = new List<Type>();
        readonly Type[] parameters;
        readonly Type closure;

        /// <summary>The arguments are captured as the <paramref name="parameters"/>, which may be more exact than the method's.</summary>
        public CallKernel(MethodBase method, Type[] parameters)
        {
            this.parameters = parameters;
            builder = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Sweep"), AssemblyBuilderAccess.Run).DefineDynamicModule("Sweep")
                .DefineType("Call", TypeAttributes.Public | TypeAttributes.Sealed);
            il = builder.DefineMethod("Run", MethodAttributes.Public, null, new[] { typeof(int) }).GetILGenerator();
            LocalBuilder[] variables = parameters.Select(LoadArgument).ToArray();
            var function = method as MethodInfo;
            if (function == null) il.Emit(OpCodes.Newobj, (ConstructorInfo)method);
            else il.Emit(method.IsStatic || method.DeclaringType.IsValueType ? OpCodes.Call : OpCodes.Callvirt, function);
            Type result = function?.ReturnType ?? method.DeclaringType;
            if (result != typeof(void)) Observe(result, 0);
            foreach (LocalBuilder variable in variables.Where(variable => variable != null))
            {
                il.Emit(OpCodes.Ldloc, variable);
                Observe(variable.LocalType, 0);
            }
            il.Emit(OpCodes.Ret);
            closure = builder.CreateType();
        }

        /// <summary>With `this`.</summary>
        public static Type[] ParametersOf(MethodBase method)
        {
            IEnumerable<Type> declared = method.GetParameters().Select(parameter => parameter.ParameterType);
            Type owner = method.DeclaringType;
            return (method.IsStatic || method.IsConstructor ? declared : new[] { owner.IsValueType ? owner.MakeByRefType() : owner }.Concat(declared)).ToArray();
        }

        /// <summary>The type of the samples that serve a parameter. A span is made from a segment.</summary>
        public static Type SampleType(Type parameter)
        {
            Type type = Referent(parameter);
            return IsSpan(type) ? typeof(ArraySegment<>).MakeGenericType(type.GetGenericArguments()) : type;
        }

        public Trial Bind(object[] arguments)
        {
            object target = Activator.CreateInstance(closure);
            var data = new List<object>();
            for (int k = 0; k < arguments.Length; k++)
            {
                object argument = arguments[k];
                Type type = SampleType(parameters[k]);
                if (Samples.IsPlain(type))
                {
                    Array cell = Samples.Cycle(type, parameters[k].HasElementType ? CellLength : CellPosition + 1);
                    cell.SetValue(argument, CellPosition);
                    argument = cell;
                }
                closure.GetField("Argument" + k).SetValue(target, argument);
                if (HoldsData(argument)) data.Add(argument);
            }
            for (int k = 0; k < logged.Count; k++)
            {
                data.Add(Array.CreateInstance(logged[k], LogLength));
                closure.GetField("Log" + k).SetValue(target, data.Last());
            }
            return new Trial(0, 1, (Action<int>)closure.GetMethod("Run").CreateDelegate(typeof(Action<int>), target), data.ToArray());
        }

        // The others have nothing that a call could change, or cannot be read in their default state.
        static bool HoldsData(object argument) =>
            !(argument is Delegate || argument is IFormatProvider || argument?.GetType().Namespace == "System.Buffers" ||
              argument is ValueType && argument is System.Collections.IList);

        static Type Referent(Type type) =>
            type == typeof(void*) ? typeof(byte) : type.IsByRef || type.IsPointer ? type.GetElementType() : type;

        static bool IsSpan(Type type) => type.Name == "Span`1" || type.Name == "ReadOnlySpan`1";

        void LoadField(string name, Type type)
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldfld, builder.DefineField(name, type, FieldAttributes.Public));
        }

        LocalBuilder Store(Type type, bool pinned = false)
        {
            LocalBuilder variable = il.DeclareLocal(type, pinned);
            il.Emit(OpCodes.Stloc, variable);
            return variable;
        }

        /// <summary>Returns the variable that it passes by reference, if any.</summary>
        LocalBuilder LoadArgument(Type parameter, int position)
        {
            Type type = Referent(parameter), sample = SampleType(parameter);
            if (Samples.IsPlain(type))
            {
                // From an array, so that all values share one variant of the kernel, and it may be written.
                LoadField("Argument" + position, type.MakeArrayType());
                il.Emit(OpCodes.Ldc_I4, CellPosition);
                il.Emit(type == parameter ? OpCodes.Ldelem : OpCodes.Ldelema, type);
                if (!parameter.IsPointer) return null;
                il.Emit(OpCodes.Ldloc, Store(type.MakeByRefType(), true));
                il.Emit(OpCodes.Conv_U);
                return null;
            }
            LoadField("Argument" + position, sample);
            if (sample != type) il.Emit(OpCodes.Call, type.GetMethod("op_Implicit", new[] { sample }));
            if (type == parameter) return null;
            LocalBuilder variable = Store(type);
            il.Emit(OpCodes.Ldloca, variable);
            return IsSpan(type) ? null : variable;
        }

        /// <summary>Takes the value on the stack.</summary>
        void Observe(Type type, int depth)
        {
            if (type.IsByRef || type.IsPointer)
            {
                il.Emit(OpCodes.Ldobj, Referent(type));
                Observe(Referent(type), depth);
                return;
            }
            LocalBuilder value = Store(type);
            if (Samples.IsPlain(type))
            {
                Log(value);
                return;
            }
            Label end = il.DefineLabel();
            if (!type.IsValueType)
            {
                il.Emit(OpCodes.Ldloc, value);
                il.Emit(OpCodes.Brfalse, end);
                il.Emit(OpCodes.Ldc_I4_1);
                Log(Store(typeof(int)));
            }
            if (depth < DepthLimit) ObserveParts(value, depth + 1);
            il.MarkLabel(end);
        }

        void Log(LocalBuilder value)
        {
            LocalBuilder count = il.DeclareLocal(typeof(int));
            LoadField("Log" + logged.Count, value.LocalType.MakeArrayType());
            logged.Add(value.LocalType);
            il.Emit(OpCodes.Ldloc, count);
            il.Emit(OpCodes.Ldc_I4, LogLength);
            il.Emit(OpCodes.Rem_Un);
            il.Emit(OpCodes.Ldloc, value);
            il.Emit(OpCodes.Stelem, value.LocalType);
            Increment(count);
        }

        void Increment(LocalBuilder counter)
        {
            il.Emit(OpCodes.Ldloc, counter);
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Add);
            il.Emit(OpCodes.Stloc, counter);
        }

        Type Call(LocalBuilder receiver, MethodInfo method, LocalBuilder argument = null)
        {
            bool isValue = receiver.LocalType.IsValueType;
            il.Emit(isValue ? OpCodes.Ldloca : OpCodes.Ldloc, receiver);
            if (argument != null) il.Emit(OpCodes.Ldloc, argument);
            il.Emit(isValue ? OpCodes.Call : OpCodes.Callvirt, method);
            return method.ReturnType;
        }

        void ObserveParts(LocalBuilder value, int depth)
        {
            Type type = value.LocalType;
            if (type.IsArray || type == typeof(string) || IsSpan(type)) ObserveElements(value, depth);
            else if (type.IsValueType && type.GetMethod("MoveNext") != null) ObserveSequence(value, depth);
            else if (type.Name == "ArraySegment`1") ObserveProperties(value, depth, "Array", "Offset", "Count");
            else if (type.Name != "ImmutableArray`1") ObserveProperties(value, depth, Properties);
#if NET
            else
            {
                il.Emit(OpCodes.Ldloc, value);
                MethodInfo unwrap = typeof(System.Runtime.InteropServices.ImmutableCollectionsMarshal).GetMethod("AsArray").MakeGenericMethod(type.GetGenericArguments());
                il.Emit(OpCodes.Call, unwrap);
                Observe(unwrap.ReturnType, depth - 1);
            }
#endif
        }

        void ObserveProperties(LocalBuilder value, int depth, params string[] names)
        {
            foreach (PropertyInfo property in value.LocalType.GetProperties().Where(property => names.Contains(property.Name)))
                Observe(Call(value, property.GetMethod), depth);
        }

        void ObserveSequence(LocalBuilder enumerator, int depth)
        {
            Label next = il.DefineLabel(), end = il.DefineLabel();
            il.MarkLabel(next);
            Call(enumerator, enumerator.LocalType.GetMethod("MoveNext"));
            il.Emit(OpCodes.Brfalse, end);
            ObserveProperties(enumerator, depth, "Current");
            il.Emit(OpCodes.Br, next);
            il.MarkLabel(end);
        }

        void ObserveElements(LocalBuilder value, int depth)
        {
            Type type = value.LocalType;
            LocalBuilder length = Store(Call(value, type.GetMethod("get_Length")));
            Log(length);
            il.Emit(OpCodes.Ldc_I4_0);
            LocalBuilder index = Store(typeof(int));
            Label next = il.DefineLabel(), end = il.DefineLabel();
            il.MarkLabel(next);
            il.Emit(OpCodes.Ldloc, index);
            il.Emit(OpCodes.Ldloc, length);
            il.Emit(OpCodes.Bge, end);
            if (type.IsArray)
            {
                il.Emit(OpCodes.Ldloc, value);
                il.Emit(OpCodes.Ldloc, index);
                il.Emit(OpCodes.Ldelem, type.GetElementType());
            }
            Observe(type.IsArray ? type.GetElementType() : Call(value, type.GetMethod(type == typeof(string) ? "get_Chars" : "get_Item"), index), depth);
            Increment(index);
            il.Emit(OpCodes.Br, next);
            il.MarkLabel(end);
        }
    }
}
