using System;

namespace ParallelGpu.Kernels
{
    /// <summary>
    /// All that <see cref="Grid"/>, <see cref="Group"/> and <see cref="Warp"/> are made of. The engine
    /// knows these methods by name; their bodies are what happens on the host.
    /// </summary>
    internal static class Item
    {
        public const int GroupsX = 0, GroupsY = 1, GroupsZ = 2, ItemsX = 3, ItemsY = 4, ItemsZ = 5;

        public const int X = 0, Y = 1, Z = 2, GroupX = 3, GroupY = 4, GroupZ = 5, Flat = 6, WarpSize = 7, NativeWarps = 8;

        public static bool IsOnDevice => false;

        /// <summary>Makes the loop that calls it first a grouped kernel.</summary>
        public static void Begin(int groupsX, int groupsY, int groupsZ, int itemsX, int itemsY, int itemsZ)
        {
            throw new NotSupportedException("On the host, a grouped kernel runs through HostGrid.");
        }

        public static int Extent(int which) => HostItem.Current.Grid.Extents[which];

        public static int Value(int which) => HostItem.Current.Values[which];

        public static void WaitForGroup() => HostItem.Current.Group.Barrier.Wait();

        public static void WaitForWarp() => HostItem.Current.Warp.Wait();

        public static Span<T> Shared<T>(int length) where T : struct => HostItem.Current.NextArray<T>(length);

        /// <summary>Not zeroed, and the same memory at every call: end its use with a barrier.</summary>
        public static Span<T> Scratch<T>(int length) where T : struct => HostItem.Current.Group.Scratch<T>(length);

        public static T Shuffle<T>(T value, int lane) where T : struct
        {
            object received = HostItem.Current.Exchange(value)[lane];
            return received is T ? (T)received : default(T);
        }

        public static int Ballot(bool vote)
        {
            object[] votes = HostItem.Current.Exchange(vote);
            int bits = 0;
            for (int lane = 0; lane < votes.Length; lane++)
                bits |= true.Equals(votes[lane]) ? 1 << lane : 0;
            return bits;
        }
    }
}
