using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using ParallelGpu;

namespace Conformance
{
    /// <summary>Calls the public methods of types from kernels. Each call must do what it does on the host, or be refused.</summary>
    static class Sweep
    {
        enum Verdict { Refused, Right, Wrong }

        const int RandomCalls = 30;

        static readonly Type[] Elements = { typeof(int), typeof(byte), typeof(char), typeof(double), typeof(Pair), typeof(string) };
        static readonly Type[] ElementsOfTypes = { typeof(int), typeof(double), typeof(Pair), typeof(string) };

        static readonly Type[] ArrayTypes = { typeof(Array), typeof(int[]), typeof(double[,]), typeof(Pair[]) };
        static readonly Samples Counted = new Samples();

        /// <summary>Where a kernel follows .NET on Mono too: NaN becomes 0, and a uint[] passes for an int[].</summary>
        static readonly Regex UnlikeOnMono = new Regex(@"^DateTime: DateTime Add\w+\(Double\) with .*, NaN\)$|^BitArray: Void CopyTo.* with .*, UInt32\[\]");

        /// <summary>.NET documents that these saturate, as they do in a kernel, but its optimiser wraps them around.</summary>
        static readonly Regex UnlikeOnNet = new Regex(@"^Single: (Byte|Char) ConvertToInteger\[");

        /// <summary>These are only close to the host's, and have tests of their own.</summary>
        static readonly Regex Approximate = new Regex("^(A?(Sin|Cos|Tan)|Exp|Log|Pow|Cbrt|RootN|Hypot|Reciprocal)", RegexOptions.IgnoreCase);

        /// <summary>A pattern for the names of the only methods to call.</summary>
        static readonly string Only = Environment.GetEnvironmentVariable("CILGPU_SWEEP");

        /// <summary>Of all the methods, at least the floor must be accepted; of a sample, half its share of that.</summary>
        public static void Run(int floorOnNet, int floorOnMono, params Type[] types)
        {
            int floor = Host.IsMono ? floorOnMono : floorOnNet;

            // What is accepted is the same on every device, and a driver takes far longer to compile it.
            if (Device.Gpu.Backend != GpuBackend.Cpu) Effort.RequireFull();
            int step = Device.Gpu.Backend == GpuBackend.OpenCL ? 10 : 50 / Effort.Of(50);
            List<MethodBase> all = types.SelectMany(Instances).SelectMany(MethodsOf).Where(CanCall).OrderBy(Name, StringComparer.Ordinal).ToList();
            List<MethodBase> methods = all.Where((method, k) => Only == null ? k % step == 0 : Regex.IsMatch(Name(method), Only)).ToList();
            var problems = new List<string>();
            ILookup<Verdict, MethodBase> verdicts = methods.ToLookup(method => Judge(method, problems));
            int right = verdicts[Verdict.Right].Count();
            Program.Note($"{methods.Count} methods: {right} right, {verdicts[Verdict.Refused].Count()} refused, {verdicts[Verdict.Wrong].Count()} wrong");
            Check.True(problems.Count == 0, string.Join("\n  ", problems));
            Check.True(Only != null || right >= (step == 1 ? floor : floor / step / 2), $"only {right} of {methods.Count} methods were accepted");
        }

        static string Name(MethodBase method) => Regex.Replace($"{method.DeclaringType}: {method}", @"(System|Conformance)\.(\w+\.)*|`\d", "");

        static IEnumerable<Type> Instances(Type type) =>
            !type.IsGenericTypeDefinition ? new[] { type }
            : ElementsOfTypes.Select(element => Instantiate(type.GetGenericArguments(), element, element, type.MakeGenericType)).Where(closed => closed != null);

        static IEnumerable<MethodBase> MethodsOf(Type type)
        {
            const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly;
            return type.GetMethods(Public | BindingFlags.Static).SelectMany(Instances).Concat(type.GetConstructors(Public));
        }

        static IEnumerable<MethodBase> Instances(MethodInfo method)
        {
            if (!method.IsGenericMethodDefinition) return new[] { method };
            Type[] parameters = method.GetGenericArguments();
            return Elements.Where(element => element.IsValueType || !IsUnchecked(method))
                .Select(element => Instantiate(parameters, element, element, method.MakeGenericMethod))
                .Concat(new[] { Instantiate(parameters, typeof(int), typeof(byte), method.MakeGenericMethod), Instantiate(parameters, typeof(byte), typeof(int), method.MakeGenericMethod) })
                .Where(closed => closed != null).GroupBy(Name).Select(group => group.First());
        }

        /// <summary>Null if the arguments break a constraint.</summary>
        static T Instantiate<T>(Type[] parameters, Type first, Type others, Func<Type[], T> make) where T : class
        {
            Type[] arguments = parameters.Select((parameter, k) =>
                parameter.GetGenericParameterConstraints().Contains(typeof(Enum)) ? typeof(DayOfWeek)
                : parameter.Name == "TComparer" ? typeof(Callbacks<>).MakeGenericType(first)
                : k == 0 ? first : others).ToArray();
            try
            {
                return make(arguments);
            }
            catch (ArgumentException)
            {
                return null;
            }
        }

