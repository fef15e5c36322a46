using System.Collections.Generic;

namespace ParallelGpu
{
    /// <summary>Something of the user's that holds host arrays for an executor, and must end before it.</summary>
    internal interface IHold
    {
        /// <summary>Under the lock. It throws nothing.</summary>
        void EndWithExecutor(bool isForgotten);
    }

    internal sealed partial class Executor
    {
        private List<IHold> holds;

        /// <summary>Use it under the lock.</summary>
        public List<IHold> Holds => holds ?? (holds = new List<IHold>());

        private void EndHolds(bool isForgotten)
        {
            while (holds?.Count > 0)
                holds[holds.Count - 1].EndWithExecutor(isForgotten);
        }
    }
}
