// Delegates, virtual and interface calls: a kernel follows the targets of each call.
using System;
using System.Collections.Generic;
using static Conformance.Inputs;

namespace Conformance
{
    static class DispatchTests
    {
        static float Negate(float value) => -value;

        static Func<float, float> Scaler(float gain) => value => value * gain;

        static Func<float, float> Compose(Func<float, float> first, Func<float, float> second) => value => second(first(value));

        public static object ACapturedDelegateThatChanges(Loop loop)
        {
            Shape square = new Square { Side = 2 };
            Func<float, float>[] filters =
            {
                Scaler(2), Negate, Scaler(-0.3f), MathF.Abs, square.Scaled, Compose(Scaler(3), Compose(Negate, Scaler(0.7f))),
            };
            float[] pixels = Floats(1);
            foreach (Func<float, float> filter in filters) loop(0, N, i => pixels[i] = filter(pixels[i]) + 1);
            return pixels;
        }

        public static object DelegatesChosenAtRunTime(Loop loop)
        {
            float[] values = Floats(2);
            Func<float, float>[] filters = { Scaler(2), Negate, Scaler(5) };
            Func<float, float> absent = null, present = Scaler(0.5f);
            Action<int> bump = k => values[k]++;
            loop(0, N, i =>
            {
                values[i] = filters[i % 3](values[i]) + (absent != null ? absent(1) : 2) + (i % 2 == 0 ? present : filters[1])(i);
                bump?.Invoke(i);
            });
            return values;
        }

        static int Repeat(int times, int value, Func<int, int> step)
        {
            for (int k = 0; k < times; k++) value = step(value);
            return value;
        }

        static int Triple(int value) => value * 3;

        public static object LambdasMadeInTheBody(Loop loop)
        {
            int[] values = Ints(3);
            int captured = 7;
            loop(0, N, i =>
            {
                int calls = 0;
                int result = Repeat(i % 3, values[i], x => x * 2 + 1) + Repeat(2, i, Triple) + Repeat(2, i, x => x + captured);
                result += Repeat(i % 5, result, x => x + i + calls++);
                values[i] = result * 10 + calls;
            });
            return values;
        }

        interface IMeasurable
        {
            float Area { get; }
        }

        abstract class Shape : IMeasurable
        {
            public float Weight = 1;
            public abstract float Area { get; }
            public virtual float Scaled(float by) => Area * by * Weight;
        }

        class Square : Shape
        {
            public float Side;
            public override float Area => Side * Side;
        }

        sealed class Frame : Square
        {
            public float[] Holes;
            public override float Area => base.Area - Holes[Holes.Length - 1];
            public override float Scaled(float by) => base.Scaled(by) + 1;
        }

        struct Disc : IMeasurable
        {
            public float Radius;
            float IMeasurable.Area => 3 * Radius * Radius;
        }

        static Shape ShapeOf(int k) => k % 3 == 0 ? new Square { Side = k } : new Frame { Side = k, Weight = 0.5f, Holes = Floats((uint)k, 1 + k % 4) };

        public static object ACapturedObjectThatChangesItsType(Loop loop)
        {
            float[] values = Floats(4);
            for (int round = 0; round < 4; round++)
            {
                Shape shape = ShapeOf(round);
                IMeasurable measurable = round % 3 == 0 ? (IMeasurable)new Disc { Radius = round + 1 } : shape;
                loop(0, N, i => values[i] += shape.Scaled(i) - measurable.Area);
            }
            return values;
        }

        public static object CollectionsOfObjects(Loop loop)
        {
            Shape[] shapes = Fill(N, k => k % 10 == 0 ? null : ShapeOf(k));
            var scene = new List<IMeasurable> { ShapeOf(1), new Disc { Radius = 2 }, ShapeOf(3) };
            var results = new float[N];
            loop(0, N, i =>
            {
                if (shapes[i] != null) results[i] = shapes[i].Scaled(2) + shapes[i].Weight;
                foreach (IMeasurable item in scene) results[i] = results[i] * 0.5f + item.Area;
            });
            return results;
        }

        sealed class Image<T>
        {
            readonly T[] pixels;

            public Image(int width, T[] pixels)
            {
                Width = width;
                this.pixels = pixels;
            }

            public int Width { get; }

            public T this[int x, int y]
            {
                get { return pixels[y * Width + x]; }
                set { pixels[y * Width + x] = value; }
            }
        }

        public static object IndexersThatWriteToAnObjectsArray(Loop loop)
        {
            var source = new Image<int>(13, Ints(5, 13 * 7));
            var target = new Image<long>(7, new long[13 * 7]);
            loop(0, 13 * 7, i => target[i / source.Width, i % source.Width] += source[i % source.Width, i / source.Width]);
            return target;
        }
    }
}
