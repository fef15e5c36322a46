// Dictionaries that a loop reads, on both hosts.
using System;
using System.Collections.Generic;
using System.Linq;
using static Conformance.Inputs;

namespace Conformance
{
    static class DictionaryTests
    {
        sealed class Particle
        {
            public int Cell, Mass;
            public long Density;
        }

        public static object ListsAndArraysAsValues(Loop loop)
        {
            Dictionary<int, List<int>> lists = Enumerable.Range(0, 50).ToDictionary(k => k * 3, k => Ints((uint)k, k % 5).ToList());
            Dictionary<long, int[]> arrays = Enumerable.Range(0, 7).ToDictionary(k => (long)k << 33, k => Ints((uint)k, 3));
            lists.Remove(9);
            lists[12] = null;
            var results = new int[N];
            loop(0, N, i =>
            {
                List<int> list;
                if (lists.TryGetValue(i, out list) && list != null)
                    foreach (int value in list) results[i] += value;
                results[i] += arrays[(long)(i % 7) << 33][i % 3] + (lists.ContainsKey(i + 1) ? 1 : 0);
            });
            return results;
        }

        public static object NeighboursFromAGrid(Loop loop)
        {
            List<Particle> particles = Fill(N, k => new Particle { Cell = k * k % 40, Mass = k }).ToList();
            Dictionary<int, List<Particle>> grid = particles.GroupBy(particle => particle.Cell).ToDictionary(cell => cell.Key, cell => cell.ToList());
            loop(0, N, i =>
            {
                List<Particle> near;
                if (grid.TryGetValue(particles[i].Cell + 1, out near))
                    foreach (Particle other in near) particles[i].Density += other.Mass;
            });
            return particles;
        }

        enum Tiny : sbyte { }
        enum Octet : byte { }
        enum Half : short { }
        enum Word : ushort { }
        enum Unsigned : uint { }
        enum Wide : long { }

        static int[] LookUp<T>(Loop loop)
        {
            T[] keys = Fill(N, k => (T)Enum.ToObject(typeof(T), (k - 200) * 0x100000103L));
            Dictionary<T, int> numbers = keys.Take(300).Distinct().Where((key, k) => k % 3 > 0).Select((key, k) => new { key, k }).ToDictionary(pair => pair.key, pair => pair.k);
            var results = new int[2 * N];
            loop(0, N, i =>
            {
                int number;
                results[2 * i] = numbers.TryGetValue(keys[i], out number) ? number : -1;
                results[2 * i + 1] = keys[i].GetHashCode();
            });
            return results;
        }

        public static object EnumsAsKeys(Loop loop) =>
            new[] { LookUp<DayOfWeek>(loop), LookUp<Tiny>(loop), LookUp<Octet>(loop), LookUp<Half>(loop), LookUp<Word>(loop), LookUp<Unsigned>(loop), LookUp<Wide>(loop) };

        public static object StringsAsKeys(Loop loop)
        {
            string[] words = Fill(N, k => (k * k % 1200).ToString());
            Dictionary<string, string> names = Enumerable.Range(0, 500).ToDictionary(k => k.ToString(), k => new string('n', k % 11));
            var results = new int[N];
            loop(0, N, i =>
            {
                string name;
                results[i] = (names.TryGetValue(words[i], out name) ? name.Length : -1) + names["7"].Length;
            });
            return results;
        }

        public static void AMissingKeyThrows() => Check.True(Oracle.Compare(Device.For, () =>
        {
            Dictionary<int, List<int>> lists = Enumerable.Range(0, 300).ToDictionary(k => k, k => new List<int> { k });
            var results = new int[N];
            return new Trial(0, N, i => results[i] = lists[i][0], results);
        }), "nothing faulted");
    }
}
