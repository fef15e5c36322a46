using System;
using System.Reflection;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>The objects that only Parallel can make, and whether a body looks at its own.</summary>
    internal static class LoopState
    {
        public static readonly ParallelLoopResult Completed = Parallel.For(0, 0, index => { });

        private static ParallelLoopState idle;

        /// <summary>Of a loop that is never stopped. In a kernel, Stop and Break are traps that leave it alone.</summary>
        public static ParallelLoopState Idle
        {
            get
            {
                if (idle == null)
                    Parallel.For(0, 1, new ParallelOptions { MaxDegreeOfParallelism = 1 }, (index, state) => idle = state);
                return idle;
            }
        }

        public static bool IsIgnoredBy(MethodBase method)
        {
            ParameterInfo[] parameters = method.GetParameters();
            // A method group may take the state as an object.
            int position = Array.FindLastIndex(parameters, parameter => parameter.ParameterType == typeof(ParallelLoopState));
            if (position < 0)
                return parameters.Length == 1 && parameters[0].ParameterType != typeof(object);
            int argument = position + (method.IsStatic ? 0 : 1);
            return Array.FindIndex(parameters, parameter => parameter.ParameterType.IsAssignableFrom(typeof(ParallelLoopState))) == position &&
                Instruction.TrueForAll(method, next => !next.MayRead(argument));
        }
    }
}
