using System;
using System.Linq;
using System.Security.Cryptography;
using ParallelGpu;

/// <summary>The SHA-256 of many messages, one in each iteration.</summary>
static class Sha256
{
    const int Count = 20000, MessageBytes = 100, DigestBytes = 32, BlockBytes = 64, Rounds = 64;

    // The standard defines its constants as the first 32 bits of the fractions of roots of primes.
    static readonly int[] Primes = Enumerable.Range(2, 310).Where(n => Enumerable.Range(2, n - 2).All(d => n % d != 0)).ToArray();
    static readonly uint[] Start = Primes.Take(8).Select(prime => Fraction(Math.Sqrt(prime))).ToArray();
    static readonly uint[] RoundConstants = Primes.Select(prime => Fraction(Math.Pow(prime, 1 / 3.0))).ToArray();

    public static void Run(Gpu gpu)
    {
        var messages = new byte[Count * MessageBytes];
        new Random(1).NextBytes(messages);

        byte[] digests = Compare.Loops(gpu, loop =>
        {
            var all = new byte[Count * DigestBytes];
            loop(0, Count, i => Hash(new Span<byte>(messages, i * MessageBytes, MessageBytes), new Span<byte>(all, i * DigestBytes, DigestBytes)));
            return all;
        });

        using (SHA256 framework = SHA256.Create())
        {
            var expected = Enumerable.Range(0, Count).SelectMany(i => framework.ComputeHash(messages, i * MessageBytes, MessageBytes));
            Compare.Require(digests.SequenceEqual(expected), "a digest differs from the framework's");
        }
    }

    static void Hash(Span<byte> message, Span<byte> digest)
    {
        uint[] state = new uint[8], words = new uint[Rounds];
        for (int k = 0; k < 8; k++)
            state[k] = Start[k];
        int paddedBytes = (message.Length + 8) / BlockBytes * BlockBytes + BlockBytes;
        for (int block = 0; block < paddedBytes; block += BlockBytes)
        {
            for (int k = 0; k < 16; k++)
            {
                uint word = 0;
                for (int at = block + 4 * k; at < block + 4 * k + 4; at++)
                    word = word << 8 | (at < message.Length ? message[at] : at == message.Length ? 0x80u : 0u);
                words[k] = word;
            }
            if (block + BlockBytes == paddedBytes)
                words[15] = 8 * (uint)message.Length;
            Compress(state, words);
        }
        for (int k = 0; k < DigestBytes; k++)
            digest[k] = (byte)(state[k / 4] >> (24 - 8 * (k % 4)));
    }

    static void Compress(uint[] state, uint[] words)
    {
        for (int k = 16; k < Rounds; k++)
        {
            uint x = words[k - 15], y = words[k - 2];
            words[k] = words[k - 16] + (Rotate(x, 7) ^ Rotate(x, 18) ^ x >> 3) + words[k - 7] + (Rotate(y, 17) ^ Rotate(y, 19) ^ y >> 10);
        }
        uint a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
        for (int k = 0; k < Rounds; k++)
        {
            uint first = h + (Rotate(e, 6) ^ Rotate(e, 11) ^ Rotate(e, 25)) + (e & f ^ ~e & g) + RoundConstants[k] + words[k];
            uint second = (Rotate(a, 2) ^ Rotate(a, 13) ^ Rotate(a, 22)) + (a & b ^ a & c ^ b & c);
            h = g; g = f; f = e; e = d + first;
            d = c; c = b; b = a; a = first + second;
        }
        state[0] += a; state[1] += b; state[2] += c; state[3] += d;
        state[4] += e; state[5] += f; state[6] += g; state[7] += h;
    }

    static uint Rotate(uint word, int bits) => word >> bits | word << (32 - bits);

    static uint Fraction(double root) => (uint)(root % 1 * (1L << 32));
}
