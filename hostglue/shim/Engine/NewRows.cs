using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>The host's part in <c>rows[i] = new T[n]</c>; see cil/resolve/new_rows.h.</summary>
    internal abstract unsafe class NewRows
    {
        private const int LeastSpared = 10000;

        private static readonly ConditionalWeakTable<Type, NewRows> byArrayType = new ConditionalWeakTable<Type, NewRows>();

        /// <summary>For a jagged array.</summary>
        public static NewRows Of(object rows) => byArrayType.GetValue(rows.GetType(), type =>
            (NewRows)Activator.CreateInstance(typeof(Typed<>).MakeGenericType(type.GetElementType().GetElementType())));

        public abstract object Make(int* lengths, int count);

        /// <summary>Stores those of the rows that were made whose marks are set.</summary>
        public abstract void Keep(object rows, int first, object made, byte* marks);

        private sealed class Typed<T> : NewRows
        {
            // A long one is on the large object heap, where one for each call would cause full collections.
            private WeakReference spare;

            public override object Make(int* lengths, int count)
            {
                var made = Interlocked.Exchange(ref spare, null)?.Target as T[][];
                if (made?.Length != count)
                    made = new T[count][];
                uint tooLong = 1u << 31;
                for (int k = 0; k < count; k++)
                {
                    try
                    {
                        if ((uint)lengths[k] < tooLong)
                            made[k] = new T[lengths[k]];
                    }
                    catch (OutOfMemoryException)
                    {
                        // The kernel throws this, if an iteration does come to the row.
                        tooLong = (uint)lengths[k];
                    }
                }
                return made;
            }

            public override void Keep(object rows, int first, object made, byte* marks)
            {
                T[][] destination = (T[][])rows, source = (T[][])made;
                for (int k = 0; k < source.Length; k++)
                    if (marks[k] != 0)
                        destination[first + k] = source[k];
                if (source.Length < LeastSpared)
                    return;
                Array.Clear(source, 0, source.Length);
                Volatile.Write(ref spare, new WeakReference(source));
            }
        }
    }
}
