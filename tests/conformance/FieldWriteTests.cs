// Loops that write the fields of objects, or update a captured variable with Interlocked.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using static Conformance.Inputs;

namespace Conformance
{
    static class FieldWriteTests
    {
        struct Point
        {
            public float X, Y;
            public void Move(float step) => X += step * Y;
        }

        sealed class Body
        {
            public double X, Speed;
            public Point Position;
            public byte Small;
            public bool IsHit;
            public int Hits, Others;
            public Body Partner;
            public long Energy { get; set; }
        }

        struct Item
        {
            public string Name;
            public int Count;
            public Point Position;
        }

        static Body[] Bodies(int count = N) => Fill(count, k => new Body { X = k, Speed = k % 7, Hits = k % 5, Position = { X = k, Y = 2 } });

        static Item[] Items(int count = N) => Fill(count, k => new Item { Name = new string('a', k % 9), Count = k, Position = { Y = k } });

        static void Runs(bool inOrder, Func<Trial> build, [CallerLineNumber] int line = 0) => Check.About("line " + line, () =>
        {
            Check.True(!Oracle.Compare(Device.For, build), "it faulted");
            Check.True(Device.Gpu.LastRun.RanInOrder == inOrder, inOrder ? "it ran in parallel" : Device.Gpu.LastRun.OrderReason);
        });

        static void Runs(bool inOrder, Func<Body[], Action<int>> makeBody, [CallerLineNumber] int line = 0) => Runs(inOrder, () =>
        {
            Body[] bodies = Bodies(N + 1);
            return new Trial(0, N, makeBody(bodies), bodies, null);
        }, line);

        public static void FieldsPropertiesAndStructFields() => Runs(false, bodies => i =>
        {
            Body body = bodies[i];
            bodies[i].X += body.Speed / 2;
            body.Position.Move(0.5f);
            body.Small = (byte)(body.X * 3);
            if (body.Position.X > 100) body.IsHit = true;
            body.Energy += (long)bodies[i].X;
        });

        public static void EachBodyReadsAllTheOthers() => Runs(false, bodies => i =>
        {
            for (int j = 0; j < 20; j++) bodies[i].Speed += bodies[j].X - bodies[i].X;
        });

        public static object ListsAndNestedObjects(Loop loop)
        {
            var bodies = new List<Body>(Bodies());
            bodies.ForEach(body => body.Partner = new Body { X = 3 });
            Body[][] groups = Fill(N, k => Bodies(k % 3));
            loop(0, N, i =>
            {
                bodies[i].Partner.Speed = bodies[i].X++;
                foreach (Body body in groups[i]) body.Hits += i;
            });
            return new object[] { bodies, groups };
        }

        public static object StructsThatHoldReferences(Loop loop)
        {
            Item[] items = Items();
            var list = new List<Item>(Items());
            Item[][] rows = Fill(N, k => Items(k % 3));
            loop(5, N, i =>
            {
                items[i].Count += items[i].Name.Length;
                items[i].Position.Move(2);
                Item item = list[i];
                item.Count = -item.Name.Length;
                list[i] = item;
                for (int k = 0; k < rows[i].Length; k++) rows[i][k].Count = i;
            });
            return new object[] { items, list, rows };
        }

        abstract class Shape
        {
            public int Size;
            public abstract void Grow();
        }

        sealed class Square : Shape
        {
            public long Area;
            public override void Grow() => Area = ++Size * Size;
        }

        sealed class Line : Shape
        {
            public override void Grow() => Size *= 2;
        }

        public static void VirtualMethodsWriteTheirOwnObjects() => Runs(false, () =>
        {
            Shape[] shapes = Fill(N, k => k % 3 == 0 ? (Shape)new Line() : new Square());
            return new Trial(0, N, i => { shapes[i].Size += i; shapes[i].Grow(); }, shapes, null);
        });

        public static void OneObjectAtSeveralIndices()
        {
            Runs(true, bodies => { bodies[200] = bodies[3]; return i => bodies[i].X = bodies[i].X * 0.5 + i; });
            Check.True(Device.Gpu.LastRun.OrderReason.Contains("bodies[].X"), Device.Gpu.LastRun.OrderReason);
            Runs(false, bodies => { bodies[200] = bodies[3]; return i => Interlocked.Add(ref bodies[i].Hits, i); });
            Runs(false, bodies => { Array.Reverse(bodies); return i => bodies[i].X = bodies[i].X * 0.5 + i; });
        }

        public static void OneObjectBySeveralRoutes()
        {
            Runs(true, bodies => { Body first = bodies[9]; return i => bodies[i].X -= first.X; });
            Runs(true, bodies =>
            {
                for (int k = 0; k < N; k++) bodies[k].Partner = bodies[k / 2];
                return i => bodies[i].X += bodies[i].Partner.X;
            });
            Runs(false, bodies =>
            {
                Body one = bodies[0], same = bodies[0];
                return i => { if (i == 7) { one.Hits = 40; same.Others = same.Hits + 2; } };
            });
        }

