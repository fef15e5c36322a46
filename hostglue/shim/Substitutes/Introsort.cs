using System;
using System.Collections.Generic;

namespace ParallelGpu.Substitutes
{
    internal interface IOrder<T>
    {
        /// <summary>Only where equal keys are alike, so that every correct sort gives the same result.</summary>
        bool AvoidsBranches { get; }

        bool Precedes(T left, T right);

        bool Follows(T left, T right);
    }

    internal struct NaturalOrder<T> : IOrder<T> where T : struct, IComparable<T>
    {
        public bool AvoidsBranches { get; set; }

#if NET // which moves them to the front first
        private bool HasNoNaN => true;
#else
        private bool HasNoNaN => AvoidsBranches;
#endif

        public bool Precedes(T left, T right)
        {
            if (typeof(T) == typeof(float) && HasNoNaN)
                return (float)(object)left < (float)(object)right;
            if (typeof(T) == typeof(double) && HasNoNaN)
                return (double)(object)left < (double)(object)right;
            if (typeof(T) == typeof(uint))
                return (uint)(object)left < (uint)(object)right;
            if (typeof(T) == typeof(long))
                return (long)(object)left < (long)(object)right;
            if (typeof(T) == typeof(ulong))
                return (ulong)(object)left < (ulong)(object)right;
            return typeof(T) == typeof(int) ? (int)(object)left < (int)(object)right : left.CompareTo(right) < 0;
        }

        public bool Follows(T left, T right) => Precedes(right, left);
    }

    internal struct ComparisonOrder<T> : IOrder<T>
    {
        public Comparison<T> Compare;

        public bool AvoidsBranches => false;

        public bool Precedes(T left, T right) => Compare(left, right) < 0;

        public bool Follows(T left, T right) => Compare(left, right) > 0;
    }

    internal struct ComparerOrder<T, TComparer> : IOrder<T> where TComparer : IComparer<T>
    {
        public TComparer Comparer;

        public bool AvoidsBranches => false;

        public bool Precedes(T left, T right) => Comparer.Compare(left, right) < 0;

        public bool Follows(T left, T right) => Comparer.Compare(left, right) > 0;
    }

    /// <summary>
    /// Musser's introspective sort, without recursion. It is not stable, so it makes the host's choices of pivots and
    /// thresholds, and thus leaves equal keys as the host does. The values move with their keys, unless there are none.
    /// Shuffled numbers are compared without branching instead, since half of such branches would be mispredicted.
    /// The engine knows this class by name, and turns a comparison's fault into the exception that the host has for it.
    /// </summary>
    internal static class Introsort<TKey, TValue, TOrder> where TOrder : struct, IOrder<TKey>
    {
        private const int ShortLength = 16;

        public static unsafe void Sort(Span<TKey> keys, Span<TValue> values, TOrder order)
        {
            if (keys.Length <= ShortLength)
            {
                SortShort(keys, values, order);
                return;
            }

            // The longer part of each range waits, so no more wait than the length has bits.
            int* waiting = stackalloc int[3 * 32];
            int waitingCount = 0, start = 0, length = keys.Length, depthLeft = 0;
            for (int rest = length; rest != 0; rest >>= 1)
                depthLeft += 2;
            while (true)
            {
                Span<TKey> someKeys = keys.Slice(start, length);
                Span<TValue> someValues = values.Length == 0 ? values : values.Slice(start, length);
                if (length > ShortLength && depthLeft > 0)
                {
                    int before = Partition(someKeys, someValues, order), after = length - before - 1;
                    int* entry = waiting + 3 * (waitingCount++ & 31);
                    entry[0] = before < after ? start + before + 1 : start;
                    entry[1] = Math.Max(before, after);
                    entry[2] = --depthLeft;
                    start += before < after ? 0 : before + 1;
                    length = Math.Min(before, after);
                    continue;
                }
                if (length > ShortLength)
                    SortByHeap(someKeys, someValues, order);
                else
                    SortShort(someKeys, someValues, order);
                if (waitingCount == 0)
                    return;
                int* next = waiting + 3 * (--waitingCount & 31);
                start = next[0];
                length = next[1];
                depthLeft = next[2];
            }
        }

