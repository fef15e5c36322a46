// Arrays and buffers that a scope holds on the device, and arrays that are pinned.
using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class KeepTests
    {
        const int Count = 2000;

        static Gpu Gpu => Device.Gpu;

        static long Moved => Gpu.LastRun.UploadedBytes + Gpu.LastRun.DownloadedBytes;

        static int[] Series(int step, int start = 0) => Fill(Count, i => start + step * i);

        static void AddIndex(Gpu gpu, int[] data) => gpu.For(0, data.Length, i => data[i] += i);

        /// <summary>The steps give in a scope what the host gives without one.</summary>
        static void Compare<T>(Func<T> create, Action<Loop, T> steps)
        {
            T expected = create(), actual = create();
            steps(Oracle.For, expected);
            using (Gpu.Keep(actual))
                steps(Device.For, actual);
            Check.Equal(expected, actual);
        }

        /// <summary>Each loop comes after one whose results are only on the device, and before one that reads its own.</summary>
        static void CompareBetweenSteps(Action<Loop, int[]> step) => Compare(() => Series(1), (loop, data) =>
        {
            Action<int> scramble = i => data[i] = (data[i] * 7 + i) % Count;
            loop(0, Count, scramble);
            step(loop, data);
            loop(0, Count, scramble);
        });

        public static void NewRowsFollowWhatOnlyTheDeviceHas() => CompareBetweenSteps((loop, data) =>
        {
            var rows = new int[Count][];
            loop(0, Count, i => { if (data[i] % 16 == 0) rows[i] = new int[data[i] % 5]; });
            loop(0, Count, i => data[i] += rows[i]?.Length ?? 9);
        });

        public static void StepsMoveNothingAfterTheFirst()
        {
            Func<float[], float[], Action<int>> relax = (from, to) => i => to[i] = (from[i - 1] + from[i + 1]) * 0.5f;
            Func<uint, float[]> create = seed => Noise(seed, bits => bits % 1000 / 7f, Count);
            float[] a = create(1), b = create(2), c = create(1), d = create(2);
            using (Background.Collector())
            using (Gpu.Keep(a, b))
                for (int step = 0; step < 20; step++)
                {
                    Gpu.For(1, Count - 1, step % 2 == 0 ? relax(a, b) : relax(b, a));
                    Check.True(step < 2 || Moved == 0, $"step {step} moved {Moved} bytes");
                    Oracle.For(1, Count - 1, step % 2 == 0 ? relax(c, d) : relax(d, c));
                }
            Check.Equal(new[] { c, d }, new[] { a, b });
        }

        struct Particle
        {
            public double Position;
            public bool Moves;
        }

        public static void RectangularArraysAndStructs() => Compare(() => new Particle[9, 31], (loop, grid) =>
        {
            for (int step = 0; step < 3; step++)
                loop(0, 9, y => { for (int x = 0; x < 31; x++) if (grid[y, x].Moves ^= x > y) grid[y, x].Position += x * y; });
        });

        static void AddToRows(Loop loop, int[][] rows) => loop(0, rows.Length, y =>
        {
            for (int x = 0; rows[y] != null && x < rows[y].Length; x++) GpuAtomic.Add(ref rows[y][x], x + y);
        });

        static int[][] Rows()
        {
            int[][] rows = Fill(40, y => y == 5 ? null : Fill(y * 13 % 200, x => x ^ y));
            rows[7] = rows[30];
            return Enumerable.Reverse(rows).ToArray();
        }

        public static void JaggedRowsStayOnTheDevice() => Compare(Rows, (loop, rows) =>
        {
            int[] row = rows[3];
            for (int step = 0; step < 3; step++)
            {
                AddToRows(loop, rows);
                loop(0, row.Length, x => row[x] *= 3);
                Array.Reverse(rows);
            }
            AddToRows(loop, rows);
            Check.True(loop.Method.DeclaringType == typeof(Oracle) || Moved < 1000, $"{Moved} bytes moved");
        });

        public static void ARowThatIsNotKeptTakesTheOthersThroughTheHost() => Compare(Rows, (loop, rows) =>
        {
            int[] first = rows[1];
            AddToRows(loop, rows);
            rows[1] = new int[9];
            AddToRows(loop, rows);
            rows[1] = first;
            AddToRows(loop, rows);
        });

        public static void SlicesAndSecondCapturesShareTheCopy() => CompareBetweenSteps((loop, data) =>
        {
            int[] same = data;
            var tail = new Memory<int>(data, 1001, 999);
            loop(0, 999, i => { tail.Span[i] += data[i]; same[i] = -same[i] & 1023; });
        });

        public static unsafe void APointerIntoAKeptArraySeesItsResults() => CompareBetweenSteps((loop, data) =>
        {
            GCHandle pin = GCHandle.Alloc(data, GCHandleType.Pinned);
            IntPtr start = pin.AddrOfPinnedObject();
            loop(0, Count / 2, i => ((int*)start)[i] += data[i + Count / 2]);
            pin.Free();
        });

        public static void LoopsThatRaceOrRestartSeeTheResults()
        {
            CompareBetweenSteps((loop, data) => loop(1, Count, i => data[i] = (data[i] + data[i - 1]) % 1000));
            CompareBetweenSteps((loop, data) => loop(1, Count, i => { if (data[i] % 5 == 0) data[0] = i; }));
            CompareBetweenSteps((loop, data) => loop(0, Count, i =>
            {
                var cells = new int[data[i]++ / 8 + 1];
                cells[i % cells.Length] = i;
                data[i] += cells[0];
            }));
        }

        public static void AKeptIndexArrayIsNotScannedOnTheHost() => CompareBetweenSteps((loop, data) =>
        {
            int[] table = Series(3), gathered = new int[Count];
            loop(0, Count, i => gathered[i] = table[data[i] / 2 + 900]);
            loop(0, Count, i => data[i] = gathered[i]);
        });

        static int[] shared;

        static class Summary
        {
            public static readonly int Total;

            static Summary() => Total = shared.Sum() + shared[0]++;
        }

        public static void AStaticConstructorSeesTheResults()
        {
            int[] data = shared = Series(1);
            using (Gpu.Keep(data))
            {
                AddIndex(Gpu, data);
                Gpu.For(0, Count, i => data[i] += Summary.Total);
            }
            int[] expected = Series(2, Series(2).Sum());
            expected[0]++;
            Check.Equal(expected, data);
        }

        public static void AFaultUndoesOnlyItsOwnLoop()
        {
            int[] data = Series(1), fresh = Series(5);
            Action overrun = () => Gpu.For(0, Count + 1, i => { data[i] = -1; fresh[i]++; });
            Check.Throws<IndexOutOfRangeException>(() =>
            {
                using (Gpu.Keep(data, fresh))
                {
                    AddIndex(Gpu, data);
                    Check.Throws<IndexOutOfRangeException>(overrun);
                    AddIndex(Gpu, data);
                    overrun();
                }
            });
            Check.Equal(new[] { Series(3), Series(5) }, new[] { data, fresh });
        }

        public static void FetchAndSendMoveParts()
        {
            int[] data = Series(1), expected = Series(4);
            var grid = new long[3, 4];
            using (GpuKeepScope scope = Gpu.Keep(data, grid))
            {
                AddIndex(Gpu, data);
                scope.Fetch(data, 10, 2);
                Check.Equal(new[] { 20, 22, Gpu.IsGpu ? 12 : 24 }, data.Skip(10).Take(3).ToArray());
                data[0] = expected[0] = 99;
                scope.Send(data, 0, 1);
                AddIndex(Gpu, data);
                Check.Equal(Gpu.IsGpu ? 4L : 0L, Moved);
                scope.Fetch();
                data[1] += 50;
                expected[1] += 50;
                scope.Send(data);
                AddIndex(Gpu, data);
                Gpu.For2D(4, 3, (x, y) => grid[y, x] = x + 10 * y);
                scope.Fetch(grid, 5, 1);
                Check.Equal(11L, grid[1, 1]);
            }
            Check.Equal(expected, data);
        }

        public static void ScopesNestAndEndInAnyOrder()
        {
            int[][] rows = { Series(1), Series(2) };
            int[] row = rows[1];
            GpuKeepScope outer = Gpu.Keep(rows), inner;
            AddIndex(Gpu, row);
            using (Gpu.Keep(row, row))
                AddIndex(Gpu, row);
            Check.Equal(Series(4), row);
            AddIndex(Gpu, rows[0]);
            outer.Fetch(rows[0]);
            Check.Equal(Series(2), rows[0]);
            inner = Gpu.Keep(row);
            outer.Dispose();
            outer.Dispose();
            AddIndex(Gpu, row);
            Check.Equal(0L, Moved);
            AddIndex(Gpu, rows[0]);
            Check.Equal(Series(3), rows[0]);
            inner.Dispose();
            Check.Equal(Series(5), row);
        }

        public static void AlgorithmsAndCopiesUseTheKeptValues()
        {
            int[] keys = new int[Count], values = Series(1), expected = Fill(Count, i => i * 77 % Count).OrderBy(key => key).ToArray();
            using (Gpu.Keep(keys, values))
            {
                Gpu.For(0, Count, i => keys[i] = i * 77 % Count);
                Check.Equal(expected.Sum(), Gpu.Sum(0, Count, i => keys[i]));
                Check.Equal(expected.Sum(), Gpu.Reduce(keys, new Int32Sum()));
                Check.Equal(new[] { 77, 154 }, Gpu.Filter(keys, key => key == 154 || key == 77));
                Gpu.Sort(keys, values);
                using (GpuBuffer<int> buffer = Gpu.Upload(keys))
                    Check.Equal(expected, buffer.ToArray());
                Gpu.InclusiveScan(keys, new Int32Sum());
            }
            Check.Equal(Fill(Count, i => i * (i + 1) / 2), keys);
            Check.Equal(expected, values.Select(value => value * 77 % Count).ToArray());
        }

        public static void GroupedKernelsAndBuffers()
        {
            int[] data = Series(1);
            using (GpuBuffer<int> buffer = Gpu.Upload(Series(2)))
            {
                GpuView<int> view = buffer.View;
                GpuBuffer<int> brief = Gpu.Allocate<int>(1);
                using (Gpu.Keep(data, buffer, brief))
                {
                    brief.Dispose();
                    for (int step = 0; step < 3; step++)
                        Gpu.Launch(Count / 50, 50, () =>
                        {
                            int i = Grid.GlobalIndexX, old = data[i];
                            Group.Barrier();
                            data[i] += view[i];
                            view[i] = old;
                        });
                    Check.Equal(Series(4), buffer.ToArray());
                }
            }
            Check.Equal(Series(7), data);
        }

        public static void ThreadsAndTasksShareTheScope()
        {
            int[] data = Series(1);
            using (Gpu.Keep(data))
            using (var cancellation = new CancellationTokenSource())
            {
                AddIndex(Gpu, data);
                Background.OnThreads(3, thread =>
                {
                    using (Gpu.Keep(data))
                        AddIndex(Gpu, data);
                });
                Gpu.ForAsync(0, Count, i => data[i] += i).Wait();
                Gpu.ForAsync(0, Count, i => data[i] += i, cancellation.Token).Wait();
            }
            Check.Equal(Series(7), data);
        }

        public static void AnotherExecutorNeverSeesOldValues()
        {
            int[] data = Series(1);
            using (var cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            using (GpuKeepScope scope = Gpu.Keep(data))
            {
                AddIndex(Gpu, data);
                if (Gpu.IsGpu)
                {
                    Check.Mentions(Check.Throws<ArgumentException>(() => AddIndex(cpu, data)), "data", "fetch");
                    Check.Throws<ArgumentException>(() => cpu.Upload(data));
                }
                scope.Fetch(data);
                AddIndex(cpu, data);
                AddIndex(Gpu, data);
                new GpuGroup(cpu, Gpu).For(0, Count, i => data[i] += i);
            }
            Check.Equal(Series(5), data);
        }

        public static void DisposingOfTheExecutorFetches()
        {
            int[] data = Series(1);
            var gpu = new Gpu(Device.Options);
            GpuKeepScope scope = gpu.Keep(data);
            AddIndex(gpu, data);
            gpu.Dispose();
            Check.Equal(Series(2), data);
            Check.Throws<ObjectDisposedException>(() => scope.Fetch(data));
            Check.Throws<ObjectDisposedException>(() => gpu.Keep(data));
            scope.Dispose();
        }

        public static void AnEndedScopeHoldsNoArray() => Check.KeepsNothingAlive(() =>
        {
            int[] data = Series(1);
            Gpu.Keep(data).Dispose();
            return data;
        });

        public static void WithoutRoomNothingIsKept()
        {
            int[] data = Series(1);
            using (Gpu gpu = Device.WithMemory(100000))
            {
                Check.Throws<OutOfMemoryException>(() => gpu.Keep(data, new int[30000]));
                AddIndex(gpu, data);
                Check.Equal(Series(2), data);
            }
        }

        public static void APinnedArrayWorksAsAnyOther()
        {
            const int Length = 50000;
            int[] data = Fill(Length, i => i);
            var gpu = new Gpu(Device.Options);
            GpuPin outlived = gpu.Pin(data);
            using (Gpu.Pin(data))
            using (Gpu.Pin(new[] { data, new int[3], null }))
            using (Background.Collector())
            {
                AddIndex(gpu, data);
                gpu.Dispose();
                data[Length / 2] = -Length;
                Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, Length + 1, i => data[i] = 0));
                Gpu.For(0, Length, i => { if (data[i] < 0) data[i] = 2 * i; });
                using (GpuBuffer<int> buffer = Gpu.Upload(data))
                {
                    Array.Clear(data, 0, Length);
                    buffer.CopyTo(data);
                }
                AddIndex(Gpu, data);
            }
            outlived.Dispose();
            Check.Equal(Fill(Length, i => 3 * i), data);
            Check.Throws<ArgumentNullException>(() => Gpu.Pin(null), "array");
            Check.Throws<NotSupportedException>(() => Gpu.Pin(new object[1]));
        }

        public static void BadArgumentsAreNamed()
        {
            int[] data = Series(1), empty = new int[0];
            int[][] rows = { data };
            Check.Throws<ArgumentNullException>(() => Gpu.Keep(null), "data");
            Check.Throws<ArgumentNullException>(() => Gpu.Keep(data, null), "data");
            Check.Mentions(Check.Throws<ArgumentException>(() => Gpu.Keep(data.ToList()), "data"), "List");
            Check.Throws<NotSupportedException>(() => Gpu.Keep(new[] { "text" }));
            using (var other = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
                Check.Throws<ArgumentException>(() => Gpu.Keep(other.Allocate<int>(1)), "data");
            using (GpuKeepScope scope = Gpu.Keep(rows, empty))
            {
                scope.Fetch(empty, 0, 0);
                Check.Throws<ArgumentException>(() => scope.Send(new int[1]), "array");
                Check.Throws<ArgumentException>(() => scope.Fetch(rows, 0, 1), "array");
                Check.Throws<ArgumentOutOfRangeException>(() => scope.Send(data, -1, 1), "offset");
                Check.Throws<ArgumentOutOfRangeException>(() => scope.Fetch(data, 1, Count), "count");
            }
        }
    }
}
