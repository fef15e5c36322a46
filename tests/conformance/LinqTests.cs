// LINQ's aggregates and operators.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using static Conformance.Inputs;

namespace Conformance
{
    static class LinqTests
    {
        const int Rows = 70;

        static T[][] Jagged<T>(uint seed, Func<uint, T> element, int shortest = 1) =>
            Fill(Rows, row => Noise(seed + (uint)row, element, shortest + row));

        static T[] Each<T>(Loop loop, Func<int, T> value)
        {
            var results = new T[Rows];
            loop(0, Rows, i => results[i] = value(i));
            return results;
        }

        static readonly double[] Oddities = { double.NaN, 0.0, BitConverter.Int64BitsToDouble(long.MinValue), double.PositiveInfinity, 1e-3, -7 };

        public static object Integers(Loop loop)
        {
            int[][] ints = Jagged(1, bits => (int)bits >> 9);
            List<long>[] longs = Jagged(2, bits => (int)bits * 1000L).Select(row => row.ToList()).ToArray();
            return new object[]
            {
                Each(loop, i => (ints[i].Sum(), ints[i].Min(), ints[i].Max(), ints[i].Average(), ints[i].First(), ints[i].Contains(ints[i][i / 2] ^ (i & 1)))),
                Each(loop, i => (longs[i].Sum(), longs[i].Min(), longs[i].Max(), longs[i].Average(), longs[i].Last())),
            };
        }

        public static object FloatsAreSummedAsDoubles(Loop loop)
        {
            float[][] rows = Jagged(3, bits => (int)bits / 77f);
            return Each(loop, i => (rows[i].Sum(), rows[i].Average(), rows[i].Min(), rows[i].Max(), rows[i].Sum(x => x / 3), rows[i].Average(x => x / 3)));
        }

        public static object NaNsAndZeros(Loop loop)
        {
            double[][] rows = Fill(Rows, row => Noise((uint)row, bits => Oddities[row < 20 ? 1 + bits % 2 : bits % 6], 1 + row % 4));
            return Each(loop, i => (rows[i].Sum(), rows[i].Average(), rows[i].Min(), rows[i].Max(), rows[i].Average(x => x), rows[i].Min(x => (float)x), rows[i].Max(x => (float)x)));
        }

        public static object Decimals(Loop loop)
        {
            decimal[][] rows = Jagged(4, bits => (int)bits / 100m);
            return Each(loop, i => (rows[i].Sum(), rows[i].Average(), rows[i].Max()));
        }

        public static object Nullables(Loop loop)
        {
            int?[][] rows = Jagged(5, bits => bits % 3 == 0 ? (int)bits >> 9 : (int?)null, 0);
            return Each(loop, i => (rows[i].Sum(), rows[i].Average(), rows[i].Min(), rows[i].Max(x => x * 0.5f), rows[i].Average(x => x * 0.5f)));
        }

        sealed class Item
        {
            public double Weight;
            public byte Grade;
        }

        public static object SelectorsAndPredicates(Loop loop)
        {
            List<Item> items = Noise(6, bits => new Item { Weight = (int)bits / 9.0, Grade = (byte)bits }, 40).ToList();
            int[][] rows = Jagged(7, bits => (int)(bits % 90), 0);
            string[] words = Fill(Rows, k => "a" + Hash(k, 8));
            return new object[]
            {
                Each(loop, i => (items.Sum(item => item.Weight * i), items.Max(item => (byte)(item.Grade + i)), items.Average(item => item.Grade ^ i))),
                Each(loop, i => (rows[i].Count(), rows[i].Count(x => x > i), rows[i].Any(), rows[i].Any(x => x == i), rows[i].All(x => x < i + 30), words[i].Count(c => c > '4'))),
                Each(loop, i => rows.Sum(row => row.Count(x => x == i))),
            };
        }

        static int Spread(IEnumerable<int> values) => values.Max() - values.Min();

        public static object SequencesOfEveryKind(Loop loop)
        {
            IEnumerable<int>[] mixed = Jagged(9, bits => (int)bits >> 9).Select((row, k) => k % 2 == 0 ? row : (IEnumerable<int>)row.ToList()).ToArray();
            return Each(loop, i =>
            {
                int[] own = { i, 40, i * i % 50 };
                return (Spread(mixed[i]), Spread(own), new[] { i, 30 }.Sum());
            });
        }