        public static void Swap(Span<TKey> keys, Span<TValue> values, int one, int other)
        {
            TKey key = keys[one];
            keys[one] = keys[other];
            keys[other] = key;
            if (values.Length == 0)
                return;
            TValue value = values[one];
            values[one] = values[other];
            values[other] = value;
        }

        private static void Move(Span<TKey> keys, Span<TValue> values, int from, int to)
        {
            keys[to] = keys[from];
            if (values.Length != 0)
                values[to] = values[from];
        }

        private static void OrderThree(Span<TKey> keys, Span<TValue> values, TOrder order, int middle)
        {
            int last = keys.Length - 1;
            for (int step = keys.Length == 2 ? 2 : 0; step < 3; step++)
            {
                int low = step == 2 ? middle : 0, high = step == 0 ? middle : last;
                if (order.Follows(keys[low], keys[high]))
                    Swap(keys, values, low, high);
            }
        }

        private static void SortShort(Span<TKey> keys, Span<TValue> values, TOrder order)
        {
            if (keys.Length == 2 || keys.Length == 3)
            {
                OrderThree(keys, values, order, keys.Length - 2);
                return;
            }
            if (order.AvoidsBranches)
            {
                InsertWithoutBranches(keys, order);
                return;
            }
            for (int next = 1; next < keys.Length; next++)
            {
                TKey key = keys[next];
                TValue value = values.Length == 0 ? default(TValue) : values[next];
                int place = next;
                for (; place > 0 && order.Precedes(key, keys[place - 1]); place--)
                    Move(keys, values, place - 1, place);
                keys[place] = key;
                if (values.Length != 0)
                    values[place] = value;
            }
        }

        /// <summary>Each place takes the median of its key, the one before it and the new one.</summary>
        private static void InsertWithoutBranches(Span<TKey> keys, TOrder order)
        {
            for (int next = 1; next < keys.Length; next++)
            {
                TKey key = keys[next], least = key;
                for (int place = next; place > 0; place--)
                {
                    TKey before = keys[place - 1];
                    keys[place] = order.Precedes(least, before) ? before : least;
                    least = order.Precedes(before, key) ? before : key;
                }
                keys[0] = least;
            }
        }

        /// <summary>Lomuto's scheme. Keys equal to the pivot go to each side in turn.</summary>
        private static int PartitionWithoutBranches(Span<TKey> keys, TOrder order, TKey pivot)
        {
            int low = 1;
            for (int k = 1; k < keys.Length; k++)
            {
                TKey key = keys[k];
                keys[k] = keys[low];
                keys[low] = key;
                low += (order.Precedes(key, pivot) ? 1 : 0) | (order.Precedes(pivot, key) ? 0 : k & 1);
            }
            return low;
        }

        /// <summary>Returns the place of the pivot, which is the median of three.</summary>
        private static int Partition(Span<TKey> keys, Span<TValue> values, TOrder order)
        {
            int middle = (keys.Length - 1) >> 1, parked = keys.Length - 2;
            OrderThree(keys, values, order, middle);
            TKey pivot = keys[middle];
            Swap(keys, values, middle, parked);
            int low = order.AvoidsBranches ? PartitionWithoutBranches(keys.Slice(0, parked), order, pivot) : 0, high = parked;
            while (!order.AvoidsBranches)
            {
                do
                    low++;
                while (order.Precedes(keys[low], pivot));
                do
                    high--;
                while (order.Precedes(pivot, keys[high]));
                if (low >= high)
                    break;
                Swap(keys, values, low, high);
            }
            Swap(keys, values, low, parked);
            return low;
        }

        /// <summary>The first turns build the heap, and each later one takes its greatest key away.</summary>
        private static void SortByHeap(Span<TKey> keys, Span<TValue> values, TOrder order)
        {
            for (int unbuilt = keys.Length / 2, size = keys.Length; size > 1;)
            {
                if (unbuilt > 0)
                    unbuilt--;
                else
                    Swap(keys, values, 0, --size);
                for (int parent = unbuilt; parent < size / 2;)
                {
                    int child = 2 * parent + 1;
                    if (child + 1 < size && order.Precedes(keys[child], keys[child + 1]))
                        child++;
                    if (!order.Precedes(keys[parent], keys[child]))
                        break;
                    Swap(keys, values, parent, child);
                    parent = child;
                }
            }
        }
    }
}
