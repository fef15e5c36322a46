// The back end that runs the delegate itself.
using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;
using ParallelGpu.Kernels;

namespace Conformance
{
    static class ManagedTests
    {
        static Gpu Open() => new Gpu(new GpuOptions { Backend = GpuBackend.Managed });

        public static void RunsTheDelegateItself()
        {
            using (Gpu gpu = Open())
            {
                Check.Equal(new object[] { GpuBackend.Managed, false }, new object[] { gpu.Backend, gpu.IsGpu });
                var data = new int[3];
                Exception fault = Check.Throws<IndexOutOfRangeException>(() => gpu.For(0L, 9L, i => data[i] = 7));
                Check.Equal(Check.Thrown(() => data[3] = 7).Message, fault.Message);
                Check.Equal(new[] { 7, 7, 7 }, data);
            }
        }

        public static void RefusesWhatADeviceWould()
        {
            var data = new int[3];
            Action<int> body = i => data[i] = i.ToString().Length;
            using (Gpu gpu = Open())
            using (GpuBuffer<int> foreign = Device.Gpu.Allocate<int>(3))
            {
                Check.Equal(Check.Throws<NotSupportedException>(() => Device.For(0, 3, body)).Message,
                    Check.Throws<NotSupportedException>(() => gpu.For(0, 3, body)).Message);
                Check.Throws<NotSupportedException>(() => gpu.Launch(1, 1, () => body(0)));
                Check.Throws<ArgumentException>(() => gpu.For<float>(0, 3, i => data[i] = 1), "body");
                Check.Throws<ArgumentOutOfRangeException>(() => gpu.Launch(1, gpu.Device.MaxGroupSize + 1, () => data[0] = 1));
                GpuView<int> view = foreign.View;
                Check.Throws<ArgumentException>(() => gpu.For(0, 3, i => data[i] = view[i] + 1), "body");
            }
            Check.Equal(new int[3], data);
        }

        public static void ViewsAtomicsAndGroups()
        {
            using (Gpu gpu = Open())
            using (GpuBuffer<long> sums = gpu.Allocate<long>(2))
            {
                GpuView<long> view = sums.View;
                gpu.For(0, 10, i => GpuAtomic.Add(ref view[i % 2], i));
                gpu.Launch(2, 5, () =>
                {
                    int total = Group.Reduce(Grid.GlobalIndexX, new Int32Sum());
                    if (Group.Index == 0) view[Grid.IndexX] += 100 * total;
                });
                Check.Equal(new long[] { 1020, 3525 }, sums.ToArray());
                Check.Throws<IndexOutOfRangeException>(() => gpu.For(0, 3, i => view[i] = 0));
                Check.Throws<NotSupportedException>(() => view[0].ToString());
            }
        }

        public static void NoOtherThreadReachesAViewDuringALoop()
        {
            using (Gpu gpu = Open())
            using (GpuBuffer<int> buffer = gpu.Allocate<int>(1))
            {
                GpuView<int> view = buffer.View;
                int[] stage = new int[1];
                Task loop = Task.Run(() => gpu.For(0, 1, i =>
                {
                    view[0] = Interlocked.Increment(ref stage[0]);
                    while (Interlocked.CompareExchange(ref stage[0], 0, 2) != 2) { }
                }));
                SpinWait.SpinUntil(() => Volatile.Read(ref stage[0]) == 1 || loop.IsCompleted);
                Exception thrown = Check.Thrown(() => view.AsSpan());
                Volatile.Write(ref stage[0], 2);
                loop.Wait();
                Check.True(thrown is NotSupportedException, "the span was given");
            }
        }

        public static void SharedArrayThatOnlySomeItemsAskFor() => Launcher.Both((launcher, size) =>
        {
            var seen = new int[size];
            launcher.Launch(1, size, () =>
            {
                if (Group.Index == 0) seen[0] = Group.Shared<long>(3).Length;
                Span<int> common = Group.Shared<int>(1);
                if (Group.Index == 0) common[0] = 7;
                Group.Barrier();
                seen[Group.Index] = common[0];
            });
            Check.Equal(Inputs.Fill(size, k => 7), seen);
        }, 4);

        static Type Internal(string name, params Type[] arguments)
        {
            Type type = typeof(Gpu).Assembly.GetType("ParallelGpu." + name, throwOnError: true);
            return arguments.Length == 0 ? type : type.MakeGenericType(arguments);
        }

        // Only CUDA sorts by groups with warps of 32, so no public call takes that path without a card.
        public static void SortByGroupsWithWarpsOf32()
        {
            if (Device.Gpu.IsGpu) throw new SkipException("it uses no device, so it runs with the CPU's tests");
            const int Length = 2500;
            int[] keys = Inputs.Fill(Length, k => (int)Inputs.Hash(k % 300, 1)), values = Inputs.Fill(Length, k => k);
            int[] order = values.OrderBy(k => keys[k]).ToArray();
            Type store = Internal("ArrayStore`1", typeof(int)), sorter = Internal("Sorter`3", typeof(int), typeof(int), Internal("GroupTeam"));
            object bitsOf = Internal("Radix").GetMethod("BitsOf").MakeGenericMethod(typeof(int)).Invoke(null, null);
            object[] stores = new[] { keys, values, new int[Length] }.Select(array => Activator.CreateInstance(store, array)).ToArray();
            using (Gpu gpu = Open())
                sorter.GetMethod("Sort").MakeGenericMethod(store, store, store).Invoke(Activator.CreateInstance(sorter, gpu, Length, bitsOf), stores);
            Check.Equal(order, values);
        }

        public static void Algorithms()
        {
            using (Gpu gpu = Open())
            {
                int[] data = Inputs.Ints(2, 9000), sorted = data.OrderBy(value => value).ToArray();
                Check.Equal(data.Sum(), gpu.Reduce(data, new Int32Sum()));
                Check.Equal(data.Where(value => value > 0).ToArray(), gpu.Filter(data, value => value > 0));
                gpu.Sort(data);
                Check.Equal(sorted, data);
            }
        }
    }
}
