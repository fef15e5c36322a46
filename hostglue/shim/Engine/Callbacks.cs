using System;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>The HostShim of host.h. No exception crosses the engine: the call keeps it.</summary>
    internal static unsafe class Callbacks
    {
        private delegate HostResult OpenStorageCallback(IntPtr address, HostStorage* storage);
        private delegate HostResult FindAccessorCallback(IntPtr address, IntPtr declared, IntPtr method, IntPtr* accessor);
        private delegate HostResult AdaptCallback(IntPtr address, IntPtr declared, IntPtr* adapted);
        private delegate HostResult ConfirmCallback();
        private delegate void NoteCallback(IntPtr address);

        public static IntPtr* Table() => Native.Table(
            Keep(new OpenStorageCallback(OpenStorage)),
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

        private static HostResult FindAccessor(IntPtr address, IntPtr declared, IntPtr method, IntPtr* accessor)
        {
            try
            {
                *accessor = LoopCall.Current.FindAccessor(Ids.ToObject(address), Ids.ToType(declared), method);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        private static HostResult Adapt(IntPtr address, IntPtr declared, IntPtr* adapted)
        {
            try
            {
                *adapted = LoopCall.Current.Snapshots.Take(Ids.ToObject(address), Ids.ToType(declared));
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
                LoopCall.Keep(error);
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
