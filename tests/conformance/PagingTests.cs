// Loops that touch a few elements of a large array.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class PagingTests
    {
        // The last page is not whole.
        const int Count = 1000, Length = (1 << 20) + 5, FewBytes = 600 * Count;

        static Gpu Gpu => Device.Gpu;

        static readonly int[] Places = Fill(Count, i => i == 7 ? Length - 1 : (int)(i * 2654435761L % (Length - 100)));

        struct Body
        {
            public double Mass;
            public byte Kind;
            public float Speed, Heat;

            public void Push(int force)
            {
                Kind++;
                Heat = Speed += force;
                Mass--;
            }
        }

        static long Moved => Gpu.LastRun.UploadedBytes + Gpu.LastRun.DownloadedBytes;

        static void Compare<T>(Func<T[], Action<int>> makeBody, long mostBytes = FewBytes, [CallerLineNumber] int line = 0) where T : struct
        {
            T[] expected = new T[Length], actual = new T[Length];
            for (int round = 0; round < 2; round++)
            {
                Oracle.For(3, Count, makeBody(expected));
                Gpu.For(3, Count, makeBody(actual));
                Check.True(Moved <= mostBytes, $"line {line}: {Moved} bytes moved");
            }
            Check.True(Bytes(expected).SequenceEqual(Bytes(actual)), $"line {line}: the results differ");
        }

        static ReadOnlySpan<byte> Bytes<T>(T[] values) where T : struct => System.Runtime.InteropServices.MemoryMarshal.AsBytes(new ReadOnlySpan<T>(values));

        public static void ScatteredAccessesMoveOnlyTheirPages()
        {
            int[] at = Places;
            Compare<int>(data => i => data[at[i]] = i);
            Compare<int>(data => i => Interlocked.Add(ref data[at[i / 2]], i));
            Compare<long>(data => i => data[i * 1024] += i);
            Compare<Body>(data => i => data[i * 1021].Push(i));
        }

        public static void ALoopAsksForMorePagesAsItGoes()
        {
            int[] at = Fill(Count, i => i * 1024 + i % 8);
            Compare<long>(data => i =>
            {
                int place = at[i];
                while (data[place] != 0) place++;
                data[place] = i;
            });
        }

        public static void ALoopThatWantsTooManyPagesRunsWithoutThem()
        {
            int[] at = Fill(Count, i => i * 1024);
            var runs = new int[Count];
            Compare<int>(data => i =>
            {
                Interlocked.Increment(ref runs[i]);
                for (int place = at[i]; place < at[i] + 200; place += 16) data[place] += i;
            }, long.MaxValue);
            Check.Equal(Fill(Count, i => i < 3 ? 0 : 4), runs);
        }

        public static void ATableIsReadByPagesIntoAKeptArray()
        {
            int[] at = Places, table = Fill(Length, i => 3 * i), sums = new int[Count];
            using (Gpu.Keep(sums))
                for (int round = 0; round < 2; round++)
                {
                    Gpu.For(0, Count, i => { sums[i]++; sums[i] += table[at[i]]; });
                    Check.True(Moved <= FewBytes, $"{Moved} bytes moved");
                }
            Check.Equal(Fill(Count, i => 6 * at[i] + 2), sums);
        }

        public static void AFaultLeavesNoPageChanged()
        {
            int[] at = Places, data = new int[Length];
            Check.Mentions(Check.Throws<DivideByZeroException>(() => Gpu.For(0, Count, i => { data[at[i]] = 1; data[at[i]] = 5 / (i - 900); })), "iteration 900");
            Check.True(Moved <= FewBytes && data.All(value => value == 0), $"{Moved} bytes moved, or the data changed");
        }
    }
}
