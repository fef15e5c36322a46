using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text;
#if NET
using System.Buffers;
using System.Collections.Frozen;
using System.Collections.Immutable;
#endif

namespace Conformance
{
    /// <summary>An element that is no primitive.</summary>
    public struct Pair : IEquatable<Pair>, IComparable<Pair>
    {
        public short Major, Minor;
        public bool Equals(Pair other) => Major == other.Major && Minor == other.Minor;
        public int CompareTo(Pair other) => Major != other.Major ? Major - other.Major : Minor - other.Minor;
        public override bool Equals(object other) => other is Pair && Equals((Pair)other);
        public override int GetHashCode() => Major * 3 + Minor;
    }

    /// <summary>A user's comparer, and the targets of delegates.</summary>
    public struct Callbacks<T> : IComparer<T>, IEqualityComparer<T>
    {
        public int Compare(T left, T right) => Order(left, right);
        public bool Equals(T left, T right) => Order(left, right) == 0;
        public int GetHashCode(T value) => Hash(value);

        static int Hash(T value) => value == null ? 0 : value.GetHashCode() % 1009;
        public static int Order(T left, T right) => Hash(left) - Hash(right);
        public static bool IsEven(T value) => Hash(value) % 2 == 0;
        public static T Same(T value) => value;
        public static void Ignore(T value) { }
    }

    /// <summary>
    /// Fresh arguments for one call: ordinary ones first, then edges and invalid ones.
    /// Those of one instance share their arrays, so that arguments also overlap.
    /// </summary>
    sealed class Samples
    {
        /// <summary>This many samples of each type are safe even for a method that checks nothing.</summary>
        public const int OrdinaryCount = 3;

        static readonly long[] Integers = { 1, 0, 2, 3, 4, 7, 8, 9, 16, 97, 255, -1, 70000, int.MaxValue, int.MinValue, long.MaxValue, long.MinValue };
        static readonly double[] Reals = { 1, 0, 2.5, -0.0, 3.5, -1.5, 255.5, 3e9, 1e19, 1e-40, double.NaN, double.NegativeInfinity };
        static readonly string[] Texts =
        {
            "hello, World", "l", "hello, world", "", "he", "hel", "12", " -7 ", "1.5", "True", "0aFF", "QUJD", "a\0b\r\n", "\u00e9\u00c9\ud834\udd1e\ud800",
            "The quick brown fox jumps over the lazy dog, and then over hello, World",
        };
        static readonly Dictionary<Type, Array> values = new Dictionary<Type, Array>();

        readonly Dictionary<Type, object[]> byType = new Dictionary<Type, object[]>(), byElement = new Dictionary<Type, object[]>();

        /// <summary>Whether a value of the type holds only numbers.</summary>
        public static bool IsPlain(Type type) =>
            type.IsPrimitive || type.IsEnum || type.IsValueType && !IsStackOnly(type) &&
            type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic).All(field => IsPlain(field.FieldType));

        public static bool IsStackOnly(Type type) =>
            type == typeof(TypedReference) || type == typeof(ArgIterator) || type == typeof(RuntimeArgumentHandle) ||
            type.GetCustomAttributesData().Any(attribute => attribute.AttributeType.Name == "IsByRefLikeAttribute");

        /// <summary>Empty if there are none.</summary>
        public object[] Of(Type type)
        {
            object[] samples;
            if (!byType.TryGetValue(type, out samples)) byType[type] = samples = Build(type).ToArray();
            return samples;
        }

        /// <summary>The values of a type in turn, from the one at <paramref name="first"/>.</summary>
        public static Array Cycle(Type element, int length, int first = 0)
        {
            Array known = ValuesOf(element), array = Array.CreateInstance(element, length);
            for (int k = 0; k < length; k++) Array.Copy(known, (first + k) % known.Length, array, k, 1);
            return array;
        }

        public static Array ValuesOf(Type type)
        {
            Array array;
            if (values.TryGetValue(type, out array)) return array;
            object[] items = ListValues(type).ToArray();
            values[type] = array = Array.CreateInstance(type, items.Length);
            for (int k = 0; k < items.Length; k++) array.SetValue(items[k], k);
            return array;
        }

        static IEnumerable<object> Each<T>(params T[] items) => items.Cast<object>();