        public static void RacesGiveThePlainLoopsResult()
        {
            int[] keys = Noise(1, bits => (int)(bits % 10));
            Runs(false, bodies => { Body shared = bodies[0]; return i => shared.Hits += keys[i]; });
            Runs(false, bodies => { Body shared = bodies[0]; return i => { if (keys[i] == 3) shared.Hits = i; }; });
            Runs(true, bodies => { Body shared = bodies[0]; return i => shared.X += 1.0 / (i + 1); });
            Runs(true, bodies => i => bodies[i + 1].X += bodies[i].X);
            Runs(true, bodies => i => bodies[0].X = bodies[0].X / 2 + i);
            Runs(true, bodies => { Body[] few = bodies.Take(10).ToArray(); return i => few[keys[i]].X += 0.1 * i; });
            Runs(true, () =>
            {
                Item[] items = Items(N + 1);
                return new Trial(0, N, i => items[i + 1].Count += items[i].Count / 2 + items[i].Name.Length, items, null);
            });
        }

        static ref double Either(bool isFirst, ref double first, ref double second)
        {
            if (isFirst) return ref first;
            return ref second;
        }

        static int Visit(Body tally, int depth)
        {
            tally.X = tally.X / 2 + depth;
            return depth == 0 ? 1 : Visit(tally, depth - 1) + Visit(tally, depth / 2);
        }

        public static void SoDoRacesThroughARefOrInAFunction()
        {
            Runs(true, bodies => { Body one = bodies[0], other = bodies[1]; return i => Either(i % 3 == 0, ref one.X, ref other.Speed) += 1.0 / (i + 1); });
            Runs(true, bodies => { Body tally = bodies[N]; return i => bodies[i].Hits = Visit(tally, i % 4); });
        }

        static int calls;
        static Totals totals;

        struct Totals
        {
            public long Sum;
            public int Count;
        }

        public static object InterlockedOnVariablesFieldsAndStatics(Loop loop)
        {
            long total = 5;
            int tickets = 0;
            var shared = new Body();
            var taken = new bool[2 * N];
            calls = 1;
            totals = new Totals { Sum = 2 };
            for (int round = 0; round < 2; round++)
                loop(0, N, i =>
                {
                    Interlocked.Add(ref total, i);
                    taken[Interlocked.Increment(ref tickets) - 1] = true;
                    Interlocked.Decrement(ref shared.Hits);
                    Interlocked.Increment(ref calls);
                    Interlocked.Add(ref totals.Sum, i);
                    Interlocked.Add(ref totals.Count, 2);
                });
            return new object[] { total, tickets, shared, taken, calls, totals };
        }

        public static object ACompareExchangeLoopOnAVariable(Loop loop)
        {
            double sum = 0;
            loop(0, N, i =>
            {
                double seen;
                do seen = sum;
                while (Interlocked.CompareExchange(ref sum, seen + i, seen) != seen);
            });
            return sum;
        }

        public static void AFaultUndoesEveryWrite()
        {
            long total = 7;
            calls = 3;
            Check.True(Oracle.Compare(Device.For, () =>
            {
                Body[] bodies = Bodies();
                Item[] items = Items();
                var shared = new Body();
                return new Trial(0, N, i =>
                {
                    bodies[i].X++;
                    items[i].Count--;
                    Interlocked.Increment(ref shared.Hits);
                    bodies[i].Hits = 100 / (i - 300);
                }, bodies, items, shared);
            }), "nothing faulted");
            Check.Throws<DivideByZeroException>(() => Device.For(0, N, i => Interlocked.Add(ref total, Interlocked.Increment(ref calls) / (i - 300))));
            Check.Equal(new[] { 7, 3 }, new[] { (int)total, calls });
        }

        public static void ANullObjectFaultsOnlyIfItIsUsed()
        {
            Body[] bodies = Bodies();
            bodies[100] = bodies[101] = null;
            var before = new Snapshot(bodies);
            Check.Throws<NullReferenceException>(() => Device.For(0, N, i => bodies[i].X++));
            before.MustMatch(bodies);
            Runs(false, some => { some[100] = some[101] = null; return i => { if (some[i] != null) some[i].X++; }; });
        }

        public static void OtherFieldsBelongToOtherThreads()
        {
            Body[] bodies = Bodies();
            Item[] items = Items();
            int rounds = 0, divisor = 0;
            using (Background.Collector())
            using (new Background(() =>
            {
                for (int k = 0; k < N; k++)
                {
                    bodies[k].Others++;
                    bodies[k].Position.Y++;
                    items[k].Position.X++;
                    items[k].Name = new string('b', 2);
                }
                rounds++;
            }))
                for (int call = 0; call < 20; call++)
                {
                    divisor = call % 2;
                    Exception error = Check.Thrown(() => Device.For(0, N, i =>
                    {
                        bodies[i].Hits++;
                        bodies[i].Position.X++;
                        items[i].Count += i == 300 ? 1 / divisor : 1;
                    }));
                    Check.True(divisor == 0 ? error is DivideByZeroException : error == null, "it threw " + error);
                }
            for (int k = 0; k < N; k++)
                Check.Equal(new float[] { k % 5 + 10, k + 10, k + 10, rounds, rounds + 2, rounds },
                    new[] { bodies[k].Hits, bodies[k].Position.X, items[k].Count, bodies[k].Others, bodies[k].Position.Y, items[k].Position.X });
        }
    }
}
