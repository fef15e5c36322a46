using System.Collections.Generic;

namespace ParallelGpu
{
    /// <summary>Device memory for the intermediate results of algorithms, kept from one call to the next.</summary>
    internal sealed class SpareMemory
    {
        private const int CountLimit = 8;
        private const long BytesLimit = 4 << 20;

        private readonly Executor executor;
        private readonly List<DeviceMemory> spares = new List<DeviceMemory>();

        public SpareMemory(Executor executor)
        {
            this.executor = executor;
        }

        /// <summary>At least that many elements, of any value.</summary>
        public DeviceMemory Take<T>(int length) where T : struct
        {
            lock (executor)
            {
                for (int i = spares.Count - 1; i >= 0; i--)
                {
                    DeviceMemory spare = spares[i];
                    if (spare.ElementBytes != Element<T>.Bytes || spare.Length < length)
                        continue;
                    spares.RemoveAt(i);
                    return spare;
                }
                return DeviceMemory.Allocate<T>(executor, length, isZeroed: false);
            }
        }

        public void GiveBack(DeviceMemory memory)
        {
            if ((long)memory.Length * memory.ElementBytes > BytesLimit)
            {
                memory.Dispose();
                return;
            }
            lock (executor)
            {
                spares.Add(memory);
                if (spares.Count <= CountLimit)
                    return;
                spares[0].Dispose();
                spares.RemoveAt(0);
            }
        }
    }
}
