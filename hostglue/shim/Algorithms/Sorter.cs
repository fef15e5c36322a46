using System;

namespace ParallelGpu
{
    /// <summary>
    /// A radix sort from the lowest digit up. Each pass counts the digits of each chunk, scans the counts
    /// into places, and moves the elements there in order. Passes go to spare buffers and back in pairs.
    /// </summary>
    internal sealed class Sorter<TKey, TValue, TTeam> where TKey : struct where TValue : struct where TTeam : struct, ITeam
    {
        private readonly Gpu gpu;
        private readonly Func<TKey, int, uint> bitsOf;
        private readonly Chunks chunks;
        private ViewStore<int> places; // by digit, then by chunk
        private int shift;

        public Sorter(Gpu gpu, int count, Func<TKey, int, uint> bitsOf)
        {
            this.gpu = gpu;
            this.bitsOf = bitsOf;
            chunks = new Chunks(count, Team.MostChunks(gpu.Executor), Radix.TileLength);
        }

        private static TTeam Team => default(TTeam);

        public void Sort<TKeys, TValues, TSpareValues>(TKeys keys, TValues values, TSpareValues spareValues)
            where TKeys : struct, IStore<TKey> where TValues : struct, IStore<TValue> where TSpareValues : struct, IStore<TValue>
        {
            using (gpu.Executor.BeginBatch())
                using (GpuBuffer<TKey> spare = gpu.Reserve<TKey>(chunks.Elements))
                using (GpuBuffer<int> counts = gpu.Reserve<int>(Radix.Digits * chunks.Count))
                {
                    var spareKeys = new ViewStore<TKey>(spare.View);
                    places = new ViewStore<int>(counts.View);
                    for (shift = 0; shift < 8 * Element<TKey>.Bytes;)
                    {
                        RunPass(keys, values, spareKeys, spareValues, counts);
                        RunPass(spareKeys, spareValues, keys, values, counts);
                    }
                }
        }

        private void RunPass<TKeys, TValues, TToKeys, TToValues>(TKeys keys, TValues values, TToKeys toKeys, TToValues toValues, GpuBuffer<int> counts)
            where TKeys : struct, IStore<TKey> where TValues : struct, IStore<TValue>
            where TToKeys : struct, IStore<TKey> where TToValues : struct, IStore<TValue>
        {
            var pass = new Pass<TKeys, TValues, TToKeys, TToValues> { Sorter = this, Keys = keys, Values = values, ToKeys = toKeys, ToValues = toValues };
            Count(keys);
            gpu.ExclusiveScan(counts, new Int32Sum());
            Team.Run(gpu, chunks.Count, chunk =>
            {
                Span<int> cursors = Team.Counters();
                for (int digit = Team.Index; digit < Radix.Digits; digit += Team.Size)
                    cursors[digit] = places.Read(digit * chunks.Count + chunk);
                Team.Distribute<TKey, TValue, Pass<TKeys, TValues, TToKeys, TToValues>>(pass, chunks.First(chunk), chunks.End(chunk), cursors);
            });
            shift += Radix.DigitBits;
        }

        private void Count<TKeys>(TKeys keys) where TKeys : struct, IStore<TKey>
        {
            Team.Run(gpu, chunks.Count, chunk =>
            {
                Span<int> counts = Team.Counters();
                int end = chunks.End(chunk);
                for (uint index = (uint)(chunks.First(chunk) + Team.Index); index < (uint)end; index += (uint)Team.Size)
                    Team.Increment(ref counts[DigitOf(keys.Read((int)index))]);
                Team.Barrier();
                for (int digit = Team.Index; digit < Radix.Digits; digit += Team.Size)
                    places.Write(digit * chunks.Count + chunk, counts[digit]);
            });
        }

        private int DigitOf(TKey key) => (int)(bitsOf(key, shift) & (Radix.Digits - 1));

        private struct Pass<TKeys, TValues, TToKeys, TToValues> : IRadixElements<TKey, TValue>
            where TKeys : struct, IStore<TKey> where TValues : struct, IStore<TValue>
            where TToKeys : struct, IStore<TKey> where TToValues : struct, IStore<TValue>
        {
            public Sorter<TKey, TValue, TTeam> Sorter;
            public TKeys Keys;
            public TValues Values;
            public TToKeys ToKeys;
            public TToValues ToValues;

            public bool HasValues => typeof(TValues) != typeof(NoStore);

            public TKey Key(int index) => Keys.Read(index);

            public TValue Value(int index) => Values.Read(index);

            public int Digit(TKey key) => Sorter.DigitOf(key);

            public void PutKey(int place, TKey key)
            {
                if (IsInside(place))
                    ToKeys.Write(place, key);
            }

            public void PutValue(int place, TValue value)
            {
                if (IsInside(place))
                    ToValues.Write(place, value);
            }

            // It always is, but the test lets the guard hold, so that nothing is set aside for a fault.
            private bool IsInside(int place) => (uint)place < (uint)Sorter.chunks.Elements;
        }
    }
}
