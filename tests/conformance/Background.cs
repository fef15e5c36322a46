using System;
using System.Threading;
using System.Threading.Tasks;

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

        /// <summary>Allocates and collects all the time, so that young objects keep moving.</summary>
        public static Background Collector()
        {
            int rounds = 0;
            return new Background(() =>
            {
                GC.KeepAlive(Inputs.Fill(50, k => new int[k * 10]));
                GC.Collect(++rounds % 64 == 0 ? 2 : 0);
                Thread.Sleep(1);
            });
        }

        /// <summary>Runs the action once on each of some new threads, and waits.</summary>
        public static void OnThreads(int count, Action<int> action) =>
            Task.WaitAll(Inputs.Fill(count, thread => Task.Factory.StartNew(() => action(thread), TaskCreationOptions.LongRunning)));

        public void Dispose()
        {
            stopping = true;
            thread.Join();
        }
    }
}
