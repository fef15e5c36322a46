// Loops over an image behind a pointer, as LockBits gives it, with four bytes to a pixel.
using System;
using System.Runtime.InteropServices;
using static Bench.Workload;

namespace Bench
{
    static unsafe class PointerRows
    {
        sealed class Pinned : IDisposable
        {
            GCHandle handle;

            public Pinned(Array array) { handle = GCHandle.Alloc(array, GCHandleType.Pinned); }

            public IntPtr Start => handle.AddrOfPinnedObject();

            public void Dispose() => handle.Free();
        }

        delegate Action<int> RowLoop(IntPtr source, IntPtr target, int width, int height, int stride);

        static void Add(Table table, string name, RowLoop make)
        {
            foreach (int height in new[] { 48, 1080 })
            {
                int width = height * 16 / 9, stride = width * 4;
                byte[] source = Fill(stride * height, i => (byte)Hash(i, 1)), target = new byte[source.Length];
                table.Add($"{name}, {width} x {height}", Output.Of(target), row => row.For(height,
                    make(row.Own(new Pinned(source)).Start, row.Own(new Pinned(target)).Start, width, height, stride)));
            }
        }

        public static void Indexed(Table table) => Add(table, "grey through byte*", (source, target, width, height, stride) =>
        {
            byte* from = (byte*)source, to = (byte*)target;
            return y =>
            {
                for (int x = 0; x < width; x++)
                {
                    int k = y * stride + x * 4;
                    to[k] = to[k + 1] = to[k + 2] = (byte)((from[k] * 29 + from[k + 1] * 150 + from[k + 2] * 77) >> 8);
                }
            };
        });

        public static void Advancing(Table table) => Add(table, "flip with advancing pointers", (source, target, width, height, stride) =>
        {
            IntPtr bottom = target + (height - 1) * stride;
            int upwards = -stride;
            return y =>
            {
                byte* p = (byte*)source + y * stride, q = (byte*)bottom + y * upwards;
                for (int x = 0; x < width; x++, p += 4, q += 4)
                {
                    q[0] = (byte)(255 - p[2]);
                    q[1] = (byte)(255 - p[1]);
                    q[2] = (byte)(255 - p[0]);
                    q[3] = p[3];
                }
            };
        });

        public static void ToAnEnd(Table table) => Add(table, "threshold up to an end pointer", (source, target, width, height, stride) => y =>
        {
            byte* p = (byte*)source + y * stride, end = p + stride, q = (byte*)target + y * stride;
            while (p < end) *q++ = *p++ > 127 ? byte.MaxValue : byte.MinValue;
        });

        public static void Neighbours(Table table) => Add(table, "3 x 3 blur through byte*", (source, target, width, height, stride) => y =>
        {
            byte* from = (byte*)source, to = (byte*)target;
            for (int k = 4; k < stride - 4; k++)
            {
                int sum = 0;
                for (int dy = -1; dy <= 1; dy++)
                {
                    byte* p = from + Math.Min(Math.Max(y + dy, 0), height - 1) * stride + k;
                    sum += p[-4] + p[0] + p[4];
                }
                to[y * stride + k] = (byte)(sum / 9);
            }
        });

        // Its index into the table may fail, so every call must be ready to be undone.
        public static void MayFault(Table table) => Add(table, "curve from a table through byte*", (source, target, width, height, stride) =>
        {
            byte[] curve = Fill(200, k => (byte)(k * k / 160));
            float gain = 0.75f;
            return y =>
            {
                byte* p = (byte*)source + y * stride, q = (byte*)target + y * stride;
                for (int k = 0; k < stride; k++) q[k] = curve[(int)(p[k] * gain)];
            };
        });
    }
}