        static IEnumerable<int> Divisors(int number)
        {
            for (int k = 1; k <= number; k++)
                if (number % k == 0) yield return k;
        }

        public static object Iterators(Loop loop) => Each(loop, i =>
        {
            int sum = 0;
            foreach (int divisor in Divisors(i)) sum += divisor;
            return sum;
        });

        // .NET adds long runs lane by lane, so where it overflows depends on the width of its vectors.
        public static void SumsOverflowWhereTheHostsDo()
        {
            int overflows = 0;
            for (int trial = 0; trial < 400; trial++)
            {
                var ints = new int[3 + trial % 75];
                for (int k = 0; k < 4; k++) ints[Hash(k, (uint)trial) % ints.Length] = k % 2 == 0 ? 2000000000 : -2000000000;
                List<long> longs = ints.Select(value => (long)value << 32).ToList();
                foreach (Func<double> sum in new Func<double>[] { () => ints.Sum(), () => ints.Sum(x => x), () => ints.Average(), () => longs.Sum(), () => longs.Average() })
                    Check.About($"trial {trial}, {sum.Method.Name}", () => overflows += Oracle.Compare(Device.For, () =>
                    {
                        var result = new double[1];
                        return new Trial(0, 1, i => result[i] = sum(), result);
                    }) ? 1 : 0);
            }
            Check.True(overflows > 100 && overflows < 1500, overflows + " sums overflowed");
        }

        public static void EmptyAndNullArguments()
        {
            int[] empty = { }, missing = null, some = { 1 }, results = { 7 };
            Func<int, int> selector = null;
            foreach (Action<int> body in new Action<int>[]
            {
                i => results[i] = empty.Max(), i => results[i] = (int)empty.Average(), i => results[i] = (int)empty.Average(x => x * 1f),
                i => results[i] = missing.Sum(), i => results[i] = some.Sum(selector),
            })
            {
                Exception expected = Check.Thrown(() => body(0));
                Exception actual = Check.Throws(expected.GetType(), () => Device.For(0, 1, body), (expected as ArgumentException)?.ParamName);
                if (expected is InvalidOperationException) Check.Equal(expected.Message, actual.Message);
                Check.Equal(7, results[0]);
            }
        }

        sealed class Backwards : List<int>, IEnumerable<int>
        {
            IEnumerator<int> IEnumerable<int>.GetEnumerator() => Enumerable.Reverse(ToArray()).GetEnumerator();
        }

        public static object OtherSequencesAreEnumerated(Loop loop)
        {
            var set = new HashSet<int>(Noise(10, bits => (int)bits >> 9, 40));
            set.RemoveWhere(x => x % 3 == 0);
            List<int> backwards = new Backwards { 1, 2 };
            Dictionary<int, double> weights = set.ToDictionary(x => x, x => x / 7.0);
            return Each(loop, i => (set.Sum(), set.Min(x => x ^ i), backwards.First(), weights.Values.Sum(), weights.Keys.Count(x => x > i), weights.Max(pair => pair.Key * pair.Value)));
        }

        public static object SelectAndWhere(Loop loop)
        {
            double[][] rows = Jagged(11, bits => (int)bits / 9.0);
            List<Item> items = Noise(12, bits => new Item { Weight = (int)bits / 9.0, Grade = (byte)bits }, 40).ToList();
            return new object[]
            {
                Each(loop, i => (rows[i].Select(x => x * i).Sum(), rows[i].Where(x => x > 0).Select(Math.Sqrt).Sum(), rows[i].Select((x, k) => x * k).Max())),
                Each(loop, i => (items.Where(item => item.Grade > i).Sum(item => item.Weight), items.FirstOrDefault(item => item.Grade < i)?.Grade)),
            };
        }

        public static object RangesAndParts(Loop loop)
        {
            int[][] rows = Jagged(13, bits => (int)bits >> 9);
            return Each(loop, i => (Enumerable.Range(1, i).Sum(k => rows[i][k] % k), rows[i].Skip(i / 2).Take(5).Sum(), rows[i].TakeWhile(x => x % 5 != 0).Count(), rows[i].Aggregate(i, (hash, x) => hash * 31 + x)));
        }

