using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>
    /// A sequence without an indexer is read a batch at a time, and each batch is a loop over a list. That is further
    /// ahead than Parallel reads, so the sequence must neither wait, nor have an effect, nor depend on one.
    /// </summary>
    internal static class Batches
    {
        private const int Length = 1 << 16;

        private static readonly ConditionalWeakTable<Type, object> verdicts = new ConditionalWeakTable<Type, object>();

        private static readonly HashSet<Type> collections = new HashSet<Type>
        {
            typeof(Dictionary<,>), typeof(Dictionary<,>.KeyCollection), typeof(Dictionary<,>.ValueCollection),
            typeof(HashSet<>), typeof(Queue<>), typeof(Stack<>), typeof(LinkedList<>),
        };

        public static bool Suit<T>(IEnumerable<T> source) =>
            source != null && !(source is IList<T>) && (bool)verdicts.GetValue(source.GetType(), type => CanBeReadAhead(type));

        public static ParallelLoopResult ForEach<T>(IEnumerable<T> source, ParallelOptions options, Action<T> body)
        {
            var batch = new List<T>();
            using (IEnumerator<T> items = source.GetEnumerator())
            {
                do
                {
                    Exception failure = Refill(batch, items);
                    AutoParallel.ForEach(batch, options, body);
                    if (failure != null)
                        throw new AggregateException(failure);
                } while (batch.Count == Length);
            }
            return LoopState.Completed;
        }

        private static Exception Refill<T>(List<T> batch, IEnumerator<T> items)
        {
            batch.Clear();
            try
            {
                while (batch.Count < Length && items.MoveNext())
                    batch.Add(items.Current);
                return null;
            }
            catch (Exception failure)
            {
                return failure;
            }
        }

        private static bool CanBeReadAhead(Type type)
        {
            if (collections.Contains(type.IsGenericType ? type.GetGenericTypeDefinition() : type))
                return true;
            if (type.DeclaringType?.FullName == "System.Linq.Enumerable" && type.Name == "RangeIterator")
                return true;
            MethodInfo moveNext = type.GetMethod("MoveNext", BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic, null, Type.EmptyTypes, null);
            return moveNext != null && type.IsDefined(typeof(CompilerGeneratedAttribute)) && Instruction.TrueForAll(moveNext, next => KeepsToItself(type, next));
        }

        // Of an iterator that only counts, as `for (int i = from; i < to; i += step) yield return i;` does.
        private static bool KeepsToItself(Type iterator, Instruction next)
        {
            if (next.OpCode.OperandType == OperandType.InlineField)
            {
                FieldInfo field = iterator.Module.ResolveField(next.Operand, iterator.GetGenericArguments(), null);
                return field.DeclaringType == iterator && field.FieldType.IsPrimitive;
            }
            return next.OpCode.FlowControl != FlowControl.Call && !next.OpCode.Name.Contains("ind.");
        }
    }
}
