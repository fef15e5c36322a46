// The generator gives the published numbers, on the host and on every device.
using System;
using System.Linq;
using ParallelGpu;

namespace Conformance
{
    static class GpuRandomTests
    {
        // The known answers for Philox4x32-10 that its authors publish with Random123.
        public static void PublishedVectors()
        {
            long[] seeds = { 0, -1, 0x299F31D0A4093822 }, streams = { 0, -1, 0x0370734413198A2E }, blocks = { 0, -1, unchecked((long)0x85A308D3243F6A88) };
            var words = new uint[12];
            Device.Gpu.For(0, 3, i =>
            {
                var random = new GpuRandom(seeds[i], streams[i], blocks[i]);
                for (int k = 0; k < 4; k++) words[4 * i + k] = random.NextUInt32();
            });
            Check.Equal(new uint[]
            {
                0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8,
                0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD,
                0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1,
            }, words);
        }

        public static object SameAsOnTheHost(Loop loop)
        {
            var draws = new (ulong, float, double, int)[Inputs.N];
            loop(0, draws.Length, i =>
            {
                var random = new GpuRandom(42, i);
                for (int k = 0; k < i % 7; k++) random.NextUInt32();
                draws[i] = (random.NextUInt64(), random.NextSingle(), random.NextDouble(), random.Next(i + 1));
            });
            return draws;
        }

        public static void BlocksFollowEachOther()
        {
            GpuRandom stepped = new GpuRandom(1, 2), skipped = new GpuRandom(1, 2, block: 3);
            for (int k = 0; k < 12; k++) stepped.NextUInt32();
            Check.Equal(stepped.NextUInt64(), skipped.NextUInt64());
        }

        public static void FillsItsRanges()
        {
            var random = new GpuRandom(5, 0);
            double[] units = Inputs.Fill(4000, k => k % 2 == 0 ? random.NextSingle() : random.NextDouble());
            Check.True(units.Min() >= 0 && units.Max() < 1 && Math.Abs(units.Average() - 0.5) < 0.02, "not uniform in [0, 1)");
            Check.Equal(new[] { 0, 1, 2, 3, 4, 5 }, Inputs.Fill(200, k => random.Next(6)).Distinct().OrderBy(face => face).ToArray());
            Check.Throws<ArgumentOutOfRangeException>(() => random.Next(0), "limit");
        }
    }
}
