// Lists, trees and graphs of captured objects, walked by loops and by recursion.
using System;
using System.Collections.Generic;
using System.Threading;
using static Conformance.Inputs;

namespace Conformance
{
    static class LinkedObjectTests
    {
        const int N = 200;

        sealed class Node
        {
            public int Key, Visits;
            public long Total;
            public float[] Weights;
            public Node Left, Right;
            public List<Node> Neighbours;

            public Node Find(int[] key)
            {
                if (key[0] < Key && Left != null) return Left.Find(key);
                key[1]++;
                return key[0] > Key && Right != null ? Right.Find(key) : this;
            }
        }

        static Node Tree(int low, int high)
        {
            int key = low + (high - low) / 3;
            return low >= high ? null : new Node { Key = key, Weights = new float[] { key, low }, Left = Tree(low, key), Right = Tree(key + 1, high) };
        }

        static Node Chain(int length)
        {
            Node head = null;
            for (int k = 0; k < length; k++) head = new Node { Key = k, Right = head };
            return head;
        }

        static T[] Each<T>(Loop loop, Func<int, T> value)
        {
            var results = new T[N];
            loop(0, N, i => results[i] = value(i));
            return results;
        }

        public static object ListsThatShareTheirTails(Loop loop)
        {
            Node tail = Chain(300);
            Node[] heads = Fill(N, k => k % 7 == 0 ? null : new Node { Key = -k, Right = k % 2 == 0 ? tail : Chain(k % 5) });
            return Each(loop, i =>
            {
                long sum = 0;
                for (Node node = heads[N - 1 - i]; node != null; node = node.Right) sum = sum * 3 + node.Key + (node == tail ? i : 0);
                return sum;
            });
        }

        public static object ATreeThatChangesBetweenCalls(Loop loop)
        {
            Node root = null;
            return Array.ConvertAll(new[] { 150, 0, 3, 500 }, size =>
            {
                root = Tree(0, size);
                return Each(loop, i =>
                {
                    Node node = root;
                    while (node != null && node.Key != i) node = i < node.Key ? node.Left : node.Right;
                    return node == null ? -1 : node.Weights[i % 2];
                });
            });
        }

        public static object AGraphWithCycles(Loop loop)
        {
            Node[] nodes = Fill(50, k => new Node { Key = k });
            foreach (Node node in nodes) node.Neighbours = new List<Node>(Fill(1 + node.Key % 4, k => nodes[(node.Key * 7 + k * 11 + 1) % 50]));
            return Each(loop, i =>
            {
                Node node = nodes[0];
                for (int step = 0; step < i; step++) node = node.Neighbours[(i + step) % node.Neighbours.Count];
                return node.Key;
            });
        }

        class Step
        {
            public Step After;
            public int Cost;

            public virtual Step Next() => After;

            public virtual bool TryNext(out Step next) => (next = After) != null;

            public virtual (Step, int) Both() => (After, Cost);
        }

        sealed class Leap : Step
        {
            public override Step Next() => After?.After;
        }

        public static object AVirtualMethodGivesTheNextNode(Loop loop)
        {
            Step[] steps = Fill(40, k => k % 3 == 0 ? new Leap { Cost = k } : new Step { Cost = k * k });
            for (int k = 1; k < steps.Length; k++) steps[k].After = steps[k - 1];
            return Each(loop, i =>
            {
                int total = 0;
                for (Step step = steps[i % 40]; step != null; step = step.Next()) total += step.Cost;
                return total;
            });
        }

        public static void ANextNodeFromAnArgumentOrAStructIsRightOrRefused()
        {
            Step head = new Step { Cost = 1, After = new Leap { Cost = 2, After = new Step { Cost = 4 } } };
            Func<int, int>[] walks =
            {
                i => { Step step = head; while (step.TryNext(out Step next)) { step = next; i += step.Cost; } return i; },
                i => { for (Step step = head; step != null; step = step.Both().Item1) i += step.Cost; return i; },
            };
            foreach (Func<int, int> walk in walks)
            {
                Exception error = Check.Thrown(() => Oracle.Compare(Device.For, loop => Each(loop, walk)));
                Check.True(error == null || error is NotSupportedException, error?.Message);
            }
        }

        static int Count(Node node, int low, int high) =>
            node == null ? 0 : (node.Key >= low && node.Key < high ? 1 : 0) + (low < node.Key ? Count(node.Left, low, high) : 0) + (high > node.Key ? Count(node.Right, low, high) : 0);

