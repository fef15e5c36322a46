// A System.Random that an iteration makes with a seed.
using System;
using static Conformance.Inputs;

namespace Conformance
{
    static class SeededRandomTests
    {
        const int Count = 40;

        static T[] Each<T>(Loop loop, Func<int, T> value)
        {
            var results = new T[Count];
            loop(0, Count, i => results[i] = value(i));
            return results;
        }

        public static object GivesTheHostsNumbers(Loop loop)
        {
            int[] seeds = Noise(1, bits => (int)bits, Count);
            seeds[0] = int.MinValue;
            return Each(loop, i =>
            {
                var random = new Random(seeds[i]);
                var bytes = new byte[3];
                random.NextBytes(bytes);
                double sum = 0;
                for (int k = 0; k < 60; k++) sum += random.NextDouble();
                return (sum, bytes[2], random.Next(), random.Next(1 + i), random.Next(-i, 5), random.Next(int.MinValue, int.MaxValue));
            });
        }

        public static void ABadBound() => Oracle.MustFault(Device.For, () =>
        {
            var results = new int[Count];
            return new Trial(0, Count, i => results[i] = new Random(i).Next(7 - i), results);
        });

        sealed class Biased : Random
        {
            public Biased(int seed) : base(seed) { }

            protected override double Sample() => Math.Sqrt(base.Sample());
        }

        public static object Subclasses(Loop loop) => Each(loop, i => (new Biased(i).Next(1000), new Biased(i).Next()));

        sealed class Shifter : Random
        {
            uint state;

            public Shifter(int seed) { state = (uint)seed + 1; }

            public override int Next() => (int)((state ^= state << 13) >> 1);

            public override double NextDouble() => Next() / (double)int.MaxValue;
        }

        public static object AGeneratorOfItsOwnNeedsNoSeed(Loop loop) => Each(loop, i =>
        {
            Random random = new Shifter(i);
            return random.Next() + random.NextDouble();
        });

        public static void TheHostsSeedIsRefused()
        {
            Check.Mentions(Check.Throws<NotSupportedException>(() => Each(Device.For, i => new Random().Next())), "Random", "seed");
            Check.Mentions(Check.Throws<NotSupportedException>(() => Each(Device.For, i => new Shifter(i).Next(5))), "Random", "seed");
        }
    }
}
