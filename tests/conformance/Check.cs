// Assertions.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Conformance
{
    sealed class CheckException : Exception
    {
        public CheckException(string message) : base(message) { }
    }

    /// <summary>This machine cannot run the test; the message says why.</summary>
    sealed class SkipException : Exception
    {
        public SkipException(string reason) : base(reason) { }
    }

    static class Check
    {
        public static void True(bool condition, string problem)
        {
            if (!condition) throw new CheckException(problem);
        }

        /// <summary>Compares deeply, and bit for bit.</summary>
        public static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0) =>
            About("line " + line, () => new Snapshot(expected).MustMatch(actual));

        /// <summary>The type must be exact: a subclass or a wrapper fails.</summary>
        public static Exception Throws(Type type, Action action, string parameter = null)
        {
            Exception error = Thrown(action);
            True(error != null, $"expected {type.Name}, but nothing was thrown");
            True(error.GetType() == type, $"expected {type.Name}, got {error.GetType().Name}: {error.Message}");
            string actual = (error as ArgumentException)?.ParamName;
            True(parameter == null || parameter == actual, $"expected parameter '{parameter}', got '{actual}'");
            return error;
        }

        public static T Throws<T>(Action action, string parameter = null, [CallerLineNumber] int line = 0)
            where T : Exception
        {
            Exception error = null;
            About("line " + line, () => error = Throws(typeof(T), action, parameter));
            return (T)error;
        }

        public static void Mentions(Exception error, params object[] parts)
        {
            foreach (object part in parts)
                True(error.Message.IndexOf(part.ToString(), StringComparison.OrdinalIgnoreCase) >= 0,
                    $"the message lacks '{part}': {error.Message}");
        }

        /// <summary>Once the action is warm.</summary>
        public static void AllocatesNothing(Action action)
        {
            long allocated = long.MaxValue;
            for (int round = 0; round < 5; round++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int call = 0; call < 20; call++) action();
                allocated = Math.Min(allocated, GC.GetAllocatedBytesForCurrentThread() - before);
            }
            Equal(0L, allocated);
        }

        /// <summary>What <paramref name="use"/> returns is soon collected.</summary>
        public static void KeepsNothingAlive(Func<object> use)
        {
            // On a thread that ends, because Mono scans stacks conservatively.
            WeakReference used = Task.Factory.StartNew(() => new WeakReference(use()), TaskCreationOptions.LongRunning).GetAwaiter().GetResult();
            for (int attempt = 0; attempt < 50 && used.IsAlive; attempt++)
            {
                Thread.Sleep(10);
                GC.Collect();
            }
            True(!used.IsAlive, "the object is still alive");
        }

        /// <summary>Names the case in any failure.</summary>
        public static void About(string subject, Action check)
        {
            try
            {
                check();
            }
            catch (CheckException failure)
            {
                throw new CheckException(subject + ": " + failure.Message);
            }
        }

        /// <summary>What the action throws, or null.</summary>
        public static Exception Thrown(Action action)
        {
            try
            {
                action();
                return null;
            }
            catch (Exception error)
            {
                return error;
            }
        }
    }
}