        static int Last(Node node, int steps) => steps == 0 || node.Right == null ? node.Key : Last(node.Right, steps - 1);

        public static object Recursion(Loop loop)
        {
            Node root = Tree(0, 300), chain = Chain(150);
            return Each(loop, i => (Count(root, i, i + i % 40), Last(chain, i)));
        }

        public static object TailCallsThatTakeAndReturnObjects(Loop loop)
        {
            Node root = Tree(0, 150);
            return Each(loop, i =>
            {
                int[] key = { i, 0 };
                return (root.Find(key).Weights[1], key[1]);
            });
        }

        public static object AStackOfNodes(Loop loop)
        {
            Node root = Tree(0, 100);
            return Each(loop, i =>
            {
                var stack = new Node[32];
                int count = 0, sum = 0;
                stack[count++] = root;
                while (count > 0)
                {
                    Node node = stack[--count];
                    sum = sum * 5 + node.Key;
                    if (node.Left != null && node.Key > i / 3) stack[count++] = node.Left;
                    if (node.Right != null) stack[count++] = node.Right;
                }
                return sum;
            });
        }

        public static object NodesKeptInALocalArray(Loop loop)
        {
            Node[] nodes = Fill(N, k => new Node { Key = k, Left = new Node { Key = -k } });
            return Each(loop, i =>
            {
                var kept = new Node[8];
                for (int k = 0; k <= i % 8; k++) kept[k] = nodes[(i + k) % N].Left;
                return kept[i * 7 % (1 + i % 8)].Key;
            });
        }

        interface IShape
        {
            int Measure(int x);
        }

        sealed class Union : IShape
        {
            public IShape First, Second;
            public int Measure(int x) => Math.Min(First.Measure(x), Second.Measure(x + 1));
        }

        sealed class Mirror : IShape
        {
            public long Axis;
            public IShape Inner;
            public int Measure(int x) => Inner.Measure((int)Axis - x);
        }

        sealed class Point : IShape
        {
            public int X;
            public int Measure(int x) => Math.Abs(x - X);
        }

        sealed class Wall : IShape
        {
            public int Measure(int x) => x * x - 50;
        }

        // Only a Mirror leads to the deepest leaf, so its class shows only once that link is followed.
        static IShape Shape(int depth, int x, IShape deepest) => depth == 0 ? (IShape)new Point { X = x }
            : new Union { First = Shape(depth - 1, 2 * x, deepest), Second = x == 20 ? new Mirror { Axis = 90, Inner = deepest } : Shape(depth - 1, 2 * x + 1, deepest) };

        public static object NodesOfSeveralClasses(Loop loop)
        {
            IShape shape = null;
            return Array.ConvertAll(new IShape[] { new Point { X = 5 }, new Wall() }, deepest =>
            {
                shape = Shape(6, 1, deepest);
                return Each(loop, i => shape.Measure(i));
            });
        }

        public static object EachIterationWritesItsOwnNode(Loop loop)
        {
            Node[] nodes = Fill(N, k => new Node { Key = k });
            for (int k = 1; k < N; k++) nodes[k].Left = nodes[k / 2];
            loop(0, N, i => { for (Node above = nodes[i].Left; above != null; above = above.Left) nodes[i].Total += above.Key; });
            return Array.ConvertAll(nodes, node => node.Total);
        }

        public static object AtomicUpdates(Loop loop)
        {
            Node chain = Chain(20);
            loop(0, N, i => { for (Node node = chain; node != null && node.Key >= i % 20; node = node.Right) Interlocked.Increment(ref node.Visits); });
            return new[] { chain.Visits, chain.Right.Visits, chain.Right.Right.Right.Visits };
        }

        public static void APlainWriteIsRefused()
        {
            Node chain = Chain(5);
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, N, i => { for (Node node = chain; node != null; node = node.Right) node.Visits++; })),
                "CG1006", "Visits", "following links");
        }

        public static void WalkingOffTheEndChangesNothing()
        {
            Node chain = Chain(N - 1);
            var results = new int[N];
            Check.Throws<NullReferenceException>(() => Device.For(0, N, i =>
            {
                Node node = chain;
                for (int k = 0; k < i; k++) node = node.Right;
                results[i] = node.Key;
            }));
            Check.Equal(new int[N], results);
        }
    }
}
