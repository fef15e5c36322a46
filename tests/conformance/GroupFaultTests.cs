// Faults, limits and refusals of grouped kernels.
using System;
using System.Linq;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Launcher;

namespace Conformance
{
    static class GroupFaultTests
    {
        public static void AFaultEndsItsGroupAndRollsBack() => Both((launcher, size) =>
        {
            int[] indices = new int[3 * size], ones = { 1 }, output = new int[3 * size];
            Action body = () =>
            {
                Span<int> ready = Group.Shared<int>(1);
                int i = Grid.GlobalIndexX;
                output[i] = 1;
                Group.Barrier();
                int one = ones[indices[i]];
                // The others would wait forever for the item that faults.
                for (bool waiting = true; waiting;)
                {
                    if (Group.IndexX == 5) ready[0] = one;
                    Group.Barrier();
                    waiting = ready[0] == 0;
                    Group.Barrier();
                }
                output[i] = 2;
            };
            indices[size + 5] = 77;
            Exception error = Check.Throws<IndexOutOfRangeException>(() => launcher.Launch(3, size, body));
            if (launcher == OnDevice)
            {
                Check.Mentions(error, "ones", "index 77", "iteration " + (size + 5));
                Check.Equal(new int[output.Length], output);
            }
            indices[size + 5] = 0;
            launcher.Launch(3, size, body);
            Check.True(output.All(value => value == 2), "the launch after the fault is wrong");
        }, 40);

        // Items fault at once, while those of other warps are still asking whether any has.
        public static void FaultsBetweenBarriers() => Both((launcher, size) =>
        {
            var values = new int[size / 2 - 1];
            Check.Throws<IndexOutOfRangeException>(() => launcher.Launch(1, size, () =>
            {
                Group.Barrier();
                values[Group.Index] = 1;
                Group.Barrier();
            }));
        }, 96);

        public static void AFaultEndsItsWarp() => Both((launcher, size) =>
        {
            var divisors = new int[size];
            Check.Throws<DivideByZeroException>(() => launcher.Launch(1, size, () =>
            {
                int token = Warp.Lane == 0 ? 77 / divisors[Group.IndexX] : 0;
                while (Warp.Broadcast(token, 0) != 77) divisors[Group.IndexX]++;
            }));
        }, 64);

        public static void SharedArraysAreChecked()
        {
            var output = new int[16];
            Exception error = Check.Throws<IndexOutOfRangeException>(() => Device.Gpu.Launch(1, 16, () =>
            {
                Span<int> first = Group.Shared<int>(16), second = Group.Shared<int>(16);
                first[Group.IndexX + 1] = 1;
                Group.Barrier();
                output[Group.IndexX] = second[Group.IndexX];
            }));
            Check.Mentions(error, "index 16", "length 16");
            int negative = -1;
            Check.Throws<ArgumentOutOfRangeException>(() => Device.Gpu.Launch(1, 1, () => output[0] = Group.Shared<int>(negative).Length));
            Check.Throws<ArgumentOutOfRangeException>(() => Device.Gpu.Launch(1, 4, () => output[0] = Group.Broadcast(1, 4)), "index");
        }

        public static void AnOversizedGroupNamesTheLimit()
        {
            Exception error = Check.Throws<ArgumentOutOfRangeException>(() => Device.Gpu.Launch((1, 1), (64, 64), () => { }), "groupSize");
            Check.Mentions(error, "4096 items", "limit of ", Device.Gpu.DeviceName);
            error = Check.Throws<ArgumentOutOfRangeException>(() => Device.Gpu.Launch(1 << 24, 128, () => { }), "groups");
            Check.Mentions(error, 1L << 31, "limit of " + int.MaxValue);
        }

        public static void OversizedSharedMemoryNamesTheLimit()
        {
            var output = new byte[1];
            Action<int> launch = length => Device.Gpu.Launch(1, 2, () =>
            {
                Span<byte> bytes = Group.Shared<byte>(length);
                if (Group.IndexX == 1) bytes[length - 1] = 9;
                Group.Barrier();
                if (Group.IndexX == 0) output[0] = bytes[length - 1];
            });
            Exception error = Check.Throws<ArgumentOutOfRangeException>(() => launch(1 << 30), "length");
            Check.Mentions(error, (1 << 30) + " bytes", Device.Gpu.DeviceName);
            int limit = int.Parse(error.Message.Split(new[] { "limit of " }, StringSplitOptions.None)[1].Split(' ')[0]);
            Check.Throws<ArgumentOutOfRangeException>(() => launch(limit + 1), "length");
            launch(limit);
            Check.Equal((byte)9, output[0]);
        }

        // Where warps pass values through shared memory, that counts towards the limit.
        public static void TheLargestSharedArrayBesideAShuffle()
        {
            var output = new int[2];
            Action<int> launch = length => Device.Gpu.Launch(1, 2, () =>
            {
                Span<byte> bytes = Group.Shared<byte>(length);
                bytes[Group.Index * (length - 1)] = 9;
                int other = Warp.ShuffleXor(Group.Index + 100, 1);
                Group.Barrier();
                output[Group.Index] = other + bytes[0] + bytes[length - 1];
            });
            int limit = Device.Gpu.Device.MaxSharedBytes;
            Exception error = Check.Throws<ArgumentOutOfRangeException>(() => launch(limit + 16), "length");
            int forWarps = int.Parse(error.Message.Split(' ')[2]) - (limit + 16);
            if (forWarps != 0) Check.Mentions(error, forWarps + " of them for warp operations");
            launch(limit - forWarps);
            Check.Equal(new[] { 119, 118 }, output);
        }

        public static void Arguments()
        {
            Check.Throws<ArgumentNullException>(() => Device.Gpu.Launch(1, 1, null), "body");
            Check.Throws<ArgumentOutOfRangeException>(() => Device.Gpu.Launch((1, -1), (1, 1), () => { }), "groups");
            Check.Throws<ArgumentOutOfRangeException>(() => Device.Gpu.Launch(1, 0, () => { }), "groupSize");
            var output = new int[1];
            Device.Gpu.Launch(0, 1, () => output[0] = 1);
            Check.Equal(0, output[0]);
        }

        public static void Refusals()
        {
            var data = new int[4];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 4, i => data[i] = Group.IndexX)), "no groups", "Gpu.Launch");
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.Gpu.Launch(1, 4, () => Group.Shared<int>(data[0]).Fill(1))), "length");
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.Gpu.Launch(1, 4, () => Group.Shared<int>(Group.IndexX).Fill(1))), "length");
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.Gpu.Launch(1, 4, () => Warp.Shuffle((1, data), 0))), "reference");
            Check.Mentions(Check.Throws<InvalidOperationException>(Group.Barrier), "Gpu.Launch");
        }
    }
}
