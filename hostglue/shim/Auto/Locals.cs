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

        /// <summary>Why the loop cannot run in chunks, or null.</summary>
        public static string FindObstacle(ParallelOptions options, Delegate localInit)
        {
            bool isAlone = options?.MaxDegreeOfParallelism == 1;
            if (options != null && options.CancellationToken.CanBeCanceled && (isAlone || HoldObjects))
                return "It has a token and few locals, so a cancellation would be noticed late.";
            return isAlone || (localInit != null && LoopSite.Of(localInit)?.OnlyMakesAValue == true) ? null : "Its localInit may do more than make a value.";
        }

        /// <summary>Whether the grouping of iterations shows in the result, and the host can use a kernel's.</summary>
        public static bool AreRepeatable(Delegate body, ParallelOptions options) =>
            Round && body != null && options != null && options.MaxDegreeOfParallelism != 1 && !AutoCall.HasScheduler(options) &&
            AutoParallel.Placement != AutoPlace.Parallel && LoopSite.Of(body)?.IgnoresState == true;

        private static bool Holds(Type type, Predicate<Type> test) =>
            test(type) || (type.IsValueType && !type.IsPrimitive &&
                Array.Exists(type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic), field => Holds(field.FieldType, test)));
    }
}
