// Integer operators with operands that the compiler knows something of.
using System.Linq;

namespace Conformance
{
    static class IntegerOperatorTests
    {
        // These invite strength reduction and algebraic identities.
        public static void WithOneConstantOperand() => Table.Unary(Edges.Int64, (operation, wide) =>
        {
            int narrow = (int)wide;
            switch (operation)
            {
                case 0: return Join(narrow / 2, narrow / 7, narrow / -8, narrow / 1, narrow / int.MinValue);
                case 1: return Join(narrow % 2, narrow % 7, narrow % -8, narrow % 1, narrow % int.MinValue);
                case 2: return Join((uint)narrow / 8, (uint)narrow / 7, (uint)narrow % 8, (uint)narrow % 7, (uint)narrow / 0xFFFFFFFEu);
                case 3: return Join(wide / 2, wide / 1000003, wide / -16, wide % 16, wide % -1000003);
                case 4: return Join((long)((ulong)wide / 8), (long)((ulong)wide / 10), (long)((ulong)wide % 10), 0, 0);
                case 5: return Join(narrow * -1, narrow * 8, narrow * int.MinValue, wide * -1, wide * 4294967296);
                case 6: return Join(narrow << 31, narrow << 33, narrow >> 32, (uint)narrow >> -1, wide << 65);
                case 7: return Join(narrow << 8 >> 8, narrow >> 4 << 4, (uint)narrow << 20 >> 24, narrow << 20 << 20, wide >> 40 >> 40);
                case 8: return Join(narrow * 2 / 2, narrow / 3 * 3, (narrow + 5) - 7, -(-narrow), (narrow & 0xFF0) >> 4 & 15);
                case 9: return Table.Pack(narrow + 1 > narrow, narrow - 1 < 0, -narrow < 0, narrow * 2 > 0, wide + 1 > wide, (uint)narrow < 10);
                case 10: return Join(100 / (narrow | 1), 1 << narrow, 1L << narrow, -1 >> narrow, 0 - narrow);
                case 11: return 0 / narrow;
                case 12: return 0 % wide;
                case 13: return narrow / narrow;
                case 14: return checked(narrow * 2 + 1);
                case 15: return checked(wide * -1 - 1);
                default: return Table.End<long>();
            }
        });

        // Mono's JIT takes this constant as positive, so the host is no oracle.
        public static void ALongTimesTheLeastInt()
        {
            long[] values = { 3, -5 };
            Device.For(0, 2, i => values[i] *= int.MinValue);
            Check.Equal(new[] { -3L << 31, 5L << 31 }, values);
        }

        static long Join(long a, long b, long c, long d, long e) => (((a * 1000003 + b) * 1000003 + c) * 1000003 + d) * 1000003 + e;

        static long Everything(long a, long b)
        {
            int x = (int)a, y = (int)b;
            return Join(
                Join(x + y, x - y, x * y, x / y, x % y),
                Join(a + b, a - b, a * b, a / b, a % b),
                Join((uint)x / (uint)y, (uint)x % (uint)y, (long)((ulong)a / (ulong)b), (long)((ulong)a % (ulong)b), (sbyte)x + (ushort)y),
                Join(x << y, x >> y, (uint)x >> y, a << y ^ a >> y, (long)((ulong)a >> y)),
                Table.Pack(x < y, (uint)x < (uint)y, a <= b, (ulong)a <= (ulong)b, x == y, (x & y) > (x ^ y | ~x)));
        }

        // After inlining, the compiler evaluates all of this itself.
        public static object WithConstantsOnly(Loop loop)
        {
            var results = new long[8];
            loop(0, 1, i =>
            {
                results[0] = Everything(7, 3);
                results[1] = Everything(-7, 33);
                results[2] = Everything(int.MinValue, 2);
                results[3] = Everything(int.MaxValue, -1);
                results[4] = Everything(long.MinValue, -3);
                results[5] = Everything(long.MaxValue, int.MinValue);
                results[6] = Everything(0x123456789ABCDEF0, 64);
                results[7] = Everything(-1, uint.MaxValue - 1);
            });
            return results;
        }

        // A divisor that is the same in every iteration may be turned into a multiplication.
        public static void WithACapturedDivisor()
        {
            long[] dividends = Edges.Int64.Concat(Edges.Int32.Select(value => (long)value)).ToArray();
            foreach (long divisor in dividends)
                Check.About("divisor " + divisor, () => Oracle.Compare(Device.For, () =>
                {
                    long[] values = dividends.Where(value => (int)divisor != -1 || (int)value > int.MinValue && value > long.MinValue).ToArray();
                    var results = new long[values.Length];
                    return new Trial(0, values.Length, i => results[i] = Everything(values[i], divisor) + i / (int)divisor * 3 + i % (int)divisor, results);
                }));
        }
    }
}
