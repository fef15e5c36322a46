// Adapters that a collectible load context registers.
#if NET
using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Reflection;
using System.Runtime.Loader;
using ParallelGpu;

namespace Conformance
{
    static class AdapterUnloadTests
    {
        sealed class Local
        {
            public int this[int index] => throw new NotImplementedException();
        }

        static void AdaptOwnType() => GpuCollectionAdapters.Register<Local, int>(local => new GpuCollectionSnapshot<int>(new[] { 7 }));

        static void LoopOverOwnType(Gpu gpu)
        {
            AdaptOwnType();
            var local = new Local();
            var output = new int[1];
            gpu.For(0, 1, i => output[i] = local[i]);
            Check.Equal(7, output[0]);
        }

        static void AdaptSharedType(ushort value) =>
            GpuCollectionAdapters.Register<ReadOnlyCollection<ushort>, ushort>(all => new GpuCollectionSnapshot<ushort>(new[] { value }));

        /// <summary>Runs a method of a new copy of this assembly, which shares the shim.</summary>
        static Assembly RunInPlugin(string method, params object[] arguments)
        {
            Assembly plugin = new AssemblyLoadContext("plugin", isCollectible: true).LoadFromAssemblyPath(typeof(Local).Assembly.Location);
            plugin.GetType(typeof(AdapterUnloadTests).FullName).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, arguments);
            return plugin;
        }

        static Assembly Unload(Assembly plugin)
        {
            AssemblyLoadContext.GetLoadContext(plugin).Unload();
            return plugin;
        }

        public static void AnAdapterGoesWithItsType() => Check.KeepsNothingAlive(() => Unload(RunInPlugin(nameof(AdaptOwnType))));

        public static void AnAdapterThatALoopUsedGoesWithItsType() =>
            Check.KeepsNothingAlive(() => Unload(RunInPlugin(nameof(LoopOverOwnType), Device.Gpu)));

        public static void AnAdapterOfASharedTypeGoesWithItsCallback()
        {
            var shared = new List<ushort> { 0 }.AsReadOnly();
            var output = new int[1];
            Action run = () => Device.For(0, 1, i => output[i] = shared[i]);
            for (ushort round = 1; round <= 2; round++)
            {
                Check.KeepsNothingAlive(() =>
                {
                    Assembly plugin = RunInPlugin(nameof(AdaptSharedType), round);
                    run();
                    return Unload(plugin);
                });
                Check.Equal((int)round, output[0]);
                Check.Mentions(Check.Throws<InvalidOperationException>(run), "unloaded");
            }
        }
    }
}
#endif
