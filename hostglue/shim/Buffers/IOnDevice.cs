namespace ParallelGpu
{
    /// <summary>A buffer, of any element type.</summary>
    internal interface IOnDevice
    {
        DeviceMemory Memory { get; }
    }
}
