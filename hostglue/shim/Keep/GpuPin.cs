using System;

namespace ParallelGpu
{
    /// <summary>An array that a GPU copies without staging; see <see cref="Gpu.Pin"/>.</summary>
    public sealed unsafe class GpuPin : IDisposable, IHold
    {
        private readonly Executor executor;
        private FixedArray pinned;

        internal GpuPin(Executor executor, Array array)
        {
            this.executor = executor;
            FixedArray.RequireStorable(array);
            lock (executor)
            {
                executor.RequireOpen();
                if (!executor.Device.IsGpu)
                    return;
                pinned = FixedArray.Register(array, storages => Failure.Check(Native.Pin(executor.NativeDevice, storages, storages.Length)));
                executor.Holds.Add(this);
            }
        }

        /// <summary>Unlocks the array. Disposing of the <see cref="Gpu"/> does so too.</summary>
        public void Dispose()
        {
            lock (executor)
            {
                if (pinned == null)
                    return;
                try
                {
                    executor.Finish();
                }
                finally
                {
                    End();
                }
            }
        }

        void IHold.EndWithExecutor(bool isForgotten) => End();

        private void End()
        {
            executor.Holds.Remove(this);
            Native.Unpin(executor.NativeDevice, pinned.Storages, pinned.Storages.Length);
            pinned.Dispose();
            pinned = null;
        }
    }
}
