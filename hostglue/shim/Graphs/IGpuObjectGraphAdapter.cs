using System.Collections.Generic;

namespace ParallelGpu
{
    /// <summary>Maps an object to a record and a list of references, and back. It runs on the host.</summary>
    public interface IGpuObjectGraphAdapter<TObject, TRecord> where TObject : class where TRecord : struct
    {
        /// <summary>The object's own data.</summary>
        TRecord ReadValue(TObject source);

        /// <summary>The objects that it refers to, nulls included.</summary>
#if NET
        IReadOnlyList<TObject?> ReadReferences(TObject source);
#else
        IReadOnlyList<TObject> ReadReferences(TObject source);
#endif

        /// <summary>A new object for a record that was created on the device.</summary>
        TObject CreateObject(TRecord value);

        /// <summary>Stores the record in its object.</summary>
        void WriteValue(TObject target, TRecord value);

        /// <summary>Stores the references in their object.</summary>
#if NET
        void WriteReferences(TObject target, IReadOnlyList<TObject?> references);
#else
        void WriteReferences(TObject target, IReadOnlyList<TObject> references);
#endif
    }
}
