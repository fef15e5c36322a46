// A call of a function in twins/, on copies of the arguments in C's own heap.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Bench
{
    sealed unsafe class Twin : IDisposable
    {
        // On x86-64, ints and pointers are passed alike, and a function ignores arguments beyond its own.
        delegate void Function(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j);

        const int MostArguments = 10, HeaderBytes = 16;
        readonly Function function;
        readonly long[] values = new long[MostArguments];
        readonly List<IntPtr> blocks = new List<IntPtr>();
        readonly Dictionary<Array, long> copies = new Dictionary<Array, long>();

        /// <summary>An argument whose rows, if it is jagged, C gets end to end.</summary>
        public sealed class Contiguous
        {
            public readonly Array[] Rows;

            public Contiguous(Array matrix) { Rows = matrix as Array[] ?? new[] { matrix }; }
        }

        /// <summary>An argument is an int, a string, an array of numbers of any rank, a list of ints, or an array of any of the last three.</summary>
        public Twin(IntPtr address, object[] arguments)
        {
            function = Marshal.GetDelegateForFunctionPointer<Function>(address);
            arguments.Select(Pass).ToArray().CopyTo(values, 0);
        }

        public void Run() => function(values[0], values[1], values[2], values[3], values[4], values[5], values[6], values[7], values[8], values[9]);

        public void Fetch()
        {
            foreach (KeyValuePair<Array, long> copy in copies) Transfer(copy.Key, copy.Value, toC: false);
        }

        public void Dispose() => blocks.ForEach(Marshal.FreeHGlobal);

        long Pass(object argument)
        {
            if (argument is int) return (int)argument;
            if (argument is string) return Copy(((string)argument).ToCharArray());
            if (argument is List<int>) return Copy(((List<int>)argument).ToArray());
            if (argument is Contiguous) return Copy(((Contiguous)argument).Rows);
            if (argument is object[]) return Copy(((object[])argument).Select(Pass).ToArray());
            return Copy((Array)argument);
        }

        // The length stands before the elements, where twins.h looks for it.
        long Copy(params Array[] parts)
        {
            blocks.Add(Marshal.AllocHGlobal(HeaderBytes + parts.Sum(Buffer.ByteLength)));
            long start = (long)blocks[blocks.Count - 1] + HeaderBytes, next = start;
            ((int*)start)[-1] = parts.Sum(part => part.Length);
            foreach (Array part in parts)
            {
                copies.Add(part, next);
                Transfer(part, next, toC: true);
                next += Buffer.ByteLength(part);
            }
            return start;
        }

        static void Transfer(Array array, long copy, bool toC)
        {
            GCHandle pin = GCHandle.Alloc(array, GCHandleType.Pinned);
            long original = (long)pin.AddrOfPinnedObject(), bytes = Buffer.ByteLength(array);
            Buffer.MemoryCopy((void*)(toC ? original : copy), (void*)(toC ? copy : original), bytes, bytes);
            pin.Free();
        }
    }
}
