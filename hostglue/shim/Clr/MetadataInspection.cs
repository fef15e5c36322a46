#if NET
using System;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace ParallelGpu.Clr
{
    // The command line starts .NET itself, and reads an assembly that never runs.
    internal static unsafe partial class Metadata
    {
        private static void Inspect(Question* question)
        {
            if (question->Topic == Topic.OpenAssembly)
                InspectionContext.Open(Marshal.PtrToStringUTF8(question->Subject)!);
            else if (question->Topic == Topic.Definition)
                *(IntPtr*)question->Info = InspectionContext.Module!.ResolveMethod(question->Token)
                    is { DeclaringType: not null } method ? Handles.Of(method) : IntPtr.Zero;
            else
                *(bool*)question->Info = Handles.ToMethod(question->Subject).ContainsGenericParameters;
        }

        /// <summary>References bind to this shim, then the framework, then the assembly's folder.</summary>
        private sealed class InspectionContext : AssemblyLoadContext
        {
            public static Module? Module { get; private set; }

            public static void Open(string path)
            {
                var context = new InspectionContext();
                context.Resolving += (_, name) =>
                {
                    string beside = Path.Join(Path.GetDirectoryName(path), name.Name + ".dll");
                    return File.Exists(beside) ? context.LoadFromAssemblyPath(beside) : null;
                };
                Module = context.LoadFromAssemblyPath(path).ManifestModule;
            }

            protected override Assembly? Load(AssemblyName name)
            {
                Assembly shim = typeof(Metadata).Assembly;
                return name.Name == shim.GetName().Name ? shim : null;
            }
        }
    }
}
#endif
