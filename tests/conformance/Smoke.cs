using static Conformance.Inputs;

namespace Conformance
{
    /// <summary>One small kernel, for tests of everything but the compiler.</summary>
    static class Smoke
    {
        public static void Test(Loop loop, int seed = 1)
        {
            int[] input = Ints((uint)seed, 50), output = new int[50];
            loop(0, 50, i => output[i] = input[i] + seed);
            Check.Equal(Fill(50, k => input[k] + seed), output);
        }
    }
}