        public static object SequencesAreJoined(Loop loop)
        {
            float[][] rows = Jagged(14, bits => (int)bits / 77f);
            return Each(loop, i => (rows[i].Zip(rows[Rows - 1 - i], (x, y) => x * y).Sum(), rows[i].Concat(rows[i / 2]).Min()));
        }

        public static object SequencesAreGathered(Loop loop)
        {
            int[][] rows = Jagged(15, bits => (int)(bits % 90));
            return new object[]
            {
                Each(loop, i => (rows[i].Select(x => x * i).ToArray()[i / 2], rows[i].Where(x => x % 3 != 0).ToArray().LastOrDefault(), rows[i].Where(x => x > 9).ToList().Count)),
                Each(loop, i => (rows[i].Distinct().Count(), rows[i].OrderBy(x => Math.Abs(x - i)).First())),
            };
        }

        // Each inner enumerator is made in the loop of the outer one, and kept in a field of it.
        public static object OperatorsAreChained(Loop loop)
        {
            int[][] rows = Jagged(17, bits => (int)(bits % 90));
            IEnumerable<int> queue = new Queue<int>(rows[5]);
            List<int> list = rows[7].ToList();
            return new object[]
            {
                Each(loop, i => queue.Zip(rows[i], (x, y) => x - y).Distinct().Aggregate(1, (hash, x) => hash * 31 + x)),
                Each(loop, i => list.Concat(rows[i]).OrderBy(x => x & 3).ToArray()[i]),
                Each(loop, i => Enumerable.Range(i, i & 3).Select(x => x * 3 + i).Distinct().Count()),
            };
        }

        public static object ThePartOfAnOrderThatIsTaken(Loop loop)
        {
            int[][] rows = Jagged(18, bits => (int)(bits % 90));
            return new object[]
            {
                Each(loop, i => rows[i].OrderBy(x => Math.Abs(x - i) / 8).Take(i % 9).Aggregate(1, (hash, x) => hash * 31 + x)),
                Each(loop, i => rows[i].OrderByDescending(x => x & 3).ThenBy(x => x / 16).Skip(i / 3).Take(30).Aggregate(1, (hash, x) => hash * 31 + x)),
            };
        }

        // The set's arrays are replaced in a call that is inlined only after the first reads of them are seen.
        public static object AnOperatorFollowsDistinct(Loop loop)
        {
            int[][] rows = Jagged(19, bits => (int)(bits % 90));
            return Each(loop, i => rows[i].Distinct().Select(x => x * i).Sum());
        }

        public static object AReadOnlyCollectionIsEnumerated(Loop loop)
        {
            var all = Jagged(20, bits => (int)bits >> 9, 0).Select(Array.AsReadOnly).ToArray();
            return Each(loop, i =>
            {
                int hash = 1;
                foreach (int x in all[i]) hash = hash * 31 + x;
                return hash;
            });
        }

        public static void AQueryFromBeforeTheLoopIsRefusedWithAdvice()
        {
            IEnumerable<int> query = Ints(21).Where(x => x > 0);
            var results = new int[Rows];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, Rows, i => { foreach (int x in query) results[i] += x; })), "CG1006", "ToArray");
        }

        public static void AnOperatorFaultsAsOnTheHost()
        {
            int[][] rows = Jagged(16, bits => (int)(bits % 90));
            Oracle.MustFault(Device.For, () =>
            {
                var results = new int[Rows];
                return new Trial(0, Rows, i => results[i] = rows[i].Select(x => 1000 / x).Sum(), results);
            });
            Oracle.MustFault(Device.For, () =>
            {
                var results = new int[Rows];
                return new Trial(0, Rows, i => results[i] = rows[i].Where(x => x > 80).First(), results);
            });
        }

        public static void GroupsAndCapturedQueriesAreRefused()
        {
            int[] values = { 1, 2, 3 }, results = new int[1];
            IEnumerable<int> query = values.Select(x => x + 1);
            Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => results[i] = values.GroupBy(x => x % 2).Count()));
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => results[i] = query.Sum())), "ToArray");
        }
    }
}
