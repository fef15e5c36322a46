// Every fault raises the runtime's exception from For, changes no host data and leaves the executor usable.
using System;
using System.Collections.Generic;
using System.Linq;
using static Conformance.Inputs;

namespace Conformance
{
    static class FaultTests
    {
        // A case label is the expected exception plus a serial number.
        const int Index = 0, Range = 100, Null = 200, Zero = 300, Overflow = 400, Invalid = 500, Argument = 600, NullArray = 700;
        const int NoSuchCase = -12345, Culprit = 217;

        static readonly Type[] Exceptions =
        {
            typeof(IndexOutOfRangeException), typeof(ArgumentOutOfRangeException), typeof(NullReferenceException),
            typeof(DivideByZeroException), typeof(OverflowException), typeof(InvalidOperationException),
            typeof(ArgumentException), typeof(ArgumentNullException),
        };

        // Has one iteration run each case in turn, after all have written to `written`; then none.
        static void CheckCases(Func<int, long> cases, params object[] data)
        {
            var written = new long[N];
            int label = 0;
            Action<int> body = i =>
            {
                written[i] = i;
                if (i == Culprit && label >= 0) written[i] = cases(label);
            };
            object[] everything = { written, data };
            var before = new Snapshot(everything);
            for (int kind = 0; kind < Exceptions.Length; kind++)
                for (label = kind * 100; Check.Thrown(() => Check.True(cases(label) == NoSuchCase, "")) != null; label++)
                    Check.About($"case {Exceptions[kind].Name} + {label % 100}", () =>
                    {
                        Check.Mentions(Check.Throws(Exceptions[kind], () => Device.For(0, N, body), kind * 100 == NullArray ? "array" : null), Culprit);
                        before.MustMatch(everything);
                    });
            label = -1;
            Device.For(0, N, body);
            Check.Equal(Fill(N, k => (long)k), written);
        }

        struct Reader
        {
            public readonly int Value;

            public Reader(int[] values, int index)
            {
                Value = At(values, index);
            }
        }

        static int At(int[] values, int index) => values[index];

        static int Ignore(ref int value) => 0;

        public static void Arrays()
        {
            int[] values = Ints(1, 10), empty = { }, missing = null;
            int[,] plane = new int[3, 4], noPlane = null;
            var shifted = (int[,])Array.CreateInstance(typeof(int), new[] { 2, 2 }, new[] { 5, -5 });
            int[][] rows = { new int[2], null, new int[0], new int[3] };
            int minusOne = -1, ten = 10;
            CheckCases(label =>
            {
                switch (label)
                {
                    case Index + 0: return values[ten];
                    case Index + 1: return values[minusOne];
                    case Index + 2: return values[ten] = 1;
                    case Index + 3: return empty[0];
                    case Index + 4: return values[int.MaxValue];
                    case Index + 5: return values[(uint)minusOne];
                    case Index + 6: return values[(1L << 32) + ten - 9];
                    case Index + 7: return Ignore(ref values[ten]);
                    case Index + 8: return At(values, ten) * 0;
                    case Index + 9: return new Reader(values, minusOne).Value;
                    case Index + 10: return plane[0, 4];
                    case Index + 11: return plane[3, 0];
                    case Index + 12: return plane[1, minusOne] = 1;
                    case Index + 13: return shifted[0, 0];
                    case Index + 14: return shifted[5, ten - 13];
                    case Index + 15: return plane.GetLength(ten - 8);
                    case Index + 16: return values.GetUpperBound(ten - 9);
                    case Index + 17: return shifted.GetLowerBound(minusOne);
                    case Index + 18: return rows[4][0];
                    case Index + 19: return rows[0][2];
                    case Index + 20: return rows[2][0] = 1;
                    case Index + 21: return new[] { ten, 2, 3 }[ten - 7];
                    case Index + 22: return "text"[ten - 6];
                    case Null + 0: return missing[0];
                    case Null + 1: return missing[minusOne] = 1;
                    case Null + 2: return missing.Length;
                    case Null + 3: return noPlane[0, 0];
                    case Null + 4: return noPlane.GetLength(0);
                    case Null + 5: return rows[1][0];
                    case Null + 6: return rows[1].Length;
                    case Null + 7: return new Reader(ten > 0 ? null : values, 0).Value;
                    default: return NoSuchCase;
                }
            }, values, plane, rows);
        }

