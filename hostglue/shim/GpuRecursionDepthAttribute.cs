using System;
using System.Reflection;

namespace ParallelGpu
{
    /// <summary>
    /// Says how many calls deep a recursive method may go in a loop, instead of 64. Every running iteration gets a stack
    /// of that depth. Tail calls do not count.
    /// </summary>
    [AttributeUsage(AttributeTargets.Method, Inherited = false)]
    public sealed class GpuRecursionDepthAttribute : Attribute
    {
        /// <summary>A depth below 1 is ignored.</summary>
        public GpuRecursionDepthAttribute(int depth)
        {
            Depth = depth;
        }

        /// <summary>The most calls that may be under way at once.</summary>
        public int Depth { get; }

        /// <summary>0 if the method states none. On Mono the engine finds this by name.</summary>
        internal static int Of(MethodBase method) => Math.Max(0, method.GetCustomAttribute<GpuRecursionDepthAttribute>(false)?.Depth ?? 0);
    }
}
