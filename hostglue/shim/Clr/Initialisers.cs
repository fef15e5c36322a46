#if NET
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace ParallelGpu.Clr
{
    /// <summary>A CilTrigger.</summary>
    internal enum Trigger { None, Field, Call }

    /// <summary>Finds out whether a type's static constructor has yet to run, without running it.</summary>
    internal static class Initialisers
    {
        /// <summary>For <see cref="HeadStart"/>.</summary>
        public const string UsedFirst = $"{nameof(FindTrigger)} {nameof(IsFrameworkOrShim)}";

        public static Trigger FindTrigger(Type type)
        {
            if (IsFrameworkOrShim(type.Assembly))
                return Trigger.None;
            RuntimeHelpers.RunModuleConstructor(type.Module.ModuleHandle);
            if (type.TypeInitializer is null || IsComplete(type))
                return Trigger.None;
            return (type.Attributes & TypeAttributes.BeforeFieldInit) != 0 ? Trigger.Field : Trigger.Call;
        }

        public static void Run(Type type)
        {
            if (FindTrigger(type) == Trigger.None)
                return;
            RuntimeHelpers.RunClassConstructor(type.TypeHandle);
#if NET8_0
            if (Environment.Version.Major == 8)
                Net8Initialisers.NoteRun(type);
#endif
        }

        public static bool IsFrameworkOrShim(Assembly assembly) =>
            assembly == typeof(object).Assembly || assembly == typeof(Initialisers).Assembly
            || assembly.ManifestModule.ScopeName.StartsWith("System.", StringComparison.Ordinal);

        private static bool IsComplete(Type type)
        {
#if NET8_0
            if (Environment.Version.Major == 8)
                return Net8Initialisers.IsComplete(type);
#endif
            return Progress.IsComplete(type);
        }

        /// <summary>
        /// No public API tells, so a flag is read from the runtime's record of the type. The core library's
        /// declarations give its place, and a type of our own shows that it means what it should.
        /// </summary>
        private static unsafe class Progress
        {
            private const uint Initialised = 1;

            private static readonly int recordOffset = OffsetOf("MethodTable", "AuxiliaryData"),
                flagsOffset = OffsetOf("MethodTableAuxiliaryData", "Flags");

            private static readonly bool isKnown = recordOffset >= 0 && flagsOffset >= 0
                && !IsFlagged(typeof(Probe)) && IsFlagged(Probe.Initialise());

            public static bool IsComplete(Type type) => isKnown ? IsFlagged(type) : throw Layout.Unknown();

            private static bool IsFlagged(Type type) =>
                (*(uint*)(*(byte**)(type.TypeHandle.Value + recordOffset) + flagsOffset) & Initialised) != 0;

            private static int OffsetOf(string type, string field) =>
                typeof(object).Assembly.GetType("System.Runtime.CompilerServices." + type)
                    ?.GetField(field, BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
                    is FieldInfo found ? Layout.OffsetOf(found) : -1;
        }

        private static class Probe
        {
            private static readonly Type self;

            static Probe() => self = typeof(Probe);

            [MethodImpl(MethodImplOptions.NoInlining)]
            public static Type Initialise() => self;
        }
    }
}
#endif
