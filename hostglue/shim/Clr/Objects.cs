#if NET
using System;
using System.Collections;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace ParallelGpu.Clr
{
    internal unsafe struct HostObject
    {
        public IntPtr Address;
        public byte* Data;
        public uint Length, ElementBytes;
    }

    /// <summary>A CilCase.</summary>
    internal struct Identity
    {
        public IntPtr Type, Method;
        public bool HasTarget, IsCollectible;
    }

    /// <summary>The HostObjects of host.h. No exception crosses the engine: the call keeps it.</summary>
    internal static unsafe class Objects
    {
        /// <summary>For <see cref="HeadStart"/>.</summary>
        public const string UsedFirst = $"{nameof(CreatePins)} {nameof(OpenDelegate)}",
            UsedLater = $"{nameof(FindTrigger)} {nameof(PinReferences)} {nameof(ReleasePins)} {nameof(DestroyPins)}";

        // The engine holds these weakly, as an executor that is never disposed must not keep the shim loaded.
        private static readonly Hashtable livePins = Hashtable.Synchronized(new Hashtable());

        /// <summary>The ShimClr of shim_api.h.</summary>
        public static IntPtr* Table() => Native.Table(
            Metadata.GetAnswerer(),
            (IntPtr)(delegate* unmanaged<IntPtr>)&CreatePins,
            (IntPtr)(delegate* unmanaged<IntPtr, void>)&DestroyPins,
            (IntPtr)(delegate* unmanaged<IntPtr, void>)&ReleasePins,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, HostObject*, HostResult>)&PinHandle,
            (IntPtr)(delegate* unmanaged<IntPtr, HostObject*, nint, HostResult>)&PinReferences,
            (IntPtr)(delegate* unmanaged<IntPtr, HostRows*, HostResult>)&PinRows,
            (IntPtr)(delegate* unmanaged<IntPtr, HostObject*, nint, HostResult>)&PinTargets,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, HostObject*, HostResult>)&PinStatic,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, HostObject*, nint, HostResult>)&PinDetached,
            (IntPtr)(delegate* unmanaged<IntPtr, Trigger>)&FindTrigger,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, HostObject*, HostResult>)&Initialise,
            (IntPtr)(delegate* unmanaged<HostObject*, nint, Identity*, HostResult>)&Identify,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, Identity*, HostObject*, HostResult>)&OpenDelegate,
            (IntPtr)(delegate* unmanaged<IntPtr, int, int>)&Extent,
            (IntPtr)(delegate* unmanaged<IntPtr, int, int>)&LowerBound,
            (IntPtr)(delegate* unmanaged<delegate* unmanaged[SuppressGCTransition]<IntPtr, void>, IntPtr, byte>)&HoldCollector);

        private static Pins PinsOf(IntPtr handle) => Unsafe.As<Pins>(GCHandle.FromIntPtr(handle).Target);

        [UnmanagedCallersOnly]
        private static IntPtr CreatePins()
        {
            try
            {
                var pins = new Pins();
                livePins.Add(pins, null);
                return GCHandle.ToIntPtr(GCHandle.Alloc(pins, GCHandleType.WeakTrackResurrection));
            }
            catch (OutOfMemoryException)
            {
                return IntPtr.Zero;
            }
        }

        [UnmanagedCallersOnly]
        private static void DestroyPins(IntPtr pins)
        {
            PinsOf(pins).Dispose();
            livePins.Remove(PinsOf(pins));
            GCHandle.FromIntPtr(pins).Free();
        }

        [UnmanagedCallersOnly]
        private static void ReleasePins(IntPtr pins) => PinsOf(pins).Release();

        [UnmanagedCallersOnly]
        private static HostResult PinHandle(IntPtr pins, IntPtr handle, HostObject* result)
        {
            try
            {
                PinsOf(pins).Pin(GCHandle.FromIntPtr(handle).Target, result);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult PinReferences(IntPtr handle, HostObject* objects, nint count)
        {
            try
            {
                Pins pins = PinsOf(handle);
                for (HostObject* next = objects; next < objects + count; next++)
                    if (next->Data != null)
                        pins.Pin(Unsafe.Read<object>(next->Data), next);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult PinRows(IntPtr pins, HostRows* rows)
        {
            try
            {
                return PinsOf(pins).PinRows(rows);
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult PinTargets(IntPtr handle, HostObject* objects, nint count)
        {
            try
            {
                Pins pins = PinsOf(handle);
                for (HostObject* next = objects; next < objects + count; next++)
                    pins.Pin((Ids.ToObject(next->Address) as Delegate)?.Target, next);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult PinStatic(IntPtr pins, IntPtr field, HostObject* value)
        {
            try
            {
                return PinsOf(pins).PinStatic(field, value);
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult PinDetached(IntPtr pins, IntPtr field, HostObject* objects, nint count)
        {
            try
            {
                for (HostObject* next = objects; next < objects + count; next++)
                    if (next->Address != IntPtr.Zero)
                        PinsOf(pins).PinDetached(Handles.ToField(field), Ids.ToObject(next->Address), next);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        // After a failure the kernel stops at the type, and Initialise meets the failure again.
        [UnmanagedCallersOnly]
        private static Trigger FindTrigger(IntPtr type)
        {
            try
            {
                return Initialisers.FindTrigger(Handles.ToType(type));
            }
            catch (Exception)
            {
                return Trigger.Call;
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult Initialise(IntPtr pins, IntPtr id, HostObject* thrown)
        {
            try
            {
                Initialisers.Run(Handles.ToType(id));
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult Identify(HostObject* objects, nint count, Identity* identities)
        {
            try
            {
                HostResult result = HostResult.Ok;
                Type previous = null;
                Identity identity = default;
                for (nint i = 0; i < count && result == HostResult.Ok; i++)
                {
                    object instance = Ids.ToObject(objects[i].Address);
                    if (instance is Delegate function)
                        result = Delegates.Identify(function, function.Target, identities + i);
                    else if (instance != null)
                    {
                        if (instance.GetType() != previous)
                        {
                            previous = instance.GetType();
                            identity = new Identity { Type = Handles.Of(previous), IsCollectible = previous.IsCollectible };
                        }
                        identities[i] = identity;
                    }
                }
                return result;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult OpenDelegate(IntPtr pins, IntPtr handle, Identity* identity, HostObject* pinned)
        {
            try
            {
                var body = Unsafe.As<Delegate>(GCHandle.FromIntPtr(handle).Target);
                object target = body.Target;
                PinsOf(pins).Pin(target, pinned);
                return Delegates.Identify(body, target, identity);
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static int Extent(IntPtr address, int dimension) =>
            Ids.ToObject(address) is Array array && (uint)dimension < array.Rank ? array.GetLength(dimension) : 0;

        [UnmanagedCallersOnly]
        private static int LowerBound(IntPtr address, int dimension) =>
            Ids.ToObject(address) is Array array && (uint)dimension < array.Rank ? array.GetLowerBound(dimension) : 0;

        [UnmanagedCallersOnly]
        private static byte HoldCollector(delegate* unmanaged[SuppressGCTransition]<IntPtr, void> work, IntPtr state)
        {
            CallUnstoppably(work, state);
            return 1;
        }

        // Without the transition the thread counts as running managed code, at no point where it can be stopped.
        // The JIT then polls the collector. In the callback itself it would do so after the thread has left managed code.
        [MethodImpl(MethodImplOptions.NoInlining)]
        private static void CallUnstoppably(delegate* unmanaged[SuppressGCTransition]<IntPtr, void> work, IntPtr state) => work(state);
    }
}
#endif
