using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>What is known about one loop of the program. It goes when its body's method is unloaded.</summary>
    internal sealed class LoopSite
    {
        private const int SizeClasses = 64, ThreadClasses = 3;

        private static readonly ConditionalWeakTable<MethodBase, LoopSite> byMethod = new ConditionalWeakTable<MethodBase, LoopSite>();
        private static readonly List<WeakReference> all = new List<WeakReference>();

        public readonly MethodBase Method;
        public readonly Preparation OnCpu = new Preparation(), OnGpu = new Preparation();
        public long Calls, CompiledCalls;

        // For the report, of the latest calls.
        public AutoPlace Place = AutoPlace.Parallel;
        public Tuner Tuner;
        public GpuRun Run;
        public string Obstacle;

        private readonly Tuner[] tuners = new Tuner[SizeClasses * ThreadClasses];
        private readonly bool ignoresState;

        private LoopSite(MethodBase method)
        {
            Method = method;
            ignoresState = LoopState.IsIgnoredBy(method);
        }

        /// <summary>Null if the delegate has no one method with IL.</summary>
        public static unsafe LoopSite Of(Delegate body)
        {
#if NET
            Clr.Identity identity;
            if (!RuntimeFeature.IsDynamicCodeSupported || Clr.Delegates.Identify(body, body.Target, &identity) != HostResult.Ok)
                return null;
            MethodBase method = Clr.Handles.ToMethod(identity.Method);
#else
            MethodBase method = body.Method;
            if (method == null || method.DeclaringType == null)
                return null;
#endif
            LoopSite site;
            return byMethod.TryGetValue(method, out site) ? site : Add(method);
        }

        public static List<LoopSite> All()
        {
            lock (all)
                return all.ConvertAll(weak => (LoopSite)weak.Target).FindAll(site => site != null);
        }

        /// <summary>Whether nothing that the delegate calls can use a ParallelLoopState that it is given.</summary>
        public bool IgnoresState(Delegate body) =>
#if NET
            ignoresState;
#else
            ignoresState && body.GetInvocationList().Length == 1;
#endif

        /// <summary>Sizes within a factor of two share one. <paramref name="threadLimit"/> is 0 for none.</summary>
        public Tuner TunerFor(long size, int threadLimit)
        {
            int exponent = (int)(BitConverter.DoubleToInt64Bits(size) >> 52) - 1023;
            int index = Math.Min(threadLimit, ThreadClasses - 1) * SizeClasses + exponent;
            if (tuners[index] == null)
                Interlocked.CompareExchange(ref tuners[index], new Tuner(allowsGpu: threadLimit == 0), null);
            return tuners[index];
        }

        private static LoopSite Add(MethodBase method)
        {
            var added = new LoopSite(method);
            lock (all)
            {
                LoopSite site;
                if (byMethod.TryGetValue(method, out site))
                    return site;
                byMethod.Add(method, added);
                if (all.Count == all.Capacity)
                    all.RemoveAll(weak => !weak.IsAlive);
                all.Add(new WeakReference(added));
                return added;
            }
        }
    }
}
