using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>One call of a group, with a part for each member. It finishes, or it changes no host data.</summary>
    internal sealed class SharedLoop
    {
        private readonly Gpu[] members;
        private readonly Speeds speeds;
        private readonly long[] bounds;
        private readonly Runner run;
        private readonly int[] parts;
        private volatile bool hasResults;

        public SharedLoop(Gpu[] members, Speeds speeds, long[] bounds, Runner run)
        {
            this.members = members;
            this.speeds = speeds;
            this.bounds = bounds;
            this.run = run;
            parts = Enumerable.Range(0, members.Length).Where(part => Length(part) > 0).ToArray();
            Shares = Enumerable.Range(0, members.Length).Select(Length).ToArray();
            Failures = new Exception[members.Length];
        }

        public delegate void Runner(Gpu member, int part, int from, int to);

        public int[] Shares { get; }

        public Exception[] Failures { get; }

        /// <summary><paramref name="hostBody"/> is null if the parts of a split call write nothing.</summary>
        public void Run(Action<int> hostBody)
        {
            Task[] others = parts.Skip(1).Select(part => Task.Run(() => TryPart(part, part))).ToArray();
            TryPart(parts[0], parts[0]);
            Task.WaitAll(others);
            foreach (int part in parts.Where(member => Failures[member] != null).ToArray())
                FinishElsewhere(part, hostBody);
        }

        private int Length(int part) => (int)(bounds[part + 1] - bounds[part]);

        // A loop that is not split may have faulted, or written to a buffer, so it is not run again.
        private void FinishElsewhere(int part, Action<int> hostBody)
        {
            int[] helpers = parts.Where(member => Failures[member] == null).OrderByDescending(speeds.Of).ToArray();
            int helper = Array.FindIndex(helpers, member => TryPart(member, part));
            if (helper >= 0)
                Shares[helpers[helper]] += Length(part);
            else if (hostBody != null && hasResults)
                Parallel.For((int)bounds[part], (int)bounds[part + 1], hostBody);
            else
                ExceptionDispatchInfo.Capture(Failures[part]).Throw();
            Shares[part] -= Length(part);
            speeds.NoteFailure(part);
        }

        private bool TryPart(int member, int part)
        {
            Gpu gpu = members[member];
            bool leftResults;
            Exception failure = gpu.Executor.Attempt(parts.Length > 1 ? Rollback.Unrepeatable : Rollback.All, () =>
            {
                var clock = Stopwatch.StartNew();
                run(gpu, part, (int)bounds[part], (int)bounds[part + 1]);
                speeds.Note(member, Length(part), (clock.Elapsed - gpu.LastRun.CompileTime).TotalSeconds);
            }, out leftResults);
            if (failure == null || leftResults)
                hasResults = true;
            Failures[member] = failure;
            return failure == null;
        }
    }
}
