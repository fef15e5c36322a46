using System;
using System.Threading;

namespace Conformance
{
    /// <summary>Repeats an action on a thread of its own until disposed.</summary>
    sealed class Background : IDisposable
    {
        readonly Thread thread;
        volatile bool stopping;

        public Background(Action action)
        {
            thread = new Thread(() =>
            {
                while (!stopping)
                {
                    action();
                    Thread.Yield();
                }
            });
            thread.Start();
        }

        public void Dispose()
        {
            stopping = true;
            thread.Join();
        }
    }
}
