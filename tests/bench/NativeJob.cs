// The hand-written contenders of native/, and what they are given.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

namespace Bench
{
    /// <summary>A kernel's name in native/, and its arguments.</summary>
    sealed class NativeJob
    {
        public const int ArrayCount = 4;
        public readonly string Kernel;
        public readonly int Count;
        public int Side, Limit;

        /// <summary>Three inputs, of which some may be null, and the output.</summary>
        public readonly Array[] Arrays = new Array[ArrayCount];

        public NativeJob(string kernel, int count, Array output, params Array[] inputs)
        {
            Kernel = kernel;
            Count = count;
            inputs.CopyTo(Arrays, 0);
            Arrays[ArrayCount - 1] = output;
        }
    }

    sealed unsafe class NativeBaseline : IDisposable
    {
        const string Library = "baselines";
        static readonly HashSet<string> absences = new HashSet<string>();
        readonly GCHandle[] pins;
        IntPtr handle;

        struct Job
        {
            public fixed long Arrays[NativeJob.ArrayCount], Sizes[NativeJob.ArrayCount];
            public int Count, Side, Limit;
        }

        NativeBaseline(NativeJob job)
        {
            pins = job.Arrays.Select(array => GCHandle.Alloc(array, GCHandleType.Pinned)).ToArray();
        }

        /// <summary>Null, after saying why once, if this machine lacks what it needs.</summary>
        public static NativeBaseline Open(string name, string kind, string sourceFile, NativeJob job)
        {
            var baseline = new NativeBaseline(job);
            string absence = baseline.Start(kind, sourceFile, job);
            if (absence == null) return baseline;
            baseline.Dispose();
            if (absences.Add(name)) Console.WriteLine($"{name} is skipped: {absence}");
            return null;
        }

        string Start(string kind, string sourceFile, NativeJob job)
        {
            string folder = Path.Combine(AppContext.BaseDirectory, "../native/lib");
            string missing = new[] { $"lib{Library}.so", sourceFile }.FirstOrDefault(file => file != null && !File.Exists(Path.Combine(folder, file)));
            if (missing != null) return missing + " was not built";
            var arguments = new Job { Count = job.Count, Side = job.Side, Limit = job.Limit };
            for (int k = 0; k < pins.Length; k++)
            {
                Array array = job.Arrays[k];
                if (array == null) continue;
                arguments.Arrays[k] = (long)pins[k].AddrOfPinnedObject();
                arguments.Sizes[k] = array.LongLength * Marshal.SizeOf(array.GetType().GetElementType());
            }
            handle = baseline_open(kind, job.Kernel, sourceFile == null ? null : File.ReadAllText(Path.Combine(folder, sourceFile)), &arguments);
            if (handle != IntPtr.Zero) return null;
            Require(baseline_was_absent());
            return Error;
        }

        static string Error => Marshal.PtrToStringAnsi(baseline_error());

        static void Require(byte succeeded)
        {
            if (succeeded == 0) throw new InvalidOperationException(Error);
        }

        public void Run() => Require(baseline_run(handle));

        public void Fetch() => Require(baseline_fetch(handle));

        public void Dispose()
        {
            if (handle != IntPtr.Zero) baseline_close(handle);
            foreach (GCHandle pin in pins) pin.Free();
        }

        [DllImport(Library)] static extern IntPtr baseline_open(string kind, string kernel, string source, Job* job);
        [DllImport(Library)] static extern byte baseline_run(IntPtr baseline);
        [DllImport(Library)] static extern byte baseline_fetch(IntPtr baseline);
        [DllImport(Library)] static extern void baseline_close(IntPtr baseline);
        [DllImport(Library)] static extern IntPtr baseline_error();
        [DllImport(Library)] static extern byte baseline_was_absent();
    }
}
