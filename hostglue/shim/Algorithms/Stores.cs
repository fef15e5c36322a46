namespace ParallelGpu
{
    /// <summary>Elements that an algorithm reads and writes on the device.</summary>
    internal interface IStore<T> : ISource<T>
    {
        void Write(int index, T value);
    }

    internal readonly struct ArrayStore<T> : IStore<T>
    {
        private readonly T[] array;

        public ArrayStore(T[] array)
        {
            this.array = array;
        }

        public T Read(int index) => array[index];

        public void Write(int index, T value) => array[index] = value;
    }

    internal readonly struct ViewStore<T> : IStore<T> where T : struct
    {
        private readonly GpuView<T> view;

        public ViewStore(GpuView<T> view)
        {
            this.view = view;
        }

        public T Read(int index) => view[index];

        public void Write(int index, T value) => view.Store(index, value);
    }

    /// <summary>The values of a sort that has only keys.</summary>
    internal readonly struct NoStore : IStore<byte>
    {
        public byte Read(int index) => 0;

        public void Write(int index, byte value)
        {
        }
    }
}
