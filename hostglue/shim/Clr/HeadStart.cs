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
            if (Environment.ProcessorCount == 1)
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
            Compile(typeof(Objects), "CreatePins", "OpenDelegate", "PinReferences", "ReleasePins");
            Compile(typeof(Metadata), "Answer", "DescribeMethod", "DescribeType", "ReadBody", "ResolveToken",
                "DescribeField", "Text", "Copy", "Take", "OwnerOf", "Use", "NameOf", "KindOf");
            Compile(typeof(Handles), "Intern", "Of", "ToMethod", "ToType", "ToField");
            Compile(typeof(MetadataLayout), "InstanceSizeOf", "OffsetOf", "SizeOf");
            Compile(typeof(LoopCall), "Finish", "End");
            Compile(typeof(Executor), "FreeWhatIsUnused", "Dispose");
            Compile(typeof(DeviceHeap), "FreeReleased", "FreeAll");
            Compile(typeof(Objects), "DestroyPins");
        }

        private static void Compile(Type type, params string[] names)
        {
            foreach (string name in names)
                foreach (MemberInfo method in type.GetMember(name, MemberTypes.Method, OwnMethods))
                    RuntimeHelpers.PrepareMethod(((MethodInfo)method).MethodHandle);
        }
    }
}
#endif
