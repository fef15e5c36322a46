using System;
using System.Collections.Generic;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>Where a record's references lie among all links.</summary>
    internal struct LinkRange
    {
        public int First, Count;
    }

    /// <summary>64 bits wide, so that failed reservations cannot wrap them.</summary>
    internal struct GraphCounters
    {
        public long Records, Links, Bad;
    }

    /// <summary>A graph as flat arrays. A link is a record's index plus one, or zero for null.</summary>
    internal sealed class FlatGraph<TRecord>
    {
        public TRecord[] Values;
        public LinkRange[] Ranges;
        public int[] Links, Roots;
    }

    internal static class GraphIds
    {
        private static int last;

        public static int Next() => Interlocked.Increment(ref last);
    }

    /// <summary>The device memory of one graph.</summary>
    internal sealed class GraphStorage<TRecord> : IDisposable where TRecord : struct
    {
        public readonly int Id = GraphIds.Next();
        public readonly DeviceMemory Values, Ranges, Links, Roots, Counters;
        private readonly List<DeviceMemory> all = new List<DeviceMemory>();

        public GraphStorage(Executor executor, FlatGraph<TRecord> graph, int capacity, int referenceCapacity)
        {
            Values = Upload(executor, graph.Values, capacity);
            Ranges = Upload(executor, graph.Ranges, capacity);
            Links = Upload(executor, graph.Links, referenceCapacity);
            Roots = Upload(executor, graph.Roots, graph.Roots.Length);
            Counters = Upload(executor, new[] { new GraphCounters { Records = graph.Values.Length, Links = graph.Links.Length } }, 1);
        }

        public FlatGraph<TRecord> Download()
        {
            lock (Counters.Lock)
            {
                GraphCounters counters = Counters.ReadFirst<GraphCounters>();
                if (counters.Records > Values.Length || counters.Links > Links.Length)
                    throw new InvalidOperationException("A loop ran out of room in the graph; upload it with a larger capacity or referenceCapacity.");
                if (counters.Bad != 0)
                    throw new InvalidOperationException("A loop used a null or foreign handle, or a root or reference number out of range, on this graph.");
                return new FlatGraph<TRecord>
                {
                    Values = Values.ReadFirst<TRecord>((int)counters.Records),
                    Ranges = Ranges.ReadFirst<LinkRange>((int)counters.Records),
                    Links = Links.ReadFirst<int>((int)counters.Links),
                    Roots = Roots.ReadFirst<int>(Roots.Length),
                };
            }
        }

        public void Dispose() => all.ForEach(memory => memory.Dispose());

        private DeviceMemory Upload<T>(Executor executor, T[] contents, int capacity) where T : struct
        {
            DeviceMemory memory = DeviceMemory.Allocate<T>(executor, capacity);
            all.Add(memory);
            memory.Write(0, new ReadOnlySpan<T>(contents));
            return memory;
        }
    }
}
