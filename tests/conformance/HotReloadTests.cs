// After an edit, a loop runs the new code. The edits are applied as `dotnet watch` and debuggers apply them.
#if NET && !DEBUG
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;

namespace Conformance
{
    static class HotReloadTests
    {
        /// <summary>An assembly whose class Edited has these members.</summary>
        sealed class Editable
        {
            CSharpCompilation current;
            EmitBaseline baseline;

            public Editable(string members)
            {
                current = Compile(members);
                var image = new MemoryStream();
                Require(current.Emit(image));
                baseline = EmitBaseline.CreateInitialBaseline(current, ModuleMetadata.CreateFromImage(image.ToArray()), _ => default, _ => default, true);
                Type = Assembly.Load(image.ToArray()).GetType("Edited");
            }

            public Type Type { get; }

            /// <summary>The named members are new or changed.</summary>
            public void Edit(string members, params string[] names)
            {
                CSharpCompilation next = Compile(members);
                IEnumerable<SemanticEdit> edits = names.Select(name => new SemanticEdit(
                    Find(current, name) == null ? SemanticEditKind.Insert : SemanticEditKind.Update, Find(current, name), Find(next, name)));
                MemoryStream metadata = new(), code = new();
                EmitDifferenceResult difference = next.EmitDifference(baseline, edits, _ => false, metadata, code, new MemoryStream(), default);
                Require(difference);
                MetadataUpdater.ApplyUpdate(Type.Assembly, metadata.ToArray(), code.ToArray(), []);
                (current, baseline) = (next, difference.Baseline);
            }

            static ISymbol Find(Compilation compilation, string name) => compilation.GetTypeByMetadataName("Edited").GetMembers(name).FirstOrDefault();

            static CSharpCompilation Compile(string members) => CSharpCompilation.Create("Edited",
                [CSharpSyntaxTree.ParseText("public class Edited { " + members + " }")],
                [MetadataReference.CreateFromFile(typeof(object).Assembly.Location)], new(OutputKind.DynamicallyLinkedLibrary));

            static void Require(EmitResult result) => Check.True(result.Success, string.Join("; ", result.Diagnostics));
        }

        // The runtime allows edits only if it was started so.
        static void RunInAProcessThatAllowsEdits(string test)
        {
            var start = new ProcessStartInfo(Environment.ProcessPath, [typeof(HotReloadTests).Assembly.Location, Device.Gpu.Backend.ToString(), test])
            {
                RedirectStandardOutput = true,
                Environment = { ["DOTNET_MODIFIABLE_ASSEMBLIES"] = "debug" },
            };
            using Process child = Process.Start(start);
            string output = child.StandardOutput.ReadToEnd();
            child.WaitForExit();
            Check.True(child.ExitCode == 0 && output.Contains("1 passed"), $"status {child.ExitCode}: {output.ReplaceLineEndings(" ")}");
        }

        public static void LoopsFollowEdits()
        {
            if (Environment.GetEnvironmentVariable("DOTNET_MODIFIABLE_ASSEMBLIES") != "debug")
            {
                RunInAProcessThatAllowsEdits(nameof(LoopsFollowEdits));
                return;
            }
            const string Fixed = "public int[] Results = new int[4]; public Edited[] Others; public virtual void Body(int i) { Results[i] = Helper(i); } ";
            var editable = new Editable(Fixed + "int Helper(int i) => i * 2; public void Prepare() { }");
            object target = Activator.CreateInstance(editable.Type);
            var body = editable.Type.GetMethod("Body").CreateDelegate<Action<int>>(target);
            var prepare = editable.Type.GetMethod("Prepare").CreateDelegate<Action>(target);
            var results = (int[])editable.Type.GetField("Results").GetValue(target);
            void Expect(params int[] expected)
            {
                foreach (Loop loop in new Loop[] { Device.For, Device.For, Oracle.For })
                {
                    Array.Fill(results, -1);
                    loop(0, 4, body);
                    Check.Equal(expected, results);
                }
            }

            Expect(0, 2, 4, 6);
            editable.Edit(Fixed + "int Helper(int i) => i * 100; public void Prepare() { }", "Helper");
            Expect(0, 100, 200, 300);

            const string Added = Fixed + "int Offset; (byte, long) Pair; int[] Table; static int Bias; static int Negate(int i) => -i; ";
            const string Reader = "int Helper(int i) => Negate(Offset + Bias + (int)Pair.Item2) + (Table == null ? 0 : Table[i] + Others[i].Offset); ";
            editable.Edit(Added + Reader + "public void Prepare() { }", "Offset", "Pair", "Table", "Bias", "Negate", "Helper");
            Expect(0, 0, 0, 0);
            editable.Edit(Added + Reader + @"public void Prepare()
                {
                    Offset = 1; Bias = 2; Pair = (9, 4); Table = new int[4]; Others = new Edited[4];
                    for (int k = 0; k < 4; k++) { Table[k] = 10 * k; Others[k] = new Edited { Offset = 100 * k }; }
                }", "Prepare");
            prepare();
            Expect(-7, 103, 213, 323);

            editable.Edit(Added + "int Helper(int i) => Offset = i; public void Prepare() { }", "Helper");
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 4, body)), "write", "Offset");
        }
    }
}
#endif
