using System;
using System.Collections.Generic;
using System.Reflection;
using System.Text;

#pragma warning disable 649 // the engine assigns these fields

namespace ParallelGpu
{
    internal enum StepKind { Null, Unknown, Text, Value, Array, Store, Builder, Blank, Call, Object }

    /// <summary>A CilThrow: the calls by which a loop would have made its exception. See cil/cil.h.</summary>
    internal unsafe struct ThrowRecipe
    {
        /// <summary>Stands in a message for what could not leave the device.</summary>
        private const string Unknown = "?";

        private const BindingFlags Constructors = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        /// <summary>The captured objects that the engine has found for this thread's fault, by detail.</summary>
        [ThreadStatic]
        private static Dictionary<int, object> noted;

        private readonly Step* steps;
        private readonly int stepCount, result;

        public static void Note(int position, object value) => (noted ?? (noted = new Dictionary<int, object>()))[position] = value;

        /// <summary>The message is the user's own, so the iteration and the place go in Data.</summary>
        public Exception Follow(long* details, string report)
        {
            // Both live only until the thread next calls the engine, as one of these calls may.
            var copies = new Func<object[], object>[stepCount];
            for (int i = 0; i < stepCount; i++)
                copies[i] = steps[i].Copy(details);
            int thrown = result;
            noted = null;

            Exception error;
            try
            {
                var values = new object[copies.Length];
                for (int i = 0; i < values.Length; i++)
                    values[i] = copies[i](values);
                error = values[thrown] as Exception ?? new InvalidOperationException(report);
            }
            catch (TargetInvocationException failed)
            {
                error = failed.InnerException;
            }
            error.Data["ParallelGpu.Fault"] = report;
            return error;
        }

        private static object Blank(Type type)
        {
            ConstructorInfo plain = type.GetConstructor(Constructors, null, Type.EmptyTypes, null);
#if NET
            return plain?.Invoke(null) ?? System.Runtime.CompilerServices.RuntimeHelpers.GetUninitializedObject(type);
#else
            return plain?.Invoke(null) ?? System.Runtime.Serialization.FormatterServices.GetUninitializedObject(type);
#endif
        }

        private static object Interpolate(MethodBase method, object[] arguments)
        {
            var text = arguments[0] as StringBuilder;
            if (method.IsConstructor)
                return text?.Clear() ?? new StringBuilder();
            if (arguments.Length == 1)
                return text.ToString();
            string alignment = "", format = "";
            for (int i = 2; i < arguments.Length; i++)
            {
                if (arguments[i] is int)
                    alignment = "," + ((int)arguments[i]).ToString(System.Globalization.CultureInfo.InvariantCulture);
                else if (arguments[i] != null)
                    format = ":" + arguments[i];
            }
            try
            {
                return text.AppendFormat("{0" + alignment + format + "}", arguments[1]);
            }
            catch (FormatException error)
            {
                throw new TargetInvocationException(error);
            }
        }

        /// <summary>Reflection cannot pass a span, so a string or an array stands for one.</summary>
        private static Type WithoutSpan(ParameterInfo parameter)
        {
            Type type = parameter.ParameterType;
            if (type.Name != "ReadOnlySpan`1")
                return type;
            Type element = type.GetGenericArguments()[0];
            return element == typeof(char) ? typeof(string) : element.MakeArrayType();
        }

        private static object Call(MethodBase method, object[] arguments)
        {
            Type owner = method.DeclaringType;
            if (owner.Name == "DefaultInterpolatedStringHandler")
                return Interpolate(method, arguments);
            if (owner.Name == "ReadOnlySpan`1" || (owner == typeof(string) && method.Name == "op_Implicit"))
                return method.IsConstructor || method.IsStatic ? arguments[0]?.ToString() : Unknown;
            ParameterInfo[] parameters = method.GetParameters();
            if (Array.Exists(parameters, parameter => WithoutSpan(parameter) != parameter.ParameterType))
                method = owner.GetMethod(method.Name, Array.ConvertAll(parameters, WithoutSpan));

            object target = arguments.Length > parameters.Length ? arguments[0] : null;
            var rest = new object[parameters.Length];
            Array.Copy(arguments, arguments.Length - rest.Length, rest, 0, rest.Length);
            if (method == null || (target != null && !owner.IsInstanceOfType(target)))
                return Unknown;
            try
            {
                return method.IsConstructor && target == null ? ((ConstructorInfo)method).Invoke(rest) : method.Invoke(target, rest);
            }
            catch (Exception error) when (!(error is TargetInvocationException))
            {
                return Unknown; // an argument was unknown, or of a kind that reflection cannot pass
            }
        }

        /// <summary>A CilStep.</summary>
        private struct Step
        {
            private readonly StepKind kind;
            private readonly int number;
            private readonly IntPtr id, items;

            /// <summary>A function of the values of the earlier steps.</summary>
            public Func<object[], object> Copy(long* details)
            {
                int count = number;
                if (kind == StepKind.Store)
                {
                    int array = ((int*)items)[0], element = ((int*)items)[1];
                    return values => ((object[])values[array])[count] = values[element];
                }
                if (kind == StepKind.Call)
                {
                    MethodBase method = Ids.ToMethod(id);
                    var operands = new int[count];
                    for (int i = 0; i < count; i++)
                        operands[i] = ((int*)items)[i];
                    return values => Call(method, Array.ConvertAll(operands, operand => values[operand]));
                }
                Type type = Ids.ToType(id);
                if (kind == StepKind.Blank)
                    return values => Blank(type);
                object value = ValueOf(type, details);
                return values => value;
            }

            private object ValueOf(Type type, long* details)
            {
                switch (kind)
                {
                    case StepKind.Null: return null;
                    case StepKind.Text: return new string((char*)items, 0, number);
                    case StepKind.Value: return Ids.Box(type, items != IntPtr.Zero ? items : (IntPtr)(details + number));
                    case StepKind.Array: return Array.CreateInstance(type, number);
                    case StepKind.Builder: return new StringBuilder();
                    case StepKind.Object: return noted != null && noted.ContainsKey(number) ? noted[number] : Unknown;
                    default: return Unknown;
                }
            }
        }
    }
}
