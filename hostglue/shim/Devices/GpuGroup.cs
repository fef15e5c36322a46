using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace ParallelGpu
{
    /// <summary>
    /// Runs one loop on several devices at once, where that is proved to change nothing, and otherwise on
    /// one of them. The executors stay the caller's to dispose. Calls take turns.
    /// </summary>
    public sealed class GpuGroup
    {
        private readonly Gpu[] members;

        // Weak, so that a body's load context can unload.
        private readonly ConditionalWeakTable<MethodBase, Speeds> speeds = new ConditionalWeakTable<MethodBase, Speeds>();

        private volatile int[] lastShares;
        private volatile Exception[] lastFailures;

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
            lastFailures = new Exception[members.Length];
        }

        /// <summary>The executors, in the order given.</summary>
        public IReadOnlyList<Gpu> Members => Array.AsReadOnly(members);

        /// <summary>How many iterations of the latest call each member was given, after any that failed had passed theirs on.</summary>
        public IReadOnlyList<int> LastShares => Array.AsReadOnly(lastShares);

        /// <summary>For each member, what it threw in the latest call, or null. The call itself may have succeeded.</summary>
        public IReadOnlyList<Exception> LastFailures => Array.AsReadOnly(lastFailures);

        /// <summary>Like <see cref="Gpu.For(int, int, Action{int})"/>. It is split if it cannot fault and the parts write apart.</summary>
        public void For(int fromInclusive, int toExclusive, Action<int> body)
        {
            Require.NotNull(body, nameof(body));
            int count = Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive));
            Share(fromInclusive, count, body.Method, body, dryRun => dryRun.IsDivisible, (member, part, from, to) => member.For(from, to, body), hostBody: body);
        }

        /// <summary>Like <see cref="Gpu.Reduce{T}(int, int, Func{int, T}, T, Func{T, T, T})"/>. It is split if it writes nothing.</summary>
        public T Reduce<T>(int from, int to, Func<int, T> map, T identity, Func<T, T, T> combine) where T : struct
        {
            Require.NotNull(map, nameof(map));
            Require.NotNull(combine, nameof(combine));
            return Reduce(from, Require.Iterations(from, to, nameof(to)), map.Method, map, identity, combine);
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
            var results = new T?[members.Length];
            var probed = new T[1];
            // The probe is never run. Its one write keeps all that the reduction reaches in the kernel.
            Action<int> probe = index => probed[0] = combine(probed[0], map(index));
            Share(first, count, key, probe, dryRun => dryRun.IsPlain && !dryRun.IsPartial && dryRun.WrittenCount <= 1,
                (member, part, from, to) => results[part] = member.Reduce(from, to, map, identity, combine), hostBody: null);
            return count == 0 ? identity : results.OfType<T>().Aggregate(combine);
        }

        private void Share(int first, int count, MethodInfo key, Action<int> body, Func<DryRun, bool> maySplit, SharedLoop.Runner run, Action<int> hostBody)
        {
            lock (speeds)
            {
                foreach (Gpu member in members)
                    member.Executor.RequireOpen();
                lastShares = new int[members.Length];
                lastFailures = new Exception[members.Length];
                if (count == 0)
                    return;
                Speeds known = speeds.GetValue(Ids.Canonical(key), method => new Speeds(members.Length));
                long[] bounds = known.Divide(first, count);
                DryRun dryRun = members[0].Executor.DryRun(body, bounds);
                int owner = OwnerOf(dryRun), sole = owner >= 0 ? owner : known.Fastest;
                try
                {
                    Run(known, dryRun.Keeper == IntPtr.Zero && maySplit(dryRun) ? bounds : known.GiveAllTo(sole, first, count), run, hostBody);
                }
                catch (ArgumentException) when (dryRun.IsPartial)
                {
                    // The code behind a static constructor may use another member's buffer. Then nothing has been written.
                    owner = OwnerOf(members[0].Executor.DryRun(body, bounds));
                    if (owner < 0 || owner == sole)
                        throw;
                    Run(known, known.GiveAllTo(owner, first, count), run, hostBody);
                }
            }
        }

        private int OwnerOf(DryRun dryRun) => Array.FindIndex(members, member =>
            dryRun.MemoryOwner != null ? member.Executor == dryRun.MemoryOwner : member.Executor.NativeDevice == dryRun.Keeper);

        private void Run(Speeds known, long[] bounds, SharedLoop.Runner run, Action<int> hostBody)
        {
            var loop = new SharedLoop(members, known, bounds, run);
            lastShares = loop.Shares;
            lastFailures = loop.Failures;
            loop.Run(hostBody);
        }
    }
}
