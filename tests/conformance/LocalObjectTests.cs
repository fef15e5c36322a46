// Objects and lists that a kernel makes, and that end with their iteration.
using System;
using System.Collections.Generic;
using static Conformance.Inputs;

namespace Conformance
{
    static class LocalObjectTests
    {
        sealed class Vector
        {
            public readonly int X, Y;
            public Vector(int x, int y) { X = x; Y = y; }
            public Vector Plus(Vector other) => new Vector(X + other.Y, Y - other.X);
        }

        sealed class Ray
        {
            public Vector Start, Direction;
        }

        abstract class Shape
        {
            public int Size;
            public abstract Hit Meet(Ray ray);
        }

        sealed class Hit
        {
            public Shape Shape;
            public Ray Ray;
            public int Distance;
        }

        sealed class Ball : Shape
        {
            public override Hit Meet(Ray ray) =>
                (ray.Start.X + Size) % 3 == 0 ? null : new Hit { Shape = this, Ray = ray, Distance = (ray.Direction.Y * Size) & 63 };
        }

        sealed class Wall : Shape
        {
            public override Hit Meet(Ray ray) => new Hit { Shape = this, Ray = ray, Distance = (ray.Start.Y + Size) & 63 };
        }

        public static object Temporaries(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i => results[i] = new Vector(i, 3).Plus(new Vector(2, i)).X);
            return results;
        }

        public static object ASumCarriedRoundALoop(Loop loop)
        {
            Vector[] terms = Fill(9, k => new Vector(k, k * k));
            var results = new int[N];
            loop(0, N, i =>
            {
                Vector sum = terms[i % 9], before = null;
                for (int k = 0; k < i % 11; k++)
                {
                    before = sum;
                    sum = sum.Plus(terms[k % 9]).Plus(sum);
                }
                results[i] = sum.X * 3 + sum.Y + (before == null ? 0 : before.X);
            });
            return results;
        }

        public static object TheNearestHitOfEachBounce(Loop loop)
        {
            Shape[] shapes = Fill(7, k => k % 3 == 0 ? new Wall { Size = k } : (Shape)new Ball { Size = k });
            var eye = new Vector(1, 2);
            var results = new int[N];
            loop(0, N, i =>
            {
                var ray = new Ray { Start = eye, Direction = new Vector(i, i / 3) };
                for (int bounce = 0; bounce < 4; bounce++)
                {
                    Hit nearest = null;
                    foreach (Shape shape in shapes)
                    {
                        Hit hit = shape.Meet(ray);
                        if (hit != null && (nearest == null || hit.Distance < nearest.Distance)) nearest = hit;
                    }
                    results[i] = results[i] * 9 + nearest.Shape.Size + (nearest.Shape is Ball ? nearest.Ray.Start.X : 0);
                    ray = new Ray { Start = ray.Start.Plus(ray.Direction), Direction = new Vector(nearest.Distance, i) };
                }
            });
            return results;
        }

