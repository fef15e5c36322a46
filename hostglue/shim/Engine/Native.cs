using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

#pragma warning disable 649 // the engine assigns these fields

namespace ParallelGpu
{
    internal enum HostResult
    {
        Ok,
        Threw,
        NoMemory,
        Multicast,
        DynamicMethod,
        ThreadStatic,
        OtherRows,
    }

    internal struct HostStorage
    {
        public IntPtr Address, Resident;
        public int Length;
    }

    internal struct ShimOptions
    {
        public GpuBackend Backend;
        public int Index, AllowCpuFallback, FastMath;
    }

    internal unsafe struct RuntimeDeviceInfo
    {
        public GpuBackend Backend;
        public int Index;
        public fixed byte Name[256];
        public long MemoryBytes;
        public int ComputeUnits, WarpSize, GroupItems, SharedBytes;
        public byte HasDouble;
    }

    internal unsafe struct ShimDevice
    {
        public IntPtr Executor;
        public RuntimeDeviceInfo* Info;
        public IntPtr Stream, Device;
    }

    internal struct RuntimeStorage
    {
        public IntPtr Address;
        public long SizeBytes;
    }

    internal struct RuntimeWatch
    {
        public long Done, Cancelled;
    }

    internal unsafe struct RuntimeDryRun
    {
        public long* Bounds;
        public int PartCount, WrittenCount;
        public byte IsDivisible, IsPartial, GroupsMayWait;
        public IntPtr Keeper;
    }

    internal unsafe struct RuntimeRun
    {
        public long CompileNs, UploadNs, KernelNs, DownloadNs, UploadedBytes, DownloadedBytes, SavedBytes, Launches, Columns, TotalNs, CaptureNs;
        public IntPtr ScalarReason, FallbackReason;
        public int Lanes;
        public byte FromCache, GuardHeld;
        public fixed byte GuardReason[1024];
        public fixed byte OrderReason[1024];
        public byte Followed, Tiled;
    }

    /// <summary>The engine's entry points; these types mirror shim_api.h and host.h.</summary>
    internal static unsafe class Native
    {
        private const string Library = "cilgpu";
        private static readonly object loading = new object();
        private static IntPtr* objects;
        private static volatile bool hasOpened;

        /// <summary>The table of callbacks. It is never freed, so it also names this copy of the shim as a HostDomain.</summary>
        public static IntPtr* Shim;

        /// <summary>Loads the engine if need be, and opens a device.</summary>
        public static ShimDevice Open(ShimOptions options)
        {
            RequireLoaded();
            ShimDevice device;
            Failure.CheckStart(Open(objects, Shim, &options, &device));
            hasOpened = true;
            return device;
        }

        public static void RequireLoaded()
        {
            lock (loading)
                if (Shim == null)
                    Load();
        }

        /// <summary>Whether any compiled loop reaches a variable or an object of the type.</summary>
        public static bool WasCaptured(Type type) => hasOpened && WasCaptured(Shim, Ids.Of(type)) != 0;

        public static string Text(IntPtr utf8)
        {
            int length = 0;
            while (((byte*)utf8)[length] != 0)
                length++;
            return Encoding.UTF8.GetString((byte*)utf8, length);
        }

        /// <summary>A table of function pointers that lasts as long as the process.</summary>
        public static IntPtr* Table(params IntPtr[] functions)
        {
            IntPtr table = Marshal.AllocHGlobal(functions.Length * IntPtr.Size);
            Marshal.Copy(functions, 0, table, functions.Length);
            return (IntPtr*)table;
        }

        private static void Load()
        {
#if NET
            if (!System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported)
                throw new NotSupportedException(
                    "ParallelGpu compiles a loop from its IL, which Native AOT removes. Take PublishAot out of the project; ReadyToRun works.");
            RequireSameVersion();
            Clr.Layout.RequireKnown();
            objects = Clr.Objects.Table();
#else
            if (Type.GetType("Mono.Runtime") == null)
                throw new NotSupportedException("This ParallelGpu.dll is the one for Mono. On .NET, reference the CilGpu package.");
            RequireSameVersion();
#endif
            Shim = Callbacks.Table();
        }

        private static void RequireSameVersion()
        {
            string file = Path.DirectorySeparatorChar == '/' ? "libcilgpu.so" : "cilgpu.dll";
            string remedy = "Put the " + file + " of cilgpu " + BuildInfo.Version + " beside ParallelGpu.dll or on the library " +
                "path, or reference the CilGpu package, which holds it for 64-bit Linux.";
            string version;
            try
            {
                version = Text(Version());
            }
            catch (EntryPointNotFoundException)
            {
                version = "unknown";
            }
            catch (Exception error) when (error is DllNotFoundException || error is BadImageFormatException)
            {
                throw new DllNotFoundException("The native engine could not be loaded. " + remedy, error);
            }
            if (version != BuildInfo.Version)
                throw new FileLoadException("The version of the native engine is " + version + ". " + remedy, file);
        }

