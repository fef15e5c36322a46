// What a device cannot do is refused before anything runs, with a message that says where and what to do.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class RefusalTests
    {
        static readonly int[] Results = new int[N];
        static int counter;

        static NotSupportedException Refused(Action<int> body, params object[] words)
        {
            Array.Clear(Results, 0, N);
            NotSupportedException error = null;
            for (int attempt = 0; attempt < 2; attempt++) error = Check.Throws<NotSupportedException>(() => Device.For(0, N, body));
            Check.Mentions(error, words);
            Check.True(error.Message.StartsWith("CG10", StringComparison.Ordinal), "no code in: " + error.Message);
            Check.Equal(new int[N], Results);
            Smoke.Test(Device.For);
            return error;
        }

        static void RefusedAt(Action<int> body, params object[] words) => Check.Mentions(Refused(body, words), nameof(RefusalTests), "IL_");

        public static void Boxing()
        {
            var boxes = new object[N];
            RefusedAt(i => Results[i] = RuntimeHelpers.GetHashCode(i), "box");
            RefusedAt(i => boxes[i] = i);
            System.Collections.IList list = new[] { 1 };
            RefusedAt(i => { foreach (int value in list) Results[i] += value; }, "box");
        }

        sealed class Node
        {
            public int Value;
            public Node Next;
        }

        public static void HeapAllocation()
        {
            RefusedAt(i =>
            {
                Node head = null;
                for (int k = 0; k <= i; k++) head = new Node { Value = k, Next = head };
                for (; head != null; head = head.Next) Results[i] += head.Value;
            });
            RefusedAt(i => Results[i] = new string('x', i).Length, "alloc");
            RefusedAt(i => Results[i] = ("item " + i).Length);
        }

        public static void ExceptionHandlers()
        {
            RefusedAt(i =>
            {
                try { Results[i] = 100 / i; }
                catch (DivideByZeroException) { Results[i] = -1; }
            }, "handler");
            RefusedAt(i =>
            {
                try { Results[i] = 100 / i; }
                finally { Results[i]++; }
            }, "handler");
            RefusedAt(i =>
            {
                lock (Results) Results[i] = 1;
            });
        }

        static int[] Longer(int[] a, int[] b, int n) => n < 2 ? a : Longer(b, a, n - 1).Length > Longer(a, b, n - 2).Length ? a : b;
        static int Nest<T>(int depth) => depth == 0 ? 0 : Nest<KeyValuePair<T, T>>(depth - 1);

        public static void Recursion()
        {
            RefusedAt(i => Results[i] = Longer(Results, Results, i).Length, "recurs", nameof(Longer), "returns an object", "loop");
            Refused(i => Results[i] = Nest<int>(i), nameof(Nest));
        }

        public static void TheAdviceFitsTheCase()
        {
            var random = new Random(1);
            var bag = new System.Collections.Concurrent.ConcurrentBag<int>();
            var token = new System.Threading.CancellationToken();
            RefusedAt(i => Results[i] = random.Next(), "Random.Next", "new GpuRandom(seed, i)");
            RefusedAt(i => bag.Add(i), "Gpu.Collect");
            RefusedAt(i => token.ThrowIfCancellationRequested(), "ForAsync");
            RefusedAt(i => Console.WriteLine(i), "Kernel.Print");
            RefusedAt(i => { lock (bag) Results[i] = Results[Results[0]]; }, "CG1003", "take a lock", "Interlocked");
        }

        public static void ReflectionAndInputOutput()
        {
            RefusedAt(i => Results[i] = typeof(Node).GetFields().Length);
            RefusedAt(i => Console.WriteLine(i), "Console");
            RefusedAt(i => Results[i] = Environment.TickCount, "TickCount");
        }

        struct Tally
        {
            public int Count;
            public void Add() => Count++;
        }

        static void Increment(ref int value) => value++;

        static ref int Either(bool isFirst, ref int first, ref int second)
        {
            if (isFirst) return ref first;
            return ref second;
        }

        public static void WritesToCapturesAndStatics()
        {
            int total = 0;
            var tally = new Tally();
            var node = new Node();
            Node[] nodes = Fill(N, k => new Node());
            RefusedAt(i => total += i, "total", "Interlocked");
            RefusedAt(i => Increment(ref total), "total");
            RefusedAt(i => tally.Add(), "tally");
            RefusedAt(i => nodes[i].Next = node, "reference", "nodes[].Next");
            RefusedAt(i => counter = i, nameof(counter));
            RefusedAt(i => total = System.Threading.Interlocked.Increment(ref total), "total");
            RefusedAt(i => Increment(ref Either(i % 2 == 0, ref node.Value, ref total)), "total");
            var random = new Random(1);
            RefusedAt(i => Results[i] = random.Next(), "Next");
            Check.Equal(new[] { 0, 0, 0, 0, 0 }, new[] { total, tally.Count, node.Value, nodes[1].Value, counter });
        }

        public static void ChangingAShape()
        {
            var list = new List<int> { 1 };
            int[] array = { 1 };
            int[][] rows = Fill(N, k => new int[1]);
            RefusedAt(i => rows[i] = array, "before the loop");
            RefusedAt(i => list.Add(i), "Add");
            RefusedAt(i => list.RemoveAt(0), "RemoveAt");
            RefusedAt(i => list.Clear(), "Clear");
            RefusedAt(i => array = rows[i]);
            Check.Equal(new List<int> { 1 }, list);
        }

        public static void DelegatesWithoutOneOrdinaryMethod()
        {
            Action<int> single = i => Results[i] = 1, multicast = single + single;
            Action<int> dynamic = Expression.Lambda<Action<int>>(Expression.Empty(), Expression.Parameter(typeof(int))).Compile();
            Refused(multicast, "one lambda");
            Refused(dynamic, "one lambda");
            Refused(i => multicast(i), "one lambda");
        }

        public static void EvenInABranchNeverTaken()
        {
            bool tracing = false;
            RefusedAt(i =>
            {
                Results[i] = 1;
                if (tracing) Console.WriteLine(i);
            });
        }

        static int Traced(int value, bool tracing)
        {
            if (tracing) Console.WriteLine(value);
            return value + 1;
        }

        static int SizeOf<T>(T value) => typeof(T) == typeof(int) ? (int)(object)value : value == null ? 0 : 8;

        public static object ButNotInCodeThatFoldsAway(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i => results[i] = Traced(i, false) + SizeOf(i) + SizeOf(0.5));
            return results;
        }

        static int ThisLine([CallerLineNumber] int line = 0) => line;

        // mcs records no lines for an expression-bodied method.
        static int Innermost(int value, bool locate)
        {
            return locate ? ThisLine() : Environment.TickCount;
        }

        static int Middle(int value) => Innermost(value, value < 0);

        static NotSupportedException RefusalInAHelper() => Refused(i => Results[i] = Middle(i));

        public static void TheMessageGivesTheCallChain()
        {
            string message = RefusalInAHelper().Message;
            string chain = $@"{nameof(Innermost)} IL_[0-9a-f]{{4}}.*{nameof(Middle)} IL_[0-9a-f]{{4}}.*{nameof(RefusalInAHelper)}\S* IL_[0-9a-f]{{4}}";
            Check.True(System.Text.RegularExpressions.Regex.IsMatch(message.Replace('\n', ' '), chain), "no call chain in: " + message);
        }

        public static void TheMessageGivesTheSourceLine() => Check.Mentions(RefusalInAHelper(), "RefusalTests.cs:" + Innermost(0, true));
    }
}
