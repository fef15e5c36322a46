// A process may hold several copies of the shim, one in each domain or load context, over one engine.
using System;
using System.Reflection;
using System.Threading;
using ParallelGpu;
#if NET
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
#else
using System.Reflection.Emit;
#endif

namespace Conformance
{
    static class PluginTests
    {
        // The second call starts the compiler, and returns long before it ends.
        static int LeaveACompilation()
        {
            var values = new double[64];
            for (int call = 0; call < 2; call++)
                AutoParallel.For(0, values.Length, i => values[i] += Math.Sqrt(i));
            Thread.Sleep(2);
            return (int)values[49];
        }

#if NET
        static int Triple(int backend, bool typed)
        {
            int[] values = { 1, 2 };
            using (var gpu = new Gpu(new GpuOptions { Backend = (GpuBackend)backend }))
            {
                if (typed) gpu.For<int>(0, 2, i => values[i] *= 3);
                else gpu.For(0, 2, i => values[i] *= 3);
            }
            return values[1];
        }

        public static void LoadContextsTakeTurns()
        {
            var context = new AssemblyLoadContext("plugin", isCollectible: true);
            context.LoadFromAssemblyPath(typeof(Gpu).Assembly.Location);
            MethodInfo copy = context.LoadFromAssemblyPath(typeof(PluginTests).Assembly.Location).GetType(typeof(PluginTests).FullName)
                .GetMethod(nameof(Triple), BindingFlags.NonPublic | BindingFlags.Static);
            Check.Equal(6, (int)copy.Invoke(null, new object[] { (int)Device.Gpu.Backend, true }));
            Check.Equal(6, Triple((int)Device.Gpu.Backend, true));
            context.Unload();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Check.Equal(6, Triple((int)Device.Gpu.Backend, false));
        }

        interface IScale { int Apply(int value); }

        sealed class Doubler : IScale { public int Apply(int value) => 2 * value; }

        struct Cell { public int Value; }

        static readonly Cell[] Cells = { new Cell { Value = 3 }, new Cell { Value = 4 } };
        static Gpu forgotten;

        // Statics, interfaces, generics, faults and algorithms each leave the plugin's types in other places.
        static int UseMuch(Gpu gpu)
        {
            IScale scale = new Doubler();
            var results = new Cell[2];
            int[][] rows = Inputs.Fill(2000, k => new[] { k });
            gpu.For(0, 2, i => results[i].Value = scale.Apply(Cells[i].Value) + rows[i][0]);
            Check.Throws<FormatException>(() => gpu.For(0, 2, i => { if (results[i].Value > 0) throw new FormatException("no"); }));
            using (GpuBuffer<Cell> buffer = gpu.Upload(results))
            {
                GpuView<Cell> view = buffer.View;
                gpu.ForAsync(0, 2, i => view[i].Value++).Wait();
                return gpu.Sum(0, 2, i => view[i].Value);
            }
        }

        static int UseAnExecutorOfItsOwn(int backend) => UseMuch(forgotten = new Gpu(new GpuOptions { Backend = (GpuBackend)backend }));

        static Func<int, int> Function() => value => value + Cells[0].Value;

        static object CallInPlugin(AssemblyLoadContext context, string method, params object[] arguments) =>
            context.LoadFromAssemblyPath(typeof(PluginTests).Assembly.Location).GetType(typeof(PluginTests).FullName)
                .GetMethod(method, BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, arguments);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static WeakReference UseAndUnload(Action<AssemblyLoadContext> use)
        {
            var context = new AssemblyLoadContext("plugin", isCollectible: true);
            use(context);
            context.Unload();
            return new WeakReference(context, trackResurrection: true);
        }

        static void MustUnload(Action<AssemblyLoadContext> use)
        {
            WeakReference context = UseAndUnload(use);
            for (int attempt = 0; attempt < 300 && context.IsAlive; attempt++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
                Thread.Sleep(attempt < 10 ? 0 : 100);
            }
            Check.True(!context.IsAlive, "the context is still loaded");
        }

