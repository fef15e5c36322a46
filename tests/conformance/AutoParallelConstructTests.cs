// The tests of single constructs, run again through AutoParallel. Its kernels are compiled separately.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using ParallelGpu;

namespace Conformance
{
    static class AutoParallelConstructTests
    {
        const int N = 600;

        sealed class Cell
        {
            public double X;
            public int Hits;
        }

        // A GPU runs the same IR as for Gpu.For, so the processor is enough.
        static void Repeat(string testClass)
        {
            MethodInfo[] tests = Array.FindAll(Type.GetType("Conformance." + testClass, true).GetMethods(),
                method => method.IsStatic && method.GetParameters().Select(parameter => parameter.ParameterType).SequenceEqual(new[] { typeof(Loop) }));
            AutoLoopReport[] loops = Auto.On(AutoPlace.Cpu, () =>
            {
                foreach (MethodInfo test in Device.Gpu.IsGpu ? tests.Take(1) : tests)
                    Check.About(test.Name, () => Oracle.Compare(test.Name.Contains("Race") ? (Loop)InOrder : For, (Func<Loop, object>)test.CreateDelegate(typeof(Func<Loop, object>))));
            });
            foreach (AutoLoopReport loop in loops.Where(loop => loop.CompiledCalls == 0)) Program.Note(loop.ToString());
            Check.True(Device.Gpu.IsGpu || 2 * loops.Count(loop => loop.CompiledCalls > 0) > loops.Length, "most loops were left to Parallel");
        }

        static void For(int from, int to, Action<int> body) => AutoParallel.For(from, to, body);

        // A loop that races is left to Parallel, which gives a for loop's result only on one thread.
        static void InOrder(int from, int to, Action<int> body) => AutoParallel.For(from, to, Auto.OneThread, body);

        public static void ScratchMemory() => Repeat(nameof(ScratchTests));

        public static void LocalObjects() => Repeat(nameof(LocalObjectTests));

        public static void FieldWrites() => Repeat(nameof(FieldWriteTests));

        public static void Pointers() => Repeat(nameof(PointerTests));

        public static void Dictionaries() => Repeat(nameof(DictionaryTests));

        public static void Linq() => Repeat(nameof(LinqTests));

        public static void Recursion() => Repeat(nameof(RecursionTests));

        public static void LinkedObjects() => Repeat(nameof(LinkedObjectTests));

        public static void FrameworkValues() => Repeat(nameof(FrameworkValueTests));

        // On one thread, Parallel leaves exactly the effects of what ran before the exception.
        static void FailsAsParallelDoes(Func<Loop, object> test)
        {
            Func<Loop, List<object>> run = loop =>
            {
                var outcome = new List<object>();
                outcome.Add(test((from, to, body) => outcome.Add(Check.Throws<AggregateException>(() => loop(from, to, body)).InnerException.Message)));
                return outcome;
            };
            object[] expected = run((from, to, body) => Parallel.For(from, to, Auto.OneThread, body)).ToArray();
            Auto.Compiled(() => Check.Equal(expected, run((from, to, body) => AutoParallel.For(from, to, Auto.OneThread, body)).ToArray()));
        }

        public static void FieldsKeepWhatRanBeforeAnException() => FailsAsParallelDoes(loop =>
        {
            Cell[] cells = Inputs.Fill(N, i => new Cell());
            loop(0, N, i => { cells[i].X += 1; cells[i].Hits += 900 / (400 - i); });
            return cells.Select(cell => cell.X + cell.Hits).ToArray();
        });

        public static void ScratchThatGrowsRunsEachIterationOnce() => FailsAsParallelDoes(loop =>
        {
            int[] sizes = Inputs.Fill(N, i => i == 500 ? -1 : i * i), runs = new int[N];
            loop(0, N, i => { runs[i]++; var scratch = new int[sizes[i] + runs[i] - 1]; runs[i] += scratch.Length; });
            return runs;
        });

        // No bound on the pointer is known, yet what it wrote must be undone before Parallel takes over.
        public static unsafe void NativeMemoryKeepsWhatRanBeforeAnException() => FailsAsParallelDoes(loop =>
        {
            byte[] bytes = Inputs.Fill(10 * N, k => (byte)(k % 10 == 9 ? 0 : 1));
            fixed (byte* pinned = bytes)
            {
                byte* start = pinned;
                loop(0, N, i =>
                {
                    for (byte* at = start + 10 * i; *at != 0; at++) (*at)++;
                    if (start[10 * i] + i == 400) throw new FormatException("at " + i);
                });
            }
            return bytes;
        });

        static int Depth(int n) => n == 0 ? 0 : 1 + Depth(n - 1) * 3;

        public static void RecursionMayGoAsDeepAsOnTheHost() => FailsAsParallelDoes(loop =>
        {
            var depths = new int[N];
            loop(0, N, i => { depths[i] += Depth(i); if (i == 500) throw new FormatException("at " + i); });
            return depths;
        });
    }
}
