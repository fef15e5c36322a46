using System;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>Which launches take their results back if the device fails; a RuntimeRollback.</summary>
    internal enum Rollback
    {
        None,
        Unrepeatable,
        All,
    }

    internal sealed partial class Executor
    {
        /// <summary>Returns what <paramref name="calls"/> throws, or null.</summary>
        public Exception Attempt(Rollback rollback, Action calls, out bool leftResults)
        {
            lock (this)
            {
                SetRollback(rollback);
                try
                {
                    calls();
                    return null;
                }
                catch (Exception error)
                {
                    return error;
                }
                finally
                {
                    leftResults = SetRollback(Rollback.None);
                }
            }
        }

        private bool SetRollback(Rollback rollback) => handle != IntPtr.Zero && SetRollback(handle, rollback) != 0;

        [DllImport("cilgpu", EntryPoint = "cilgpu_shim_set_rollback")]
        private static extern int SetRollback(IntPtr executor, Rollback rollback);
    }
}
