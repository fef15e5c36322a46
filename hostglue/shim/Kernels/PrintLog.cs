using System;

namespace ParallelGpu.Kernels
{
    /// <summary>
    /// The lines that a launch prints, in device memory, which a fault does not roll back. A line is a
    /// word with its counts, two words for each value, and then four characters to a word.
    /// </summary>
    internal sealed class PrintLog
    {
        private const int Capacity = 1 << 17;

        // The words before the first line.
        private const int Reserved = 0, Dropped = 1, FirstLine = 2;

        /// <summary>What kernels capture. Each launch opens its own executor's log instead.</summary>
        public static readonly DeviceMemory Placeholder = new DeviceMemory();

        public PrintLog(Executor executor)
        {
            Memory = DeviceMemory.Allocate<long>(executor, Capacity);
        }

        public DeviceMemory Memory { get; }

        /// <summary>For device code.</summary>
        public static void Append(string format, Span<PrintValue> values)
        {
            var log = new GpuView<long>(Placeholder);
            int size = SizeOf(format.Length, values.Length);
            long start = FirstLine + GpuAtomic.Add(ref log[Reserved], (long)size);
            if (start > Capacity - size)
            {
                GpuAtomic.Add(ref log[Dropped], 1L);
                return;
            }
            int at = (int)start + 1;
            for (int k = 0; k < values.Length; k++)
            {
                PrintValue value = values[k];
                log.Store(at++, (long)value.Type);
                log.Store(at++, value.Bits);
            }
            for (int first = 0; first < format.Length; first += 4)
            {
                long word = 0;
                for (int k = first; k < format.Length && k < first + 4; k++)
                    word |= (long)format[k] << (16 * (k - first));
                log.Store(at++, word);
            }
            // Last, and never zero, so that a line which a fault cut short ends the log.
            log.Store((int)start, (long)(values.Length + 1) << 32 | (uint)format.Length);
        }

        public static string Format(string format, PrintValue[] values)
        {
            try
            {
                return string.Format(format, Array.ConvertAll(values, value => value.Box()));
            }
            catch (FormatException error)
            {
                return $"Kernel.Print cannot format \"{format}\": {error.Message}";
            }
        }

        /// <summary>Writes the lines out, and empties the log.</summary>
        public void Flush()
        {
            long reserved = Memory.ReadFirst<long>(FirstLine)[Reserved];
            if (reserved == 0)
                return;
            long[] words = Memory.ReadFirst<long>((int)Math.Min(FirstLine + reserved, Capacity));
            Memory.Write(0, new ReadOnlySpan<long>(new long[words.Length]));
            for (int at = FirstLine; at < words.Length && words[at] != 0;)
                Console.Out.WriteLine(ReadLine(words, ref at));
            if (words[Dropped] != 0)
                Console.Out.WriteLine($"Kernel.Print dropped {words[Dropped]} lines: one loop can print {Capacity * sizeof(long) >> 20} MiB.");
        }

        private static int SizeOf(int characters, int values) => 1 + 2 * values + (characters + 3) / 4;

        private static string ReadLine(long[] words, ref int at)
        {
            var text = new char[unchecked((int)words[at])];
            var values = new PrintValue[(words[at] >> 32) - 1];
            for (int k = 0; k < values.Length; k++)
                values[k] = new PrintValue((TypeCode)words[at + 1 + 2 * k], words[at + 2 + 2 * k]);
            for (int k = 0; k < text.Length; k++)
                text[k] = unchecked((char)(words[at + 1 + 2 * values.Length + k / 4] >> (16 * (k % 4))));
            at += SizeOf(text.Length, values.Length);
            return values.Length == 0 ? new string(text) : Format(new string(text), values);
        }
    }
}
