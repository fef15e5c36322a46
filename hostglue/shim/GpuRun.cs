using System;

namespace ParallelGpu
{
    /// <summary>What one loop cost. Times are the calling thread's, so work that overlapped counts once.</summary>
    public sealed class GpuRun
    {
        private const long NanosecondsPerTick = 100;

        internal unsafe GpuRun(RuntimeRun* run)
        {
            TotalTime = TimeSpan.FromTicks(run->TotalNs / NanosecondsPerTick);
            CaptureTime = TimeSpan.FromTicks(run->CaptureNs / NanosecondsPerTick);
            CompileTime = TimeSpan.FromTicks(run->CompileNs / NanosecondsPerTick);
            UploadTime = TimeSpan.FromTicks(run->UploadNs / NanosecondsPerTick);
            KernelTime = TimeSpan.FromTicks(run->KernelNs / NanosecondsPerTick);
            DownloadTime = TimeSpan.FromTicks(run->DownloadNs / NanosecondsPerTick);
            UploadedBytes = run->UploadedBytes;
            DownloadedBytes = run->DownloadedBytes;
            SavedBytes = run->SavedBytes;
            Launches = run->Launches;
            Columns = run->Columns;
            Tiled = run->Tiled != 0;
            Lanes = run->Lanes;
            ScalarReason = Native.Text(run->ScalarReason);
            FallbackReason = Native.Text(run->FallbackReason);
            FromCache = run->FromCache != 0;
            FollowedReferences = run->Followed != 0;
            GuardHeld = run->GuardHeld != 0;
            GuardReason = Native.Text((IntPtr)run->GuardReason);
            OrderReason = Native.Text((IntPtr)run->OrderReason);
        }

        /// <summary>The whole call. What the other times leave of it went to planning the launch.</summary>
        public TimeSpan TotalTime { get; }

        /// <summary>Finding the kernel, and reading and pinning what the body captures.</summary>
        public TimeSpan CaptureTime { get; }

        /// <summary>Reading the body's IL, and generating or loading device code; zero when the kernel was ready.</summary>
        public TimeSpan CompileTime { get; }

        /// <summary>Copying to the device.</summary>
        public TimeSpan UploadTime { get; }

        /// <summary>Running the kernel.</summary>
        public TimeSpan KernelTime { get; }

        /// <summary>Copying from the device.</summary>
        public TimeSpan DownloadTime { get; }

        /// <summary>The bytes of captured data that were copied to the device.</summary>
        public long UploadedBytes { get; }

        /// <summary>The bytes of captured data that were copied back.</summary>
        public long DownloadedBytes { get; }

        /// <summary>The bytes that the CPU set aside, to undo a fault.</summary>
        public long SavedBytes { get; }

        /// <summary>The number of parts that the loop ran in.</summary>
        public long Launches { get; }

        /// <summary>How many iterations of its inner loops each iteration was split into, to run in parallel too; 0 if it ran whole.</summary>
        public long Columns { get; }

        /// <summary>Whether a GPU moved the data of the inner loops through shared memory, for a tile of iterations at a time.</summary>
        public bool Tiled { get; }

        /// <summary>The iterations that a CPU core ran side by side: 1 for scalar code, and 0 on a GPU.</summary>
        public int Lanes { get; }

        /// <summary>Why <see cref="Lanes"/> is 1; otherwise empty.</summary>
        public string ScalarReason { get; }

        /// <summary>Whether this loop loaded its kernel from the cache on disk.</summary>
        public bool FromCache { get; }

        /// <summary>Whether the CPU reached objects and rows through their references, and did not list them first.</summary>
        public bool FollowedReferences { get; }

        /// <summary>Whether no iteration could fault, so that the kernel ran without checks.</summary>
        public bool GuardHeld { get; }

        /// <summary>A check that had to stay; empty when the guard held.</summary>
        public string GuardReason { get; }

        /// <summary>Whether iterations would have raced, so that they ran one after another on one CPU core.</summary>
        public bool RanInOrder => OrderReason.Length > 0;

        /// <summary>The two accesses that would have raced, and the remedy; empty unless <see cref="RanInOrder"/>.</summary>
        public string OrderReason { get; }

        /// <summary>What the GPU lacks, if <see cref="GpuOptions.AllowCpuFallback"/> sent this loop to the CPU; otherwise empty.</summary>
        public string FallbackReason { get; }

        /// <summary>One line with the times, the bytes, the lanes, the guard and any race.</summary>
        public override string ToString() => FormattableString.Invariant(
            $"total {TotalTime.TotalMilliseconds:F3} ms: capture {CaptureTime.TotalMilliseconds:F3} ms, compile {CompileTime.TotalMilliseconds:F3} ms, upload {UploadTime.TotalMilliseconds:F3} ms ({UploadedBytes} B), kernel {KernelTime.TotalMilliseconds:F3} ms, download {DownloadTime.TotalMilliseconds:F3} ms ({DownloadedBytes} B), ") +
            (Columns > 0 ? Columns + " columns, " : "") + (Tiled ? "tiled, " : "") + (Lanes > 1 ? Lanes + " lanes, " : Lanes == 1 ? "scalar, " : "") + (GuardHeld ? "no checks needed" : "checked: " + GuardReason) + (RanInOrder ? "; in order: " + OrderReason : "") +
            (FallbackReason.Length > 0 ? "; on the CPU: " + FallbackReason : "");
    }
}
