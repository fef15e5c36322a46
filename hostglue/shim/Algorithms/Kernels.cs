namespace ParallelGpu
{
    /// <summary>A loop body as a struct. Its fields are read anew for each loop.</summary>
    public interface IGpuForKernel
    {
        /// <summary>Runs one iteration.</summary>
        void Execute(int index);
    }

    /// <summary>A loop body that updates one element.</summary>
    public interface IGpuForEachKernel<T> where T : struct
    {
        /// <summary>Runs for the element at <paramref name="index"/>, which counts from 0.</summary>
        void Execute(int index, ref T value);
    }

    /// <summary>A loop body that gives any number of values.</summary>
    public interface IGpuCollectKernel<T> where T : struct
    {
        /// <summary>Runs one iteration, adding its values to <paramref name="output"/>.</summary>
        void Execute(int index, GpuAppendView<T> output);
    }
}
