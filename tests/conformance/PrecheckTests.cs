// Once a loop has saved much for undoing, the CPU may run its checks first instead. Each loop here saves
// enough in its first call, and its second call faults.
using System;
using ParallelGpu;

namespace Conformance
{
    static class PrecheckTests
    {
        const int Count = 9000000, Bad = Count - 5;

        static int Valid(float value) => value < 0 ? throw new FormatException("negative") : (int)value;

        /// <summary>The body adds one to each total, and faults if `inputs` has a negative number.</summary>
        static void FailAfterSuccess(bool isPrechecked, Func<float[], int[], Action<int>> make)
        {
            if (Device.Gpu.Backend != GpuBackend.Cpu) throw new SkipException("it is for the CPU");
            var inputs = new float[Count];
            var totals = new int[Count];
            using (var gpu = new Gpu(Device.Options))
            {
                Action<int> body = make(inputs, totals);
                gpu.For(0, Count, body);
                Check.True(gpu.LastRun.SavedBytes >= 4L * Count, "the first call saved too little");
                inputs[Bad] = -2;
                Check.Throws<FormatException>(() => gpu.For(0, Count, body));
                Check.Equal(isPrechecked, gpu.LastRun.SavedBytes == 0);
                Check.True(Array.TrueForAll(totals, total => total == 1), "the fault changed a total");
                inputs[Bad] = 0;
                gpu.For(0, Count, body);
                Check.True(Array.TrueForAll(totals, total => total == 2), "a total is wrong");
            }
        }

        public static void ChecksOfInputsRunFirst() => FailAfterSuccess(true, (inputs, totals) => i => totals[i] += Valid(inputs[i]) + 1);

        public static void ChecksOfWhatIsWrittenDoNot() =>
            FailAfterSuccess(false, (inputs, totals) => i => totals[i] = Valid(totals[i] + inputs[i]) + 1);

        public static void ChecksThroughAnotherCaptureDoNot() => FailAfterSuccess(false, (inputs, totals) =>
        {
            int[] same = totals;
            return i =>
            {
                totals[i] += (int)inputs[i];
                totals[i] = Valid(same[i]) + 1;
            };
        });

        public static void ChecksOfInexactMathDoNot() =>
            FailAfterSuccess(false, (inputs, totals) => i => totals[i] += Valid((float)Math.Sin(inputs[i])) + 1);
    }
}
