// Pointers into memory with holes: a loop touches no page that the host's would not, and is undone.
using System;
using System.Runtime.InteropServices;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static unsafe class NativeMemoryTests
    {
        const int Page = 4096;

        /// <summary>A page for each letter: w is writable, r is read-only and - is neither.</summary>
        sealed class Pages : IDisposable
        {
            const int Read = 1, Write = 2, PrivateAnonymous = 0x22;

            [DllImport("libc")] static extern IntPtr mmap(IntPtr address, IntPtr length, int protection, int flags, int file, IntPtr offset);
            [DllImport("libc")] static extern int mprotect(IntPtr address, IntPtr length, int protection);
            [DllImport("libc")] static extern int munmap(IntPtr address, IntPtr length);

            const int NoAccess = 1, ReadOnly = 2, ReadWrite = 4, ReserveAndCommit = 0x3000, Release = 0x8000;

            [DllImport("kernel32")] static extern IntPtr VirtualAlloc(IntPtr address, IntPtr length, int kind, int protection);
            [DllImport("kernel32")] static extern bool VirtualProtect(IntPtr address, IntPtr length, int protection, out int previous);
            [DllImport("kernel32")] static extern bool VirtualFree(IntPtr address, IntPtr length, int kind);

            readonly string kinds;
            public readonly byte* Start;

            public Pages(string kinds)
            {
                this.kinds = kinds;
                var length = (IntPtr)(kinds.Length * Page);
                Start = (byte*)(Host.IsWindows ? VirtualAlloc(IntPtr.Zero, length, ReserveAndCommit, ReadWrite) : mmap(IntPtr.Zero, length, Read | Write, PrivateAnonymous, -1, IntPtr.Zero));
                for (int k = 0; k < kinds.Length * Page; k++) Start[k] = (byte)(Hash(k, 1) | 1);
                for (int page = 0; page < kinds.Length; page++)
                    Check.True(Protect((IntPtr)(Start + page * Page), kinds[page]), "the page was not protected");
            }

            static bool Protect(IntPtr page, char kind)
            {
                int previous;
                return Host.IsWindows
                    ? VirtualProtect(page, (IntPtr)Page, kind == 'w' ? ReadWrite : kind == 'r' ? ReadOnly : NoAccess, out previous)
                    : mprotect(page, (IntPtr)Page, kind == 'w' ? Read | Write : kind == 'r' ? Read : 0) == 0;
            }

            public byte[] Contents => Fill(kinds.Length * Page, k => kinds[k / Page] == '-' ? (byte)0 : Start[k]);

            public void Dispose()
            {
                if (Host.IsWindows) VirtualFree((IntPtr)Start, IntPtr.Zero, Release);
                else munmap((IntPtr)Start, (IntPtr)(kinds.Length * Page));
            }
        }

        static byte[] With(string kinds, Action<Pages> use)
        {
            using (var pages = new Pages(kinds))
            {
                use(pages);
                return pages.Contents;
            }
        }

        public static object UpToTheEdges(Loop loop) => With("-w-", pages =>
        {
            byte* first = pages.Start + Page, end = first + Page;
            loop(0, 1001, i => end[-1 - i] += first[i]);
            loop(0, 333, i => end[-1 - 3 * i] ^= first[3 * i]);
            loop(0, 77, i => ((int*)(end - 1))[-1 - i] += ((short*)(first + 1))[i]);
            loop(0, 19, y => { for (int x = 0; x < 53; x++) (end - 19 * 53)[y * 53 + x] += first[y * 53 + x]; });
            loop(0, 45, y => { for (int x = 0; x < 11; x++) ((float*)end)[(y - 45) * 11 + x] = x + y * first[x * 45 + y]; });
        });

        public static object AcrossHoles(Loop loop) => With("w-w-r-w-", pages =>
        {
            byte* start = pages.Start;
            int[] isWritable = { 1, 0, 1, 0, 0, 0, 1, 0 };
            loop(0, 8 * Page, i => { if (isWritable[i / Page] != 0) start[i] += start[4 * Page + i % Page]; });
            loop(0, 2, y => { for (byte* p = start + y * 2 * Page, end = p + Page; p < end; p++) *p ^= 7; });
        });

        public static object ASearchStopsBeforeItsLimit(Loop loop)
        {
            var lengths = new int[N];
            With("r-", pages =>
            {
                byte* start = pages.Start;
                byte last = start[Page - 1];
                loop(0, N, i =>
                {
                    int k = Page - 1 - i;
                    while (k < 2 * Page && start[k] != last) k++;
                    lengths[i] = k;
                });
            });
            return lengths;
        }

        public static void AFaultChangesNothing() => With("-w-rw", pages =>
        {
            byte* start = pages.Start + Page;
            byte[] before = pages.Contents;
            int[] divisors = Fill(N, k => k == N - 9 ? 0 : 3), places = Fill(N, k => k % 2 == 0 ? k : 3 * Page + k);
            Check.Throws<DivideByZeroException>(() => Device.For(0, N, i => start[i] = (byte)(++start[i] / divisors[i])));
            Check.Throws<DivideByZeroException>(() => Device.For(0, N, i => start[places[i]] = (byte)(200 / divisors[i])));
            Check.Throws<DivideByZeroException>(() => Device.For(0, N, i => { start[i % 2 * 3 * Page + i]++; divisors[i] = 200 / divisors[i]; }));
            Check.Equal(before, pages.Contents);
        });

        public static void NullPointers()
        {
            int* none = null;
            IntPtr[] rows = { IntPtr.Zero };
            var results = new int[N];
            Check.Throws<NullReferenceException>(() => Device.For(0, N, i => results[i] = none[i] + 1));
            Check.Throws<NullReferenceException>(() => Device.For(0, N, i => none[i] = results[i] = 1));
            Check.Throws<NullReferenceException>(() => Device.For(0, N, i => results[i] = ((int*)rows[0])[i] + 1));
            Check.Equal(new int[N], results);
            Device.For(0, N, i => results[i] = i < N ? 7 : none[i]);
            Check.Equal(Fill(N, k => 7), results);
        }

        public static void AMisalignedAtomicIsRefused() => With("w", pages =>
        {
            byte* start = pages.Start;
            byte[] before = pages.Contents;
            Check.Throws<NotSupportedException>(() => Device.For(0, 9, i => Interlocked.Increment(ref *(int*)(start + i))));
            Check.Equal(before, pages.Contents);
        });

        // Each iteration clears a string up to its terminator, so nothing says how far the loop goes.
        static void ClearStrings(Loop loop, byte* start, int[] divisors) => loop(0, 16, i =>
        {
            for (byte* p = start + i * 256; *p != 0; p++) *p = (byte)(2 / divisors[i]);
        });

        public static void WithoutABoundAGpuNeedsTheLength()
        {
            int[] divisors = Fill(16, k => 1);
            Func<Action<IntPtr>, byte[]> run = use => With("-w-", pages =>
            {
                for (int i = 0; i < 16; i++) pages.Start[Page + i * 256 + 255 - (15 - i) * 9] = 0;
                use((IntPtr)(pages.Start + Page));
            });
            byte[] before = run(start => { }), expected = run(start => ClearStrings(Oracle.For, (byte*)start, divisors));
            if (Device.Gpu.Backend == GpuBackend.Cpu)
                Check.Equal(expected, run(start => ClearStrings(Device.For, (byte*)start, divisors)));
            else
                Check.Equal(before, run(start => Check.Mentions(Check.Throws<NotSupportedException>(() => ClearStrings(Device.For, (byte*)start, divisors)),
                    "CG1016", "through start", "GpuNativeMemory.Declare")));
            Check.Equal(expected, run(start => { using (GpuNativeMemory.Declare(start, Page)) ClearStrings(Device.For, (byte*)start, divisors); }));

            divisors[15] = 0;
            Check.Equal(before, run(start =>
            {
                if (Device.Gpu.Backend == GpuBackend.Cpu) Check.Throws<DivideByZeroException>(() => ClearStrings(Device.For, (byte*)start, divisors));
                using (GpuNativeMemory.Declare(start, Page)) Check.Throws<DivideByZeroException>(() => ClearStrings(Device.For, (byte*)start, divisors));
            }));
        }

        static int Pairwise(int* values, int count) => count == 1 ? *values : Pairwise(values, count / 2) * 3 + Pairwise(values + count / 2, count - count / 2);

        static void Mirror(int* low, int* high)
        {
            if (low >= high) return;
            Mirror(low + 1, high - 1);
            int held = *low;
            *low = *high;
            *high = held;
        }

        static int Length(ReadOnlySpan<int> values) => values.IsEmpty || values[0] % 9 == 0 ? 0 : 1 + 2 * Length(values.Slice(1));

        sealed class Image
        {
            public int* Last;

            public int Descend(int i, int depth) => Last[-i] -= depth > 0 ? Descend(i, depth - 1) : i;
        }

        public static object AnIndexKeepsItsBoundAcrossARecursiveCall(Loop loop)
        {
            int[] values = Inputs.Ints(3, 40);
            fixed (int* pinned = values)
            {
                var image = new Image { Last = pinned + 39 };
                loop(0, 30, i => image.Descend(i, i % 3));
            }
            return values;
        }

        public static object RecursiveMethodsTakePointers(Loop loop)
        {
            const int Rows = 40, Width = 24;
            int[] values = Inputs.Ints(3, Rows * Width), results = new int[Rows];
            fixed (int* pinned = values)
                using (GpuNativeMemory.Declare((IntPtr)pinned, values.Length * sizeof(int)))
                {
                    int* start = pinned;
                    loop(0, Rows, i =>
                    {
                        int* row = start + i * Width;
                        Mirror(row, row + i % Width);
                        results[i] = Pairwise(row, 1 + i % Width) ^ Length(new ReadOnlySpan<int>(row, Width));
                    });
                }
            return new object[] { values, results };
        }

        public static void DeclaringChecksItsArguments()
        {
            Check.Throws<ArgumentNullException>(() => GpuNativeMemory.Declare(IntPtr.Zero, 1), "start");
            Check.Throws<ArgumentOutOfRangeException>(() => GpuNativeMemory.Declare((IntPtr)Page, -1), "lengthBytes");
        }
    }
}
