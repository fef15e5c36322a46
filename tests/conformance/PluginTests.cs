// A process may hold several copies of the shim, one in each domain or load context, over one engine.
using System;
using System.Reflection;
using ParallelGpu;
#if NET
using System.Runtime.Loader;
#else
using System.Reflection.Emit;
#endif

namespace Conformance
{
    static class PluginTests
    {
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
        }

        // A later domain's methods and types take the addresses of an earlier one's.
        public static void DomainsComeAndGo()
        {
            for (int round = 0; round < 12; round++)
            {
                AppDomain domain = AppDomain.CreateDomain("plugin");
                var plugin = (Plugin)domain.CreateInstanceAndUnwrap(typeof(Plugin).Assembly.FullName, typeof(Plugin).FullName);
                Check.Equal(round, plugin.Store((int)Device.Gpu.Backend, round));
                AppDomain.Unload(domain);
            }
        }
#endif
    }
}
