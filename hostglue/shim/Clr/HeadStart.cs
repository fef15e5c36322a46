#if NET
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// Most of a first loop's wait is .NET compiling the shim. Another core compiles what the loop
    /// will need while this one loads the engine and opens the device.
    /// </summary>
    internal static class HeadStart
    {
        private const BindingFlags OwnMethods = BindingFlags.DeclaredOnly | BindingFlags.Static
            | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        public static void Begin()
        {
            if (Environment.ProcessorCount == 1 || !RuntimeFeature.IsDynamicCodeSupported)
                return;
            try
            {
                new Thread(CompileAhead) { IsBackground = true, Name = "cilgpu head start" }.UnsafeStart();
            }
            catch (OutOfMemoryException)
            {
                // Without the thread, the first loop compiles them itself.
            }
        }

        private static void CompileAhead()
        {
            Compile(typeof(Layout), $"{nameof(Layout.RequireKnown)} {nameof(Layout.InstanceSizeOf)} {nameof(Layout.OffsetOf)}");
            Compile(typeof(Objects), Objects.UsedFirst);
            Compile(typeof(Handles), Handles.UsedFirst);
            Compile(typeof(Metadata), Metadata.UsedFirst);
            Compile(typeof(Layout), nameof(Layout.SizeOf));
            Compile(typeof(Objects), Objects.UsedLater);
            Compile(typeof(Initialisers), Initialisers.UsedFirst);
            Compile(typeof(LoopCall), $"{nameof(LoopCall.Finish)} {nameof(LoopCall.End)}");
            Compile(typeof(Executor), $"{nameof(Executor.FreeWhatIsUnused)} {nameof(Executor.Dispose)}");
        }

        // Constant strings cost nothing to compile.
        [MethodImpl(MethodImplOptions.NoOptimization)]
        private static void Compile(Type type, string names)
        {
            try
            {
                foreach (string name in names.Split(' '))
                    foreach (MemberInfo method in type.GetMember(name, MemberTypes.Method, OwnMethods))
                        RuntimeHelpers.PrepareMethod(((MethodInfo)method).MethodHandle);
            }
            catch (Exception)
            {
                // Here it would end the process. The loop meets it again, and can report it.
            }
        }
    }
}
#endif
