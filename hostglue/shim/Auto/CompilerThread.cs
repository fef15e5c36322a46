using System;
using System.Collections.Generic;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>A thread that lasts while there is something to compile. The loops themselves keep the thread pool busy.</summary>
    internal static class CompilerThread
    {
        private static readonly Queue<Action> jobs = new Queue<Action>();
        private static bool isServing;

#if !NET
        private const int LongestWaitMilliseconds = 20000;

        private static Thread thread;
        private static bool isClosed;

        static CompilerThread()
        {
            AppDomain.CurrentDomain.ProcessExit += Close;
            AppDomain.CurrentDomain.DomainUnload += Close;
        }

        // Mono's Exit can abort or hang while another thread enters a native call.
        private static void Close(object sender, EventArgs arguments)
        {
            lock (jobs)
            {
                isClosed = true;
                jobs.Clear();
            }
            thread?.Join(LongestWaitMilliseconds);
        }
#endif

        public static bool TryEnqueue(Action job)
        {
            lock (jobs)
            {
                if (!isServing && !TryStart())
                    return false;
                jobs.Enqueue(job);
                return isServing = true;
            }
        }

        private static bool TryStart()
        {
            try
            {
                var added = new Thread(Serve) { IsBackground = true, Name = "cilgpu compiler" };
#if NET
                added.UnsafeStart();
#else
                if (isClosed)
                    return false;
                added.Start();
                thread = added;
#endif
                return true;
            }
            catch (SystemException)
            {
                return false;
            }
        }

        private static void Serve()
        {
            for (; ; )
            {
                Action job;
                lock (jobs)
                {
                    if (!(isServing = jobs.Count > 0))
                        return;
                    job = jobs.Dequeue();
                }
                job();
            }
        }
    }
}
