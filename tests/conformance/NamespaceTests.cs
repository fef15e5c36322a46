// Libraries put classes of their own into the framework's namespaces. Those are ordinary code.
using System;
using static Conformance.Inputs;

namespace System.Threading.Helpers
{
    sealed class Counter
    {
        public int Value;

        public static Action<int> Doubler(int[] values) => i => values[i] *= 2;
    }
}

namespace System.IO.Checksums
{
    static class Parity
    {
        public static int Of(int value) => (value ^ value >> 1 ^ value >> 2) & 1;
    }
}

namespace Conformance
{
    static class NamespaceTests
    {
        public static object ABodyAndAHelperInTheFrameworksNamespacesRun(Loop loop)
        {
            int[] values = Fill(N, k => k);
            loop(0, N, System.Threading.Helpers.Counter.Doubler(values));
            loop(0, N, i => values[i] += System.IO.Checksums.Parity.Of(i));
            return values;
        }

        public static object FieldsOfSuchAClassAreWritten(Loop loop)
        {
            var counters = Fill(N, k => new System.Threading.Helpers.Counter { Value = k });
            loop(0, N, i => counters[i].Value += i);
            return Array.ConvertAll(counters, counter => counter.Value);
        }
    }
}
