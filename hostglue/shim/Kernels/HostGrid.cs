using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading;

namespace ParallelGpu.Kernels
{
    /// <summary>
    /// Runs a grouped kernel as the delegate that it is, so that a debugger can stop in it: one group
    /// at a time, with a thread for each item.
    /// </summary>
    internal sealed class HostGrid
    {
        public const int WarpSize = 32;

        private readonly Extent groups, groupSize;
        private readonly Action body;
        private readonly HostBarrier handover;
        private volatile HostGroup group;
        private Exception fault;

        private HostGrid(Extent groups, Extent groupSize, Action body)
        {
            this.groups = groups;
            this.groupSize = groupSize;
            this.body = body;
            handover = new HostBarrier((int)groupSize.Volume + 1);
            Extents = new[] { groups.X, groups.Y, groups.Z, groupSize.X, groupSize.Y, groupSize.Z };
        }

        public int[] Extents { get; }

        /// <summary>Throws what the first item to fail threw, and undoes nothing.</summary>
        public static void Run(Extent groups, Extent groupSize, Action body)
        {
            var grid = new HostGrid(groups, groupSize, body);
            var threads = new List<Thread>();
            try
            {
                grid.RunGroups(threads);
            }
            finally
            {
                grid.handover.Cancel();
                threads.ForEach(thread => thread.Join());
            }
            if (grid.fault != null)
                ExceptionDispatchInfo.Capture(grid.fault).Throw();
        }

        private void RunGroups(List<Thread> threads)
        {
            int size = (int)groupSize.Volume;
            while (threads.Count < size)
            {
                int index = threads.Count;
                var thread = new Thread(() => Serve(index)) { IsBackground = true, Name = "Item " + index };
                thread.Start();
                threads.Add(thread);
            }
            for (int number = 0; number < groups.Volume && fault == null; number++)
            {
                group = new HostGroup(number, size);
                handover.Wait();
                handover.Wait();
            }
        }

        private void Serve(int index)
        {
            while (handover.TryWait())
            {
                RunItem(index);
                handover.TryWait();
            }
        }

        private void RunItem(int index)
        {
            var item = new HostItem(this, group, index);
            groupSize.Split(index, item.Values, Item.X);
            groups.Split(group.Number, item.Values, Item.GroupX);
            try
            {
                item.Run(body);
            }
            catch (Exception error)
            {
                Interlocked.CompareExchange(ref fault, error, null);
                group.Cancel();
            }
        }
    }
}
