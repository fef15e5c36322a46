using System;
using System.Runtime.CompilerServices;

namespace ParallelGpu
{
    /// <summary>The host's part in <c>rows[i] = new T[n]</c>; see cil/resolve/new_rows.h.</summary>
    internal abstract unsafe class NewRows
    {
        private static readonly ConditionalWeakTable<Type, NewRows> byArrayType = new ConditionalWeakTable<Type, NewRows>();

        /// <summary>For a jagged array.</summary>
        public static NewRows Of(object rows) => byArrayType.GetValue(rows.GetType(), type =>
            (NewRows)Activator.CreateInstance(typeof(Typed<>).MakeGenericType(type.GetElementType().GetElementType())));

        public abstract object Make(int* lengths, int count);

        /// <summary>Stores those of the rows that were made whose marks are set.</summary>
        public abstract void Keep(object rows, int first, object made, byte* marks);

        private sealed class Typed<T> : NewRows
        {
            public override object Make(int* lengths, int count)
            {
                var made = new T[count][];
                for (int k = 0; k < count; k++)
                    made[k] = new T[lengths[k]];
                return made;
            }

            public override void Keep(object rows, int first, object made, byte* marks)
            {
                T[][] destination = (T[][])rows, source = (T[][])made;
                for (int k = 0; k < source.Length; k++)
                    if (marks[k] != 0)
                        destination[first + k] = source[k];
            }
        }
    }
}
