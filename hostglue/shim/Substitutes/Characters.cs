using System;
using System.Collections.Generic;
using System.Globalization;

namespace ParallelGpu.Substitutes
{
    // These read native tables, or call native code. A kernel looks up the host's answers, which are gathered on first use.
    internal static class CharMethods
    {
        public static char ToUpperInvariant(char c) => (char)(c + Upper.Offsets[c]);

        public static char ToLowerInvariant(char c) => (char)(c + Lower.Offsets[c]);

        private static class Upper
        {
            public static readonly PagedTable<char> Offsets = new PagedTable<char>(0x10000, c => (char)(char.ToUpperInvariant((char)c) - c));
        }

        private static class Lower
        {
            public static readonly PagedTable<char> Offsets = new PagedTable<char>(0x10000, c => (char)(char.ToLowerInvariant((char)c) - c));
        }
    }

#if !NET
    internal static class CharUnicodeInfoMethods
    {
        public static UnicodeCategory GetUnicodeCategory(char c) => (UnicodeCategory)Basic.Categories[c];

        public static UnicodeCategory InternalGetUnicodeCategory(int codePoint) => (UnicodeCategory)All.Categories[codePoint];

        public static double GetNumericValue(char c) => Numeric.Values[c];

        private static class Basic
        {
            public static readonly PagedTable<byte> Categories = new PagedTable<byte>(0x10000, c => (byte)CharUnicodeInfo.GetUnicodeCategory((char)c));
        }

        private static class All
        {
            public static readonly PagedTable<byte> Categories = new PagedTable<byte>(0x110000, c =>
                (byte)CharUnicodeInfo.GetUnicodeCategory(c < 0x10000 ? ((char)c).ToString() : char.ConvertFromUtf32(c), 0));
        }

        private static class Numeric
        {
            public static readonly PagedTable<double> Values = new PagedTable<double>(0x10000, c => CharUnicodeInfo.GetNumericValue((char)c));
        }
    }
#endif

    /// <summary>A function's values. A page that repeats the one before it is kept once, which keeps transfers short.</summary>
    internal struct PagedTable<T> where T : IEquatable<T>
    {
        private const int PageLength = 256;

        private readonly int[] starts;
        private readonly T[] values;

        public PagedTable(int length, Func<int, T> function)
        {
            var kept = new List<T>();
            starts = new int[length / PageLength];
            for (int page = 0; page < starts.Length; page++)
            {
                bool repeats = page > 0;
                for (int k = 0; k < PageLength; k++)
                {
                    kept.Add(function(page * PageLength + k));
                    repeats = repeats && kept[kept.Count - 1].Equals(kept[kept.Count - 1 - PageLength]);
                }
                if (repeats)
                    kept.RemoveRange(kept.Count - PageLength, PageLength);
                starts[page] = kept.Count - PageLength;
            }
            values = kept.ToArray();
        }

        public T this[int index] => values[starts[index >> 8] + (index & (PageLength - 1))];
    }
}
