using System;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>
    /// Executors of one device, each lent to one caller at a time so that none waits for another. The
    /// earliest idle one is lent, as it has the most kernels loaded.
    /// </summary>
    internal sealed class ExecutorPool
    {
        private readonly Func<Executor> open;
        private Executor[] members = new Executor[0];

        public ExecutorPool(Func<Executor> open)
        {
            this.open = open;
        }

        public int Count => Volatile.Read(ref members).Length;

        /// <summary>Null if all are lent.</summary>
        public Executor TryTake()
        {
            foreach (Executor member in Volatile.Read(ref members))
                if (member.TryBorrow())
                    return member;
            return null;
        }

        /// <summary>Opens another if all are lent.</summary>
        public Executor Take() => TryTake() ?? Add();

        private Executor Add()
        {
            Executor added = open();
            added.TryBorrow();
            lock (open)
            {
                var longer = new Executor[members.Length + 1];
                members.CopyTo(longer, 0);
                longer[members.Length] = added;
                Volatile.Write(ref members, longer);
            }
            return added;
        }
    }

    internal sealed partial class Executor
    {
        private int isLent;

        public bool TryBorrow() => Volatile.Read(ref isLent) == 0 && Interlocked.Exchange(ref isLent, 1) == 0;

        public void GiveBack() => Volatile.Write(ref isLent, 0);
    }
}