        public static void ListsAndSegments()
        {
            int[] array = Ints(2, 10), missing = null;
            List<int> list = new List<int>(16) { 1, 2, 3 }, noList = null;
            IList<int> overArray = array, noInterface = null, overUnset = default(ArraySegment<int>);
            IReadOnlyList<int> overList = list;
            ArraySegment<int> segment = new ArraySegment<int>(array, 2, 3), unset = default(ArraySegment<int>);
            int minusOne = -1, three = 3;
            CheckCases(label =>
            {
                switch (label)
                {
                    case Range + 0: return list[three];
                    case Range + 1: return list[minusOne] = 1;
                    case Range + 2: return overArray[10];
                    case Range + 3: return overArray[minusOne] = 1;
                    case Range + 4: return overList[three];
                    case Range + 5: return segment[three];
                    case Range + 6: return segment[minusOne];
                    case Range + 7: return segment.Slice(three + 1).Count;
                    case Range + 8: return segment.Slice(1, three).Count;
                    case Range + 9: return unset[0];
                    case Range + 10: return new ArraySegment<int>(array, minusOne, 1).Count;
                    case Range + 11: return new ArraySegment<int>(array, 1, minusOne).Count;
                    case Null + 0: return noList[0];
                    case Null + 1: return noList.Count;
                    case Null + 2: return noInterface[0];
                    case Invalid + 0: return unset.Slice(0).Count;
                    case Invalid + 1: return overUnset[0];
                    case Argument + 0: return new ArraySegment<int>(array, 8, three).Count;
                    case NullArray + 0: return new ArraySegment<int>(missing).Count;
                    case NullArray + 1: return new ArraySegment<int>(missing, 0, 0).Count;
                    default: return NoSuchCase;
                }
            }, array, list);
        }

        static unsafe int OnStack(int index)
        {
            int* memory = stackalloc int[4];
            var slots = new Span<int>(memory, 4);
            return slots[index];
        }

        public static void SpansAndMemory()
        {
            int[] array = Ints(3, 10);
            Memory<int> memory = array.AsMemory(2, 3);
            ReadOnlyMemory<char> text = "text".AsMemory(1, 2);
            int minusOne = -1, three = 3;
            CheckCases(label =>
            {
                switch (label)
                {
                    case Index + 0: return memory.Span[three];
                    case Index + 1: return Ignore(ref memory.Span[minusOne]);
                    case Index + 2: return text.Span[three - 1];
                    case Index + 3: return array.AsSpan(1, 2)[three - 1];
                    case Index + 4: return OnStack(three + 1);
                    case Range + 0: return memory.Slice(three + 1).Length;
                    case Range + 1: return memory.Slice(1, three).Length;
                    case Range + 2: return memory.Span.Slice(minusOne).Length;
                    case Range + 3: return memory.Span.Slice(three, int.MaxValue).Length;
                    case Range + 4: return array.AsSpan(8, three).Length;
                    case Range + 5: return array.AsSpan(11).Length;
                    case Range + 6: return array.AsMemory(minusOne, 1).Length;
                    default: return NoSuchCase;
                }
            }, array);
        }

        class Meter
        {
            public int Constant() => 1;
            public virtual int Read() => 2;
        }

        public static void ArithmeticAndNulls()
        {
            int zero = 0, minusOne = -1, least = int.MinValue;
            long leastWide = long.MinValue;
            double huge = 1e30;
            int? none = null;
            Func<int, int> noDelegate = null;
            Meter noMeter = null;
            Meter[] meters = { new Meter(), null };
            string noText = null;
            CheckCases(label =>
            {
                switch (label)
                {
                    case Zero + 0: return least / zero;
                    case Zero + 1: return least % zero;
                    case Zero + 2: return leastWide / zero;
                    case Zero + 3: return (long)((ulong)leastWide % (uint)zero);
                    case Overflow + 0: return least / minusOne;
                    case Overflow + 1: return least % minusOne;
                    case Overflow + 2: return leastWide / minusOne;
                    case Overflow + 3: return leastWide % minusOne;
                    case Overflow + 4: return Math.Abs(least);
                    case Overflow + 5: return checked(least + minusOne);
                    case Overflow + 6: return checked((int)huge);
                    case Invalid + 0: return none.Value;
                    case Null + 0: return noDelegate(1);
                    case Null + 1: return noMeter.Constant();
                    case Null + 2: return noMeter.Read();
                    case Null + 3: return meters[1].Read();
                    case Null + 4: return noText.Length;
                    default: return NoSuchCase;
                }
            });
        }

