// Debug.Assert, which only some builds of a program contain.
#define DEBUG
using System;
using System.Diagnostics;
using static Conformance.Inputs;

namespace Conformance
{
    static class AssertionTests
    {
        static int Half(int value)
        {
            Debug.Assert(value != 1);
            Debug.Assert(value != 3, "three");
#if NET
            Debug.Assert(value != 5, $"{value} is five");
#else
            Debug.Assert(value != 5, "five", "and details");
#endif
            if (value == 7) Debug.Fail("seven");
            return value / 2;
        }

        public static object ThoseThatHoldChangeNothing(Loop loop)
        {
            int[] values = Fill(N, i => 2 * i);
            loop(0, N, i => values[i] = Half(values[i]));
            return values;
        }

        public static void OneThatFailsIsAFault()
        {
            foreach (int odd in new[] { 1, 3, 5, 7 })
            {
                int[] values = { 20, odd, 40 };
                Check.Mentions(Check.Throws<InvalidOperationException>(
                    () => Device.For(0, values.Length, i => values[i] = Half(values[i]))), "assertion", "Half");
                Check.Equal(new[] { 20, odd, 40 }, values);
            }
        }
    }
}
