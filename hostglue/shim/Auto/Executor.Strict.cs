using System;
using System.Reflection;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>How a launch ended. Unless it ran, it has changed nothing that running it again would show.</summary>
    internal enum Outcome
    {
        Ran,
        Faulted,
        Postponed,
        Declined,
        Busy,
    }

    // A strict executor stands in for Parallel. Its pool lends it to one thread, so it needs no lock.
    internal sealed unsafe partial class Executor
    {
        private const int PlaceBytes = 256;

        public static Executor OpenStrict(GpuBackend backend, bool inOrder)
        {
            var executor = new Executor(new GpuOptions { Backend = backend });
            MakeStrict(executor.handle, inOrder ? 1 : 0);
            return executor;
        }

        /// <summary><paramref name="isBehind"/> says that there is code to compile, even if the loop ran.</summary>
        public Outcome TryLaunch(Delegate kernel, long first, long count, int threadLimit, bool explains, out string reason, out bool isBehind)
        {
            GCHandle held = GCHandle.Alloc(kernel);
            LoopCall call = BeginStrictCall();
            try
            {
                int behind;
                Failure* failure = TryLaunch(handle, Native.Shim, GCHandle.ToIntPtr(held), first, count, threadLimit, explains ? 1 : 0, &behind);
                isBehind = behind != 0;
                reason = failure != null && explains && !failure->IsCancelled ? failure->Message : null;
                return failure == null ? Outcome.Ran : failure->IsFault ? Outcome.Faulted : failure->IsCancelled ? Outcome.Postponed : Outcome.Declined;
            }
            finally
            {
                call.End();
                held.Free();
            }
        }

        /// <summary>Compiles what the latest launch lacked, and the kernel if one is given. Returns why it could not, or null.</summary>
        public string Prepare(Delegate kernel)
        {
            GCHandle held = GCHandle.Alloc(kernel);
            LoopCall call = BeginStrictCall();
            try
            {
                Failure* failure = Prepare(handle, Native.Shim, kernel == null ? IntPtr.Zero : GCHandle.ToIntPtr(held));
                return failure == null ? null : failure->Message;
            }
            finally
            {
                call.End();
                held.Free();
            }
        }

        /// <summary>Of the latest launch.</summary>
        public double KernelMilliseconds(out int lanes)
        {
            RuntimeRun run;
            Native.LastRun(handle, &run);
            lanes = run.Lanes;
            return run.KernelNs / 1e6;
        }

        /// <summary>Whether the latest launch's kernel tests what may be a flag for stopping it.</summary>
        public bool MayPoll() => MayPoll(handle) != 0;

        /// <summary>As "Physics.cs:12"; null without symbols.</summary>
        public string FindLine(MethodBase method)
        {
            byte* place = stackalloc byte[PlaceBytes];
            bool found = FindLine(handle, Ids.Of(method), place) != 0;
            GC.KeepAlive(this);
            return found ? Native.Text((IntPtr)place) : null;
        }

        private LoopCall BeginStrictCall()
        {
            LoopCall call = idleCall ?? (idleCall = new LoopCall(this));
            call.Begin(takesAnyMemory: false);
            return call;
        }

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_make_strict")]
        private static extern void MakeStrict(IntPtr executor, int inOrder);

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_try_launch")]
        private static extern Failure* TryLaunch(IntPtr executor, IntPtr* domain, IntPtr body, long first, long count, int threadLimit, int wantsLines, int* isBehind);

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_prepare")]
        private static extern Failure* Prepare(IntPtr executor, IntPtr* domain, IntPtr body);

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_may_poll")]
        private static extern int MayPoll(IntPtr executor);

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_find_line")]
        private static extern int FindLine(IntPtr executor, IntPtr method, byte* place);
    }
}
