using System;

namespace ParallelGpu
{
    /// <summary>A kind of device.</summary>
    public enum GpuBackend
    {
        /// <summary>Any GPU: CUDA devices first, then OpenCL ones.</summary>
        Auto = 0,

        /// <summary>An NVIDIA GPU, through the CUDA driver.</summary>
        Cuda = 1,

        /// <summary>A GPU with a driver for OpenCL 1.2 or later.</summary>
        OpenCL = 2,

        /// <summary>This machine's processor: all cores, with vector instructions.</summary>
        Cpu = 3,

        /// <summary>For debugging: the delegate itself runs, once the compatibility check has passed.</summary>
        Managed = 4,
    }

    /// <summary>Which device a <see cref="Gpu"/> opens, and how it compiles.</summary>
#if NET
    public sealed record GpuOptions
#else
    public sealed class GpuOptions : IEquatable<GpuOptions>
#endif
    {
        /// <summary>The kind of device; <see cref="GpuBackend.Auto"/> by default.</summary>
        public GpuBackend Backend
        {
            get;
#if NET
            init;
#else
            set;
#endif
        }

        /// <summary>The position of the device among those of that kind.</summary>
        public int DeviceIndex
        {
            get;
#if NET
            init;
#else
            set;
#endif
        }

        /// <summary>Whether <see cref="GpuBackend.Auto"/> takes the CPU when no GPU starts, and whether the CPU runs a loop that the GPU cannot run exactly.</summary>
        public bool AllowCpuFallback
        {
            get;
#if NET
            init;
#else
            set;
#endif
        }

        /// <summary>
        /// Whether floating-point operations may be fused, regrouped and approximated. Results then
        /// differ from the host's in their last bits.
        /// </summary>
        public bool FastMath
        {
            get;
#if NET
            init;
#else
            set;
#endif
        }

        /// <summary>The values at this moment, as a key that cannot change.</summary>
        internal long Key =>
            (long)DeviceIndex << 32 | (uint)Backend << 2 | (AllowCpuFallback ? 2u : 0u) | (FastMath ? 1u : 0u);

        internal static void Validate(GpuOptions options)
        {
            if (options.Backend < GpuBackend.Auto || options.Backend > GpuBackend.Managed)
                throw new ArgumentOutOfRangeException(nameof(options), options.Backend, "Backend is not a value of GpuBackend.");
            if (options.DeviceIndex < 0)
                throw new ArgumentOutOfRangeException(nameof(DeviceIndex), options.DeviceIndex, "DeviceIndex must not be negative.");
        }

#if !NET
        /// <summary>Whether all options are equal.</summary>
        public bool Equals(GpuOptions other) =>
            !ReferenceEquals(other, null) && Backend == other.Backend && Key == other.Key;

        /// <inheritdoc/>
        public override bool Equals(object obj) => Equals(obj as GpuOptions);

        /// <inheritdoc/>
        public override int GetHashCode() => Key.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() =>
            $"GpuOptions {{ Backend = {Backend}, DeviceIndex = {DeviceIndex}, AllowCpuFallback = {AllowCpuFallback}, FastMath = {FastMath} }}";

        /// <summary>Whether all options are equal.</summary>
        public static bool operator ==(GpuOptions left, GpuOptions right) => Equals(left, right);

        /// <summary>Whether any option differs.</summary>
        public static bool operator !=(GpuOptions left, GpuOptions right) => !Equals(left, right);
#endif
    }
}
