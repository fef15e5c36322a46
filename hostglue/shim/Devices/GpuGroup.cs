using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>
    /// Runs one loop on several devices at once, where that is proved to change nothing, and otherwise on
    /// one of them. The executors stay the caller's to dispose. Calls take turns.
    /// </summary>
    public sealed class GpuGroup
    {
        private readonly Gpu[] members;
        private readonly Dictionary<MethodInfo, Speeds> speeds = new Dictionary<MethodInfo, Speeds>();
        private volatile int[] lastShares;

        /// <summary>Joins open executors. Until their speeds are known, the first takes what cannot be split.</summary>
        public GpuGroup(params Gpu[] members)
        {
            Require.NotNull(members, nameof(members));
            if (members.Length == 0 || members.Any(member => member == null || member.Backend == GpuBackend.Managed) || members.Distinct().Count() < members.Length)
                throw new ArgumentException("A group needs at least one Gpu; none may be null, Managed or given twice.", nameof(members));
            // Otherwise one might refuse a loop that another has begun.
            if (members.Any(member => member.Device.SupportsDouble != members[0].Device.SupportsDouble))
                throw new ArgumentException("Either all devices of a group support double, or none.", nameof(members));
            this.members = members.ToArray();
            lastShares = new int[members.Length];
        }

        /// <summary>The executors, in the order given.</summary>
        public IReadOnlyList<Gpu> Members => Array.AsReadOnly(members);

        /// <summary>How many iterations of the latest call each member was given.</summary>
        public IReadOnlyList<int> LastShares => Array.AsReadOnly(lastShares);

        /// <summary>Like <see cref="Gpu.For(int, int, Action{int})"/>. It is split if it cannot fault and the parts write apart.</summary>
        public void For(int fromInclusive, int toExclusive, Action<int> body)
        {
            Require.NotNull(body, nameof(body));
            int count = Require.Steps(fromInclusive, toExclusive, nameof(toExclusive));
            Share(fromInclusive, count, body.Method, body, survey => survey.IsDivisible, (member, from, to) => members[member].For(from, to, body));
        }

        /// <summary>Like <see cref="Gpu.Reduce{T}(int, int, Func{int, T}, T, Func{T, T, T})"/>. It is split if it writes nothing.</summary>
        public T Reduce<T>(int from, int to, Func<int, T> map, T identity, Func<T, T, T> combine) where T : struct
        {
            Require.NotNull(map, nameof(map));
            Require.NotNull(combine, nameof(combine));
            return Reduce(from, Require.Steps(from, to, nameof(to)), map.Method, map, identity, combine);
        }

        /// <summary>Folds an array from left to right, a part on each device.</summary>
        public T Reduce<T, TOperation>(T[] data, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            Require.NotNull(data, nameof(data));
            Func<T, T, T> combine = (left, right) => operation.Combine(left, right);
            return Reduce(0, data.Length, combine.Method, index => data[index], operation.Identity, combine);
        }

        private T Reduce<T>(int first, int count, MethodInfo key, Func<int, T> map, T identity, Func<T, T, T> combine) where T : struct
        {
            Element<T>.Require();
            var results = new T[members.Length];
            lock (speeds)
            {
                // The probe is never run. Its one write keeps all that the reduction reaches in the kernel.
                Action<int> probe = index => results[0] = combine(results[0], map(index));
                Share(first, count, key, probe, survey => survey.IsPlain && survey.WrittenCount <= 1,
                    (member, from, to) => results[member] = members[member].Reduce(from, to, map, identity, combine));
                return count == 0 ? identity : results.Where((result, member) => lastShares[member] > 0).Aggregate(combine);
            }
        }

        private void Share(int first, int count, MethodInfo key, Action<int> body, Func<Survey, bool> maySplit, Action<int, int, int> run)
        {
            lock (speeds)
            {
                foreach (Gpu member in members)
                    member.Executor.RequireOpen();
                lastShares = new int[members.Length];
                if (count == 0)
                    return;
                Speeds known;
                if (!speeds.TryGetValue(key, out known))
                    speeds.Add(key, known = new Speeds(members.Length));

                long[] bounds = known.Divide(first, count);
                Survey survey = members[0].Executor.Survey(body, bounds);
                if (!maySplit(survey))
                {
                    int owner = Array.FindIndex(members, member => member.Executor == survey.MemoryOwner);
                    bounds = known.GiveAllTo(owner >= 0 ? owner : known.Fastest, first, count);
                }
                lastShares = members.Select((gpu, member) => (int)(bounds[member + 1] - bounds[member])).ToArray();
                RunParts(member => RunPart(member, (int)bounds[member], (int)bounds[member + 1], known, run));
            }
        }

        private void RunParts(Action<int> run)
        {
            int[] working = Enumerable.Range(0, members.Length).Where(member => lastShares[member] > 0).ToArray();
            Task[] others = working.Skip(1).Select(member => Task.Run(() => run(member))).ToArray();
            try
            {
                run(working[0]);
            }
            finally
            {
                Task.WhenAll(others).GetAwaiter().GetResult();
            }
        }

        private void RunPart(int member, int from, int to, Speeds known, Action<int, int, int> run)
        {
            var clock = Stopwatch.StartNew();
            run(member, from, to);
            known.Note(member, to - from, (clock.Elapsed - members[member].LastRun.CompileTime).TotalSeconds);
        }
    }
}
