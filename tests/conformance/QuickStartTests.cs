// The first programs that a user writes.
using static Conformance.Inputs;

namespace Conformance
{
    static class QuickStartTests
    {
        public static void DoublesAnArray()
        {
            int[] input = { 1, 2, 3 };
            var output = new int[input.Length];
            Device.Gpu.For(0, input.Length, i => output[i] = input[i] * 2);
            Check.Equal(new[] { 2, 4, 6 }, output);
        }

        public static object Saxpy(Loop loop)
        {
            float[] x = Floats(1), y = Floats(2);
            float scale = 2.7f;
            loop(0, N, i => y[i] = scale * x[i] + y[i]);
            return new[] { x, y };
        }

        struct Rgba
        {
            public byte R, G, B, A;
        }

        static Rgba Invert(Rgba p) =>
            new Rgba { R = (byte)(255 - p.R), G = (byte)(255 - p.G), B = (byte)(255 - p.B), A = p.A };

        public static object InvertsPixels(Loop loop)
        {
            Rgba[] pixels = Noise(3, v => new Rgba { R = (byte)v, G = (byte)(v >> 8), B = (byte)(v >> 16), A = (byte)(v >> 24) });
            loop(0, N, i => pixels[i] = Invert(pixels[i]));
            return pixels;
        }
    }
}
