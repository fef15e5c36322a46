using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace ParallelGpu
{
    /// <summary>A registered adapter, and the process's registry of them.</summary>
    internal abstract class Adapter
    {
        private static readonly object registry = new object();
        private static readonly Dictionary<Type, Adapter> adapters = new Dictionary<Type, Adapter>();

        // Kernels were compiled for these choices, so a later registration must not change them.
        private static readonly Dictionary<Type, Adapter> inherited = new Dictionary<Type, Adapter>();

        public static bool AnyRegistered { get; private set; }

        protected abstract Type CollectionType { get; }

        public static bool IsBuiltIn(Type type)
        {
            Type generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
            return type.IsArray || generic == typeof(List<>) || generic == typeof(IList<>) || generic == typeof(IReadOnlyList<>) ||
                generic == typeof(ArraySegment<>) || generic == typeof(Memory<>) || generic == typeof(ReadOnlyMemory<>);
        }

        public static bool HasIndexer(Type type, Type element) =>
            (type.IsInterface ? type.GetInterfaces() : Type.EmptyTypes).Concat(new[] { type })
                .SelectMany(owner => owner.GetProperties(BindingFlags.Public | BindingFlags.Instance))
                .Select(property => property.GetGetMethod())
                .Any(getter => getter != null && Matches(getter, element, typeof(int)));

        public static void Add(Adapter adapter)
        {
            Type type = adapter.CollectionType;
            lock (registry)
            {
                if (adapters.ContainsKey(type))
                    throw new InvalidOperationException($"{type} already has an adapter.");
                if (Native.WasCaptured(type))
                    throw new InvalidOperationException($"A loop over {type} has already been compiled; register the adapter first.");
                adapters.Add(type, adapter);
                AnyRegistered = true;
            }
        }

        /// <summary>Whether the method is an indexer or a count that an adapted object might have.</summary>
        public static bool MayReplace(MethodBase method)
        {
            Type owner = method.DeclaringType;
            if (!IsIndexer(method) && !IsCount(method))
                return false;
            lock (registry)
                return adapters.Keys.Any(type =>
                    owner.IsAssignableFrom(type) || type.IsAssignableFrom(owner) || (!owner.IsSealed && (type.IsInterface || owner.IsInterface)));
        }

        /// <summary>For a variable's type and its object's; the first may be null, and so may the answer.</summary>
        public static Adapter Choose(Type declared, Type actual)
        {
            lock (registry)
            {
                Adapter adapter = null;
                if (declared != null && adapters.TryGetValue(declared, out adapter))
                    return adapter;
                if (declared != null && IsBuiltIn(declared) && DerivesFromBuiltIn(actual))
                    return null;
                if (!inherited.TryGetValue(actual, out adapter) && (adapter = MostSpecific(actual)) != null)
                    inherited.Add(actual, adapter);
                return adapter;
            }
        }

        /// <summary>The method of <see cref="AdaptedCollection{T}"/> that stands for one of the collection's.</summary>
        public abstract MethodInfo Replace(MethodBase method, bool asList);

        /// <summary>Runs the user's callback, and gives an <see cref="AdaptedCollection{T}"/>.</summary>
        public abstract object Capture(object collection, Snapshots snapshots);

        protected static bool IsCount(MethodBase method) =>
            (method.Name == "get_Count" || method.Name == "get_Length") && Matches((MethodInfo)method, typeof(int));

        protected static bool Matches(MethodInfo method, Type result, params Type[] parameters) =>
            method.IsSpecialName && method.ReturnType == result &&
            method.GetParameters().Select(parameter => parameter.ParameterType).SequenceEqual(parameters);

        private static bool IsIndexer(MethodBase method) =>
            method.GetParameters().Length == (method.Name.StartsWith("get_", StringComparison.Ordinal) ? 1 : 2);

        private static bool DerivesFromBuiltIn(Type type) => type != null && (IsBuiltIn(type) || DerivesFromBuiltIn(type.BaseType));

        private static Adapter MostSpecific(Type actual)
        {
            List<Type> matches = adapters.Keys.Where(type => type.IsAssignableFrom(actual)).ToList();
            List<Type> best = matches.Where(type => !matches.Any(other => other != type && type.IsAssignableFrom(other))).ToList();
            if (best.Count > 1)
                throw new NotSupportedException(
                    $"{actual} matches the adapters of both {best[0]} and {best[1]}; declare the captured variable as one of them.");
            return best.Count == 0 ? null : adapters[best[0]];
        }
    }

    internal sealed class Adapter<TCollection, T> : Adapter
    {
        private readonly Func<TCollection, GpuCollectionSnapshot<T>> capture;

        public Adapter(Func<TCollection, GpuCollectionSnapshot<T>> capture)
        {
            this.capture = capture;
        }

        protected override Type CollectionType => typeof(TCollection);

        public override MethodInfo Replace(MethodBase method, bool asList)
        {
            var accessor = (MethodInfo)method;
            string name =
                Matches(accessor, typeof(T), typeof(int)) ? (asList ? nameof(AdaptedCollection<T>.GetAsList) : nameof(AdaptedCollection<T>.Get)) :
                Matches(accessor, typeof(void), typeof(int), typeof(T)) ? (asList ? nameof(AdaptedCollection<T>.SetAsList) : nameof(AdaptedCollection<T>.Set)) :
                IsCount(method) ? nameof(AdaptedCollection<T>.Count) :
                null;
            if (name == null)
                throw new NotSupportedException(
                    $"The adapter of {typeof(TCollection)} cannot stand for {method}; a loop may use an int indexer of {typeof(T)}, and Count or Length.");
            return typeof(AdaptedCollection<T>).GetMethod(name);
        }

        public override object Capture(object collection, Snapshots snapshots)
        {
            GpuCollectionSnapshot<T> snapshot = capture((TCollection)collection);
            if (snapshot.Buffer == null)
                throw new InvalidOperationException($"The adapter of {typeof(TCollection)} returned a default snapshot.");
            return snapshots.Adapt(snapshot);
        }
    }

    /// <summary>Set by a kernel that writes through an adapter. The marshaller knows it by name.</summary>
    internal struct WriteMark
    {
        public int IsSet;
    }

    /// <summary>What a kernel sees in place of an adapted collection. Its methods run on the device.</summary>
    internal sealed class AdaptedCollection<T>
    {
        private readonly Memory<T> elements;
        private readonly bool isReadOnly;
        private readonly WriteMark[] mark;

        public AdaptedCollection(Memory<T> elements, bool isReadOnly, WriteMark[] mark)
        {
            this.mark = mark;
            this.elements = elements;
            this.isReadOnly = isReadOnly;
        }

        public int Count() => elements.Length;

        public T Get(int index)
        {
            Span<T> span = elements.Span;
            return span[index];
        }

        public void Set(int index, T value)
        {
            if (isReadOnly)
                throw new InvalidOperationException("The loop wrote to a read-only snapshot.");
            Span<T> span = elements.Span;
            span[index] = value;
            // Iterations race here, but all store the same value; the test keeps the cache line shared.
            if (mark[0].IsSet == 0)
                mark[0].IsSet = 1;
        }

        public T GetAsList(int index) => Get(ListIndex(index));

        public void SetAsList(int index, T value) => Set(ListIndex(index), value);

        // A list interface reports a bad index with its own exception, whatever is behind it.
        private int ListIndex(int index)
        {
            if ((uint)index >= (uint)elements.Length)
                throw new ArgumentOutOfRangeException(nameof(index));
            return index;
        }
    }
}
