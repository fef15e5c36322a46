using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>What the engine opens through the shim during one launch. It is reused.</summary>
    internal sealed unsafe class LoopCall
    {
        [ThreadStatic]
        private static LoopCall current;

        private readonly Executor executor;
        private LoopCall outer;
        private Exception thrown;
        private bool failedAfterLaunch, takesAnyMemory;
        private int releasedLocks;
        private PrintLog printed;
        private List<DeviceMemory> memories;
        private Dictionary<object, OpenedManager> managers;
        private Snapshots snapshots;
        private List<GCHandle> held;
        private HashSet<object> written;

        public LoopCall(Executor executor)
        {
            this.executor = executor;
        }

        public static LoopCall Current => current;

        public Executor MemoryOwner => memories?.Find(memory => memory != printed?.Memory)?.Owner;

        public Snapshots Snapshots => snapshots ?? (snapshots = new Snapshots());

        private HashSet<object> Written => written ?? (written = new HashSet<object>(ByReference<object>.Comparer));

        /// <summary>Holds an exception until the engine has returned.</summary>
        public static HostResult Keep(Exception error)
        {
            current.thrown = error;
            return HostResult.Threw;
        }

        public void Begin(bool takesAnyMemory)
        {
            this.takesAnyMemory = takesAnyMemory;
            outer = current;
            current = this;
        }

        public HostStorage Open(object storage)
        {
            var memory = storage as DeviceMemory;
            if (memory != null)
            {
                if (memory == PrintLog.Placeholder)
                {
                    printed = executor.PrintLog ?? (executor.PrintLog = new PrintLog(executor));
                    memory = printed.Memory;
                }
                (memories ?? (memories = new List<DeviceMemory>())).Add(memory);
                return new HostStorage { Resident = memory.Open(takesAnyMemory ? memory.Owner : executor, "body"), Length = memory.Length };
            }

            managers = managers ?? new Dictionary<object, OpenedManager>(ByReference<object>.Comparer);
            OpenedManager opened;
            if (!managers.TryGetValue(storage, out opened))
                managers.Add(storage, opened = OpenedManager.Open(storage));
            return opened?.Storage ?? default(HostStorage);
        }

        /// <summary>A handle that lasts as long as the call's snapshots.</summary>
        public IntPtr Hold(object made)
        {
            (held ?? (held = new List<GCHandle>())).Add(GCHandle.Alloc(made));
            return GCHandle.ToIntPtr(held[held.Count - 1]);
        }

        public void Confirm()
        {
            executor.RequireOpen();
            for (int i = 0; i < memories?.Count; i++)
                memories[i].RequireLive();
        }

        public void NoteWritten(IntPtr address)
        {
            if (managers != null || snapshots != null)
                Written.Add(Ids.ToObject(address));
        }

        public void FailAfterLaunch(Exception error)
        {
            thrown = error;
            failedAfterLaunch = true;
        }

        /// <summary>Throws if the launch failed; else hands what it wrote back to the owners.</summary>
        public void Finish(Failure* failure, Delegate body)
        {
            // The engine may have had no need of what threw, as in a branch that folds away.
            if (thrown != null && (failure == null ? failedAfterLaunch : failure->IsFromHost))
                ExceptionDispatchInfo.Capture(thrown).Throw();
            Exception error = failure == null ? null : failure->ToException(body.Target as IHasCoordinates);
            if (failure == null || failure->IsFault)
                printed?.Flush();
            if (error != null)
                throw error;
            if (snapshots != null)
                Written.UnionWith(snapshots.MarkedOwners());
            if (written != null)
                Commit();
        }

        public void End()
        {
            current = outer;
            outer = null;
            thrown = null;
            failedAfterLaunch = false;
            printed = null;
            written = null;
            memories?.Clear();
            CloseStorages();
        }

        /// <summary>Lets go of the executor's lock. Another thread's call is then like a nested one.</summary>
        public void Suspend()
        {
            for (; Monitor.IsEntered(executor); releasedLocks++)
                Monitor.Exit(executor);
        }

        /// <summary>What the shim had copied may have changed meanwhile, so it is dropped.</summary>
        public void Resume()
        {
            TakeLocksBack();
            CloseStorages();
            executor.RequireOpen();
        }

        private void TakeLocksBack()
        {
            try
            {
                for (; releasedLocks > 0; releasedLocks--)
                    Monitor.Enter(executor);
            }
            catch (ThreadInterruptedException)
            {
                // The call cannot even end without the lock, so the interrupt is left for the next wait.
                TakeLocksBack();
                Thread.CurrentThread.Interrupt();
            }
        }

        private void CloseStorages()
        {
            snapshots?.Dispose();
            snapshots = null;
            held?.ForEach(handle => handle.Free());
            held = null;
            if (managers != null)
                CloseManagers();
        }

        private void Commit()
        {
            if (managers != null)
                foreach (KeyValuePair<object, OpenedManager> entry in managers)
                    if (written.Contains(entry.Key))
                        entry.Value?.WriteBack();
            snapshots?.Commit(written);
        }

        private void CloseManagers()
        {
            Dictionary<object, OpenedManager> closing = managers;
            managers = null;
            foreach (OpenedManager opened in closing.Values)
                opened?.Dispose();
        }
    }
}
