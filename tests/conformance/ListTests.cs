// Lists, and arrays, lists and segments behind interfaces.
using System;
using System.Collections.Generic;
using static Conformance.Inputs;

namespace Conformance
{
    static class ListTests
    {
        sealed class Readings : List<float>
        {
            public float Gain = 3;
        }

        struct Item { public short Id; public double Price; }

        public static object IndexerCountAndForeach(Loop loop)
        {
            var numbers = new List<int>(N * 2);
            numbers.AddRange(Ints(1));
            var items = new List<Item>(Noise(2, v => new Item { Id = (short)v, Price = v }));
            var readings = new Readings { 1.5f, -2, 4 };
            List<byte> empty = new List<byte>(), missing = null;
            loop(0, numbers.Count, i =>
            {
                Item item = items[i];
                foreach (float reading in readings)
                {
                    if (reading * numbers[i] > 2000) break;
                    item.Price += reading * readings.Gain;
                }
                foreach (byte never in empty) item.Id = never;
                numbers[i] += item.Id + numbers.Count + (missing == null ? 1 : missing.Count);
                items[i] = item;
            });
            return new object[] { numbers, items };
        }

        public static object GrowingBetweenCalls(Loop loop)
        {
            var numbers = new List<int>();
            for (int round = 0; round < 6; round++)
            {
                numbers.AddRange(Ints(3, round * 7));
                if (round == 4) numbers.RemoveRange(3, 30);
                loop(0, numbers.Count, i => numbers[i] += numbers.Count - i);
            }
            return numbers;
        }

        public static object OneOnlyReadKeepsItsEnumerators(Loop loop)
        {
            var numbers = new List<int> { 1, 2, 3 };
            var results = new int[3];
            foreach (int number in numbers) loop(0, 3, i => results[i] += numbers[i] * number);
            return results;
        }

        // One body meets another implementation on every call.
        public static object BehindInterfaces(Loop loop)
        {
            int[] array = Ints(4), backing = Ints(5, N + 9);
            var list = new List<int>(Ints(6));
            IList<int>[] all = { array, list, new ArraySegment<int>(backing, 4, N) };
            for (int round = 0; round < 4; round++)
            {
                IList<int> target = all[round % 3];
                var source = (IReadOnlyList<int>)all[(round + 1) % 3];
                loop(0, N, i => target[i] += source[source.Count - 1 - i] + target.Count);
            }
            return new object[] { array, list, backing };
        }

        sealed class Disguised : List<int>, IList<int>, IReadOnlyList<int>
        {
            public readonly int[] Other = Ints(7);

            public Disguised() : base(Ints(8)) { }

            public new int Count => -1;

            int ICollection<int>.Count => -20;

            int IReadOnlyCollection<int>.Count => -300;

            public new int this[int index] => ~base[index];

            int IReadOnlyList<int>.this[int index] => index * 3;

            int IList<int>.this[int index]
            {
                get { return Other[index]; }
                set { Other[index] = value; }
            }
        }

        public static object ASubclassMayHideAndReimplementMembers(Loop loop)
        {
            var own = new Disguised();
            List<int> list = own;
            IList<int> writable = own;
            IReadOnlyList<int> readOnly = own;
            loop(0, N, i =>
            {
                list[i] += own[i] / 2 + own.Count + writable.Count + readOnly.Count + list.Count;
                writable[i] += readOnly[i] + ((IList<int>)list)[i] + ((List<int>)writable)[i];
            });
            return new object[] { own.ToArray(), own.Other };
        }

        public static object OfArraysAndOfLists(Loop loop)
        {
            var rows = new List<int[]>(Fill(50, k => k % 9 == 0 ? null : Ints((uint)k, k % 5)));
            var lists = new List<List<int>>(Fill(50, k => new List<int>(Ints((uint)k, 1 + k % 3))));
            loop(0, rows.Count, i =>
            {
                for (int k = 0; rows[i] != null && k < rows[i].Length; k++) rows[i][k] += lists[i][k % lists[i].Count];
                lists[i][0] = i;
            });
            return new object[] { rows, lists };
        }
    }
}
