using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
#if NET
using System.Runtime.Loader;
#endif

namespace ParallelGpu
{
    /// <summary>A registered adapter, and the process's registry of them. The registry keeps no load context from unloading.</summary>
    internal abstract class Adapter
    {
        private static readonly ConditionalWeakTable<Type, Adapter> adapters = new ConditionalWeakTable<Type, Adapter>();

        // A kernel names the adapter that it was compiled for by the class of its accessors.
        private static readonly ConditionalWeakTable<Type, Binding> bindings = new ConditionalWeakTable<Type, Binding>();

        private readonly Type collectionType, elementType;
        private readonly CollectionMembers members;
        private volatile Delegate callback;

        protected Adapter(Type collectionType, Type elementType)
        {
            this.collectionType = collectionType;
            this.elementType = elementType;
            members = new CollectionMembers(collectionType, elementType);
        }

        public static bool AnyRegistered { get; private set; }

        public bool HasIndexer => members.HasIndexer;

        protected Delegate Callback =>
            callback ?? throw new InvalidOperationException($"The adapter of {collectionType} was unloaded with its load context; register another.");

        private static IEnumerable<Adapter> Registered =>
            ((IEnumerable<KeyValuePair<Type, Adapter>>)adapters).Select(entry => entry.Value).Where(adapter => adapter.callback != null);

        public static bool IsBuiltIn(Type type)
        {
            Type generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
            return type.IsArray || generic == typeof(List<>) || generic == typeof(IList<>) || generic == typeof(IReadOnlyList<>) ||
                generic == typeof(ArraySegment<>) || generic == typeof(Memory<>) || generic == typeof(ReadOnlyMemory<>);
        }

        public static void Add(Adapter adapter, Delegate callback)
        {
            Type type = adapter.collectionType;
            lock (adapters)
            {
                // One that has lost its callback takes the new one, for the kernels that name it.
                Adapter known;
                if (adapters.TryGetValue(type, out known))
                    adapter = known.callback == null && known.elementType == adapter.elementType
                        ? known
                        : throw new InvalidOperationException($"{type} already has an adapter.");
                else if (Native.WasCaptured(type))
                    throw new InvalidOperationException($"A loop over {type} has already been compiled; register the adapter first.");
                else
                    adapters.Add(type, adapter);
                adapter.Keep(callback);
                AnyRegistered = true;
            }
        }

        /// <summary>Whether the method is an indexer or a count that an adapted object might have.</summary>
        public static bool MayReplace(MethodBase method)
        {
            Type owner = method.DeclaringType;
            return owner != typeof(Array) && CollectionMembers.MayInclude(method) &&
                Registered.Select(adapter => adapter.collectionType).Any(type =>
                    owner.IsAssignableFrom(type) || type.IsAssignableFrom(owner) || (!owner.IsSealed && (type.IsInterface || owner.IsInterface)));
        }

        /// <summary>
        /// What stands for a call of the method on an object of the actual type, in a variable of the declared one, which may
        /// be null. Null where the object's own member is to run.
        /// </summary>
        public static MethodInfo Replace(Type declared, Type actual, MethodInfo method)
        {
            List<Adapter> matches = Registered
                .Where(match => match.collectionType.IsAssignableFrom(actual) && match.members.Identify(actual, method) != Accessor.None).ToList();
            if (matches.Count == 0)
                return null;
            Adapter adapter = matches.Find(match => match.collectionType == declared) ?? MostSpecific(matches, actual);

            Type accessors = typeof(AdaptedAccessors<,,>).MakeGenericType(actual, adapter.collectionType, adapter.elementType);
            bindings.GetValue(accessors, key => new Binding { Adapter = adapter, StructType = actual.IsValueType ? actual : null });
            Accessor accessor = adapter.members.Identify(actual, method);
            bool asList = method.DeclaringType.IsInterface && IsBuiltIn(method.DeclaringType);
            return accessors.GetMethod(asList ? accessor + "AsList" : accessor.ToString());
        }

        /// <summary>For the class of a method that <see cref="Replace"/> gave.</summary>
        public static Binding BindingOf(Type accessors)
        {
            Binding binding;
            bindings.TryGetValue(accessors, out binding);
            return binding;
        }

        /// <summary>Runs the user's callback, and gives an <see cref="AdaptedCollection{T}"/>.</summary>
        public abstract object Capture(object collection, Snapshots snapshots);

        private static Adapter MostSpecific(List<Adapter> matches, Type actual)
        {
            List<Adapter> best = matches.FindAll(match =>
                !matches.Any(other => other != match && match.collectionType.IsAssignableFrom(other.collectionType)));
            if (best.Count == 1)
                return best[0];
            List<Adapter> ambiguous = best.Count == 0 ? matches : best;
            throw new NotSupportedException(
                $"{actual} matches the adapters of both {ambiguous[0].collectionType} and {ambiguous[1].collectionType}; " +
                "declare the captured variable as one of them.");
        }

        private void Keep(Delegate capture)
        {
            callback = capture;
#if NET
            // A plug-in may adapt a type that outlives it.
            AssemblyLoadContext context = AssemblyLoadContext.GetLoadContext(capture.Method.Module.Assembly);
            if (context is { IsCollectible: true } && context != AssemblyLoadContext.GetLoadContext(collectionType.Assembly) &&
                context != AssemblyLoadContext.GetLoadContext(typeof(Adapter).Assembly))
                context.Unloading += _ => callback = null;
#endif
        }

        /// <summary>An adapter as it serves objects of one type.</summary>
        public sealed class Binding
        {
            public Adapter Adapter;

            /// <summary>Null for a class.</summary>
            public Type StructType;
        }
    }

    internal sealed class Adapter<TCollection, T> : Adapter
    {
        public Adapter()
            : base(typeof(TCollection), typeof(T))
        {
        }

        public override object Capture(object collection, Snapshots snapshots)
        {
            GpuCollectionSnapshot<T> snapshot = ((Func<TCollection, GpuCollectionSnapshot<T>>)Callback)((TCollection)collection);
            if (snapshot.Buffer == null)
                throw new InvalidOperationException($"The adapter of {typeof(TCollection)} returned a default snapshot.");
            return snapshots.Adapt(snapshot, typeof(TCollection));
        }
    }
}
