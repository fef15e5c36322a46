namespace ParallelGpu
{
    /// <summary>The elements of a <see cref="GpuBuffer{T}"/>, for a loop or a kernel to capture.</summary>
    public readonly struct GpuView<T> where T : struct
    {
        private readonly DeviceMemory memory;

        internal GpuView(DeviceMemory memory)
        {
            this.memory = memory;
        }

        /// <summary>The number of elements.</summary>
        public int Length => Intrinsics.Length(memory);

        /// <summary>An element; for device code only. The index is checked.</summary>
        public ref T this[int index] => ref Intrinsics.Element<T>(memory, index);

        // mcs does not assign through the indexer of a readonly field.
        internal void Store(int index, T value) => Intrinsics.Element<T>(memory, index) = value;
    }
}
