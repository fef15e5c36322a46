// ref, out and ref returns, to locals, to elements and to fields of either.
using static Conformance.Inputs;

namespace Conformance
{
    static class ReferenceTests
    {
        struct Point
        {
            public short X;
            public long Y;
            public void Move(int by) => Y += X++ * by;
        }

        struct Line { public byte Style; public Point Start, End; }

        struct Figure { public int Id; public Line First, Second; }

        static void Swap<T>(ref T a, ref T b)
        {
            T held = a;
            a = b;
            b = held;
        }

        static ref T Either<T>(bool first, ref T a, ref T b)
        {
            if (first) return ref a;
            return ref b;
        }

        static ref Point EndOf(ref Figure figure, bool first) => ref Either(first, ref figure.First, ref figure.Second).End;

        static Figure[] Figures() => Noise(1, v => new Figure
        {
            Id = (int)v,
            First = new Line { Style = (byte)v, End = new Point { X = (short)v, Y = v } },
            Second = new Line { Start = new Point { X = (short)(v >> 9), Y = -v } },
        });

        public static object NestedFields(Loop loop)
        {
            Figure[] figures = Figures();
            var results = new Figure[N];
            loop(0, N, i =>
            {
                Figure local = figures[i];
                local.First.End.Move(3);
                figures[i].Second.Start.Move(5);
                Swap(ref local.First.End, ref figures[i].Second.End);
                Swap(ref local.First.Style, ref local.Second.Style);
                Swap(ref figures[i].First.End.Y, ref figures[i].Second.Start.Y);
                EndOf(ref local, i % 2 == 0).Move(7);
                EndOf(ref figures[i], i % 3 == 0).X -= 9;
                results[i] = local;
            });
            return new[] { figures, results };
        }

        // Whether the target is private or shared memory is known only as the iteration runs.
        public static object ChosenAtRunTime(Loop loop)
        {
            Figure[] figures = Figures();
            long[] left = new long[N], right = new long[N];
            loop(0, N, i =>
            {
                var local = new Figure();
                long total = i;
                for (int k = 0; k < 4; k++)
                {
                    bool odd = (i >> k & 1) != 0;
                    EndOf(ref Either(odd, ref local, ref figures[i]), k == 2).Move(k + 1);
                    Either(odd, ref Either(k < 2, ref left[i], ref total), ref Either(k == 1, ref local.First.End.Y, ref right[i])) += total + k;
                    Swap(ref Either(odd, ref local.First, ref figures[i].First), ref Either(k == 0, ref figures[i].Second, ref local.Second));
                }
                right[i] += total * 3 + local.First.End.Y + local.Second.End.X;
            });
            return new object[] { figures, left, right };
        }

        static void AddThenScale(ref int a, ref int b, out int sum)
        {
            sum = 1;
            a += b;
            b *= 3;
            sum += a + b;
        }

        static Point Mirror(ref Point point) => new Point { X = (short)point.Y, Y = point.X };

        public static object TwoNamesForOnePlace(Loop loop)
        {
            int[] values = Ints(2, N * 2);
            Point[] points = Noise(3, v => new Point { X = (short)v, Y = v >> 20 });
            loop(0, N, i =>
            {
                int local = values[i * 2];
                AddThenScale(ref local, ref local, out values[i * 2]);
                AddThenScale(ref values[i * 2], ref values[i * 2 + i % 2], out local);
                AddThenScale(ref local, ref values[i * 2 + 1], out local);
                values[i * 2 + 1] += local;
                points[i] = Mirror(ref points[i]);
            });
            return new object[] { values, points };
        }

        // A load that only some iterations make must still come before the store that follows it.
        public static object SwapsInABranch(Loop loop)
        {
            int[] input = Ints(5, N + 3), words = Ints(6), results = new int[N];
            byte[] octets = Noise(7, v => (byte)v);
            loop(0, N, i =>
            {
                byte octet = (byte)i;
                int word = -i;
                if ((input[i] & 2) != 0)
                {
                    Swap(ref octet, ref octets[i]);
                    Swap(ref word, ref words[i]);
                }
                else octet = (byte)(word = i % 3 == 0 ? input[i + 3] : input[i + 1]);
                results[i] = word * 256 + octet;
            });
            return new object[] { words, octets, results };
        }

        static ref int Largest(int[] values, int start, int count)
        {
            int best = start;
            for (int k = start + 1; k < start + count; k++)
                if (values[k] > values[best]) best = k;
            return ref values[best];
        }

        static void Flatten(int[] values, int start)
        {
            ref int first = ref values[start];
            ref int largest = ref Largest(values, start, 4);
            largest -= first;
            first++;
        }

        public static object LocalsAndReturns(Loop loop)
        {
            int[] values = Ints(4, N * 4);
            loop(0, N, i =>
            {
                Flatten(values, i * 4);
                Largest(values, i * 4, 1 + i % 4) = i;
            });
            return values;
        }
    }
}