        public static object InAnArrayWithVirtualCalls(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i =>
            {
                var shapes = new Shape[i % 6 + 1];
                for (int k = 0; k < shapes.Length; k++) shapes[k] = (i + k) % 2 == 0 ? new Wall { Size = k } : (Shape)new Ball { Size = i };
                shapes[i % shapes.Length].Size += 5;
                var ray = new Ray { Start = new Vector(i, 1), Direction = new Vector(2, i) };
                foreach (Shape shape in shapes) results[i] = results[i] * 5 + (shape.Meet(ray)?.Distance ?? -1);
            });
            return results;
        }

        struct Named { public string Name; public int Weight; }

        public static object StructsThatHoldReferences(Loop loop)
        {
            string[] names = { "a", "bcd", null };
            var results = new int[N];
            loop(0, N, i =>
            {
                var entries = new Named[3];
                for (int k = 0; k < 5; k++) entries[(i + k * k) % 3] = new Named { Name = k == 4 ? "four" : names[k % 3], Weight = k };
                foreach (Named entry in entries) results[i] = results[i] * 9 + (entry.Name?.Length ?? 7) + entry.Weight;
            });
            return results;
        }

        public static object ASeededRandom(Loop loop)
        {
            var results = new double[N];
            loop(0, 40, i =>
            {
                var random = new Random(i);
                results[i] = random.Next(1000) + random.NextDouble();
            });
            return results;
        }

        public static object AList(Loop loop)
        {
            uint[] input = Noise(1);
            var results = new long[N];
            loop(0, N, i =>
            {
                var list = new List<int>();
                for (int round = 0; round < 2; round++)
                {
                    list.Clear();
                    list.Add(round);
                    for (int k = 0; k < i; k++)
                        if (input[k] % 3 != round) list.Add((int)(input[k] % 1000));
                    list[0] += list.Count;
                    list.Sort();
                    foreach (int item in list) results[i] = results[i] * 3 + item;
                }
            });
            return results;
        }

        public static object AListThatIsEdited(Loop loop)
        {
            double[] start = { 3, 1, 4, 1, 5 };
            var results = new double[N];
            loop(0, N, i =>
            {
                var list = new List<double>(start);
                list.RemoveAt(i % 5);
                list.Insert(i % 3, i);
                list.Reverse();
                IList<double> view = list;
                for (int k = 0; k < view.Count; k++) results[i] = results[i] * 2 + view[k];
                results[i] += list.ToArray()[1] + list.IndexOf(4);
            });
            return results;
        }

        public static object AListOfObjects(Loop loop)
        {
            Vector[] known = Fill(5, k => new Vector(k, -k));
            var results = new int[N];
            loop(0, N, i =>
            {
                var list = new List<Vector>(2);
                for (int k = 0; k < i % 23; k++) list.Add(k % 4 == 0 ? known[k % 5] : new Vector(k * i % 7, k));
                list.Sort((left, right) => left.X - right.X);
                foreach (Vector item in list) results[i] = results[i] * 3 + item.Y;
            });
            return results;
        }

        public static object AStackAndAQueue(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i =>
            {
                var stack = new Stack<int>();
                var queue = new Queue<int>();
                for (stack.Push(i % 40); stack.Count > 0;)
                {
                    int top = stack.Pop();
                    queue.Enqueue(top);
                    if (top > 2) { stack.Push(top / 2); stack.Push(top / 3); }
                }
                while (queue.Count > 0) results[i] = results[i] * 3 + queue.Dequeue();
            });
            return results;
        }

        public static object ADictionaryAndASet(Loop loop)
        {
            uint[] input = Noise(2);
            var results = new int[N];
            loop(0, 60, i =>
            {
                var counts = new Dictionary<int, int>();
                var seen = new HashSet<uint>();
                for (int k = 0; k < i; k++)
                {
                    int key = (int)(input[k] % 23), count;
                    counts[key] = counts.TryGetValue(key, out count) ? count + k : 1;
                    results[i] += seen.Add(input[k] % 31) ? k : 0;
                }
                foreach (KeyValuePair<int, int> entry in counts) results[i] = results[i] * 3 + entry.Key * entry.Value;
            });
            return results;
        }

        class Account
        {
            public int Balance;
            public Account Copy() => (Account)MemberwiseClone();
            public virtual int Worth => Balance;
        }

        sealed class Savings : Account
        {
            public int[] Rates;
            public override int Worth => Balance * Rates[1];
        }

        public static object CopiedMemberByMember(Loop loop)
        {
            Account[] accounts = Fill(N, k => k % 3 == 0 ? new Account { Balance = k } : new Savings { Balance = k, Rates = Ints((uint)k, 2) });
            var results = new int[N];
            loop(0, N, i =>
            {
                Account first = accounts[i].Copy();
                first.Balance += 5;
                Account second = first.Copy();
                second.Balance *= 2;
                results[i] = first.Worth + second.Worth * 7 + accounts[i].Worth;
            });
            return results;
        }

        public static object AnArrayOfLists(Loop loop)
        {
            uint[] input = Noise(3);
            var results = new int[N];
            loop(0, N, i =>
            {
                var buckets = new List<int>[4];
                for (int k = 0; k < 4; k++) buckets[k] = new List<int>();
                for (int k = 0; k < i % 50; k++) buckets[input[k] % 4].Add(k);
                foreach (int item in buckets[i % 4]) results[i] = results[i] * 3 + item;
            });
            return results;
        }

#if !__MonoCS__
        record Point(int X, int Y);

        public static object Records(Loop loop)
        {
            var origin = new Point(1, 2);
            var results = new int[N];
            loop(0, N, i =>
            {
                var (x, y) = (i % 2 == 0 ? origin : new Point(i, 5)) with { Y = i * 2 };
                results[i] = x * 1000 + y;
            });
            return results;
        }

        record Marker(int X, int Y, string Label) : Point(X, Y);

        sealed record Segment(Point From, double Length);

        public static object RecordsAreCompared(Loop loop)
        {
            Point[] points = Fill(N, k => k % 7 == 0 ? null : k % 4 < 2 ? new Point(k % 3, 2) : new Marker(k % 3, 2, (k / 20).ToString()));
            var results = new (bool, bool, bool)[N];
            loop(0, N, i => results[i] = (points[i] == points[(i + 3) % N], new Point(1, 2).Equals(points[i]),
                new Segment(points[i], double.NaN) != new Segment(new Point(i % 2, 2), double.NaN)));
            return results;
        }
#endif

        public static void AListIndexedPastItsCount() => Oracle.MustFault(Device.For, () =>
        {
            int[] results = Fill(N, i => i);
            return new Trial(0, N, i => { results[i]++; results[i] += new List<int> { 1, 2, 3 }[i / 100]; }, results);
        });

        public static void AListChangedWhileEnumerated() => Oracle.MustFault(Device.For, () =>
        {
            int[] results = Fill(N, i => i);
            return new Trial(0, N, i =>
            {
                var list = new List<int> { 1, i };
                foreach (int item in list)
                    if (++results[i] == 300 && item == 1) list.Add(3);
            }, results);
        });

        public static void AFailedCast() => Oracle.MustFault(Device.For, () =>
        {
            int[] results = Fill(N, i => i);
            return new Trial(0, N, i => results[i] += ((Ball)(i == 77 ? new Wall() : (Shape)new Ball { Size = 1 })).Size, results);
        });

        public static void ThatEscapeAreRefused()
        {
            var kept = new Vector[N];
            var ray = new Ray();
            var list = new List<int>();
            Check.Throws<NotSupportedException>(() => Device.Gpu.For(0, N, i => kept[i] = new Vector(i, i)));
            Check.Throws<NotSupportedException>(() => Device.Gpu.For(0, N, i => (i == 5 ? ray : new Ray()).Start = new Vector(i, i)));
            Check.Throws<NotSupportedException>(() => Device.Gpu.For(0, N, i => (i == 5 ? list : new List<int>()).Add(i)));
            Check.True(kept[0] == null && ray.Start == null && list.Count == 0, "something was stored");
        }
    }
}
