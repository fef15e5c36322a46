// The comparisons that every other test trusts.
using System;
using System.Collections.Generic;

namespace Conformance
{
    static class HarnessTests
    {
        static void Differ(object expected, object actual) => Check.Throws<CheckException>(() => Check.Equal(expected, actual));

        public static void EqualTellsSmallDifferences()
        {
            int[] row = { 1 };
            Differ(new[] { 1, 2 }, new[] { 1, 3 });
            Differ(new[] { 1, 2 }, new[] { 1 });
            Differ(new[] { 0.0 }, new[] { BitConverter.Int64BitsToDouble(long.MinValue) });
            Differ(new[,] { { 1f, 2 } }, new[,] { { 1f, 2.0000002f } });
            Differ(new[] { row, row }, new[] { row, new[] { 1 } });
            Differ(new List<(int, bool)> { (1, true) }, new List<(int, bool)> { (1, false) });
            Differ(row, null);
            Check.Equal(new[] { float.NaN }, new[] { BitConverter.Int32BitsToSingle(0x7FC00001) });
        }

        public static void ASnapshotIsOfThePast()
        {
            int[] values = { 1 };
            var before = new Snapshot(values);
            values[0]++;
            Check.Equal("expected data[0] = 1, got 2", before.DifferenceFrom(values));
        }

        public static void TheOracleNoticesALostIterationAndALostFault()
        {
            Loop shortOfOne = (from, to, body) => Oracle.For(from, to - 1, body);
            Check.Throws<CheckException>(() => Oracle.Compare(shortOfOne, QuickStartTests.Saxpy));
            Func<Trial> overrun = () =>
            {
                var data = new int[2];
                return new Trial(0, 3, i => data[i] = 1, data);
            };
            Check.Mentions(Check.Throws<CheckException>(() => Oracle.Compare(shortOfOne, overrun)), "nothing was thrown");
            Check.Mentions(Check.Throws<CheckException>(() => Oracle.Compare(Oracle.For, overrun)), "after the fault");
        }
    }
}
