using System;

namespace ParallelGpu.Kernels
{
    /// <summary>For looking inside a kernel, grouped or not.</summary>
    public static class Kernel
    {
        /// <summary>Writes a line to <see cref="Console.Out"/> when the loop ends, even by a fault.</summary>
        public static void Print(string text)
        {
            if (Item.IsOnDevice)
                PrintLog.Append(text, default(Span<PrintValue>));
            else
                Console.Out.WriteLine(text);
        }

        /// <summary>The same, with values that the host formats as <see cref="string.Format(string, object[])"/> does.</summary>
        public static void Print(string format, params PrintValue[] values)
        {
            if (Item.IsOnDevice)
                PrintLog.Append(format, values);
            else
                Console.Out.WriteLine(PrintLog.Format(format, values));
        }
    }
}