        public static void APluginUnloadsWhileItsHostsExecutorLives()
        {
            for (int round = 0; round < 2; round++)
                MustUnload(context => Check.Equal(17, (int)CallInPlugin(context, nameof(UseMuch), Device.Gpu)));
        }

        public static void APluginUnloadsWithItsOwnShimAndAnUndisposedExecutor() => MustUnload(context =>
        {
            context.LoadFromAssemblyPath(typeof(Gpu).Assembly.Location);
            Check.Equal(17, (int)CallInPlugin(context, nameof(UseAnExecutorOfItsOwn), (int)Device.Gpu.Backend));
        });

        public static void APluginUnloadsWhileAutoParallelCompiles()
        {
            MustUnload(context => Check.Equal(14, (int)CallInPlugin(context, nameof(LeaveACompilation))));
            MustUnload(context =>
            {
                context.LoadFromAssemblyPath(typeof(Gpu).Assembly.Location);
                Check.Equal(14, (int)CallInPlugin(context, nameof(LeaveACompilation)));
            });
        }

        static int UseAGroup(GpuGroup group) => group.Reduce(0, 2, i => Cells[i].Value, 0, Math.Max);

        public static void APluginUnloadsWhileItsHostsGroupLives()
        {
            var group = new GpuGroup(Device.Gpu);
            MustUnload(context => Check.Equal(4, (int)CallInPlugin(context, nameof(UseAGroup), group)));
            GC.KeepAlive(group);
        }

        static int[] ApplyEach(params Func<int, int>[] functions)
        {
            var results = new int[functions.Length];
            Device.For(0, results.Length, i => results[i] = functions[i] == null ? -1 : functions[i](10));
            return results;
        }

        // The kernel that calls both must not serve the host once the plugin has gone.
        public static void AHostsLoopOutlivesThePluginsThatItCalled()
        {
            Func<int, int> own = value => -value;
            for (int round = 0; round < 3; round++)
            {
                MustUnload(context => Check.Equal(new[] { -10, 13 }, ApplyEach(own, (Func<int, int>)CallInPlugin(context, nameof(Function)))));
                Check.Equal(new[] { -10, -1 }, ApplyEach(own, null));
            }
        }
#else
        sealed class Plugin : MarshalByRefObject
        {
            /// <summary>Stores the number through a method that is this domain's alone.</summary>
            public int Store(int backend, int number)
            {
                TypeBuilder owner = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Plugin"), AssemblyBuilderAccess.Run)
                    .DefineDynamicModule("Plugin").DefineType("Plugin", TypeAttributes.Public);
                ILGenerator code = owner.DefineMethod("Get", MethodAttributes.Public | MethodAttributes.Static, typeof(int), Type.EmptyTypes).GetILGenerator();
                code.Emit(OpCodes.Ldc_I4, number);
                code.Emit(OpCodes.Ret);
                var get = (Func<int>)owner.CreateType().GetMethod("Get").CreateDelegate(typeof(Func<int>));

                var table = new int[2, 2];
                using (var gpu = new Gpu(new GpuOptions { Backend = (GpuBackend)backend })) gpu.For(0, 2, i => table[i, 1] = get());
                return table[1, 1];
            }

            public int Leave() => LeaveACompilation();
        }

        // A later domain's methods and types take the addresses of an earlier one's.
        public static void DomainsComeAndGo()
        {
            for (int round = 0; round < 12; round++)
            {
                AppDomain domain = AppDomain.CreateDomain("plugin");
                var plugin = (Plugin)domain.CreateInstanceAndUnwrap(typeof(Plugin).Assembly.FullName, typeof(Plugin).FullName);
                Check.Equal(round, plugin.Store((int)Device.Gpu.Backend, round));
                if (round % 3 == 0) Check.Equal(14, plugin.Leave());
                AppDomain.Unload(domain);
            }
        }
#endif
    }
}