        static IEnumerable<object> ListValues(Type type)
        {
            if (type.IsEnum) return Enum.GetValues(type).Cast<object>().Take(8).Concat(Each(Enum.ToObject(type, 99)));
            if (type == typeof(string)) return Each(Texts).Concat(new object[] { null });
            if (type == typeof(bool)) return Each(true, false);
            if (type == typeof(char)) return Each("lo,hW 1\0\n\u00e9\u0130\u2003\ud834\udd1e\uffff".ToCharArray());
            if (type == typeof(double)) return Each(Reals);
            if (type == typeof(float)) return Reals.Select(real => (object)(float)real);
            if (type == typeof(decimal)) return Each(1m, 0m, 2.5m, -3.5m, 255.50m, 3e9m, 1e-28m, 1m / 3, decimal.MaxValue, decimal.MinValue);
            if (type == typeof(Pair)) return Integers.Select(number => (object)new Pair { Major = (short)(number / 2), Minor = (short)(number % 2) });
            if (type == typeof(DateTime)) return Each(new DateTime(2024, 2, 29, 13, 5, 9), new DateTime(1999, 12, 31), DateTime.MinValue, DateTime.MaxValue);
            if (type == typeof(TimeSpan)) return Integers.Select(ticks => (object)new TimeSpan(ticks * 1000003));
            if (type == typeof(Guid)) return Each(new Guid(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), new Guid(-1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12), Guid.Empty);
            if (type == typeof(IntPtr)) return Integers.Select(number => (object)(IntPtr)number);
            if (type == typeof(UIntPtr)) return Integers.Select(number => (object)(UIntPtr)(ulong)number);
#if NET
            if (type == typeof(Half)) return Reals.Select(real => (object)(Half)real);
            if (type == typeof(Int128)) return Integers.Select(number => (object)((Int128)number * number * number));
            if (type == typeof(UInt128)) return Integers.Select(number => (object)(UInt128)((Int128)number * number * number));
            if (type == typeof(Rune)) return Each(new Rune('l'), new Rune(0xE9), new Rune(0x1D11E));
            if (type == typeof(Index)) return Each<Index>(1, ^1, 0, ^0, 99);
            if (type == typeof(Range)) return Each(1..3, .., ^2.., 3..1, ..99);
#endif
            if (type.IsPrimitive) return Integers.Select(number => Truncate(number, type)).Distinct();
            return new[] { type.IsValueType ? Activator.CreateInstance(type) : null };
        }

        static object Truncate(long number, Type type)
        {
            Array result = Array.CreateInstance(type, 1);
            Buffer.BlockCopy(new[] { number }, 0, result, 0, Buffer.ByteLength(result));
            return result.GetValue(0);
        }

        IEnumerable<object> Build(Type type)
        {
            if (type == typeof(string) || IsPlain(type)) return ValuesOf(type).Cast<object>();
            Type element = type.IsArray ? type.GetElementType() : type.GetGenericArguments().FirstOrDefault();
            if (element != null && (element.IsPointer || IsStackOnly(element))) return new object[0];
            IEnumerable<object> found = typeof(Delegate).IsAssignableFrom(type) ? Delegates(type, element ?? typeof(int))
                : (element == null ? Untyped() : Holding(element, type)).Where(type.IsInstanceOfType);
            if (type.IsInterface) found = found.GroupBy(sample => sample.GetType()).Select(group => group.First());
            return type.IsValueType ? found : found.Concat(new object[] { null });
        }

        static IEnumerable<object> Delegates(Type type, Type element) =>
            typeof(Callbacks<>).MakeGenericType(element).GetMethods(BindingFlags.Public | BindingFlags.Static)
                .Select(method => type.IsAbstract ? null : Delegate.CreateDelegate(type, method, false)).Where(target => target != null);

        static IEnumerable<object> Untyped()
        {
            Array shifted = Array.CreateInstance(typeof(int), new[] { 3, 3 }, new[] { 1, -1 });
            Buffer.BlockCopy(Cycle(typeof(int), 9), 0, shifted, 0, 9 * sizeof(int));
            return new object[]
            {
                Cycle(typeof(int), 8), Cycle(typeof(int), 12, 5), Cycle(typeof(byte), 19), Cycle(typeof(double), 3), new[,] { { 1, 2, 3 }, { 4, 5, 6 } }, shifted,
                Cycle(typeof(uint), 8), Cycle(typeof(DayOfWeek), 8), Cycle(typeof(Pair), 8), Cycle(typeof(string), 8), new int[0],
                2, 2.5, "l", DayOfWeek.Monday, new List<int> { 1, 2, 3 }, new ArrayList { 1, 2 }, CultureInfo.InvariantCulture, StringComparer.Ordinal,
                new BitArray(new[] { 0x1234567, -2 }), new BitArray(new[] { 77, 1 << 31 }), new BitArray(5, true), new BitArray(0), new StringBuilder("hello"),
            };
        }

