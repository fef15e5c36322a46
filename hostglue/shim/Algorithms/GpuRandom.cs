using System;

namespace ParallelGpu
{
    /// <summary>
    /// Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), the same on every device
    /// and on the host. Make one in each iteration, with the index as its stream. It is not for secrets.
    /// </summary>
    public struct GpuRandom
    {
        private const int Rounds = 10, BlockWords = 4;
        private const uint FirstFactor = 0xD2511F53, SecondFactor = 0xCD9E8D57, FirstKeyStep = 0x9E3779B9, SecondKeyStep = 0xBB67AE85;

        private readonly long seed, stream;
        private long block;
        private uint first, second, third, fourth;
        private int wordsLeft;

        /// <summary>Starts one of the 2^64 streams of a seed, after <paramref name="block"/> blocks of four 32-bit words.</summary>
        public GpuRandom(long seed, long stream, long block = 0) : this()
        {
            this.seed = seed;
            this.stream = stream;
            this.block = block;
        }

        /// <summary>The next word.</summary>
        public uint NextUInt32()
        {
            if (wordsLeft == 0)
                MakeBlock();
            uint word = first;
            first = second;
            second = third;
            third = fourth;
            wordsLeft--;
            return word;
        }

        /// <summary>Two words, the lower first.</summary>
        public ulong NextUInt64() => NextUInt32() | (ulong)NextUInt32() << 32;

        /// <summary>A multiple of 2^-24 in [0, 1), from one word.</summary>
        public float NextSingle() => (int)(NextUInt32() >> 8) * (1f / (1 << 24));

        /// <summary>A multiple of 2^-53 in [0, 1), from two words.</summary>
        public double NextDouble() => (long)(NextUInt64() >> 11) * (1.0 / (1L << 53));

        /// <summary>A number in [0, <paramref name="limit"/>), from two words. Each one's chance is within 2^-64 of its share.</summary>
        public int Next(int limit)
        {
            if (limit <= 0)
                throw new ArgumentOutOfRangeException(nameof(limit), "It must be positive.");
            ulong low = (ulong)NextUInt32() * (uint)limit, high = (ulong)NextUInt32() * (uint)limit;
            return (int)((high + (low >> 32)) >> 32);
        }

        private void MakeBlock()
        {
            uint firstKey = (uint)seed, secondKey = (uint)(seed >> 32);
            first = (uint)block;
            second = (uint)(block >> 32);
            third = (uint)stream;
            fourth = (uint)(stream >> 32);
            for (int round = 0; round < Rounds; round++)
            {
                ulong left = (ulong)first * FirstFactor, right = (ulong)third * SecondFactor;
                first = (uint)(right >> 32) ^ second ^ firstKey;
                second = (uint)right;
                third = (uint)(left >> 32) ^ fourth ^ secondKey;
                fourth = (uint)left;
                firstKey += FirstKeyStep;
                secondKey += SecondKeyStep;
            }
            block++;
            wordsLeft = BlockWords;
        }
    }
}
