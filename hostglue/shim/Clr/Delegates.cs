#if NET
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// The method of a delegate. Delegate.Method is slow for each new delegate, and a lambda makes one
    /// on every call, so answers are kept by the code that the delegate points to.
    /// </summary>
    internal static unsafe class Delegates
    {
        private const int BucketCount = 1021;

        // A race between two threads only loses an entry.
        private static readonly Known[] buckets = new Known[BucketCount];
        private static readonly bool canReadCode = ProbeFields();

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static HostResult Identify(Delegate function, object target, Identity* identity)
        {
            if (!function.HasSingleTarget)
                return HostResult.Multicast;
            if (canReadCode)
                for (Known known = BucketOf(function); known != null; known = known.Next)
                    if (known.Describes(function, target))
                    {
                        *identity = known.Identity;
                        return HostResult.Ok;
                    }
            return Reflect(function, target, identity);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static HostResult Reflect(Delegate function, object target, Identity* identity)
        {
            MethodInfo method = function.Method;
            if (method is DynamicMethod)
                return HostResult.DynamicMethod;
            *identity = new Identity { Type = Handles.Of(function.GetType()), Method = Handles.Of(method), HasTarget = target != null };
            identity->IsCollectible = function.GetType().IsCollectible || Handles.IsCollectible(method);
            // Other code may take the place of code that is unloaded.
            if (canReadCode && !identity->IsCollectible && target?.GetType().IsCollectible != true)
                BucketOf(function) = new Known(function, target, *identity, BucketOf(function));
            return HostResult.Ok;
        }

        private static ref Known BucketOf(Delegate function) => ref buckets[(nuint)(Code(function) ^ StaticCode(function)) % BucketCount];

        // The fields are private, so a later runtime may lack them.
        private static bool ProbeFields()
        {
            try
            {
                Func<bool> probe = ProbeFields;
                return (Code(probe) | StaticCode(probe)) != 0;
            }
            catch (MissingFieldException)
            {
                return false;
            }
        }

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_methodPtr")]
        private static extern ref IntPtr Code(Delegate function);

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_methodPtrAux")]
        private static extern ref IntPtr StaticCode(Delegate function);

        /// <summary>Instances of a generic class share code, so the target's type is part of the key.</summary>
        private sealed class Known(Delegate function, object target, Identity identity, Known next)
        {
            public readonly Identity Identity = identity;
            public readonly Known Next = next;
            private readonly IntPtr code = Code(function), staticCode = StaticCode(function);
            private readonly Type delegateType = function.GetType(), targetType = target?.GetType();

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public bool Describes(Delegate other, object otherTarget) =>
                code == Code(other) && staticCode == StaticCode(other) &&
                ReferenceEquals(delegateType, other.GetType()) && ReferenceEquals(targetType, otherTarget?.GetType());
        }
    }
}
#endif
