using System;
using System.Reflection;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>The HostShim of host.h. No exception crosses the engine: the call keeps it.</summary>
    internal static unsafe class Callbacks
    {
        private delegate HostResult OpenStorageCallback(IntPtr address, HostStorage* storage);
        private delegate int MayAdaptCallback(IntPtr method);
        private delegate HostResult FindAccessorCallback(IntPtr declared, IntPtr exact, IntPtr method, IntPtr* accessor);
        private delegate HostResult AdaptCallback(IntPtr address, IntPtr value, IntPtr declared, IntPtr* adapted);
        private delegate HostResult ConfirmCallback();
        private delegate void NoteCallback(IntPtr address);

        public static IntPtr* Table() => Native.Table(
            Keep(new OpenStorageCallback(OpenStorage)),
            Keep(new MayAdaptCallback(MayAdapt)),
            Keep(new FindAccessorCallback(FindAccessor)),
            Keep(new AdaptCallback(Adapt)),
            Keep(new ConfirmCallback(Confirm)),
            Keep(new NoteCallback(NoteWritten)),
            Keep(new NoteCallback(NoteThrown)));

        private static IntPtr Keep(Delegate callback)
        {
            GCHandle.Alloc(callback);
            return Marshal.GetFunctionPointerForDelegate(callback);
        }

        private static HostResult OpenStorage(IntPtr address, HostStorage* storage)
        {
            try
            {
                *storage = LoopCall.Current.Open(Ids.ToObject(address));
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        // After a failure the engine is told to ask in full, and so meets it again.
        private static int MayAdapt(IntPtr method)
        {
            try
            {
                return Adapter.AnyRegistered && Adapter.MayReplace(Ids.ToMethod(method)) ? 1 : 0;
            }
            catch (Exception)
            {
                return 1;
            }
        }

        private static HostResult FindAccessor(IntPtr declared, IntPtr exact, IntPtr method, IntPtr* accessor)
        {
            try
            {
                Type variable = Ids.ToType(declared);
                bool asList = variable != null && Adapter.IsBuiltIn(variable);
                MethodInfo found = Adapter.Choose(variable, Ids.ToType(exact))?.Replace(Ids.ToMethod(method), asList);
                *accessor = found == null ? IntPtr.Zero : Ids.Of(found);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        private static HostResult Adapt(IntPtr address, IntPtr value, IntPtr declared, IntPtr* adapted)
        {
            try
            {
                Type type = Ids.ToType(declared);
                object collection = type != null && type.IsValueType ? Ids.Box(type, value) : Ids.ToObject(address);
                *adapted = LoopCall.Current.Snapshots.Take(collection, value, type);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        private static HostResult Confirm()
        {
            try
            {
                LoopCall.Current.Confirm();
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        private static void NoteWritten(IntPtr address)
        {
            try
            {
                LoopCall.Current.NoteWritten(address);
            }
            catch (Exception error)
            {
                LoopCall.Current.FailAfterLaunch(error);
            }
        }

        private static void NoteThrown(IntPtr address)
        {
            try
            {
                LoopCall.Keep((Exception)Ids.ToObject(address));
            }
            catch (Exception error)
            {
                LoopCall.Keep(error);
            }
        }
    }
}
