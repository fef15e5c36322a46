using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>
    /// Stands in for <see cref="Parallel"/>, with the same overloads and the same results:
    /// <c>using Parallel = ParallelGpu.AutoParallel;</c> converts a file. Each loop runs where it is
    /// measured to be fastest, and whatever cannot be compiled is left to <see cref="Parallel"/>.
    /// </summary>
    public static partial class AutoParallel
    {
        private static readonly ParallelOptions defaults = new ParallelOptions();

        static AutoParallel()
        {
            AutoPlace place;
            if (Enum.TryParse(Environment.GetEnvironmentVariable("CILGPU_AUTO"), true, out place) && Enum.IsDefined(typeof(AutoPlace), place))
                Placement = place;
            string destination = Environment.GetEnvironmentVariable("CILGPU_AUTO_REPORT");
            if (!string.IsNullOrEmpty(destination) && destination != "0")
                AppDomain.CurrentDomain.ProcessExit += (sender, arguments) => AutoLoopReport.Write(destination);
        }

        /// <summary>
        /// Where all loops run; at first, what <c>CILGPU_AUTO</c> names, or <see cref="AutoPlace.Fastest"/>. With
        /// <see cref="AutoPlace.Cpu"/> or <see cref="AutoPlace.Gpu"/>, calls wait for the compiler and are not timed.
        /// </summary>
        public static AutoPlace Placement { get; set; }

        /// <summary>Describes each loop that has been called, in the order of their first calls.</summary>
        public static IReadOnlyList<AutoLoopReport> Report() => AutoLoopReport.OfAll();

        /// <summary>Runs the actions with Parallel.</summary>
        public static void Invoke(params Action[] actions) => Parallel.Invoke(actions);

        /// <summary>Runs the actions with Parallel.</summary>
        public static void Invoke(ParallelOptions parallelOptions, params Action[] actions) => Parallel.Invoke(parallelOptions, actions);

        /// <summary>Runs <paramref name="body"/> once for each index.</summary>
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, Action<int> body) =>
            Item.IsOnDevice ? Parallel.For(fromInclusive, toExclusive, body) : For(fromInclusive, toExclusive, defaults, body);

        /// <summary>Runs <paramref name="body"/> once for each index.</summary>
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Action<int> body)
        {
            if (Item.IsOnDevice)
                return Parallel.For(fromInclusive, toExclusive, parallelOptions, body);
            using (AutoCall call = AutoCall.Begin(body, parallelOptions, (long)toExclusive - fromInclusive))
                return Parallel.For((int)(call?.Run(fromInclusive, toExclusive, body) ?? fromInclusive), toExclusive, parallelOptions, body);
        }

        /// <summary>Runs <paramref name="body"/> for each index, until it stops the loop.</summary>
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, Action<int, ParallelLoopState> body) =>
            For(fromInclusive, toExclusive, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each index, until it stops the loop.</summary>
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Action<int, ParallelLoopState> body)
        {
            using (AutoCall call = AutoCall.Begin(body, parallelOptions, (long)toExclusive - fromInclusive))
                return Parallel.For((int)(call?.Run(fromInclusive, toExclusive, WithState(body, LoopState.Idle)) ?? fromInclusive), toExclusive, parallelOptions, body);
        }

        /// <summary>Runs <paramref name="body"/> for each index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult For<TLocal>(int fromInclusive, int toExclusive,
            Func<TLocal> localInit, Func<int, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            For(fromInclusive, toExclusive, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult For<TLocal>(int fromInclusive, int toExclusive, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<int, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally)
        {
            string obstacle = Locals<TLocal>.FindObstacle(parallelOptions, localInit);
            using (AutoCall call = AutoCall.Begin(body, parallelOptions, (long)toExclusive - fromInclusive, obstacle))
                return new LocalLoop<TLocal, Int32Fold<TLocal>>(fromInclusive, toExclusive, parallelOptions, localInit, new Int32Fold<TLocal> { body = body }, localFinally)
                    .Run(call, obstacle == null && Locals<TLocal>.AreRepeatable(body, parallelOptions), () => Parallel.For(fromInclusive, toExclusive, parallelOptions, localInit, body, localFinally));
        }

        /// <summary>Runs <paramref name="body"/> once for each index.</summary>
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, Action<long> body) =>
            Item.IsOnDevice ? Parallel.For(fromInclusive, toExclusive, body) : For(fromInclusive, toExclusive, defaults, body);

        /// <summary>Runs <paramref name="body"/> once for each index.</summary>
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Action<long> body)
        {
            if (Item.IsOnDevice)
                return Parallel.For(fromInclusive, toExclusive, parallelOptions, body);
            using (AutoCall call = AutoCall.Begin(body, parallelOptions, SizeOf(fromInclusive, toExclusive)))
                return Parallel.For((call?.Run(fromInclusive, toExclusive, body) ?? fromInclusive), toExclusive, parallelOptions, body);
        }

        /// <summary>Runs <paramref name="body"/> for each index, until it stops the loop.</summary>
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, Action<long, ParallelLoopState> body) =>
            For(fromInclusive, toExclusive, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each index, until it stops the loop.</summary>
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Action<long, ParallelLoopState> body)
        {
            using (AutoCall call = AutoCall.Begin(body, parallelOptions, SizeOf(fromInclusive, toExclusive)))
                return Parallel.For((call?.Run(fromInclusive, toExclusive, WithState(body, LoopState.Idle)) ?? fromInclusive), toExclusive, parallelOptions, body);
        }

        /// <summary>Runs <paramref name="body"/> for each index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult For<TLocal>(long fromInclusive, long toExclusive,
            Func<TLocal> localInit, Func<long, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            For(fromInclusive, toExclusive, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult For<TLocal>(long fromInclusive, long toExclusive, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<long, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally)
        {
            string obstacle = Locals<TLocal>.FindObstacle(parallelOptions, localInit);
            using (AutoCall call = AutoCall.Begin(body, parallelOptions, SizeOf(fromInclusive, toExclusive), obstacle))
                return new LocalLoop<TLocal, Int64Fold<TLocal>>(fromInclusive, toExclusive, parallelOptions, localInit, new Int64Fold<TLocal> { body = body }, localFinally)
                    .Run(call, obstacle == null && Locals<TLocal>.AreRepeatable(body, parallelOptions), () => Parallel.For(fromInclusive, toExclusive, parallelOptions, localInit, body, localFinally));
        }

        // Negative if the range is too long to count, which leaves it to Parallel.
        private static long SizeOf(long from, long to) => to > from ? unchecked(to - from) : 0;

        private static Action<TIndex> WithState<TIndex>(Action<TIndex, ParallelLoopState> body, ParallelLoopState state) => index => body(index, state);
    }
}
