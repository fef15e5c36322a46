// What the shim declares again in C#, against the C compiler's view from shared_types.c.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using ParallelGpu;

namespace Conformance
{
    static partial class SharedTypeTests
    {
        const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic;

        static Type InShim(string name) => typeof(GpuBackend).Assembly.GetType("ParallelGpu." + name, true);

        static string Plain(IEnumerable<string> lines) => string.Join(", ", lines).Replace("_", "").ToLowerInvariant();

        static void Compare(string kind, Func<Type, string[], IEnumerable<string>> describe)
        {
            string[][] rows = described.Where(row => row[0] == kind).ToArray();
            Check.True(rows.Length > 0, "nothing of this kind is described");
            foreach (string[] row in rows)
            {
                string[] members = row.Skip(2).ToArray();
                Check.About(row[1], () => Check.Equal(Plain(members), Plain(describe(InShim(row[1]), members))));
            }
        }

        // The engine gets pointers, so the managed layout counts, which Marshal does not give.
        static int Evaluate(Action<ILGenerator> emit)
        {
            var method = new DynamicMethod("Evaluate", typeof(int), Type.EmptyTypes, typeof(GpuBackend).Module, true);
            ILGenerator il = method.GetILGenerator();
            emit(il);
            il.Emit(OpCodes.Conv_I4);
            il.Emit(OpCodes.Ret);
            return (int)method.Invoke(null, null);
        }

        static int SizeOf(Type type) => type.IsPointer ? IntPtr.Size : Evaluate(il => il.Emit(OpCodes.Sizeof, type));

        static int OffsetOf(FieldInfo field) => Evaluate(il =>
        {
            LocalBuilder value = il.DeclareLocal(field.DeclaringType);
            il.Emit(OpCodes.Ldloca, value);
            il.Emit(OpCodes.Ldflda, field);
            il.Emit(OpCodes.Ldloca, value);
            il.Emit(OpCodes.Sub);
        });

        static string Constant(FieldInfo field) => field.Name + " " + field.GetRawConstantValue();

        // The methods whose addresses it takes, in order: each ldftn of a method of the same assembly.
        static IEnumerable<string> EntriesOf(MethodInfo table)
        {
            byte[] code = table.GetMethodBody().GetILAsByteArray();
            for (int at = 0; at + 5 < code.Length; at++)
                if (code[at] == 0xFE && code[at + 1] == 0x06 && code[at + 5] == 0x06)
                    yield return table.Module.ResolveMethod(BitConverter.ToInt32(code, at + 2)).Name;
        }

        public static void StructsHaveTheSameFieldsAtTheSameOffsets() => Compare("struct", (type, _) =>
            type.GetFields(Any | BindingFlags.Instance).OrderBy(OffsetOf)
                .Select(field => $"{field.Name} {OffsetOf(field)} {SizeOf(field.FieldType)}").Append($"{SizeOf(type)}"));

        public static void EnumsHaveTheSameMembers() => Compare("enum", (type, _) =>
            type.GetFields(Any | BindingFlags.Static).OrderBy(field => field.GetRawConstantValue())
                .Select(Constant).Append($"{SizeOf(type)}"));

        public static void ConstantsHaveTheSameValues() => Compare("constants", (type, members) =>
            members.Select(member => Constant(type.GetField(member.Split(' ')[0], Any | BindingFlags.Static))));

        public static void FunctionTablesHaveTheSameOrder() => Compare("table", (type, _) =>
        {
            string[] entries = EntriesOf(type.GetMethod("Table")).ToArray();
            return entries.Select((name, slot) => $"{name} {slot * IntPtr.Size} {IntPtr.Size}").Append($"{entries.Length * IntPtr.Size}");
        });
    }
}
