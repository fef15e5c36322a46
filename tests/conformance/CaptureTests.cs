// Values that a body reads from its closure, from objects and from statics.
using System;
using System.Collections.Generic;
using System.Numerics;
using static Conformance.Inputs;

namespace Conformance
{
    static class CaptureTests
    {
        public static object EveryScalarType(Loop loop)
        {
            sbyte tiny = -100;
            byte octet = 200;
            short half = -30000;
            ushort word = 60000;
            int whole = int.MinValue;
            uint unsigned = uint.MaxValue;
            long wide = long.MinValue + 1;
            ulong widest = ulong.MaxValue - 1;
            float single = 1e-40f;
            double precise = 0.1;
            bool yes = true, no = false;
            char letter = '\uFFFE';
            DayOfWeek day = DayOfWeek.Friday;
            int? some = 5, none = null;
            var integers = new long[12];
            var reals = new double[2];
            loop(0, 1, i =>
            {
                integers[0] = tiny;
                integers[1] = octet;
                integers[2] = half;
                integers[3] = word;
                integers[4] = whole;
                integers[5] = unsigned;
                integers[6] = wide;
                integers[7] = (long)widest;
                integers[8] = yes && !no ? letter : 0;
                integers[9] = (long)day;
                integers[10] = some.Value;
                integers[11] = none ?? -1;
                reals[0] = single;
                reals[1] = precise;
            });
            return new object[] { integers, reals };
        }

        struct Wrapper<T>
        {
            readonly bool present;
            readonly T value;

            public Wrapper(T value)
            {
                present = true;
                this.value = value;
            }

            public T Or(T fallback) => present ? value : fallback;
        }

        struct Nothing
        {
            public int Twice(int value) => value * 2;
        }

        public static object Structs(Loop loop)
        {
            var nested = new Wrapper<Wrapper<short>>(new Wrapper<short>(-7));
            var tuple = ((byte)3, 2.5, 'x');
            var pair = new KeyValuePair<sbyte, long>(-4, 1L << 40);
            var complex = new Complex(1.5, -0.25);
            var nothing = new Nothing();
            var moment = new TimeSpan(1, 2, 3);
            Wrapper<float>? optional = new Wrapper<float>(0.5f);
            decimal price = -1234.5600m;
            decimal[] prices = Fill(N, k => k / 7m), copies = new decimal[N];
            var results = new double[N];
            loop(0, N, i =>
            {
                results[i] = nested.Or(default(Wrapper<short>)).Or(1) + tuple.Item1 * tuple.Item2 + tuple.Item3 + pair.Key * pair.Value
                    + complex.Real * complex.Imaginary + nothing.Twice(i) + moment.Ticks + optional.Value.Or(0);
                copies[i] = i % 2 == 0 ? price : prices[i];
            });
            return new object[] { results, copies };
        }

        public static object AreReadAgainOnEveryCall(Loop loop)
        {
            var outputs = new List<int[]>();
            int[] input = null, output = null;
            int scale = 0;
            Action<int> body = i => output[i] = input[i] * scale + input.Length;
            foreach (int length in new[] { 5, 1, 4000, 0, 77 })
            {
                input = Ints((uint)length, length);
                outputs.Add(output = new int[length]);
                scale++;
                loop(0, length, body);
                if (length > 0) input[0]++;
                loop(0, length / 2, body);
            }
            return outputs;
        }

        public static object OuterClosures(Loop loop)
        {
            var results = new int[6 * N];
            int outermost = 1000;
            for (int row = 0; row < 3; row++)
            {
                int middle = row * 2;
                Action<int> run = column =>
                {
                    int start = (middle + column) * N;
                    loop(0, N, i => results[start + i] = outermost + middle * column + i);
                };
                run(0);
                outermost++;
                run(1);
            }
            return results;
        }

        class Settings
        {
            public float Gain = 2;
            public Settings Next;
            public Wrapper<int> Offset = new Wrapper<int>(3);
            public int[] Table = { 1, 2, 3 };
            public Slot Slot = new Slot { Values = new[] { 4f, 5f }, Index = 1 };
        }

        struct Slot
        {
            public int Index;
            public float[] Values;
        }

        sealed class Amplifier : Settings
        {
            readonly float[] samples = Floats(1);
            public float Bias { get; set; }

            public float[] Run(Loop loop)
            {
                loop(0, samples.Length, i => samples[i] = Shape(samples[i]) + Next.Next.Gain + Next.Table[i % 3] + Next.Slot.Values[Slot.Index]);
                loop(0, samples.Length, Negate);
                return samples;
            }

            float Shape(float sample) => sample * Gain + Bias + Offset.Or(0);

            void Negate(int i) => samples[i] = -samples[i];
        }

        public static object ThisAndFieldPaths(Loop loop) =>
            new Amplifier { Bias = 0.5f, Next = new Settings { Next = new Settings { Gain = 9 } } }.Run(loop);

        public static void ANullOnAFieldPathFailsOnlyWhenReached()
        {
            var settings = new Settings();
            var results = new float[N];
            int reachedBy = -1;
            Action<int> body = i => results[i] = i == reachedBy ? settings.Next.Next.Gain : settings.Next == null ? 1 : 2;
            reachedBy = 7;
            Check.Throws<ArgumentException>(() => Device.For(0, N, body), "body");
            Check.Equal(new float[N], results);
            reachedBy = -1;
            Device.For(0, N, body);
            Check.Equal(Fill(N, k => 1f), results);
            settings.Next = new Settings { Next = new Settings { Gain = 9 } };
            reachedBy = 7;
            Device.For(0, N, body);
            Check.Equal(Fill(N, k => k == 7 ? 9f : 2f), results);
        }

        struct Filler
        {
            public int[] Target;
            public int Value;
            public void Fill(int i) => Target[i] = Value + i;
        }

        public static object AMethodOfABoxedStruct(Loop loop)
        {
            var filler = new Filler { Target = new int[N], Value = 11 };
            loop(0, N, filler.Fill);
            return filler.Target;
        }

        static T[] Reversed<T>(Loop loop, T[] source)
        {
            var target = new T[source.Length];
            loop(0, source.Length, i => target[i] = source[source.Length - 1 - i]);
            return target;
        }

        public static object OneLambdaForSeveralTypeArguments(Loop loop) => new object[]
        {
            Reversed(loop, Ints(2)), Reversed(loop, Noise(3, v => (byte)v)), Reversed(loop, Noise(4, v => new Wrapper<double>(v))),
            Reversed(loop, Ints(5)),
        };

        public static object Strings(Loop loop)
        {
            string text = "naïve \uD83D\uDE00 text", empty = "", missing = null;
            string[] words = { "one", "", null, "three" };
            var results = new int[N];
            loop(0, N, i =>
            {
                int hash = text[i % text.Length] + empty.Length + (missing == null ? 1 : missing.Length) + "0123456789ABCDEF"[i & 15];
                if (!string.IsNullOrEmpty(words[i % 4]))
                    foreach (char letter in words[i % 4]) hash = hash * 31 + letter;
                results[i] = hash;
            });
            return results;
        }
    }
}
