// A collection that is enumerated through an interface boxes its enumerator. These keep it in an object instead,
// which a kernel can make.
using System;
using System.Collections;
using System.Collections.Generic;

namespace ParallelGpu.Substitutes
{
    /// <summary>The engine asks for this only of an array.</summary>
    internal static class IEnumerableMethods
    {
        public static IEnumerator<T> GetEnumerator<T>(IEnumerable<T> array) => new ArrayEnumerator<T>(Sequence.As<T[]>(array));
    }

    internal static class ListMethods
    {
        public static IEnumerator<T> GetEnumerator<T>(List<T> list) => new HeldEnumerator<List<T>.Enumerator, T>(list.GetEnumerator());
    }

    internal static class HashSetMethods
    {
        public static IEnumerator<T> GetEnumerator<T>(HashSet<T> set) => new HeldEnumerator<HashSet<T>.Enumerator, T>(set.GetEnumerator());
    }

    internal static class QueueMethods
    {
        public static IEnumerator<T> GetEnumerator<T>(Queue<T> queue) => new HeldEnumerator<Queue<T>.Enumerator, T>(queue.GetEnumerator());
    }

    internal static class StackMethods
    {
        public static IEnumerator<T> GetEnumerator<T>(Stack<T> stack) => new HeldEnumerator<Stack<T>.Enumerator, T>(stack.GetEnumerator());
    }

    internal static class ArraySegmentMethods
    {
        public static IEnumerator<T> GetEnumerator<T>(ref ArraySegment<T> segment) => new HeldEnumerator<ArraySegment<T>.Enumerator, T>(segment.GetEnumerator());
    }

    internal static class DictionaryMethods
    {
        public static IEnumerator<KeyValuePair<TKey, TValue>> GetEnumerator<TKey, TValue>(Dictionary<TKey, TValue> dictionary) =>
            new HeldEnumerator<Dictionary<TKey, TValue>.Enumerator, KeyValuePair<TKey, TValue>>(dictionary.GetEnumerator());
    }

    internal static class KeyCollectionMethods
    {
        public static IEnumerator<TKey> GetEnumerator<TKey, TValue>(Dictionary<TKey, TValue>.KeyCollection keys) =>
            new HeldEnumerator<Dictionary<TKey, TValue>.KeyCollection.Enumerator, TKey>(keys.GetEnumerator());
    }

    internal static class ValueCollectionMethods
    {
        public static IEnumerator<TValue> GetEnumerator<TKey, TValue>(Dictionary<TKey, TValue>.ValueCollection values) =>
            new HeldEnumerator<Dictionary<TKey, TValue>.ValueCollection.Enumerator, TValue>(values.GetEnumerator());
    }

    internal sealed class HeldEnumerator<TEnumerator, T> : IEnumerator<T> where TEnumerator : struct, IEnumerator<T>
    {
        private TEnumerator held;

        public HeldEnumerator(TEnumerator held)
        {
            this.held = held;
        }

        public T Current => held.Current;

        object IEnumerator.Current => ((IEnumerator)held).Current;

        public bool MoveNext() => held.MoveNext();

        public void Reset() => held.Reset();

        public void Dispose() => held.Dispose();
    }

    internal sealed class ArrayEnumerator<T> : IEnumerator<T>
    {
        private readonly T[] array;
        private int index = -1;

        public ArrayEnumerator(T[] array)
        {
            this.array = array;
        }

        public T Current
        {
            get
            {
                if ((uint)index >= (uint)array.Length)
                    throw new InvalidOperationException("The enumerator is not at an element.");
                return array[index];
            }
        }

        object IEnumerator.Current => Current;

        public bool MoveNext() => ++index < array.Length;

        public void Reset() => index = -1;

        public void Dispose()
        {
        }
    }
}
