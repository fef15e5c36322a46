namespace ParallelGpu.Substitutes
{
    internal static class VectorMethods
    {
        private static readonly bool isAccelerated = System.Numerics.Vector.IsHardwareAccelerated;

        /// <summary>A program's scalar path may round differently from its vector path, so a kernel takes the host's.</summary>
        public static bool get_IsHardwareAccelerated() => isAccelerated;
    }
}
