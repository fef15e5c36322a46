// Pointers that a loop captures, loads or makes from numbers, into arrays that are pinned around it.
using System;
using System.Runtime.InteropServices;
using System.Threading;
using static Conformance.Inputs;

namespace Conformance
{
    static unsafe class PointerTests
    {
        const int Width = 37, Height = 41, Stride = 116;

        /// <summary>Gives the test the address of an image of three bytes to a pixel, with padded rows.</summary>
        static byte[] Image(uint seed, Action<IntPtr> use)
        {
            byte[] image = Noise(seed, bits => (byte)bits, Stride * Height);
            fixed (byte* first = image) use((IntPtr)first);
            return image;
        }

        public static object Rows(Loop loop) => Image(1, scan0 =>
        {
            byte* top = (byte*)scan0;
            int stride = Stride, width = Width;
            loop(0, Height, y =>
            {
                byte* row = top + y * stride;
                for (int x = 0; x < width * 3; x += 3) row[x] = row[x + 1] = (byte)((row[x] + row[x + 2]) / 2);
            });
        });

        public static object IntPtrArithmetic(Loop loop) => Image(2, scan0 =>
        {
            int stride = Stride;
            long address = scan0.ToInt64(), offset = 0;
            loop(0, Height, y =>
            {
                ((byte*)scan0)[y * stride] ^= 1;
                *((byte*)scan0.ToPointer() + y * stride + 1) ^= 2;
                *(byte*)(scan0 + (y * stride + 2)) ^= 3;
                *(byte*)IntPtr.Add(scan0, y * stride + 3) ^= 4;
                *(int*)new IntPtr(scan0.ToInt64() + (long)y * stride + 4) += y;
                *(short*)(y * stride + address + 8) -= 9;
                *(byte*)(offset + address + y * stride + 10) ^= 5;
                *(byte*)((address + y * stride + 19) & ~3L) ^= 6;
            });
        });

        public static object NegativeStrideAndAdvancing(Loop loop) => Image(3, start =>
        {
            int stride = -Stride, width = Width;
            IntPtr scan0 = start + (Height - 1) * Stride;
            loop(0, Height, y =>
            {
                byte* p = (byte*)scan0 + y * stride;
                for (int x = 0; x < width; x++, p += 3) p[1] = (byte)(p[0] + y);
                for (byte* row = (byte*)scan0 + y * stride; p > row;) *--p ^= 0x55;
                for (byte* end = p + width; p != end;) *p++ += 3;
            });
        });

        [StructLayout(LayoutKind.Sequential, Pack = 1)]
        struct Pixel { public byte Blue; public short Rest; }

        sealed class Bitmap
        {
            public IntPtr Scan0 { get; set; }
            public Pixel* Row(int y) => (Pixel*)((byte*)Scan0 + y * Stride);
        }

        struct Plane { public int Step; public byte* Data; }

        static byte* shared;

        public static object InFieldsStructsAndStatics(Loop loop) => Image(4, scan0 =>
        {
            var bitmap = new Bitmap { Scan0 = scan0 };
            var plane = new Plane { Step = Stride, Data = (byte*)scan0 };
            shared = (byte*)scan0 + 112;
            loop(0, Height, y =>
            {
                for (int x = 1; x < Width; x++) bitmap.Row(y)[x].Rest += bitmap.Row(y)[x - 1].Blue;
                Plane copy = plane;
                copy.Data[y * copy.Step] = shared[y * Stride]++;
            });
        });

        public static object InArrays(Loop loop) => Image(5, scan0 =>
        {
            var rows = new byte*[Height];
            IntPtr[] starts = Fill(Height, y => scan0 + (Height - 1 - y) * Stride);
            Bitmap[] bitmaps = Fill(Height, y => new Bitmap { Scan0 = starts[y] });
            for (int y = 0; y < Height; y++) rows[y] = (byte*)starts[y];
            loop(0, Height, y => rows[y][y] += ((byte*)starts[y])[7]);
            loop(0, Height, y => bitmaps[y].Row(0)[2].Blue = (byte)y);
            loop(0, Height, y => rows[y] += y);
            for (int y = 0; y < Height; y++) *rows[y] ^= 0xF0;
        });

        public static object ChosenComparedAndSubtracted(Loop loop)
        {
            float[] left = Floats(6), right = Floats(7);
            var facts = new long[N];
            fixed (float* pinnedLeft = left, pinnedRight = right)
            {
                float* a = pinnedLeft, b = pinnedRight, end = a + N, none = null;
                long address = (long)a;
                loop(0, N, i =>
                {
                    float* p = i % 3 == 0 ? a + i : b + i;
                    *p *= 2;
                    if (none != null) *none = 1;
                    facts[i] = (end - (a + i)) * 1000 + ((long)(a + i) - address) + (a + i + 1 < end ? 1 : 0) + (p == a + i ? 2 : 0) + (p != null ? 4 : 0);
                });
            }
            return new object[] { left, right, facts };
        }

        public static object TheArrayItselfIsCapturedToo(Loop loop)
        {
            int[] values = Ints(8), results = new int[N];
            fixed (int* pinned = values)
            {
                int* p = pinned;
                loop(0, N, i => { p[i] += 5; results[i] = values[i]++ + p[i]; });
            }
            return new[] { values, results };
        }

        public static object ARaceGivesTheLoopsResult(Loop loop)
        {
            int[] values = Ints(9);
            fixed (int* pinned = values)
            {
                int* p = pinned, next = pinned + 1;
                loop(1, N, i => p[i] += p[i - 1]);
                loop(0, N - 1, i => next[i] ^= p[i]);
            }
            return values;
        }

