using System;
using System.Reflection;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>The HostShim of host.h. No exception crosses the engine: the call keeps it.</summary>
    internal static unsafe class Callbacks
    {
#if NET
        public static IntPtr* Table() => Native.Table(
            (IntPtr)(delegate* unmanaged<IntPtr, HostStorage*, HostResult>)&OpenStorage,
            (IntPtr)(delegate* unmanaged<IntPtr, int>)&MayAdapt,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, IntPtr, IntPtr*, HostResult>)&FindAccessor,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, IntPtr, IntPtr*, HostResult>)&Adapt,
            (IntPtr)(delegate* unmanaged<HostResult>)&Confirm,
            (IntPtr)(delegate* unmanaged<IntPtr, void>)&NoteWritten,
            (IntPtr)(delegate* unmanaged<IntPtr, void>)&NoteThrown,
            (IntPtr)(delegate* unmanaged<int, IntPtr, void>)&NoteDetail,
            (IntPtr)(delegate* unmanaged<void>)&Suspend,
            (IntPtr)(delegate* unmanaged<HostResult>)&Resume,
            (IntPtr)(delegate* unmanaged<IntPtr, IntPtr, int, int, HostResult>)&CallGetter,
            (IntPtr)(delegate* unmanaged<IntPtr, int*, int, IntPtr*, HostResult>)&MakeRows,
            (IntPtr)(delegate* unmanaged<IntPtr, int, IntPtr, byte*, void>)&KeepRows);
#else
        private delegate HostResult OpenStorageCallback(IntPtr address, HostStorage* storage);
        private delegate int MayAdaptCallback(IntPtr method);
        private delegate HostResult FindAccessorCallback(IntPtr declared, IntPtr exact, IntPtr method, IntPtr* accessor);
        private delegate HostResult AdaptCallback(IntPtr address, IntPtr value, IntPtr accessors, IntPtr* adapted);
        private delegate HostResult CallGetterCallback(IntPtr getter, IntPtr address, int first, int second);
        private delegate HostResult MakeRowsCallback(IntPtr address, int* lengths, int count, IntPtr* made);
        private delegate void KeepRowsCallback(IntPtr address, int first, IntPtr made, byte* marks);
        private delegate HostResult ActionCallback();
        private delegate void NoteCallback(IntPtr address);
        private delegate void NoteDetailCallback(int position, IntPtr address);

        public static IntPtr* Table() => Native.Table(
            Keep(new OpenStorageCallback(OpenStorage)),
            Keep(new MayAdaptCallback(MayAdapt)),
            Keep(new FindAccessorCallback(FindAccessor)),
            Keep(new AdaptCallback(Adapt)),
            Keep(new ActionCallback(Confirm)),
            Keep(new NoteCallback(NoteWritten)),
            Keep(new NoteCallback(NoteThrown)),
            Keep(new NoteDetailCallback(NoteDetail)),
            Keep(new Action(Suspend)),
            Keep(new ActionCallback(Resume)),
            Keep(new CallGetterCallback(CallGetter)),
            Keep(new MakeRowsCallback(MakeRows)),
            Keep(new KeepRowsCallback(KeepRows)));

        private static IntPtr Keep(Delegate callback)
        {
            GCHandle.Alloc(callback);
            return Marshal.GetFunctionPointerForDelegate(callback);
        }

        /// <summary>Mono has none, and is called through delegates.</summary>
        private sealed class UnmanagedCallersOnlyAttribute : Attribute
        {
        }
#endif

        [UnmanagedCallersOnly]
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
        [UnmanagedCallersOnly]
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

        [UnmanagedCallersOnly]
        private static HostResult FindAccessor(IntPtr declared, IntPtr exact, IntPtr method, IntPtr* accessor)
        {
            try
            {
                MethodInfo found = Adapter.Replace(Ids.ToType(declared), Ids.ToType(exact), (MethodInfo)Ids.ToMethod(method));
                *accessor = found == null ? IntPtr.Zero : Ids.Of(found);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult Adapt(IntPtr address, IntPtr value, IntPtr accessors, IntPtr* adapted)
        {
            try
            {
                Adapter.Binding binding = Adapter.BindingOf(Ids.ToType(accessors));
                object collection = binding.StructType != null ? Ids.Box(binding.StructType, value) : Ids.ToObject(address);
                *adapted = LoopCall.Current.Snapshots.Take(binding.Adapter, collection, value);
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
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

        [UnmanagedCallersOnly]
        private static void Suspend() => LoopCall.Current.Suspend();

        [UnmanagedCallersOnly]
        private static HostResult Resume()
        {
            try
            {
                LoopCall.Current.Resume();
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult CallGetter(IntPtr getter, IntPtr address, int first, int second)
        {
            try
            {
                MethodBase method = Ids.ToMethod(getter);
                ParameterInfo[] parameters = method.GetParameters();
                var arguments = new object[parameters.Length];
                for (int i = 0; i < arguments.Length; i++)
                {
                    Type type = parameters[i].ParameterType;
                    int value = i == 0 ? first : second;
                    arguments[i] = type.IsEnum ? Enum.ToObject(type, value) : value;
                }
                method.Invoke(address == IntPtr.Zero ? null : Ids.ToObject(address), arguments);
                return HostResult.Ok;
            }
            catch (TargetInvocationException failed)
            {
                return LoopCall.Keep(failed.InnerException);
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static HostResult MakeRows(IntPtr address, int* lengths, int count, IntPtr* made)
        {
            try
            {
                *made = LoopCall.Current.Hold(NewRows.Of(Ids.ToObject(address)).Make(lengths, count));
                return HostResult.Ok;
            }
            catch (Exception error)
            {
                return LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
        private static void KeepRows(IntPtr address, int first, IntPtr made, byte* marks)
        {
            try
            {
                object rows = Ids.ToObject(address);
                NewRows.Of(rows).Keep(rows, first, Ids.ToObject(made), marks);
            }
            catch (Exception error)
            {
                LoopCall.Current.FailAfterLaunch(error);
            }
        }

        [UnmanagedCallersOnly]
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

        [UnmanagedCallersOnly]
        private static void NoteDetail(int position, IntPtr address)
        {
            try
            {
                ThrowRecipe.Note(position, address == IntPtr.Zero ? null : Ids.ToObject(address));
            }
            catch (Exception error)
            {
                LoopCall.Keep(error);
            }
        }

        [UnmanagedCallersOnly]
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
