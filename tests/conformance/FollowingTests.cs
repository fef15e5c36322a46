// On the CPU a kernel may follow references in place, while the collector is held off.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class FollowingTests
    {
        const int Many = 20000;

        sealed class Cell
        {
            public int Value, Step;
            public byte Small;
            public double Weight;
            public Cell Next;
            public string Name;
            public int[,] Grid;
        }

        abstract class Shape
        {
            public int Size;
            public abstract int Area();
        }

        sealed class Square : Shape
        {
            public Cell Inner;
            public override int Area() => Size * Size;
        }

        sealed class Line : Shape
        {
            public long Bits = 8;
            public override int Area() => -Size;
        }

        /// <summary>An executor that follows from the first call wherever it can, or as the setting says.</summary>
        static Gpu Open(string setting = "1")
        {
            if (Device.Gpu.Backend != GpuBackend.Cpu) throw new SkipException("it is for the CPU");
            return Host.WithVariable("CILGPU_FOLLOW", setting, () => new Gpu(Device.Options));
        }

        // The garbage between them makes a collection move each one.
        static Cell[] Cells(int count) => Fill(count, k =>
        {
            GC.KeepAlive(new byte[k % 40]);
            return new Cell { Value = k, Step = k % 7, Name = new string('n', k % 5), Next = new Cell { Value = -k } };
        });

        static void Runs(bool follows, Func<Cell[], int[], Action<int>> makeBody, [CallerLineNumber] int line = 0) => Check.About("line " + line, () =>
        {
            using (Gpu gpu = Open())
            {
                Check.True(!Oracle.Compare(gpu.For, () =>
                {
                    Cell[] cells = Cells(N);
                    var results = new int[N];
                    return new Trial(3, N, makeBody(cells, results), cells, results);
                }), "it faulted");
                Check.Equal(follows, gpu.LastRun.FollowedReferences);
            }
        });

        public static void ObjectsStringsRowsAndDictionariesAreRead()
        {
            Runs(true, (cells, results) => i => results[i] = cells[cells[i].Step].Next.Value + cells[i].Name.Length + (cells[i].Next.Next == null ? 1 : 2));
            Runs(true, (cells, results) =>
            {
                int[][] rows = Fill(N, k => k % 9 == 0 ? null : Ints((uint)k, k % 5));
                return i => { if (rows[i] != null) foreach (int value in rows[i]) results[i] += value; };
            });
            Runs(true, (cells, results) =>
            {
                Dictionary<string, List<Cell>> named = cells.GroupBy(cell => cell.Name).ToDictionary(group => group.Key, group => group.ToList());
                return i => results[i] = named[cells[i].Name][i % 20].Value;
            });
            Runs(true, (cells, results) =>
            {
                foreach (Cell cell in cells)
                {
                    cell.Grid = (int[,])Array.CreateInstance(typeof(int), new[] { 2, 3 + cell.Step }, new[] { cell.Step, -1 });
                    cell.Grid[cell.Step + 1, 1] = cell.Value;
                }
                return i => results[i] = cells[i].Grid[cells[i].Step + 1, 1] * cells[i].Grid.GetLength(1) + cells[i].Grid.Length;
            });
        }

        public static void StringsAreEqualByIdentityOrByText() => Runs(true, (cells, results) =>
        {
            for (int k = 0; k < N; k++) cells[k].Next.Name = new[] { cells[k].Name, new string('n', k % 5), "nn", null }[k % 4];
            return i => results[i] = (cells[i].Name == cells[i].Next.Name ? 1 : 0) + (cells[i].Next.Name == (i % 3 == 0 ? "nn" : null) ? 2 : 0);
        });

        public static void OnlyDistinctObjectsAreWritten()
        {
            Runs(true, (cells, results) => i => cells[i].Next.Value += cells[i].Step);
            Runs(false, (cells, results) => { cells[200].Next = cells[9].Next; return i => cells[i].Next.Value = cells[i].Next.Value * 3 + i; });
            Runs(false, (cells, results) => { Cell one = cells[50]; return i => cells[i].Value -= one.Value; });
            Runs(true, (cells, results) => i => cells[i].Value = cells[i - 1].Value / 2 + i);
        }

        public static void SoAreDeeperOnes()
        {
            Runs(true, (cells, results) =>
            {
                Cell[][] groups = Fill(N / 3, k => cells.Skip(3 * k).Take(k % 4).ToArray());
                return i => { if (i < groups.Length) foreach (Cell cell in groups[i]) cell.Value += i; };
            });
            Runs(false, (cells, results) =>
            {
                Cell[][] groups = Fill(N, k => new[] { cells[k], cells[k / 2] });
                return i => { foreach (Cell cell in groups[i]) cell.Value = cell.Value * 3 + i; };
            });
            using (Gpu gpu = Open())
                foreach (int length in new[] { 5, 4 })
                {
                    Check.Equal(length == 4, Oracle.Compare(gpu.For, () =>
                    {
                        Func<int[][][]> newCube = () => Fill(40, x => Fill(600, y => Ints((uint)(x + y), x == 30 && y == 599 ? length : 5)));
                        int[][][] cube = newCube(), other = newCube();
                        return new Trial(1, 40, x =>
                        {
                            for (int y = 0; y < 600; y++)
                                for (int z = 0; z < 5; z++) cube[x][y][z] += other[x - 1][y][z];
                        }, cube, other);
                    }));
                    Check.True(length == 4 || gpu.LastRun.FollowedReferences, "it used tables");
                }
        }

        public static void ALoopThatMayWaitKeepsToTables() => Runs(false, (cells, results) => i =>
        {
            while (Volatile.Read(ref results[0]) != 0) { }
            results[i] = cells[i].Value;
        });

        public static void ANewClassIsNoticed()
        {
            Shape[] shapes = Fill(N, k => (Shape)new Square { Size = k, Inner = new Cell { Next = new Cell() } });
            var areas = new int[N];
            Action<int> measure = i => areas[i] += shapes[i].Area();
            Action<int> count = i => { Square square = shapes[i] as Square; if (square != null) square.Inner.Next.Value++; };
            foreach (Action<int> body in new[] { measure, count })
                using (Gpu gpu = Open())
                {
                    Shape old = shapes[300];
                    gpu.For(0, N, body);
                    Check.True(gpu.LastRun.FollowedReferences, "it used tables");
                    shapes[300] = new Line { Size = 5 };
                    for (int call = 0; call < 11; call++) gpu.For(0, N, body);
                    shapes[300] = old;
                }
            Check.Equal(Fill(N, k => k == 300 ? k * k - 55 : 12 * k * k), areas);
            Check.Equal(Fill(N, k => k == 300 ? 1 : 12), Fill(N, k => ((Square)shapes[k]).Inner.Next.Value));
        }

        // Its checks depend on what it writes, so they cannot run first.
        static Action<int> Advance(Cell[] cells, int[] totals) => i =>
        {
            Cell cell = cells[i];
            cell.Small++;
            if (cell.Step == 0) return;
            cell.Weight += 0.5;
            cell.Next.Value = checked(cell.Next.Value + cell.Step);
            totals[i] += cell.Next.Value;
            if (cell.Step > 3) cell.Small *= 3;
        };

        static object[] Numbers(Cell[] cells, int[] totals) =>
            new object[] { Fill(cells.Length, k => cells[k].Small + 256 * cells[k].Weight + 65536.0 * cells[k].Next.Value), totals.Clone() };

        public static void AFaultIsUndoneWhileObjectsMove()
        {
            using (Gpu gpu = Open())
            using (Background.Collector())
                for (int round = 0; round < 10; round++)
                {
                    Cell[] expected = Cells(Many), cells = Cells(Many);
                    int[] expectedTotals = new int[Many], totals = new int[Many];
                    Oracle.For(5, Many, Advance(expected, expectedTotals));
                    gpu.For(5, Many, Advance(cells, totals));
                    Check.True(gpu.LastRun.FollowedReferences, "it used tables");
                    cells[Many - 2].Next.Value = expected[Many - 2].Next.Value = int.MaxValue;
                    Check.Throws<OverflowException>(() => gpu.For(5, Many, Advance(cells, totals)));
                    Check.Equal(Numbers(expected, expectedTotals), Numbers(cells, totals));
                }
        }

        public static void UndoingKeepsWhatOtherThreadsWrote()
        {
            Cell[] cells = Cells(Many);
            cells[Many - 2].Next.Value = int.MaxValue;
            int rounds = 0;
            using (Gpu gpu = Open())
            using (new Background(() =>
            {
                for (int k = 0; k < Many; k += 7) cells[k].Weight++;
                rounds++;
            }))
                for (int call = 0; call < 10; call++) Check.Throws<OverflowException>(() => gpu.For(0, Many, Advance(cells, new int[Many])));
            Check.Equal(Fill(Many, k => k % 7 == 0 ? rounds : 0.0), Fill(Many, k => cells[k].Weight));
        }

        public static void ACancelledLoopIsUndone()
        {
            Cell[] cells = Cells(Many);
            using (Gpu gpu = Open())
                for (int round = 0, done = 0; round < 20; round++)
                    using (var source = new CancellationTokenSource())
                    {
                        Task task = gpu.ForAsync(0, Many, i => cells[i].Weight++, source.Token);
                        if (round > 0) Thread.SpinWait(round * 100);
                        if (round > 0) source.Cancel();
                        Task.WaitAny(task);
                        done += task.IsCanceled ? 0 : 1;
                        Check.True(!task.IsFaulted && cells.All(cell => cell.Weight == done), "round " + round);
                    }
        }

        // Each row holds its own length, so a length paired with another row's elements would show.
        public static void OtherThreadsReplaceRowsAndCollect()
        {
            Func<int, int[]> newRow = length => Fill(length, k => length);
            int[][] rows = Fill(Many, k => newRow(1 + k % 9));
            var random = new Random(1);
            Gpu[] executors = { Open(), Open() };
            using (Background.Collector())
            using (new Background(() =>
            {
                for (int k = 0; k < 500; k++) Volatile.Write(ref rows[random.Next(Many)], newRow(1 + random.Next(30)));
            }))
                Background.OnThreads(2, thread =>
                {
                    var errors = new int[Many];
                    using (Gpu gpu = executors[thread])
                        for (int call = 0; call < 100; call++)
                        {
                            gpu.For(0, Many, i =>
                            {
                                int[] row = rows[i];
                                int wrong = 0;
                                foreach (int value in row) wrong |= value ^ row.Length;
                                errors[i] |= wrong;
                            });
                            Check.True(gpu.LastRun.FollowedReferences, "it used tables");
                        }
                    Check.Equal(new int[Many], errors);
                });
        }

        // Listing the objects takes thousands of times as long as the loop.
        public static void ALoopThatTouchesLittleComesToFollow()
        {
            using (Gpu gpu = Open(""))
            {
                Cell[] cells = Cells(5 * Many);
                var results = new int[10];
                int calls = 0;
                do gpu.For(0, 10, i => results[i] = cells[cells[i].Step].Value);
                while (!gpu.LastRun.FollowedReferences && ++calls < 20);
                Check.True(calls > 0 && calls < 20, calls + " calls used tables");
                Check.Equal(Fill(10, k => k % 7), results);
            }
        }
    }
}
