// Compares numbered operations with the host over every combination of some operands.
//
// One kernel serves a whole table. The cases that succeed on the host run as one loop; each case
// that throws there runs alone, and must throw the same type.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Conformance
{
    static class Table
    {
        /// <summary>For the default label of a table's switch: marks the first unused number.</summary>
        public static T End<T>() => throw new NotImplementedException("no such operation");

        public static void Unary<T, TResult>(T[] values, Func<int, T, TResult> operation, Func<int, T, TResult> oracle = null)
        {
            oracle = oracle ?? operation;
            T[] unused = { default(T) };
            Compare(values, unused, unused, (number, a, b, c) => operation(number, a), (number, a, b, c) => oracle(number, a));
        }

        public static void Binary<T, TResult>(T[] values, Func<int, T, T, TResult> operation)
        {
            Func<int, T, T, T, TResult> widened = (number, a, b, c) => operation(number, a, b);
            Compare(values, values, new[] { default(T) }, widened, widened);
        }

        public static void Ternary<T, TResult>(T[] values, Func<int, T, T, T, TResult> operation) =>
            Compare(values, values, values, operation, operation);

        struct Case<T>
        {
            public int Number;
            public T A, B, C;

            public override string ToString() =>
                $"operation {Number} of {typeof(T).Name} ({Snapshot.Show(A)}, {Snapshot.Show(B)}, {Snapshot.Show(C)})";
        }

        static void Compare<T, TResult>(T[] first, T[] second, T[] third,
            Func<int, T, T, T, TResult> operation, Func<int, T, T, T, TResult> oracle)
        {
            var succeeding = new List<Case<T>>();
            var expected = new List<TResult>();
            for (int number = 0; !(Check.Thrown(() => oracle(number, first[0], second[0], third[0])) is NotImplementedException); number++)
                foreach (Case<T> one in from a in first from b in second from c in third select new Case<T> { Number = number, A = a, B = b, C = c })
                {
                    Exception error = Check.Thrown(() => expected.Add(oracle(one.Number, one.A, one.B, one.C)));
                    // Wine reports the overflow of MinValue / -1 as a division by zero.
                    if (Host.IsWine && error is DivideByZeroException && (one.B.Equals(-1) || one.B.Equals(-1L))) error = new OverflowException();
                    if (error == null) succeeding.Add(one);
                    else Check.About(one.ToString(), () => Check.Throws(error.GetType(), () => Run(new[] { one }, operation)));
                }
            Check.True(succeeding.Count > 0, "the table is empty");

            TResult[] actual = Run(succeeding.ToArray(), operation);
            string[] wrong = Enumerable.Range(0, actual.Length)
                .Where(k => Snapshot.Show(expected[k]) != Snapshot.Show(actual[k]))
                .GroupBy(k => succeeding[k].Number, (number, cases) => cases.First())
                .Select(k => $"{succeeding[k]}: expected {Snapshot.Show(expected[k])}, got {Snapshot.Show(actual[k])}")
                .ToArray();
            Check.True(wrong.Length == 0, string.Join("\n    ", wrong));
        }

        static TResult[] Run<T, TResult>(Case<T>[] cases, Func<int, T, T, T, TResult> operation)
        {
            var results = new TResult[cases.Length];
            Device.For(0, cases.Length, i => results[i] = operation(cases[i].Number, cases[i].A, cases[i].B, cases[i].C));
            return results;
        }

        /// <summary>A floating-point result for a table of integers. All NaNs are alike.</summary>
        public static long Bits(double value) => double.IsNaN(value) ? -1 : BitConverter.DoubleToInt64Bits(value);

        /// <summary>Takes comparisons as values, which compile to other IL than branches do.</summary>
        public static int Pack(bool a, bool b, bool c, bool d, bool e, bool f) =>
            (a ? 1 : 0) | (b ? 2 : 0) | (c ? 4 : 0) | (d ? 8 : 0) | (e ? 16 : 0) | (f ? 32 : 0);
    }
}
