using System;
using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>The memory of a MemoryManager during one launch: pinned, or else a copy.</summary>
    internal abstract class OpenedManager : IDisposable
    {
        // Weak, so that a manager's load context can unload.
        private static readonly ConditionalWeakTable<Type, OpenedManager> prototypes = new ConditionalWeakTable<Type, OpenedManager>();

        public HostStorage Storage;

        /// <summary>Null for an object that is no MemoryManager.</summary>
        public static OpenedManager Open(object manager) => prototypes.GetValue(manager.GetType(), type => FindPrototype(type))?.OpenAnother(manager);

        public abstract void WriteBack();

        public abstract void Dispose();

        protected abstract OpenedManager OpenAnother(object manager);

        private static OpenedManager FindPrototype(Type type)
        {
            for (; type != null; type = type.BaseType)
                if (type.IsGenericType && type.GetGenericTypeDefinition() == typeof(MemoryManager<>))
                    return (OpenedManager)Activator.CreateInstance(typeof(Of<>).MakeGenericType(type.GetGenericArguments()));
            return null;
        }

        private sealed unsafe class Of<T> : OpenedManager
        {
            private MemoryManager<T> owner;
            private MemoryHandle pin;
            private bool copied;

            private Span<T> Elements => new Span<T>((void*)Storage.Address, Storage.Length);

            public override void WriteBack()
            {
                if (copied)
                    Elements.CopyTo(owner.GetSpan());
            }

            public override void Dispose()
            {
                if (copied)
                    Marshal.FreeHGlobal(Storage.Address);
                pin.Dispose();
            }

            protected override OpenedManager OpenAnother(object manager)
            {
                Element<T>.Require();
                var opened = new Of<T> { owner = (MemoryManager<T>)manager };
                opened.Fix();
                return opened;
            }

            private void Fix()
            {
                Span<T> contents = owner.GetSpan();
                Storage.Length = contents.Length;
                if (contents.Length == 0 || TryPin())
                    return;
                Storage.Address = Marshal.AllocHGlobal((IntPtr)((long)contents.Length * Element<T>.Bytes));
                copied = true;
                contents.CopyTo(Elements);
            }

            private bool TryPin()
            {
                try
                {
                    pin = owner.Pin(0);
                }
                catch (Exception error) when (error is NotSupportedException || error is NotImplementedException)
                {
                    return false;
                }
                Storage.Address = (IntPtr)pin.Pointer;
                return pin.Pointer != null;
            }
        }
    }
}
