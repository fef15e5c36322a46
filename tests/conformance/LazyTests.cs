// A cache that a getter fills on its first use is filled by the host, when an iteration finds it empty.
using System;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class LazyTests
    {
        sealed class Tables
        {
            public int Builds;
            public Exception Failure;
            readonly object gate = new object();
            readonly int[][] rows = new int[N][];
            readonly float[,][] grid = new float[3, 2][];
            int[] squares, cubes, locked;
            Shape shape;

            public int[] Squares => squares ?? (squares = Build(k => k * k));

            public int[] Cubes
            {
                get
                {
                    if (cubes == null) BuildCubes();
                    return cubes;
                }
            }

            public int[] Locked()
            {
                if (locked != null) return locked;
                lock (gate) return locked ?? (locked = Build(k => -k));
            }

            public Shape Shape => shape ?? (shape = new Square { Side = 3 });

            public int[] Row(int number)
            {
                if (number < 0) throw new ArgumentOutOfRangeException(nameof(number));
                if (rows[number] == null) rows[number] = Build(k => k + number);
                return rows[number];
            }

            public float[] Cell(int size, Side side)
            {
                if (grid[size - 1, (int)side] == null)
                {
                    var cell = new float[size];
                    for (int k = 0; k < size; k++) cell[k] = (float)Math.Sin(k + (int)side);
                    grid[size - 1, (int)side] = cell;
                }
                return grid[size - 1, (int)side];
            }

            public int[] Counted()
            {
                Builds++;
                return squares ?? (squares = new int[N]);
            }

            public void Forget() => squares = null;

            void BuildCubes() => cubes = Build(k => k * k * k);

            int[] Build(Func<int, int> element)
            {
                Builds++;
                if (Failure != null) throw Failure;
                return Fill(N, element);
            }
        }

        enum Side { Left, Right }

        abstract class Shape
        {
            public abstract int Area(int scale);
        }

        sealed class Square : Shape
        {
            public int Side;

            public override int Area(int scale) => Side * Side * scale;
        }

#if NET
        static class Coalescing
        {
            public static int[][] Rows;

            public static int[] Row(int number) => Rows[number] ??= Fill(N, k => k * number);
        }

        public static object CoalescingAssignment(Loop loop)
        {
            Coalescing.Rows = new int[4][];
            return (Map(loop, i => Coalescing.Row(i % 3)[i]), Coalescing.Rows[3] == null);
        }
#endif

        static class Statics
        {
            public static int[] Cache;

            public static int[] Table => Cache ?? (Cache = Fill(N, k => 7 * k));
        }

        // Adds, so that an iteration that ran twice would show.
        static int[] Map(Loop loop, Func<int, int> function)
        {
            var results = new int[N];
            loop(0, N, i => { results[i] += 1; results[i] += function(i); });
            return results;
        }

        public static object Properties(Loop loop)
        {
            var tables = new Tables();
            return (Map(loop, i => tables.Squares[i] + tables.Cubes[i] + tables.Locked()[i] + tables.Shape.Area(i)), tables.Builds);
        }

        public static object AStatic(Loop loop)
        {
            Statics.Cache = null;
            return (Map(loop, i => Statics.Table[i]), Statics.Cache);
        }

        public static object EntriesChosenByArguments(Loop loop)
        {
            var tables = new Tables();
            return (Map(loop, i => tables.Row(i % 3)[i] + (int)(1e6f * tables.Cell(1 + i % 2, (Side)(i / 2 % 2))[i % 2])), tables.Builds);
        }

        public static object LazyValues(Loop loop)
        {
            int builds = 0;
            var table = new Lazy<int[]>(() => Fill(N, k => k + ++builds));
            var scale = new Lazy<double>(() => 2.5, LazyThreadSafetyMode.None);
            return (Map(loop, i => (int)(table.Value[i] * scale.Value)), builds);
        }

        public static object OnlyACacheThatIsReachedIsFilled(Loop loop)
        {
            Tables first = new Tables(), second = new Tables();
            int[] keys = Fill(N, k => k % 5);
            int wanted = 5;
            Func<int, int> function = i => (keys[i] == wanted ? first : second).Squares[i];
            int[] before = Map(loop, function);
            int builds = first.Builds;
            wanted = 4;
            return (before, builds, Map(loop, function), first.Builds, second.Builds);
        }

        public static object OneThatIsEmptiedIsFilledAgain(Loop loop)
        {
            var tables = new Tables();
            Func<int, int> function = i => tables.Squares[i];
            Map(loop, function);
            Map(loop, function);
            tables.Forget();
            return (Map(loop, function), tables.Builds);
        }

        sealed class Scratch
        {
            int[] values;

            public int[] Values => values ?? (values = new int[4]);
        }

        public static object AnIterationFillsThatOfItsOwnObject(Loop loop) => Map(loop, i =>
        {
            var scratch = new Scratch();
            scratch.Values[i % 4] = i;
            return scratch.Values[1];
        });

        sealed class Optional
        {
            public int[][] Weights;

            public int Weigh(int i)
            {
                if (Weights != null) return Weights[0][i];
                var defaults = new int[1][];
                defaults[0] = new[] { 1, 2 };
                return defaults[0][i % 2];
            }
        }

        public static object ANullThatNothingFillsIsNoCache(Loop loop)
        {
            var optional = new Optional { Weights = null };
            return Map(loop, i => optional.Weigh(i));
        }

        public static void AFullCacheCostsNoCheck()
        {
            var tables = new Tables();
            Map(Device.For, i => tables.Squares[i]);
            Check.True(Device.Gpu.LastRun.GuardHeld, Device.Gpu.LastRun.GuardReason);
        }

        public static void WhatTheFillingThrowsIsThrown()
        {
            var tables = new Tables { Failure = new FormatException() };
            var results = new int[N];
            Action<int> body = i => { results[i] = 1; results[i] += tables.Squares[i]; };
            Check.True(Check.Thrown(() => Device.For(0, N, body)) == tables.Failure, "another exception");
            Check.Equal(new int[N], results);
            Check.Equal(1, tables.Builds);

            var lazy = new Lazy<int>(() => { throw new FormatException(); });
            Check.Throws<FormatException>(() => Map(Device.For, i => lazy.Value));
            Check.Throws<ArgumentOutOfRangeException>(() => Map(Device.For, i => tables.Row(-1 - i)[0]));
        }

        public static void ACacheForEachIterationIsRefused()
        {
            var tables = new Tables();
            var results = new int[N];
            var error = Check.Throws<NotSupportedException>(() => Device.For(0, N, i => results[i] = tables.Row(i)[1]));
            Check.Mentions(error, "CG1007", "Tables.Row", "before the loop");
            Check.Equal(new int[N], results);
        }

        public static void AGetterWithAnEffectIsNotCalledEarly()
        {
            var tables = new Tables();
            Check.Throws<NotSupportedException>(() => Map(Device.For, i => tables.Counted()[i]));
            Check.Equal(0, tables.Builds);
        }

        public static void TheFillingMayRunALoop()
        {
            var table = new Lazy<int[]>(() => Map(Device.For, k => k));
            Check.Equal(Fill(N, k => k + 2), Map(Device.For, i => table.Value[i]));
        }

        public static void AReductionAndATaskFillIt()
        {
            Tables first = new Tables(), second = new Tables();
            var results = new int[N];
            Check.Equal(285, Device.Gpu.Sum(0, 10, i => first.Squares[i]));
            Device.Gpu.ForAsync(0, N, i => results[i] = second.Squares[i]).Wait();
            Check.Equal(first.Squares, results);
        }
    }
}
