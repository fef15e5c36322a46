using System;

namespace ParallelGpu
{
    /// <summary>The strict executors of one kind. The first is opened when a loop is first compiled for it.</summary>
    internal sealed class StrictPool
    {
        public static readonly StrictPool Cpu = new StrictPool(GpuBackend.Cpu, false, Environment.ProcessorCount + 1);
        public static readonly StrictPool InOrder = new StrictPool(GpuBackend.Cpu, true, Environment.ProcessorCount + 1);
        public static readonly StrictPool Gpu = new StrictPool(GpuBackend.Auto, false, 1);

        private readonly ExecutorPool pool;
        private readonly int limit;

        private StrictPool(GpuBackend backend, bool inOrder, int limit)
        {
            pool = new ExecutorPool(() => Executor.OpenStrict(backend, inOrder));
            this.limit = limit;
        }

        /// <summary>Why there can be none, as without a GPU or without the engine; else null.</summary>
        public string Absence { get; private set; }

        public bool IsFull => pool.Count >= limit;

        public Executor TryTake() => pool.TryTake();

        /// <summary>Null if all are lent and there may be no more.</summary>
        public Executor TakeOrOpen()
        {
            if (IsFull || Absence != null)
                return pool.TryTake();
            try
            {
                return pool.Take();
            }
            catch (Exception error) when (pool.Count == 0 && !(error is OutOfMemoryException))
            {
                Absence = this == Gpu && error is InvalidOperationException ? "No GPU could be started." : error.Message;
                return null;
            }
        }
    }
}
