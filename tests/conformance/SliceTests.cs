// Segments, memory and spans.
using System;
using System.Buffers;
using System.Runtime.InteropServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class SliceTests
    {
        public static object Segments(Loop loop)
        {
            int[] backing = Ints(1, N + 30), table = Ints(2, 20);
            var target = new ArraySegment<int>(backing, 13, N);
            var source = new ArraySegment<int>(table, 5, 10);
            loop(0, target.Count, i =>
            {
                ArraySegment<int> whole = table, own = target.Slice(i, 1);
                int sum = source.Slice(i % 10)[0] + whole.Count + new ArraySegment<int>(table, i % 7, 3)[2] + new ArraySegment<int>(table)[i % 20];
                foreach (int value in source.Slice(2, i % 5)) sum = sum * 3 + value;
                own[0] += sum;
            });
            return backing;
        }

        static void Add(Memory<float> memory, int index, float amount) => memory.Span[index] += amount;

        static float First(ReadOnlyMemory<float> memory) => memory.IsEmpty ? -1 : memory.Span[0];

        public static object MemoryOverArraysAndStrings(Loop loop)
        {
            float[] backing = Floats(3, N + 30), table = Floats(4, 20);
            Memory<float> target = backing.AsMemory(17, N), unset = default(Memory<float>);
            var source = new ReadOnlyMemory<float>(table, 3, 9);
            ReadOnlyMemory<char> text = "a slice of text".AsMemory(2, 5);
            loop(0, target.Length, i =>
            {
                float sum = First(source.Slice(i % 10)) + First(unset) + First(table) + First(table.AsMemory(i % 20)) + text.Span[i % text.Length];
                Add(target.Slice(i, 1), 0, sum + First(new Memory<float>(table, i % 5, i % 2)) + unset.Length);
            });
            return backing;
        }

        sealed class Manager : MemoryManager<int>
        {
            public readonly int[] Storage = Ints(5, N + 10);
            public override Span<int> GetSpan() => Storage.AsSpan(2);
            public override MemoryHandle Pin(int elementIndex = 0) => Storage.AsMemory(2 + elementIndex).Pin();
            public override void Unpin() { }
            protected override void Dispose(bool disposing) { }
        }

        public static object MemoryOverAManager(Loop loop)
        {
            var manager = new Manager();
            Memory<int> memory = manager.Memory.Slice(3, N);
            loop(0, N, i => memory.Span[i] += i);
            return manager.Storage;
        }

        sealed class ShiftedManager<T> : MemoryManager<T> where T : struct
        {
            readonly byte[] bytes;
            readonly int shift;

            public ShiftedManager(byte[] bytes, int shift)
            {
                this.bytes = bytes;
                this.shift = shift;
            }

            public override Span<T> GetSpan() => MemoryMarshal.Cast<byte, T>(bytes.AsSpan(shift));
            public override MemoryHandle Pin(int elementIndex = 0) => bytes.AsMemory(shift + elementIndex * Marshal.SizeOf<T>()).Pin();
            public override void Unpin() { }
            protected override void Dispose(bool disposing) { }
        }

        public static object MisalignedManagersOverACapturedArray(Loop loop)
        {
            var bytes = new byte[8 * N + 8];
            foreach (int shift in new[] { 0, 4, 1 })
            {
                Memory<long> memory = new ShiftedManager<long>(bytes, shift).Memory;
                loop(0, N, i =>
                {
                    memory.Span[i] += i * 0x0102030405L;
                    bytes[shift + 8 * i + 1] ^= 0x55;
                });
            }
            return bytes;
        }

        static Span<short> Row(short[] values, int row) => values.AsSpan(row * 4, 4);

        static int Total(ReadOnlySpan<short> values)
        {
            int total = values.IsEmpty ? -1 : 0;
            foreach (short value in values) total = total * 3 + value;
            return total;
        }

        static void Update(short[] values, short[] table, int row)
        {
            Span<short> span = Row(values, row), tail = span.Slice(row % 4);
            tail[0] += (short)(Total(span) + Total(table) + Total(new ReadOnlySpan<short>(table, 1, row % 3)) + Total(table.AsSpan(row % 6)));
            span[3] ^= (short)(tail.Length + Total(default(Span<short>)) + Total(new ArraySegment<short>(table, 2, 2)));
        }

        public static object Spans(Loop loop)
        {
            short[] values = Noise(6, v => (short)v, N * 4), table = { 1, -2, 3, -4, 5 };
            loop(0, N, i => Update(values, table, i));
            return values;
        }
#if NET

        public static object IndexAndRange(Loop loop)
        {
            int[] values = Ints(7), table = Ints(8, 12);
            var list = new System.Collections.Generic.List<int>(table);
            Index last = ^1;
            Range middle = 2..^3;
            loop(0, N, i =>
            {
                ReadOnlySpan<int> span = table.AsSpan(middle), rest = table.AsSpan()[(i % 5)..^(i % 3)];
                values[^(i + 1)] += table[last] + span[^2] + span.Length + rest[0] + rest[last] + list[^(1 + i % 12)];
            });
            return values;
        }
#endif
    }
}
