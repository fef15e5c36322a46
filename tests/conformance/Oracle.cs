// The reference for every result: the same delegate, run by the host in a plain loop.
using System;
using System.Collections.Generic;
using System.Linq;
using ParallelGpu;

namespace Conformance
{
    delegate void Loop(int from, int to, Action<int> body);

    /// <summary>One loop, which may fault, with the data that it may write.</summary>
    sealed class Trial
    {
        public readonly int From, To;
        public readonly Action<int> Body;
        public readonly object[] Data;

        public Trial(int from, int to, Action<int> body, params object[] data)
        {
            From = from;
            To = to;
            Body = body;
            Data = data;
        }
    }

    static class Oracle
    {
        /// <summary>Null when the back end has no device. One that fails to start is an error.</summary>
        public static Gpu OpenOrExplain(GpuBackend backend)
        {
            try
            {
                return new Gpu(new GpuOptions { Backend = backend });
            }
            catch (InvalidOperationException error) when (backend != GpuBackend.Cpu && error.InnerException == null)
            {
                Console.WriteLine($"SKIP {backend}: {error.Message}");
                return null;
            }
        }

        public static void For(int from, int to, Action<int> body)
        {
            for (int i = from; i < to; i++) body(i);
        }

        public static void Compare(Loop device, Func<Loop, object> test)
        {
            var expected = new Snapshot(test(For));
            Check.True(expected.DifferenceFrom(test((from, to, body) => { })) != null, "the loop has no visible effect");
            expected.MustMatch(test(device));
        }

        public static void MustFault(Loop device, Func<Trial> build) => Check.True(Compare(device, build), "no iteration faults");

        /// <summary>
        /// Where iterations fault, the device must throw what one of them throws and change nothing.
        /// Returns whether any did.
        /// </summary>
        public static bool Compare(Loop device, Func<Trial> build)
        {
            Trial host = build(), trial = build();
            var faults = new HashSet<Type>();
            For(host.From, host.To, i => faults.Add(Check.Thrown(() => host.Body(i))?.GetType()));
            faults.Remove(null);

            var expected = new Snapshot(faults.Count == 0 ? host.Data : trial.Data);
            Exception error = Check.Thrown(() => device(trial.From, trial.To, trial.Body));
            string wanted = faults.Count == 0 ? "no exception" : string.Join(" or ", faults.Select(type => type.Name));
            if (error == null) Check.True(faults.Count == 0, $"expected {wanted}, but nothing was thrown");
            else Check.True(faults.Contains(error.GetType()), $"expected {wanted}, got {error.GetType().Name}: {error.Message}");
            Check.About(faults.Count == 0 ? "result" : "after the fault", () => expected.MustMatch(trial.Data));
            return faults.Count != 0;
        }
    }
}