        public static void TheMessageGivesIterationCollectionIndexAndLength()
        {
            int[] haystack = new int[4567], results = new int[N];
            var shoppingList = new List<int>(new int[765]);
            int far = 98765, near = 0;
            Action<int> body = i => results[i] = i == Culprit ? haystack[far] + shoppingList[near] : 1;
            Check.Mentions(Check.Throws<IndexOutOfRangeException>(() => Device.For(0, N, body)), Culprit, "haystack", 98765, 4567);
            far = 0;
            near = -4321;
            Check.Mentions(Check.Throws<ArgumentOutOfRangeException>(() => Device.For(0, N, body)), Culprit, "shoppingList", -4321, 765);
        }

        sealed class SensorException : Exception
        {
            public SensorException(string message) : base(message) { }
        }

        static int Validate(int value)
        {
            if (value == 1) throw new InvalidOperationException("one is not allowed");
            if (value == 2) throw new ArgumentOutOfRangeException(nameof(value), "two is too many");
            if (value == 3) throw new SensorException("trop élevé");
            if (value == 4) throw new FormatException();
            return value;
        }

        public static void ThrowRaisesThatException()
        {
            var results = new int[N];
            int value = 0;
            Action run = () => Device.For(0, N, i => results[i] = Validate(i == Culprit ? value : 9));
            value = 1;
            Check.Mentions(Check.Throws<InvalidOperationException>(run), "one is not allowed");
            value = 2;
            Check.Mentions(Check.Throws<ArgumentOutOfRangeException>(run, "value"), "two is too many");
            value = 3;
            Check.Mentions(Check.Throws<SensorException>(run), "trop élevé");
            value = 4;
            Check.Throws<FormatException>(run);
            Check.Equal(new int[N], results);
            value = 9;
            run();
            Check.Equal(Fill(N, k => 9), results);
        }

        // With a made-up value in place of the fault, these loops would never end.
        public static void TheFailingIterationStops()
        {
            int[] ones = Fill(8, k => 1), results = new int[N];
            int zero = 0;
            bool divide = false;
            Action run = () => Device.For(0, N, i =>
            {
                long k = 0;
                if (divide) while (7 / zero != 12345) k++;
                else while (At(ones, (int)k) != 12345) k++;
                results[i] = (int)k;
            });
            Check.Throws<IndexOutOfRangeException>(run);
            divide = true;
            Check.Throws<DivideByZeroException>(run);
        }

        public static void TheFirstFaultOfAnIterationWins()
        {
            foreach (int culprits in Enumerable.Range(1, 7))
                Oracle.Compare(Device.For, () =>
                {
                    int[] results = new int[N], table = (culprits & 4) != 0 ? null : new int[1];
                    int index = culprits & 1, divisor = ~culprits & 2;
                    return new Trial(0, N, i => results[i + index * N] += 5 / divisor + table[0], results);
                });
        }

        public static void NoKindOfCollectionChanges()
        {
            Check.True(Oracle.Compare(Device.For, () =>
            {
                int[] array = Ints(4), backing = Ints(5, N + 2), counter = { 0 };
                var list = new List<int>(Ints(6));
                var plane = new int[N, 2];
                int[][] rows = Fill(N, k => new int[k == N - 1 ? 1 : 2]);
                Memory<int> memory = backing.AsMemory(1);
                return new Trial(0, N, i =>
                {
                    System.Threading.Interlocked.Increment(ref counter[0]);
                    memory.Span[i] += 1;
                    rows[i][0] = plane[i, 1] = list[i] = array[i] = i;
                    rows[i][1] = 1;
                }, array, backing, counter, list, plane, rows);
            }), "the last row must be too short");
        }

        public static void AFaultAtTheEndOfALongLoopChangesNothing()
        {
            const int Count = 3000000;
            int[] indices = Fill(Count, k => k == Count - 1 ? Count : k), target = new int[Count];
            Check.Mentions(Check.Throws<IndexOutOfRangeException>(() => Device.For(0, Count, i => target[indices[i]] = 1)), Count - 1);
            Check.True(Array.IndexOf(target, 1) < 0, "an element changed");
        }

        public static void AFaultInAGridGivesItsCoordinates()
        {
            var cells = new int[5 * 7 * 3];
            Check.Mentions(Check.Throws<DivideByZeroException>(() => Device.Gpu.For2D(5, 7, (x, y) => cells[y * 5 + x] = 1 / (y * 5 + x - 23))), "x 3, y 4)");
            Check.Mentions(Check.Throws<IndexOutOfRangeException>(() => Device.Gpu.For3D(5, 7, 3, (x, y, z) => cells[(z * 7 + y) * 5 + x + 1] = 1)), "x 4, y 6, z 2, collection");
        }
    }
}