        [DllImport(Library, EntryPoint = "cilgpu_shim_version")]
        private static extern IntPtr Version();

        [DllImport(Library, EntryPoint = "cilgpu_shim_count_devices")]
        public static extern int CountDevices(GpuBackend backend);

        [DllImport(Library, EntryPoint = "cilgpu_shim_describe")]
        public static extern Failure* Describe(GpuBackend backend, int index, RuntimeDeviceInfo* info);

        [DllImport(Library, EntryPoint = "cilgpu_shim_open")]
        private static extern Failure* Open(IntPtr* coreclr, IntPtr* shim, ShimOptions* options, ShimDevice* device);

        [DllImport(Library, EntryPoint = "cilgpu_shim_close")]
        public static extern void Close(IntPtr executor);

        [DllImport(Library, EntryPoint = "cilgpu_shim_launch")]
        public static extern Failure* Launch(IntPtr executor, IntPtr* domain, IntPtr body, IntPtr elementType, long first, long count, RuntimeWatch* watch, RuntimeDryRun* dryRun, int mayStayQueued);

        [DllImport(Library, EntryPoint = "cilgpu_shim_finish")]
        public static extern Failure* Finish(IntPtr executor);

        [DllImport(Library, EntryPoint = "cilgpu_shim_last_run")]
        public static extern void LastRun(IntPtr executor, RuntimeRun* run);

        [DllImport(Library, EntryPoint = "cilgpu_shim_allocate")]
        public static extern Failure* Allocate(IntPtr executor, long sizeBytes, int isZeroed, IntPtr* buffer);

        [DllImport(Library, EntryPoint = "cilgpu_shim_buffer_handle")]
        public static extern IntPtr BufferHandle(IntPtr buffer);

        [DllImport(Library, EntryPoint = "cilgpu_shim_free")]
        public static extern void Free(IntPtr buffer);

        [DllImport(Library, EntryPoint = "cilgpu_shim_write")]
        public static extern Failure* Write(IntPtr buffer, long offsetBytes, byte* source, long sizeBytes);

        [DllImport(Library, EntryPoint = "cilgpu_shim_read")]
        public static extern Failure* Read(IntPtr buffer, long offsetBytes, byte* destination, long sizeBytes);

        [DllImport(Library, EntryPoint = "cilgpu_shim_keep")]
        public static extern Failure* Keep(IntPtr device, RuntimeStorage[] storages, int count);

        [DllImport(Library, EntryPoint = "cilgpu_shim_stop_keeping")]
        public static extern void StopKeeping(IntPtr device, RuntimeStorage[] storages, int count);

        [DllImport(Library, EntryPoint = "cilgpu_shim_fetch")]
        public static extern Failure* Fetch(IntPtr device, RuntimeStorage[] storages, int count);

        [DllImport(Library, EntryPoint = "cilgpu_shim_send")]
        public static extern Failure* Send(IntPtr device, RuntimeStorage[] storages, int count);

        [DllImport(Library, EntryPoint = "cilgpu_shim_pin")]
        public static extern Failure* Pin(IntPtr device, RuntimeStorage[] storages, int count);

        [DllImport(Library, EntryPoint = "cilgpu_shim_unpin")]
        public static extern void Unpin(IntPtr device, RuntimeStorage[] storages, int count);

        [DllImport(Library, EntryPoint = "cilgpu_shim_keep_buffer")]
        public static extern void KeepBuffer(IntPtr buffer, int isKept);

        [DllImport(Library, EntryPoint = "cilgpu_shim_declare")]
        public static extern Failure* Declare(IntPtr start, long sizeBytes, IntPtr* block);

        [DllImport(Library, EntryPoint = "cilgpu_shim_withdraw")]
        public static extern void Withdraw(IntPtr block);

        [DllImport(Library, EntryPoint = "cilgpu_shim_was_captured")]
        private static extern int WasCaptured(IntPtr* domain, IntPtr type);

#if NET
        [DllImport(Library, EntryPoint = "cilgpu_shim_forget")]
        public static extern void Forget(IntPtr* domain, IntPtr id);
#else
        [DllImport(Library, EntryPoint = "cilgpu_shim_mono_box")]
        public static extern IntPtr MonoBox(IntPtr type, IntPtr value);

        [DllImport(Library, EntryPoint = "cilgpu_shim_mono_hold")]
        public static extern IntPtr MonoHold(IntPtr pinnedAddress);

        [DllImport(Library, EntryPoint = "cilgpu_shim_mono_class")]
        public static extern IntPtr MonoClass(IntPtr type);

        [DllImport(Library, EntryPoint = "cilgpu_shim_mono_type")]
        public static extern IntPtr MonoType(IntPtr type);
#endif
    }
}