        IEnumerable<object> Holding(Type element, Type wanted)
        {
            bool isStorage = wanted.IsArray || wanted.Name.Contains("Segment") || wanted.Name.Contains("Memory");
            if (!isStorage) return Generate(nameof(Collections), element);
            object[] samples;
            if (!byElement.TryGetValue(element, out samples)) byElement[element] = samples = Generate(nameof(Storages), element).ToArray();
            return samples;
        }

        static IEnumerable<object> Generate(string method, Type element) =>
            (IEnumerable<object>)typeof(Samples).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Static).MakeGenericMethod(element).Invoke(null, null);

        static IEnumerable<object> Storages<T>()
        {
            T[] first = (T[])Cycle(typeof(T), 8), second = (T[])Cycle(typeof(T), 12, 2), empty = { };
            var arrays = new List<T[]> { first, second, (T[])Cycle(typeof(T), 75, 1), (T[])Cycle(typeof(T), 2, 1), empty };
            if (typeof(T) == typeof(char)) arrays.AddRange(Texts.Select(text => (T[])(object)text.ToCharArray()));
            if (typeof(T) == typeof(byte)) arrays.AddRange(Texts.Skip(6).Select(text => (T[])(object)Encoding.UTF8.GetBytes(text)));
            foreach (T[] array in arrays) yield return array;

            var segments = arrays.Select(array => new ArraySegment<T>(array)).ToList();
            segments.AddRange(new[] { new ArraySegment<T>(first, 1, 5), new ArraySegment<T>(first, 3, 1), new ArraySegment<T>(first, 8, 0), default(ArraySegment<T>) });
            foreach (ArraySegment<T> segment in segments)
            {
                yield return segment;
                yield return (Memory<T>)segment;
                yield return (ReadOnlyMemory<T>)segment;
            }
            if (typeof(T) == typeof(char)) yield return Texts[0].AsMemory(1);
            foreach (int width in new[] { 3, 4, 0 })
            {
                var grid = new T[3, width];
                for (int k = 0; k < grid.Length; k++) grid[k / width, k % width] = second[(k + width) % second.Length];
                yield return grid;
            }
        }

        static IEnumerable<object> Collections<T>()
        {
            T[] first = (T[])Cycle(typeof(T), 8), empty = { };
            yield return first;
            yield return new ArraySegment<T>(first, 1, 5);
            yield return new Callbacks<T>();
            yield return Comparer<T>.Default;
            yield return EqualityComparer<T>.Default;
            if (typeof(T) != typeof(string) && !typeof(IComparable<T>).IsAssignableFrom(typeof(T))) yield break;
            foreach (object collection in new[] { first, empty }.SelectMany(Containers)) yield return collection;
#if NET
            yield return default(ImmutableArray<T>);

            // Each size has a class of its own.
            foreach (string set in new[] { "l", "lo,", "abcd", "lo, W19", "aeiou\u00e9\u2003,.;" })
            {
                if (typeof(T) == typeof(char)) yield return SearchValues.Create(set);
                if (typeof(T) == typeof(byte)) yield return SearchValues.Create(Encoding.UTF8.GetBytes(set));
            }
#endif
        }

        static IEnumerable<object> Containers<T>(T[] items)
        {
            Dictionary<T, T> map = items.Distinct().ToDictionary(item => item, item => items[items.Length - 1 - Array.IndexOf(items, item)]);
            var wrapped = new Queue<T>(items);
            foreach (T item in items.Take(3)) wrapped.Enqueue(wrapped.Dequeue());
            return new object[]
            {
                new List<T>(items), new ReadOnlyCollection<T>(items), new Collection<T>(items.ToList()), new HashSet<T>(items), wrapped, new Stack<T>(items),
                new LinkedList<T>(items), new SortedSet<T>(items), map, new SortedList<T, T>(map), new SortedDictionary<T, T>(map),
                new ReadOnlyDictionary<T, T>(map), new ConcurrentDictionary<T, T>(map), new HashSet<T>(items, new Callbacks<T>()),
                items.Distinct(new Callbacks<T>()).ToDictionary(item => item, new Callbacks<T>()),
#if NET
                ImmutableArray.Create(items), new PriorityQueue<T, T>(items.Select(item => (item, item))), new OrderedDictionary<T, T>(map),
                items.ToFrozenSet(), map.ToFrozenDictionary(),
#endif
            };
        }
    }
}
