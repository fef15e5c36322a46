// Times cilgpu beside plain C# on every back end present.
//
// Each class whose name ends in "Rows" is a table, and each of its public static methods takes a
// Table and measures rows into it. Arguments choose methods by a part of Class.Method.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using ParallelGpu;

namespace Bench
{
    static class Program
    {
        static int Main(string[] args) =>
            args.Length == 2 && args[0] == LatencyRows.ChildFlag ? LatencyRows.RunAsChild(args[1]) : RunAsParent(args);

        static int RunAsParent(string[] args) =>
            args.FirstOrDefault() == CountTable.Flag ? CountTable.Run(args.Skip(1).ToArray())
                : DeviceTargets.Flags.Contains(args.FirstOrDefault()) ? DeviceTargets.Run(args[0], args.Skip(1).ToArray())
                : RunTables(args);

        static int RunTables(string[] filters)
        {
            MethodInfo[] methods = FindMethods(filters);
            if (methods.Length == 0)
            {
                Console.Error.WriteLine("No benchmark has such a name. They are: " + string.Join(" ", FindMethods().Select(NameOf)));
                return 2;
            }
            Console.WriteLine($"{(Type.GetType("Mono.Runtime") != null ? "Mono" : ".NET " + Environment.Version)}, {Environment.ProcessorCount} cores. "
                + "Median time of a call; above 1x, cilgpu is faster.");
            List<Gpu> devices = OpenDevices();
            bool agreed = true;
            foreach (IGrouping<Type, MethodInfo> group in methods.GroupBy(method => method.DeclaringType))
            {
                var table = new Table(group.Key.Name.Replace("Rows", " rows"), devices);
                foreach (MethodInfo method in group) ((Action<Table>)method.CreateDelegate(typeof(Action<Table>)))(table);
                table.Print();
                agreed &= table.ResultsAgreed;
            }
            devices.ForEach(device => device.Dispose());
            return agreed ? 0 : 1;
        }

        static string NameOf(MethodInfo method) => method.DeclaringType.Name + "." + method.Name;

        internal static MethodInfo[] FindMethods(params string[] filters) => FindMethodsOf("Rows", filters);

        internal static MethodInfo[] FindMethodsOf(string classSuffix, string[] filters) =>
            typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith(classSuffix, StringComparison.Ordinal))
                .OrderBy(type => type.Name, StringComparer.Ordinal)
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static).OrderBy(method => method.MetadataToken))
                .Where(method => filters.Length == 0
                    || filters.Any(filter => NameOf(method).IndexOf(filter.Replace("_", ""), StringComparison.OrdinalIgnoreCase) >= 0))
                .ToArray();

        static List<Gpu> OpenDevices()
        {
            var devices = new List<Gpu>();
            foreach (GpuBackend backend in new[] { GpuBackend.Cpu, GpuBackend.OpenCL, GpuBackend.Cuda })
                try
                {
                    devices.Add(new Gpu(new GpuOptions { Backend = backend }));
                }
                catch (InvalidOperationException error) when (backend != GpuBackend.Cpu)
                {
                    Console.WriteLine($"{backend} is skipped: {error.Message}");
                }
            return devices;
        }
    }
}
