#if NET8_0
using System;
using System.Diagnostics;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// Whether a static constructor has finished, on .NET 8. That runtime keeps the flag with the statics of a
    /// module. Plain types of collectible and emitted assemblies count once the shim has run theirs.
    /// </summary>
    internal static unsafe class Net8Initialisers
    {
        private const int FlagsOffset = 48, Initialised = 1, RowMask = 0xFFFFFF;
        private const int StaticsKind = 0x6, GenericStatics = 0x4;
        private const int ModuleWordLimit = 256, PageBytes = 4096;

        private static readonly ConditionalWeakTable<Type, Type> completed = new();
        private static readonly int staticsWord = FindStaticsWord();

        private static readonly bool readsGenerics = staticsWord >= 0
            && !IsGenericFlagged(typeof(Probe<string>)) && IsGenericFlagged(Probe<string>.Initialise());

        public static bool IsComplete(Type type)
        {
            int kind = *(int*)type.TypeHandle.Value & StaticsKind;
            if (staticsWord >= 0 && kind == 0)
                return IsFlagged(ModuleOf(type)[staticsWord], type);
            return readsGenerics && (kind & GenericStatics) != 0 ? IsGenericFlagged(type) : completed.TryGetValue(type, out _);
        }

        /// <summary>After RunClassConstructor, which returns early only to a thread that is inside some static constructor.</summary>
        public static void NoteRun(Type type)
        {
            if (!Array.Exists(new StackTrace().GetFrames(), frame => frame.GetMethod() is ConstructorInfo { IsStatic: true }))
                completed.TryAdd(type, type);
        }

        private static byte** ModuleOf(Type type) => ((byte***)type.TypeHandle.Value)[3];

        private static byte* FlagsOf(byte* statics, Type type) => statics + FlagsOffset + (type.MetadataToken & RowMask) - 1;

        private static bool IsFlagged(byte* statics, Type type) => (*FlagsOf(statics, type) & Initialised) != 0;

        // Its number follows the method table's fixed words, its optional slots and its chunks of virtual methods.
        private static bool IsGenericFlagged(Type type)
        {
            var table = (ushort*)type.TypeHandle.Value;
            int slots = Math.Max(BitOperations.PopCount(table[4] & 0x1Fu) - 2, 0), chunks = (table[6] + 7) / 8;
            nuint number = ((nuint*)table)[8 + slots + chunks + 1];
            var statics = (nuint*)ModuleOf(type)[staticsWord];
            return number < Volatile.Read(ref statics[2]) && (((nuint*)statics[1])[2 * number + 1] & Initialised) != 0;
        }

        // The word's place depends on the system. It points just before the module's static numbers.
        private static int FindStaticsWord()
        {
            if (typeof(Probe).IsCollectible)
                return -1;
            byte** words = ModuleOf(typeof(Probe));
            byte* number = (byte*)Unsafe.AsPointer(ref Anchor.Number);
            for (int word = 0; word < ModuleWordLimit; word++)
            {
                byte* statics = words[word];
                if ((nuint)(number - FlagsOf(statics, typeof(Probe))) < PageBytes && !IsFlagged(statics, typeof(Probe)))
                    return IsFlagged(statics, Probe.Initialise()) ? word : -1;
            }
            return -1;
        }

        private static class Anchor
        {
            public static int Number;
        }

        private static class Probe
        {
            private static readonly Type self;

            static Probe() => self = typeof(Probe);

            [MethodImpl(MethodImplOptions.NoInlining)]
            public static Type Initialise() => self;
        }

        private static class Probe<T>
        {
            private static readonly Type self;

            static Probe() => self = typeof(Probe<T>);

            [MethodImpl(MethodImplOptions.NoInlining)]
            public static Type Initialise() => self;
        }
    }
}
#endif
