using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>
    /// Owns a native executor, and is its lock. User code that runs inside a launch may launch again
    /// and may dispose anything, so nothing native is freed until the outermost launch has ended.
    /// </summary>
    internal sealed unsafe partial class Executor : IDisposable
    {
        public readonly bool IsManaged;
        private readonly bool fastMath;
        private IntPtr handle;
        private int depth;
        private volatile bool closed;
        private LoopCall idleCall;
        private AsyncCalls asyncCalls;

        // Made on first use: their collections take .NET a while to load.
        private DeviceHeap heap;
        private SpareMemory spares;

        public Executor(GpuOptions options)
        {
            GpuOptions.Validate(options);
            IsManaged = options.Backend == GpuBackend.Managed;
            fastMath = options.FastMath;
#if NET
            if (!IsManaged && options.Backend != GpuBackend.Cpu)
                ProcessExit.Subscribe();
#endif
            ShimDevice device = Native.Open(new ShimOptions
            {
                Backend = IsManaged ? GpuBackend.Cpu : options.Backend,
                Index = options.DeviceIndex,
                AllowCpuFallback = options.AllowCpuFallback ? 1 : 0,
                FastMath = options.FastMath ? 1 : 0,
            });
            handle = device.Executor;
            Device = new GpuDevice(device.Info, IsManaged);
            Backend = device.Info->Backend;
            Stream = device.Stream;
            NativeDevice = device.Device;
            MemoryPressure.Relieve();
        }

        ~Executor()
        {
            // Mono finalises live objects too when it exits, and other threads may still be using this one.
            if (!Environment.HasShutdownStarted)
                Close(isForgotten: true);
        }

        public GpuDevice Device { get; }

        /// <summary>The engine's back end, which for a managed executor is the CPU.</summary>
        public GpuBackend Backend { get; }

        public IntPtr Stream { get; }

        /// <summary>A RuntimeDevice. Use it under the lock, while the executor is open.</summary>
        public IntPtr NativeDevice { get; }

        public int ComputeUnits => Device.ComputeUnits;

        /// <summary>Use it under the lock.</summary>
        public DeviceHeap Heap => heap ?? (heap = new DeviceHeap(handle));

        /// <summary>Made by the first launch that prints.</summary>
        public Kernels.PrintLog PrintLog { get; set; }

        public SpareMemory Spares => spares ?? Interlocked.CompareExchange(ref spares, new SpareMemory(this), null) ?? spares;

        public AsyncCalls Async =>
            asyncCalls ?? Interlocked.CompareExchange(ref asyncCalls, new AsyncCalls(this, Device.ToOptions(fastMath)), null) ?? asyncCalls;

        public void RequireOpen()
        {
            if (closed)
                throw new ObjectDisposedException(nameof(Gpu));
        }

        /// <summary>Runs at least one iteration of a delegate that takes an int or a long.</summary>
        public void Launch(long first, long count, Delegate body, IntPtr elementType) => Call(first, count, body, elementType, null, null);

        public void Launch(long first, long count, Delegate body, RuntimeWatch* watch) => Call(first, count, body, IntPtr.Zero, watch, null);

        /// <summary>A dry run gives the owner of the buffers that the body uses, which may be another executor.</summary>
        private Executor Call(long first, long count, Delegate body, IntPtr elementType, RuntimeWatch* watch, RuntimeDryRun* dryRun)
        {
            if (IsManaged && dryRun == null)
            {
                RunManaged(first, count, body, elementType, watch);
                return null;
            }
            lock (this)
            {
                RequireOpen();
                LoopCall call = idleCall ?? NewCall();
                GCHandle held = GCHandle.Alloc(body);
                idleCall = null;
                depth++;
                int ownBatches = batches;
                batches = 0; // the user's code may run inside, and its loops wait
                call.Begin(takesAnyMemory: dryRun != null && !IsManaged);
                try
                {
                    call.Finish(Native.Launch(handle, Native.Shim, GCHandle.ToIntPtr(held), elementType, first, count, watch, dryRun, ownBatches), body);
                    return dryRun == null ? null : call.MemoryOwner;
                }
                finally
                {
                    held.Free();
                    depth--;
                    batches = ownBatches;
                    call.End();
                    idleCall = call;
                    FreeWhatIsUnused();
                }
            }
        }

        // A program may open all its executors first, and then use and forget one after another.
        private LoopCall NewCall()
        {
            if (depth == 0)
                MemoryPressure.Relieve();
            return new LoopCall(this);
        }

        public GpuRun LastRun()
        {
            RuntimeRun run;
            lock (this)
            {
                RequireOpen();
                Native.LastRun(handle, &run);
            }
            return new GpuRun(&run);
        }

        /// <summary>Call it under the lock.</summary>
        public void FreeWhatIsUnused()
        {
            if (depth > 0 || handle == IntPtr.Zero)
                return;
            if (!closed)
            {
                heap?.FreeReleased();
                return;
            }
            heap?.FreeAll();
            Native.Close(handle);
            handle = IntPtr.Zero;
            MemoryPressure.NoteClosed();
        }

        public void Dispose() => Close(isForgotten: false);

        private void Close(bool isForgotten)
        {
            lock (this)
            {
                EndHolds(isForgotten);
                closed = true;
                FreeWhatIsUnused();
            }
            asyncCalls?.Dispose();
            GC.SuppressFinalize(this);
        }
    }
}