        static bool IsApproximate(MethodInfo method) =>
            Approximate.IsMatch(method.Name) && method.GetParameters().Any(parameter => parameter.ParameterType == typeof(float) || parameter.ParameterType == typeof(double));

        static bool CanCall(MethodBase method) =>
            !(method is MethodInfo && IsApproximate((MethodInfo)method)) &&
            !(method.IsStatic && method.IsAbstract) && !method.CallingConvention.HasFlag(CallingConventions.VarArgs) &&
            CallKernel.ParametersOf(method).Select(CallKernel.SampleType).All(type => !type.IsPointer && !type.Name.EndsWith("Handle") && !Samples.IsStackOnly(type) && Counted.Of(type).Length > 0);

        /// <summary>Whether a bad argument would corrupt the host too.</summary>
        static bool IsUnchecked(MethodBase method) =>
            method.DeclaringType.Name == "Unsafe" || method.GetParameters().Any(parameter => parameter.ParameterType.IsPointer) ||
            method.DeclaringType == typeof(MemoryMarshal) && Regex.IsMatch(method.Name, "^Create.*Span|^Get.*Reference");

        /// <summary>Which sample each argument is: ordinary ones, then each argument through all of its own, then any.</summary>
        static IEnumerable<int[]> Choices(MethodBase method, Type[] types)
        {
            int[] counts = types.Select(type => Math.Min(Counted.Of(type).Length, IsUnchecked(method) ? Samples.OrdinaryCount : int.MaxValue)).ToArray();
            int[] ordinary = types.Select((type, k) => types.Take(k).Count(earlier => earlier == type) % counts[k]).ToArray();
            yield return ordinary;
            for (int varied = 0; varied < types.Length; varied++)
                for (int sample = 0; sample < counts[varied]; sample++)
                    if (sample != ordinary[varied])
                        yield return ordinary.Select((usual, k) => k == varied ? sample : usual).ToArray();

            // Other classes would each need a kernel of their own.
            var random = new Random(1);
            for (int call = 0; call < RandomCalls && types.Length > 1; call++)
                yield return counts.Select((count, k) => random.Next(IsOpen(types[k]) && call % 4 != 0 ? Math.Min(count, 2) : 1 + random.Next(count))).ToArray();
        }

        static bool IsOpen(Type type) => !type.IsSealed && !type.IsArray;

        static object[] Arguments(Type[] types, int[] choice)
        {
            var samples = new Samples();
            return types.Select((type, k) => samples.Of(type)[choice[k]]).ToArray();
        }

        /// <summary>What a kernel accepts may depend on how an array is declared.</summary>
        static Verdict Judge(MethodBase method, List<string> problems)
        {
            Program.Note(Name(method));
            Type[] parameters = CallKernel.ParametersOf(method);
            return ArrayTypes.Take(parameters.Contains(typeof(Array)) ? ArrayTypes.Length : 1)
                .Max(array => Judge(method, parameters.Select(type => type == typeof(Array) ? array : type).ToArray(), problems));
        }

        static Verdict Judge(MethodBase method, Type[] parameters, List<string> problems)
        {
            Type[] types = parameters.Select(CallKernel.SampleType).ToArray();
            var kernel = new CallKernel(method, parameters);
            var refused = new HashSet<string>();
            bool ran = false, compared = false;
            foreach (int[] choice in Choices(method, types))
            {
                object[] shown = types.Select((type, k) => Counted.Of(type)[choice[k]]).ToArray();
                string classes = string.Join(",", shown.Where((argument, k) => IsOpen(types[k])).Select(argument => argument?.GetType()));
                string call = $"{Name(method)} with ({string.Join(", ", shown.Select((argument, k) => Show(argument, choice[k])))})";
                if (refused.Contains(classes) || (Host.IsMono ? UnlikeOnMono : UnlikeOnNet).IsMatch(call)) continue;
                try
                {
                    // The device goes first, so that the host is spared what is refused, such as vast allocations.
                    Trial trial = kernel.Bind(Arguments(types, choice));
                    string refusal = Refusal(Check.Thrown(() => Device.For(trial.From, trial.To, trial.Body)));
                    if (refusal != null)
                    {
                        if (refused.Count == 0) Program.Note("    " + refusal);
                        refused.Add(classes);
                        continue;
                    }
                    compared = true;
                    ran |= !Oracle.Compare(Device.For, () => kernel.Bind(Arguments(types, choice)));
                }
                catch (CheckException failure)
                {
                    problems.Add($"{call}: {failure.Message.Split('\n')[0]}");
                    Program.Note("    WRONG " + problems.Last());
                    return Verdict.Wrong;
                }
            }
            return ran || compared && refused.Count == 0 ? Verdict.Right : Verdict.Refused;
        }

        static string Show(object argument, int sample) =>
            argument == null ? "null" : argument is IConvertible ? Snapshot.Show(argument) : $"{argument.GetType().Name} #{sample}";

        /// <summary>A refusal ends with advice; null for any other outcome. The framework's IL is never malformed, and always loads.</summary>
        static string Refusal(Exception error)
        {
            if (!(error is NotSupportedException) || !error.Message.Contains("; ")) return null;
            Check.True(!Regex.IsMatch(error.Message, "rebuild the assembly|put every referenced assembly"), error.Message);
            return error.Message.Split('\n')[0];
        }
    }
}
