// Offsets past 32 bits. The name makes these run last: Mono's conservative collector tends to keep such
// an array, and PoCL then takes long to fork the process for each kernel that it builds.
using System;
using System.Runtime.InteropServices;
using System.Threading;
using ParallelGpu;

namespace Conformance
{
    static class VastArrayTests
    {
        // The array, a device's copy, and what finds or undoes the loop's writes.
        const long Copies = 4;

        static void WithArray<T>(int length, Action<Loop, T[]> test)
        {
            Effort.RequireFull();
            GC.Collect();
            long needed = Copies * length * Marshal.SizeOf<T>();
            if (Effort.Status("MemAvailable", "/proc/meminfo") * 1024 < needed)
                throw new SkipException($"it needs {needed / Effort.MiB} MiB of free memory");
            using (var gpu = new Gpu(Device.Options)) test(gpu.For, new T[length]);
        }

        public static void AnArrayOverFourGiB() => WithArray<long>((1 << 29) + 1001, (loop, values) =>
        {
            int length = values.Length;
            loop(0, length, i => values[i] = 3L * i);
            int[] places = { 0, 1 << 28, 1 << 29, length - 1 };
            loop(0, 4, i => values[places[i]] += 1);
            places[1] = length;
            Check.Throws<IndexOutOfRangeException>(() => loop(0, 4, i => values[places[i]] += 1));
            for (int k = 0; k < length; k++)
                if (values[k] != 3L * k + (k % (1 << 28) == 0 || k == length - 1 ? 1 : 0))
                    throw new CheckException($"element {k} is {values[k]}");
        });

        public static void TheLongestArray() => WithArray<byte>(0x7FFFFFC7, (loop, values) =>
        {
            int length = values.Length;
            var sevens = new int[1];
            loop(0, length, i => values[length - 1 - i] = (byte)i);
            loop(0, length, i => { if (values[i] == 7) Interlocked.Increment(ref sevens[0]); });
            Check.Equal(new[] { 1 << 23, 0, (length - 1) & 255 }, new[] { sevens[0], values[length - 1], values[0] });
        });
    }
}
