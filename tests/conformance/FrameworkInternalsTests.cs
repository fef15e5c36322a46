// Code that relies on how the runtime lays objects out, or on a null reference trapping.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class FrameworkInternalsTests
    {
        public static void ANullRefFaults()
        {
            Check.True(Oracle.Compare(Device.For, () =>
            {
                int[] data = Ints(1, 4);
                return new Trial(0, 4, i => data.AsSpan(i, i == 2 ? 0 : 1).GetPinnableReference()++, data);
            }), "nothing was thrown");
        }

        // A span of a null array holds a null ref.
        public static void TheGuardRulesOutANullRef()
        {
            int[] weights = Ints(2, 2), results = new int[N];
            Device.For(0, N, i =>
            {
                ReadOnlySpan<int> span = weights;
                results[i] = span[0] * i + span[1];
            });
            Check.True(Device.Gpu.LastRun.GuardHeld, Device.Gpu.LastRun.ToString());
        }

        static void RightOrRefused(Func<int> function)
        {
            var results = new int[1];
            Exception error = Check.Thrown(() => Device.For(0, 1, i => results[i] = function()));
            Check.True(error == null ? results[0] == function() : error is NotSupportedException, $"got {results[0]}, {error}");
        }

        public static void TheBytesOfABoxedEnum()
        {
            object day = DayOfWeek.Friday;
            RightOrRefused(() => day.GetHashCode());
        }

#if NET
        // The host chooses their class by its own instruction sets.
        public static void SearchValuesMadeOnTheHost()
        {
            var digits = System.Buffers.SearchValues.Create("0123456789abcdef");
            string text = "no such sign in this long string but 7";
            RightOrRefused(() => text.AsSpan().IndexOfAny(digits) + 1);
            RightOrRefused(() => System.Buffers.Text.Base64.IsValid("QUJDQUJDQUJDQUJDQUJD") ? 1 : 2);
        }

        static unsafe int LengthToTerminator(string text)
        {
            fixed (char* characters = text)
            {
                int length = 0;
                while (characters[length] != 0) length++;
                return length;
            }
        }

        public static object StringsEndWithATerminator(Loop loop)
        {
            string one = "odd";
            string[] many = Enumerable.Range(0, N).Select(k => new string('x', k % 9)).ToArray();
            var results = new int[N];
            loop(0, N, i => results[i] = LengthToTerminator(one) + 10 * LengthToTerminator(many[i]) + 100 * LengthToTerminator("literals"));
            return results;
        }

        // The hash reads two characters at a time.
        public static object DictionaryOfStringsWithOddLengths(Loop loop)
        {
            string[] words = Enumerable.Range(0, N).Select(k => (k * k % 1200).ToString()).ToArray();
            Dictionary<string, int> numbers = Enumerable.Range(0, 500).ToDictionary(k => k.ToString());
            var results = new int[N];
            loop(0, N, i => results[i] = (numbers.TryGetValue(words[i], out int number) ? number : -1) + numbers["7"]);
            return results;
        }

        public static void AMissingKeysRefIsNull()
        {
            foreach (int count in new[] { 2, 3 })
                Check.Equal(count == 3, Oracle.Compare(Device.For, () =>
                {
                    var prices = new Dictionary<int, long> { [0] = 5, [1] = 7 };
                    var results = new long[count];
                    return new Trial(0, count, i => results[i] = CollectionsMarshal.GetValueRefOrNullRef(prices, i), results);
                }));
        }

        class Shape { public bool IsRound; }
        sealed class Circle : Shape { public int Radius; }
        sealed class Lookalike { public byte First = 1; }

        public static object UnsafeCastsBehindATag(Loop loop)
        {
            Shape[] shapes = Fill(N, k => k % 3 == 0 ? new Circle { IsRound = true, Radius = k } : new Shape());
            var plain = new Shape();
            var results = new int[N];
            loop(0, N, i => results[i] = (shapes[i].IsRound ? Unsafe.As<Circle>(shapes[i]).Radius : -1) + (plain.IsRound ? Unsafe.As<Circle>(plain).Radius : 2));
            return results;
        }

        public static void AnObjectAsAnotherClassIsRefused()
        {
            var shape = new Shape();
            object untyped = shape;
            float[] floats = { 1 };
            var results = new long[1];
            Action<int>[] bodies =
            {
                i => results[i] = Unsafe.As<Lookalike>(shape).First,
                i => results[i] = Unsafe.As<Lookalike>(untyped).First,
                i => results[i] = Unsafe.As<int[]>(floats)[i],
                i => results[i] = Unsafe.As<float[], Lookalike>(ref floats).First,
                i => results[i] = Unsafe.As<Shape, long>(ref shape),
            };
            foreach (Action<int> body in bodies)
                Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 1, body)), "A kernel cannot");
        }
#endif
    }
}
