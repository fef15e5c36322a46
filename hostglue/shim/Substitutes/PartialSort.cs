using System;

namespace ParallelGpu.Substitutes
{
    /// <summary>LINQ's sort for Skip and Take after OrderBy, which recurses with an object of the iteration's.</summary>
    internal static class EnumerableSorterMethods
    {
        /// <summary>A heap keeps the least so far. No two indices compare equal, so any sort gives the same order.</summary>
        public static void PartialQuickSort<TSorter>(TSorter sorter, int[] map, int left, int right, int minIdx, int maxIdx)
        {
            int count = Math.Min(maxIdx, right) - left + 1;
            for (int k = count / 2 - 1; k >= 0; k--)
                Sink(sorter, map, left, count, k, map[left + k]);
            for (int k = left + count; k <= right; k++)
            {
                if (PrivateMethods.CompareKeys(sorter, map[k], map[left]) < 0)
                    Sink(sorter, map, left, count, 0, map[k]);
            }
            while (--count > 0 && left + count >= minIdx)
            {
                int last = map[left + count];
                map[left + count] = map[left];
                Sink(sorter, map, left, count, 0, last);
            }
        }

        private static void Sink<TSorter>(TSorter sorter, int[] map, int start, int count, int hole, int item)
        {
            while (hole < count / 2)
            {
                int child = 2 * hole + 1;
                if (child + 1 < count && PrivateMethods.CompareKeys(sorter, map[start + child], map[start + child + 1]) < 0)
                    child++;
                if (PrivateMethods.CompareKeys(sorter, item, map[start + child]) > 0)
                    break;
                map[start + hole] = map[start + child];
                hole = child;
            }
            map[start + hole] = item;
        }
    }

    /// <summary>Each stands for the method of that name in the framework's class <c>TOwner</c>, which C# cannot call.</summary>
    internal static class PrivateMethods
    {
        public static int CompareKeys<TOwner>(TOwner sorter, int index1, int index2) => throw new NotSupportedException();
    }
}
