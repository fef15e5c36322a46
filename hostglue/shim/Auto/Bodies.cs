// The many forms of a body, each behind one of two interfaces. They are structs, so that a kernel
// calls no delegate but the user's, and `cilgpu check` knows all of it.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>The body of a ForEach. One without a local passes a bool along.</summary>
    internal interface IVisit<T, TLocal>
    {
        Delegate Body { get; }

        TLocal Run(T item, ParallelLoopState state, long index, TLocal local);
    }

    /// <summary>Consecutive iterations of a loop with local state. There is at least one, so no kernel can avoid a refused body.</summary>
    internal interface IFold<TLocal>
    {
        TLocal Run(long first, long end, ParallelLoopState state, TLocal local);

        TLocal RunOne(long index, ParallelLoopState state, TLocal local);
    }

    internal struct Visit<T> : IVisit<T, bool>
    {
        public Action<T> body;

        public Delegate Body => body;

        public bool Run(T item, ParallelLoopState state, long index, bool local)
        {
            body(item);
            return local;
        }
    }

    internal struct StateVisit<T> : IVisit<T, bool>
    {
        public Action<T, ParallelLoopState> body;

        public Delegate Body => body;

        public bool Run(T item, ParallelLoopState state, long index, bool local)
        {
            body(item, state);
            return local;
        }
    }

    internal struct IndexVisit<T> : IVisit<T, bool>
    {
        public Action<T, ParallelLoopState, long> body;

        public Delegate Body => body;

        public bool Run(T item, ParallelLoopState state, long index, bool local)
        {
            body(item, state, index);
            return local;
        }
    }

    internal struct LocalVisit<T, TLocal> : IVisit<T, TLocal>
    {
        public Func<T, ParallelLoopState, TLocal, TLocal> body;

        public Delegate Body => body;

        public TLocal Run(T item, ParallelLoopState state, long index, TLocal local) => body(item, state, local);
    }

    internal struct LocalIndexVisit<T, TLocal> : IVisit<T, TLocal>
    {
        public Func<T, ParallelLoopState, long, TLocal, TLocal> body;

        public Delegate Body => body;

        public TLocal Run(T item, ParallelLoopState state, long index, TLocal local) => body(item, state, index, local);
    }

    internal struct Int32Fold<TLocal> : IFold<TLocal>
    {
        public Func<int, ParallelLoopState, TLocal, TLocal> body;

        public TLocal Run(long first, long end, ParallelLoopState state, TLocal local)
        {
            int index = (int)first;
            do
                local = body(index, state, local);
            while (++index < (int)end);
            return local;
        }

        public TLocal RunOne(long index, ParallelLoopState state, TLocal local) => body((int)index, state, local);
    }

    internal struct Int64Fold<TLocal> : IFold<TLocal>
    {
        public Func<long, ParallelLoopState, TLocal, TLocal> body;

        public TLocal Run(long first, long end, ParallelLoopState state, TLocal local)
        {
            long index = first;
            do
                local = body(index, state, local);
            while (++index < end);
            return local;
        }

        public TLocal RunOne(long index, ParallelLoopState state, TLocal local) => body(index, state, local);
    }

    internal struct ArrayFold<T, TLocal, TVisit> : IFold<TLocal> where TVisit : struct, IVisit<T, TLocal>
    {
        public T[] source;
        public TVisit visit;

        public TLocal Run(long first, long end, ParallelLoopState state, TLocal local)
        {
            int index = (int)first;
            do
                local = visit.Run(source[index], state, index, local);
            while (++index < (int)end);
            return local;
        }

        public TLocal RunOne(long index, ParallelLoopState state, TLocal local) => visit.Run(source[(int)index], state, index, local);
    }

    internal struct ListFold<T, TLocal, TVisit> : IFold<TLocal> where TVisit : struct, IVisit<T, TLocal>
    {
        public IList<T> source;
        public TVisit visit;

        public TLocal Run(long first, long end, ParallelLoopState state, TLocal local)
        {
            int index = (int)first;
            do
                local = visit.Run(source[index], state, index, local);
            while (++index < (int)end);
            return local;
        }

        public TLocal RunOne(long index, ParallelLoopState state, TLocal local) => visit.Run(source[(int)index], state, index, local);
    }
}
