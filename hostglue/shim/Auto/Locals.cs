using System;
using System.Reflection;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>What the type of a loop's local state means for running it.</summary>
    internal static class Locals<TLocal>
    {
        public static readonly bool HoldObjects = Holds(typeof(TLocal), type => !type.IsValueType);

        private static readonly bool Round = !HoldObjects && Holds(typeof(TLocal), type => type == typeof(float) || type == typeof(double));

        public static string FindObstacle(ParallelOptions options) =>
            options?.MaxDegreeOfParallelism == 1 && options.CancellationToken.CanBeCanceled
                ? "It has one local for all its iterations, so it could not be cancelled."
                : null;

        /// <summary>Whether the grouping of iterations shows in the result, and the host can use a kernel's.</summary>
        public static bool AreRepeatable(Delegate body, ParallelOptions options) =>
            Round && body != null && options != null && options.MaxDegreeOfParallelism != 1 &&
            AutoParallel.Placement != AutoPlace.Parallel && LoopSite.Of(body)?.IgnoresState(body) == true;

        private static bool Holds(Type type, Predicate<Type> test) =>
            test(type) || (type.IsValueType && !type.IsPrimitive &&
                Array.Exists(type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic), field => Holds(field.FieldType, test)));
    }
}
