// One loop through other kinds of capture, each beside the same loop over plain arrays.
using System;
using System.Collections.Generic;
using System.Linq;
using static Bench.Workload;

namespace Bench
{
    static class CaptureRows
    {
        const int Side = 2048, Count = Side * Side;

        // `read` gives what `body` wrote. The plain loop writes to an array of its own, and both start
        // as zeros, so their sum is the result of whichever ran.
        static void Add(Table table, string name, float[] input, Action<int> body, Action clear, Func<IEnumerable<float>> read)
        {
            var plain = new float[Count];
            Action<int> plainBody = i => plain[i] = input[i] * 3 + 1;
            Output output = Output.Of(() => { clear(); Array.Clear(plain, 0, Count); }, () => read().Select((value, k) => value + plain[k]).ToArray());
            table.Add($"{name} {Size(Count)}", output, row => row.For(Count, body).OnDevices(gpu => gpu.For(0, Count, plainBody), "cilgpu on arrays"));
        }

        public static void List(Table table)
        {
            float[] input = Floats(Count, 1);
            List<float> source = new List<float>(input), target = new List<float>(new float[Count]);
            Add(table, "List<T>", input, i => target[i] = source[i] * 3 + 1, () => { for (int k = 0; k < Count; k++) target[k] = 0; }, () => target);
        }

        public static void Rectangular(Table table)
        {
            float[] input = Floats(Count, 1);
            float[,] source = new float[Side, Side], target = new float[Side, Side];
            Buffer.BlockCopy(input, 0, source, 0, Count * sizeof(float));
            int side = Side;
            Add(table, "T[,]", input, i => target[i / side, i % side] = source[i / side, i % side] * 3 + 1, () => Array.Clear(target, 0, Count), () => target.Cast<float>());
        }

        public static void Memory(Table table)
        {
            float[] input = Floats(Count, 1), result = new float[Count];
            Memory<float> source = input, target = result;
            Action<int> body = i =>
            {
                Span<float> span = target.Span;
                span[i] = source.Span[i] * 3 + 1;
            };
            Add(table, "Memory<T>", input, body, () => Array.Clear(result, 0, Count), () => result);
        }

        public static void Delegate(Table table)
        {
            float[] input = Floats(Count, 1), result = new float[Count];
            Func<float, float> filter = value => value * 3 + 1;
            Add(table, "captured delegate", input, i => result[i] = filter(input[i]), () => Array.Clear(result, 0, Count), () => result);
        }
    }
}
