// Object graphs on the device.
using System;
using System.Collections.Generic;
using System.Linq;
using ParallelGpu;

namespace Conformance
{
    static class GraphTests
    {
        static Gpu Gpu => Device.Gpu;

        sealed class Node
        {
            public int Value;
            public Node[] Next;

            public Node(int value, params Node[] next)
            {
                Value = value;
                Next = next;
            }

            public override bool Equals(object other) => true;

            public override int GetHashCode() => 0;
        }

        sealed class NodeAdapter : IGpuObjectGraphAdapter<Node, int>
        {
            public string Log = "";
            public Func<int, Node> Create = value => new Node(value);
            public Action OnWrite;

            public int ReadValue(Node source) => source.Value;

            public IReadOnlyList<Node> ReadReferences(Node source) => source.Next;

            public Node CreateObject(int value)
            {
                Log += "c";
                return Create(value);
            }

            public void WriteValue(Node target, int value)
            {
                Log += "v";
                OnWrite?.Invoke();
                target.Value = value;
            }

            public void WriteReferences(Node target, IReadOnlyList<Node> references)
            {
                Log += "r";
                target.Next = references.ToArray();
            }
        }

        /// <summary>1 refers to 2, null and 3; 2 to 3; 3 back to 1.</summary>
        static Node Cycle()
        {
            Node third = new Node(3), first = new Node(1, new Node(2, third), null, third);
            third.Next = new[] { first };
            return first;
        }

        static int[] Indices(IEnumerable<GpuObjectHandle> handles) => handles.Select(handle => handle.Index).ToArray();

        public static void UploadsBreadthFirstByIdentity()
        {
            Node root = Cycle();
            GpuObjectGraphSnapshot<int> snapshot;
            using (var graph = Gpu.UploadObjectGraph(new[] { root, null, root }, new NodeAdapter()))
            {
                Check.Equal(new[] { 3, 5, 3 }, new[] { graph.Capacity, graph.ReferenceCapacity, graph.RootCount });
                snapshot = graph.Download();
                Check.True(graph.GetHandle(root) == snapshot.Roots[2] && graph.GetHandle(null) == default(GpuObjectHandle), "handles are equal");
                Check.Throws<ArgumentException>(() => graph.GetHandle(new Node(1)), "value");
            }
            Check.Equal(new[] { 1, 2, 3 }, snapshot.Values.ToArray());
            Check.Equal(new[] { 0, -1, 0 }, Indices(snapshot.Roots));
            Check.Equal(new[] { new[] { 1, -1, 2 }, new[] { 2 }, new[] { 0 } }, snapshot.References.Select(Indices).ToArray());
            Check.Equal(2, snapshot.Read(snapshot.GetReferences(snapshot.Roots[0])[0]));
            Check.Equal(0, snapshot.Roots[1].GetHashCode());
            Check.Throws<ArgumentException>(() => snapshot.Read(snapshot.Roots[1]), "handle");
        }

        public static void UploadsALongChainWithoutRecursion()
        {
            var head = new Node(1);
            for (int k = 0; k < 200000; k++) head = new Node(1, head);
            var total = new int[1];
            using (var graph = Gpu.UploadObjectGraph(new[] { head }, new NodeAdapter()))
            {
                GpuObjectGraphView<int> view = graph.View;
                Gpu.For(0, 1, i =>
                {
                    for (GpuObjectHandle node = view.GetRoot(i); view.GetReferenceCount(node) > 0; node = view.GetReference(node, 0))
                        total[0] += view.Read(node);
                });
            }
            Check.Equal(200000, total[0]);
        }

        public static void RejectsBadUploads()
        {
            Node[] roots = { Cycle() };
            var adapter = new NodeAdapter();
            Check.Throws<ArgumentNullException>(() => Gpu.UploadObjectGraph<Node, int>(null, adapter), "roots");
            Check.Throws<ArgumentNullException>(() => Gpu.UploadObjectGraph<Node, int>(roots, null), "adapter");
            foreach (int bad in new[] { -2, 2 })
            {
                Check.Throws<ArgumentOutOfRangeException>(() => Gpu.UploadObjectGraph(roots, adapter, capacity: bad), "capacity");
                Check.Throws<ArgumentOutOfRangeException>(() => Gpu.UploadObjectGraph(roots, adapter, referenceCapacity: bad), "referenceCapacity");
            }
            Check.Throws<InvalidOperationException>(() => Gpu.UploadObjectGraph(new[] { new Node(1) { Next = null } }, adapter));
        }

        /// <summary>Puts a new record, of ten times its value, before each root.</summary>
        static void Prepend(GpuObjectGraphView<int> view) => Gpu.For(0, view.RootCount, i =>
        {
            GpuObjectHandle old = view.GetRoot(i), created;
            if (!view.TryCreate(10 * view.Read(old), 2, out created)) return;
            view.Write(old, -view.Read(old));
            view.SetReference(created, 0, old);
            view.SetRoot(i, created);
        });

