using System;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Sorts numbers into the order of <see cref="Array.Sort(Array)"/>. Equal keys keep their order.</summary>
        /// <exception cref="NotSupportedException">The keys are not int, uint, long, ulong, float or double.</exception>
        public void Sort<TKey>(TKey[] keys) where TKey : struct
        {
            RequireArray(keys, nameof(keys));
            if (!IsGpu)
            {
                Sort<TKey, byte, ArrayStore<TKey>, NoStore, NoStore>(keys.Length, new ArrayStore<TKey>(keys), new NoStore(), new NoStore());
                return;
            }
            using (GpuBuffer<TKey> buffer = Upload(keys))
            {
                Sort(buffer);
                buffer.CopyTo(keys);
            }
        }

        /// <summary>The same, in a buffer.</summary>
        public void Sort<TKey>(GpuBuffer<TKey> keys) where TKey : struct
        {
            var store = new ViewStore<TKey>(ViewOf(keys, nameof(keys)));
            Sort<TKey, byte, ViewStore<TKey>, NoStore, NoStore>(keys.Length, store, new NoStore(), new NoStore());
        }

        /// <summary>Sorts the keys, and moves each value with its key. Equal keys keep their order.</summary>
        /// <exception cref="NotSupportedException">The keys are not int, uint, long, ulong, float or double.</exception>
        public void Sort<TKey, TValue>(TKey[] keys, TValue[] values) where TKey : struct where TValue : struct
        {
            RequireArray(keys, nameof(keys));
            RequireArray(values, nameof(values));
            RequireValueForEachKey(keys.Length, values.Length);
            if (!IsGpu)
            {
                SortPairs<TKey, TValue, ArrayStore<TKey>, ArrayStore<TValue>>(keys.Length, new ArrayStore<TKey>(keys), new ArrayStore<TValue>(values));
                return;
            }
            using (GpuBuffer<TKey> keyBuffer = Upload(keys))
            using (GpuBuffer<TValue> valueBuffer = Upload(values))
            {
                Sort(keyBuffer, valueBuffer);
                keyBuffer.CopyTo(keys);
                valueBuffer.CopyTo(values);
            }
        }

        /// <summary>The same, in buffers.</summary>
        public void Sort<TKey, TValue>(GpuBuffer<TKey> keys, GpuBuffer<TValue> values) where TKey : struct where TValue : struct
        {
            var keyStore = new ViewStore<TKey>(ViewOf(keys, nameof(keys)));
            var valueStore = new ViewStore<TValue>(ViewOf(values, nameof(values)));
            RequireValueForEachKey(keys.Length, values.Length);
            SortPairs<TKey, TValue, ViewStore<TKey>, ViewStore<TValue>>(keys.Length, keyStore, valueStore);
        }

        private static void RequireValueForEachKey(int keys, int values)
        {
            if (values != keys)
                throw new ArgumentException($"There are {keys} keys and {values} values.", nameof(values));
        }

        private void SortPairs<TKey, TValue, TKeys, TValues>(int count, TKeys keys, TValues values)
            where TKey : struct where TValue : struct where TKeys : struct, IStore<TKey> where TValues : struct, IStore<TValue>
        {
            using (GpuBuffer<TValue> spare = Reserve<TValue>(count))
                Sort<TKey, TValue, TKeys, TValues, ViewStore<TValue>>(count, keys, values, new ViewStore<TValue>(spare.View));
        }

        private void Sort<TKey, TValue, TKeys, TValues, TSpare>(int count, TKeys keys, TValues values, TSpare spareValues)
            where TKey : struct where TValue : struct
            where TKeys : struct, IStore<TKey> where TValues : struct, IStore<TValue> where TSpare : struct, IStore<TValue>
        {
            Func<TKey, int, uint> bitsOf = Radix.BitsOf<TKey>();
            if (count < 2)
                return;
            if (GroupTeam.Suits(Device))
                new Sorter<TKey, TValue, GroupTeam>(this, count, bitsOf).Sort(keys, values, spareValues);
            else
                new Sorter<TKey, TValue, SoloTeam>(this, count, bitsOf).Sort(keys, values, spareValues);
        }
    }
}
