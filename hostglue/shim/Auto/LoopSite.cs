using System;
using System.Collections.Generic;
using System.Reflection;
#if !NET
using System.Reflection.Emit;
#endif
using System.Runtime.CompilerServices;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>What is known about one loop of the program, or one localInit. It goes when its method is unloaded.</summary>
    internal sealed class LoopSite
    {
        private const int SizeClasses = 64, ThreadClasses = 3;

        private static readonly ConditionalWeakTable<MethodBase, LoopSite> byMethod = new ConditionalWeakTable<MethodBase, LoopSite>();
        private static readonly List<WeakReference> all = new List<WeakReference>();

        public readonly MethodBase Method;

        /// <summary>Whether nothing that the method calls can use a ParallelLoopState that it is given.</summary>
        public readonly bool IgnoresState;

        public readonly Preparation OnCpu = new Preparation(), OnGpu = new Preparation();
        public long Calls, CompiledCalls;

        // For the report, of the latest calls.
        public AutoPlace Place = AutoPlace.Parallel;
        public Tuner Tuner;
        public GpuRun Run;
        public string Obstacle;

        private readonly Tuner[] tuners = new Tuner[SizeClasses * ThreadClasses];
        private object onlyMakesAValue;

        private LoopSite(MethodBase method)
        {
            Method = method;
            IgnoresState = LoopState.IsIgnoredBy(method);
        }

        public static List<LoopSite> AllCalled()
        {
            lock (all)
                return all.ConvertAll(weak => (LoopSite)weak.Target).FindAll(site => site?.Calls > 0);
        }

        /// <summary>Whether the method, as a localInit, has no other effect.</summary>
        public bool OnlyMakesAValue => (bool)(onlyMakesAValue ?? (onlyMakesAValue = LocalInits.OnlyMakesAValue(Method)));

#if NET
        /// <summary>Null if the delegate has no one method with IL.</summary>
        public static unsafe LoopSite Of(Delegate body)
        {
            Clr.Identity identity = default;
            bool isKnown = RuntimeFeature.IsDynamicCodeSupported && Clr.Delegates.Identify(body, body.Target, &identity) == HostResult.Ok;
            return isKnown ? Of(Clr.Handles.ToMethod(identity.Method)) : null;
        }
#else
        private const int RecentCount = 251;

        // Delegate.Method is slow for each new delegate, and a lambda makes one on every call.
        private static readonly Func<Delegate, IntPtr> readHandle = MakeHandleReader();
        private static readonly LoopSite[] recent = new LoopSite[RecentCount];

        private IntPtr handle;

        /// <summary>Null if the delegate has no one method with IL.</summary>
        public static LoopSite Of(Delegate body)
        {
            IntPtr handle = readHandle(body);
            uint place = (uint)(long)handle % RecentCount;
            LoopSite site = recent[place];
            if (site != null && site.handle == handle)
                return site;
            MethodBase method = body.Method;
            if (method?.DeclaringType == null || body.GetInvocationList().Length > 1)
                return null;
            site = Of(method);
            site.handle = method.MethodHandle.Value;
            if (site.handle == handle && !method.IsVirtual)
                recent[place] = site;
            return site;
        }

        private static Func<Delegate, IntPtr> MakeHandleReader()
        {
            FieldInfo field = typeof(Delegate).GetField("method", BindingFlags.Instance | BindingFlags.NonPublic);
            if (field?.FieldType != typeof(IntPtr))
                return body => IntPtr.Zero;
            var reader = new DynamicMethod("ReadHandle", typeof(IntPtr), new[] { typeof(Delegate) }, typeof(LoopSite), skipVisibility: true);
            ILGenerator code = reader.GetILGenerator();
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldfld, field);
            code.Emit(OpCodes.Ret);
            return (Func<Delegate, IntPtr>)reader.CreateDelegate(typeof(Func<Delegate, IntPtr>));
        }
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

        private static LoopSite Of(MethodBase method)
        {
            LoopSite site;
            return byMethod.TryGetValue(method, out site) ? site : Add(method);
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