        public static void LoopsEditAndCreateRecords()
        {
            Node[] leaves = { new Node(1), new Node(2) };
            var adapter = new NodeAdapter();
            using (var graph = Gpu.UploadObjectGraph(leaves, adapter, 4, 4))
            {
                GpuObjectGraphSnapshot<int> before = graph.Download();
                Prepend(graph.View);
                Check.Throws<ArgumentException>(() => before.Read(graph.Download().Roots[0]), "handle");
                Check.Equal("", adapter.Log);
                Node[] roots = graph.CopyToHost();
                Check.Equal("ccvvvvrrrr", adapter.Log);
                Check.Equal(new[] { 10, 20, -1, -2 }, roots.Concat(leaves).Select(node => node.Value).ToArray());
                Check.True(ReferenceEquals(roots[1].Next[0], leaves[1]) && roots[1].Next[1] == null, "the links were written");
                Check.True(ReferenceEquals(roots[0], graph.CopyToHost()[0]), "created objects keep their identity");
            }
        }

        public static void CopyToHostSurvivesItsCallbacks()
        {
            var leaf = new Node(1);
            var adapter = new NodeAdapter();
            using (var graph = Gpu.UploadObjectGraph(new[] { leaf }, adapter, 2, 2))
            {
                Prepend(graph.View);
                adapter.Create = value => null;
                Check.Throws<InvalidOperationException>(() => graph.CopyToHost());
                adapter.Create = value => leaf;
                Check.Throws<InvalidOperationException>(() => graph.CopyToHost());
                Node created = null;
                adapter.Create = value => created = new Node(value);
                adapter.OnWrite = () => graph.CopyToHost();
                Check.Throws<InvalidOperationException>(() => graph.CopyToHost());
                Node first = created;
                adapter.OnWrite = () => graph.Download();
                Check.True(ReferenceEquals(first, graph.CopyToHost()[0]), "the retry reuses the object");
            }
        }

        static int Misuse(GpuObjectGraphView<int> view, GpuObjectHandle foreign, int kind)
        {
            GpuObjectHandle root = view.GetRoot(0);
            switch (kind)
            {
                case 0: return view.Read(default(GpuObjectHandle));
                case 1: return view.Read(foreign);
                case 2: return view.GetRoot(1).Index + 1;
                case 3: return view.GetReference(root, 3).Index + 1;
                case 4: return view.GetReferenceCount(foreign);
                case 5: return view.Create(1, -1).Index + 1;
                case 6: return view.Create(1, 2).Index + 1;
                case 7: return view.Create(1, 0).Index - 3 + view.Create(1, 0).Index + 1;
                case 8: view.Write(foreign, 9); break;
                case 9: view.SetRoot(-1, root); break;
                case 10: view.SetRoot(0, foreign); break;
                default: view.SetReference(root, 0, foreign); break;
            }
            return view.Read(view.GetRoot(0)) + view.GetReference(root, 0).Index - 2;
        }

        public static void MisuseGivesDefaultsAndMarksTheGraph()
        {
            var adapter = new NodeAdapter();
            using (var other = Gpu.UploadObjectGraph(new[] { Cycle() }, adapter))
                for (int kind = 0; kind < 12; kind++)
                    using (var graph = Gpu.UploadObjectGraph(new[] { Cycle() }, adapter, 4, 6))
                    {
                        GpuObjectGraphView<int> view = graph.View;
                        GpuObjectHandle foreign = other.Download().Roots[0];
                        int[] result = { -1 };
                        Gpu.For(kind, kind + 1, i => result[0] = Misuse(view, foreign, i));
                        Check.True(result[0] == 0, $"misuse {kind} gave {result[0]}");
                        Check.Throws<InvalidOperationException>(() => graph.Download());
                        Check.Throws<InvalidOperationException>(() => graph.CopyToHost());
                    }
            Check.Equal("", adapter.Log);
        }

        public static void Lifetime()
        {
            var graph = Gpu.UploadObjectGraph(new[] { Cycle() }, new NodeAdapter());
            GpuObjectGraphView<int> view = graph.View;
            graph.Dispose();
            Check.Equal(9, graph.Capacity + graph.ReferenceCapacity + graph.RootCount);
            Check.Throws<ObjectDisposedException>(() => Prepend(view));
            Check.Throws<ObjectDisposedException>(() => view = graph.View);
            Check.Throws<ObjectDisposedException>(() => graph.GetHandle(null));
            Check.Throws<ObjectDisposedException>(() => graph.Download());
            Check.Throws<ObjectDisposedException>(() => graph.CopyToHost());
        }
    }
}
