// Methods that call themselves: tail calls to any depth, and others to a stated one.
using System;
using System.Collections.Generic;
using System.Numerics;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class RecursionTests
    {
        static T[] Each<T>(Loop loop, Func<int, T> value)
        {
            var results = new T[N];
            loop(0, N, i => results[i] = value(i));
            return results;
        }

        static uint CommonDivisor(uint a, uint b) => b == 0 ? a : CommonDivisor(b, a % b);
        static bool IsEven(int n) => n == 0 || IsOdd(n - 1);
        static bool IsOdd(int n) => n != 0 && IsEven(n - 1);

        static long Total(int[] values, int count, long sum)
        {
            if (count == 0) return sum;
            return Total(values, count - 1, sum + values[count - 1]);
        }

        public static object TailCallsGoToAnyDepth(Loop loop)
        {
            int[] values = Ints(1);
            return Each(loop, i => (CommonDivisor(Hash(i, 2), 720720), IsEven(i), Total(values, i, 0)));
        }

        static long Factorial(int n) => n < 2 ? 1 : n * Factorial(n - 1);
        static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
        static int Ackermann(int m, int n) => m == 0 ? n + 1 : n == 0 ? Ackermann(m - 1, 1) : Ackermann(m - 1, Ackermann(m, n - 1));
        static int Female(int n) => n == 0 ? 1 : n - Male(Female(n - 1));
        static int Male(int n) => n == 0 ? 0 : n - Female(Male(n - 1));

        public static object OtherCallsKeepTheirValues(Loop loop) =>
            Each(loop, i => (Factorial(i % 65), Fibonacci(i % 12), Ackermann(i % 3, i % 7), Female(i % 9)));

        static void Sort(int[] values, int low, int high)
        {
            if (low >= high) return;
            int middle = low;
            for (int k = low; k <= high; k++)
                if (values[k] <= values[high]) Swap(ref values[k], ref values[middle++]);
            Sort(values, low, middle - 2);
            Sort(values, middle, high);
        }

        static void Swap(ref int a, ref int b)
        {
            int old = a;
            a = b;
            b = old;
        }

        public static object QuicksortOfRows(Loop loop)
        {
            int[][] rows = Fill(70, k => Ints((uint)k, k));
            loop(0, rows.Length, i => Sort(rows[i], 0, rows[i].Length - 1));
            return rows;
        }

        // The two arrays change places at each level, and both are used after the calls.
        static void Shuffle(int[] from, int[] to, int start, int count)
        {
            if (count < 2) return;
            Shuffle(to, from, start, count / 2);
            Shuffle(to, from, start + count / 2, count - count / 2);
            for (int k = start; k < start + count; k++) to[k] += from[2 * start + count - 1 - k] * 3;
        }

        static int Fold(Span<int> a, Span<int> b)
        {
            if (a.Length < 2) return a[0] - b[0];
            int half = a.Length / 2, left = Fold(b.Slice(0, half), a.Slice(0, half));
            a[0] ^= Fold(a.Slice(half), b.Slice(half));
            return left * 3 + a[0] + b[half];
        }

        public static object ArraysAndSpansThatChangePlaces(Loop loop)
        {
            int[] a = Ints(3, 50 * 11), b = Ints(4, 50 * 11), folded = new int[50];
            loop(0, 50, i => Shuffle(a, b, i * 11, 11));
            loop(0, 50, i => folded[i] = Fold(new Span<int>(a, i * 11, 1 + i % 11), new Span<int>(b, i * 11, 1 + i % 11)));
            return new[] { a, b, folded };
        }

        static void Count(int n, ref int visits, out int depth)
        {
            int left = 0, right = 0;
            visits++;
            if (n > 1) Count(n / 2, ref visits, out left);
            if (n > 2) Count(n / 3, ref visits, out right);
            depth = 1 + Math.Max(left, right * 2);
        }

        static int Digits(int n, int depth)
        {
            var seen = new int[5];
            seen[n % 5] += n;
            for (int k = 0; k < depth; k++) seen[(n + k) % 5] += Digits(n / 2 + k, k);
            return seen[1] + 2 * seen[n % 3];
        }

        public static object EachLevelHasItsOwnVariables(Loop loop) => Each(loop, i =>
        {
            int visits = 0, depth;
            Count(i, ref visits, out depth);
            return (visits, depth, Digits(i, i % 5));
        });

        static int Leaves(int[][] children, int node)
        {
            int[] own = children[node];
            int sum = own.Length == 0 ? 1 : 0;
            foreach (int child in own) sum += Leaves(children, child) + own[0];
            return sum;
        }

        static int Walk(int[][] rows, ReadOnlySpan<int> row, int depth) =>
            depth == 0 ? row[0] : Walk(rows, rows[row[1] & 15], depth - 1) * 3 + row[2];

        public static object RowsHeldAcrossCalls(Loop loop)
        {
            int[][] children = Fill(N, k => Fill(Math.Max(0, Math.Min(3, N - 3 * k - 1)), c => 3 * k + 1 + c)), rows = Fill(16, k => Ints((uint)k, 3));
            return Each(loop, i => (Leaves(children, i), Walk(rows, rows[i & 15], i % 6)));
        }

        abstract class Surface
        {
            public Vector3 Centre;
            public abstract Vector3 Shade(Scene scene, Vector3 direction, int depth);
        }

        sealed class Mirror : Surface
        {
            public override Vector3 Shade(Scene scene, Vector3 direction, int depth) => Centre * 0.25f + scene.Trace(Centre - direction, depth + 1) * 0.5f;
        }

        sealed class Glass : Surface
        {
            public override Vector3 Shade(Scene scene, Vector3 direction, int depth) => scene.Trace(-direction, depth + 1) - scene.Trace(direction + Centre, depth + 2);
        }

        sealed class Scene
        {
            public Surface[] Surfaces;
            public int MaxDepth;

            public Vector3 Trace(Vector3 direction, int depth)
            {
                Surface nearest = null;
                foreach (Surface surface in Surfaces)
                    if (surface.Centre.X < direction.X && (nearest == null || surface.Centre.X > nearest.Centre.X)) nearest = surface;
                return nearest == null || depth >= MaxDepth ? direction : nearest.Shade(this, direction, depth) + nearest.Centre;
            }
        }

        public static object RayTracer(Loop loop)
        {
            float[] x = Floats(5), y = Floats(6);
            var scene = new Scene { Surfaces = Fill(9, k => k % 2 == 0 ? new Mirror() : (Surface)new Glass()), MaxDepth = 7 };
            for (int k = 0; k < 9; k++) scene.Surfaces[k].Centre = new Vector3(y[k], k, x[k]);
            return Each(loop, i => scene.Trace(new Vector3(x[i], y[i], 1), 0));
        }

        sealed class Link
        {
            public int Value;
            public Link Next;
            public int Sum(int scale) => Value * scale + (Next == null ? 0 : Next.Sum(scale + 1));
        }

        static int[] Pick(int[] a, int[] b, int n) => n == 0 ? a : Pick(b, a, n - 1);

        static int[] Longer(int[] a, int n) => n == 0 ? a : Longer(a, n - 1).Length > n ? a : null;

        public static object LinksAndResultsThatAreObjects(Loop loop)
        {
            Link chain = null;
            for (int k = 0; k < 9; k++) chain = new Link { Value = k, Next = chain };
            int[] a = Ints(7), b = Ints(8);
            return Each(loop, i => (chain.Sum(i), Pick(a, b, i)[i], Longer(a, i % 64)[i]));
        }

        public static object ThroughADelegate(Loop loop)
        {
            Func<int, int> triangle = null;
            triangle = n => n == 0 ? 0 : n + triangle(n - 1);
            return Each(loop, i => triangle(i % 60));
        }

        [GpuRecursionDepth(N)]
        static int Deep(int n) => n == 0 ? 0 : Deep(n - 1) * 3 + n;

        public static object ADepthCanBeStated(Loop loop) => Each(loop, Deep);

        public static void GoingTooDeepChangesNothing()
        {
            long[] results = Fill(N, k => -1L);
            int[] a = Ints(7);
            foreach (Action<int> body in new Action<int>[] { i => results[i] = Factorial(i % 66), i => results[i] = Deep(i + 1), i => results[i] = Longer(a, i % 65)[0] })
                Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, N, body)), "CG1004", "calls deep", "GpuRecursionDepth", "iteration");
            Check.Equal(Fill(N, k => -1L), results);
        }

        sealed class Tree
        {
            public int Key;
            public Tree Left, Right;

            public void Collect(int key, ICollection<int[]> found)
            {
                found.Add(new[] { Key, key });
                if (key < Key) Left?.Collect(key, found);
                if (key > Key) Right?.Collect(key, found);
                if (key % 2 == 0) Left?.Collect(key + 1, found);
            }
        }

        // Each copy of the method has a virtual call, and resolving all of those would not end in time.
        public static void ASearchThatFillsALocalListIsRefusedWhole()
        {
            var tree = new Tree { Key = 5, Left = new Tree(), Right = new Tree { Key = 9 } };
            var results = new int[N];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, N, i =>
            {
                var found = new List<int[]>();
                tree.Collect(i, found);
                results[i] = found.Count;
            })), "CG1004", "Collect", "made in the loop");
        }

        static int Reach(int[] values, int k) => k < 0 ? 0 : Reach(values, k - 1) + values[k * 20];

        public static void AFaultDeepDownChangesNothing() => Check.True(Oracle.Compare(Device.For, () =>
        {
            int[] values = Ints(9), results = new int[N];
            return new Trial(0, N, i => results[i] = Reach(values, i % 21), results);
        }), "nothing threw");
    }
}
