namespace ParallelGpu
{
    /// <summary>How to fold many values into one.</summary>
    public interface IGpuReduction<T> where T : struct
    {
        /// <summary>The result for no values; evaluated on the host.</summary>
        T Identity { get; }

        /// <summary>Must be associative; need not commute.</summary>
        T Combine(T left, T right);
    }

    /// <summary>Marks a reduction that commutes, and whose identity is all zero bits.</summary>
    internal interface ISum
    {
    }

    /// <summary>Adds <see cref="int"/> values, wrapping on overflow.</summary>
    public readonly struct Int32Sum : IGpuReduction<int>, ISum
    {
        /// <summary>Zero.</summary>
        public int Identity => 0;

        /// <summary>The sum.</summary>
        public int Combine(int left, int right) => unchecked(left + right);
    }

    /// <summary>Adds <see cref="uint"/> values, wrapping on overflow.</summary>
    public readonly struct UInt32Sum : IGpuReduction<uint>, ISum
    {
        /// <summary>Zero.</summary>
        public uint Identity => 0;

        /// <summary>The sum.</summary>
        public uint Combine(uint left, uint right) => unchecked(left + right);
    }

    /// <summary>Adds <see cref="long"/> values, wrapping on overflow.</summary>
    public readonly struct Int64Sum : IGpuReduction<long>, ISum
    {
        /// <summary>Zero.</summary>
        public long Identity => 0;

        /// <summary>The sum.</summary>
        public long Combine(long left, long right) => unchecked(left + right);
    }

    /// <summary>Adds <see cref="ulong"/> values, wrapping on overflow.</summary>
    public readonly struct UInt64Sum : IGpuReduction<ulong>, ISum
    {
        /// <summary>Zero.</summary>
        public ulong Identity => 0;

        /// <summary>The sum.</summary>
        public ulong Combine(ulong left, ulong right) => unchecked(left + right);
    }

    /// <summary>Adds <see cref="float"/> values, in any order, the same on every run.</summary>
    public readonly struct Float32Sum : IGpuReduction<float>, ISum
    {
        /// <summary>Zero.</summary>
        public float Identity => 0;

        /// <summary>The sum.</summary>
        public float Combine(float left, float right) => left + right;
    }

    /// <summary>Adds <see cref="double"/> values, in any order, the same on every run.</summary>
    public readonly struct Float64Sum : IGpuReduction<double>, ISum
    {
        /// <summary>Zero.</summary>
        public double Identity => 0;

        /// <summary>The sum.</summary>
        public double Combine(double left, double right) => left + right;
    }
}
