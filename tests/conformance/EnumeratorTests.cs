// foreach over a collection that the code knows only by an interface.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using static Conformance.Inputs;

namespace Conformance
{
    static class EnumeratorTests
    {
        const int N = 70;

        static int[] Values(int row) => Noise((uint)row, bits => (int)bits >> 9, row % 9);

        static int Digest(IEnumerable<int> values)
        {
            int digest = 1;
            foreach (int value in values)
            {
                if (value % 11 == 0) break;
                digest = digest * 31 + value;
            }
            return digest;
        }

        static int[] Each(Loop loop, Func<int, int> value)
        {
            var results = new int[N];
            loop(0, N, i => results[i] = value(i));
            return results;
        }

        public static object CapturedCollections(Loop loop)
        {
            Func<int[], IEnumerable<int>>[] kinds =
            {
                row => row, row => row.ToList(), row => new HashSet<int>(row), row => new Queue<int>(row), row => new Stack<int>(row),
                row => new ArraySegment<int>(row, row.Length / 2, row.Length / 3),
            };
            IEnumerable<int>[] rows = Fill(N, row => kinds[row % kinds.Length](Values(row)));
            return Each(loop, i => Digest(rows[i]));
        }

        public static object OwnCollections(Loop loop) => Each(loop, i => Digest(new[] { i, 5, i * i }) ^ Digest(new List<int> { 7, i }));

        class Shape
        {
            public int Corners;
        }

        sealed class Polygon : Shape
        {
        }

        public static object CovariantSequences(Loop loop)
        {
            Polygon[] polygons = Fill(9, k => new Polygon { Corners = 3 + k });
            IEnumerable<Shape>[] both = { polygons, polygons.Skip(2).ToList() };
            return Each(loop, i =>
            {
                int total = 0;
                foreach (Shape shape in both[i % 2]) total = total * i + shape.Corners;
                return total;
            });
        }

        static IEnumerable<int> Differences(IEnumerable<int> values)
        {
            int previous = 0;
            foreach (int value in values)
            {
                yield return value - previous;
                previous = value;
            }
        }

        public static object AnIteratorEnumerates(Loop loop)
        {
            int[][] rows = Fill(N, Values);
            return Each(loop, i => Digest(Differences(rows[i])));
        }

        public static void ChangingAListThatIsEnumeratedThrows() => Oracle.MustFault(Device.For, () =>
        {
            var results = new int[N];
            return new Trial(0, N, i =>
            {
                var list = new List<int> { i, 2 };
                foreach (int value in (IEnumerable<int>)list)
                    if (value == 40) list.Add(0);
                results[i] = list.Count;
            }, results);
        });

        static IEnumerable<int> Counted(int[] counts)
        {
            try
            {
                yield return 11;
            }
            finally
            {
                counts[0] = Math.Abs(counts[0]) + 1;
            }
        }

        public static void BoxedElementsAndOtherHandlersAreRefused()
        {
            var results = new int[1];
            IEnumerable untyped = new[] { 1, 2 };
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => { foreach (int value in untyped) results[i] += value; })), "CG1001");
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => Digest(Counted(results)))), "CG1003");
        }
    }
}