        public static object IndicesFromDataAndAtomics(Loop loop)
        {
            int[] order = Fill(N, k => k * 7 % N), results = new int[N], bins = new int[256];
            Image(10, scan0 =>
            {
                fixed (int* pinnedResults = results, pinnedBins = bins)
                {
                    int* output = pinnedResults;
                    byte* counts = (byte*)pinnedBins;
                    loop(0, N, i =>
                    {
                        output[order[i]] = ((byte*)scan0)[order[i] * 3];
                        Interlocked.Increment(ref *(int*)(counts + 4 * ((byte*)scan0)[i]));
                    });
                }
            });
            return new[] { results, bins };
        }

        public static object MarshalAndBlocks(Loop loop)
        {
            var copy = new short[Height * 8];
            bool overlaps = !Host.IsMono; // whose own copy would read what it has just written
            return new object[] { copy, Image(11, scan0 => loop(0, Height, y =>
            {
                IntPtr row = scan0 + y * Stride;
                Marshal.WriteInt32(row, 1, Marshal.ReadByte(row) + Marshal.ReadInt16(row, 7));
                Marshal.WriteByte(row, (byte)Marshal.ReadInt64(row, 16));
                Marshal.Copy(row + 3, copy, y * 8, 7);
                Marshal.Copy(copy, y * 8 + 1, row + 30, 4);
                Buffer.MemoryCopy((byte*)row + 40, (byte*)row + 43, 20, overlaps ? 9 + y % 11 : 3);
                Buffer.MemoryCopy((byte*)row + 75, (byte*)row + 70, 20UL, 20UL);
                new Span<byte>((byte*)row + 100, 6).Fill((byte)y);
#if NET
                System.Runtime.CompilerServices.Unsafe.CopyBlockUnaligned((byte*)row + 106, (byte*)row, 3);
                System.Runtime.CompilerServices.Unsafe.InitBlock((byte*)row + 109, 7, 2);
                NativeMemory.Copy((byte*)row + 5, (byte*)row + 111, 2);
                NativeMemory.Fill((byte*)row + 113, 2, 9);
                NativeMemory.Clear((byte*)row + 115, 1);
#endif
            })) };
        }

        public static void BadArgumentsOfMarshalAndBuffer()
        {
            var memory = new byte[64];
            fixed (byte* pinned = memory)
            {
                IntPtr start = (IntPtr)pinned;
                foreach (int[] range in new[] { new[] { -1, 2 }, new[] { 0, -2 }, new[] { 3, 6 }, new[] { 9, 0 } })
                    Oracle.MustFault(Device.For, () =>
                    {
                        var array = new byte[8];
                        return new Trial(0, 1, i => Marshal.Copy(start, array, range[0], range[1]), array);
                    });
                Oracle.MustFault(Device.For, () => new Trial(0, 1, i => Buffer.MemoryCopy((void*)start, (byte*)start + 32, 4, 5 + i), memory));
                start = IntPtr.Zero;
                Oracle.MustFault(Device.For, () => new Trial(0, 1, i => Marshal.Copy(memory, 0, start, 1), memory));
            }
        }

        static int Total(IntPtr data, int count)
        {
            int total = 0;
            for (int k = 0; k < count; k++) total += ((int*)data)[k];
            return total;
        }

        static int IsNull(string text)
        {
            fixed (char* letters = text) return letters == null ? 1 : 0;
        }

        public static object FixedInTheLoop(Loop loop)
        {
            int[] values = Ints(12), empty = new int[0], results = new int[N];
            var grid = new double[N, 3];
            string text = "pointers".ToUpper(), none = null;
            loop(0, N, i =>
            {
                int[] own = { i, 2, 3 };
                fixed (int* all = values, nothing = empty, mine = own, one = &values[i])
                fixed (double* cells = grid)
                fixed (char* letters = text)
                fixed (char* literal = "abc")
                {
                    results[i] = all[N - 1 - i] + *one + (nothing == null ? 1 : 0) + Total((IntPtr)mine, 3) + Total(new IntPtr(all + i / 2), 2);
                    cells[i * 3 + 1] = letters[i % 9] + literal[i % 3];
                }
                results[i] += IsNull(none) + IsNull(text);
            });
            return new object[] { results, grid };
        }

        public static void TheAddressOfAnArrayIsNoNumber()
        {
            var addresses = new long[4];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 4, i =>
            {
                fixed (long* p = addresses) p[i] = (long)p;
            })), "CG1009", "address");
        }

#if NET
        static int Halve(int value) => value / 2;

        static int Triple(int value) => value * 3;

        static void Bump(ref int value, double by) => value += (int)by;

        static int Twice(delegate*<int, int> step, int value) => step(step(value));

        public static object FunctionPointers(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i =>
            {
                delegate*<int, int> step = i % 3 == 0 ? &Halve : i % 3 == 1 ? &Triple : null;
                delegate*<ref int, double, void> bump = &Bump;
                delegate*<double, double> root = &Math.Sqrt;
                int value = Twice(&Halve, i * 9);
                for (int k = 0; k < i % 4 && step != null; k++, step = &Math.Abs) value = step(value - 70);
                bump(ref value, root(i));
                results[i] = value;
            });
            return results;
        }

        public static void FunctionPointersFromOutsideAreRefused()
        {
            var results = new int[4];
            delegate*<int, int> step = &Halve;
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 4, i => results[i] = step(i))), "CG1010", "function pointer");
        }
#endif
    }
}
