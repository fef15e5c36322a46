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
        public readonly string Kernel;
        public readonly int Count;
        public int Side, Limit;
        public readonly Array Output;
        public readonly Array[] Inputs;

        public NativeJob(string kernel, int count, Array output, params Array[] inputs)
        {
            Kernel = kernel;
            Count = count;
            Output = output;
            Inputs = inputs;
        }
    }

    sealed unsafe class NativeBaseline : IDisposable
    {
        const string Library = "baselines";
        const int ArrayCount = 4;
        static readonly HashSet<string> absences = new HashSet<string>();
        readonly GCHandle[] pins;
        IntPtr handle;

        struct Job
        {
            // mcs miscompiles two of these in one declaration.
            public fixed long Arrays[ArrayCount];
            public fixed long Sizes[ArrayCount];
            public int Count, Side, Limit;
        }

        NativeBaseline(NativeJob job)
        {
            var arrays = new Array[ArrayCount];
            job.Inputs.CopyTo(arrays, 0);
            arrays[ArrayCount - 1] = job.Output;
            pins = arrays.Select(array => GCHandle.Alloc(array, GCHandleType.Pinned)).ToArray();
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
                var array = (Array)pins[k].Target;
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
