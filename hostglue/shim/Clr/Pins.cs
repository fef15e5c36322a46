#if NET
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace ParallelGpu.Clr
{
    /// <summary>The objects that one launch keeps in place. Handles are reused: making one costs most.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private const int LeastShare = 1 << 13, ShareLimit = 8;

        private List<RowPinner> pinners;
        private int busyPinners;
        private PinnedGCHandle<object>[] handles = new PinnedGCHandle<object>[16];
        private int used, created;
        private ConditionalWeakTable<FieldInfo, StaticField> statics;
        private bool hasCopies;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Pin(object instance, HostObject* result)
        {
            *result = default;
            if (instance == null)
                return;
            if (used == created)
                AddHandle();
            handles[used++].Target = instance;

            object pinned = instance;
            IntPtr address = Unsafe.As<object, IntPtr>(ref pinned);
            result->Address = address;
            result->Data = (byte*)address + Layout.HeaderBytes;
            if (instance is Array array)
            {
                result->Data = (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(array));
                result->Length = (uint)array.LongLength;
                result->ElementBytes = Layout.StrideOf(Layout.TypeOf(address));
            }
            else if (instance is string text)
            {
                result->Data = (byte*)Unsafe.AsPointer(ref Unsafe.AsRef(in text.GetPinnableReference()));
                result->Length = (uint)text.Length;
                result->ElementBytes = sizeof(char);
            }
        }

        /// <summary>In shares, which are pinned at once.</summary>
        public HostResult PinRows(HostRows* rows)
        {
            nint wanted = Math.Min(rows->Count / LeastShare, Math.Min(Environment.ProcessorCount, ShareLimit));
            int shares = (int)Math.Max(wanted, (rows->Count - 1) / RowPinner.Capacity + 1), first = busyPinners;
            pinners ??= new List<RowPinner>();
            // All that can throw comes before any thread writes to the tables.
            for (int k = first; k < first + shares; k++)
            {
                if (k == pinners.Count)
                    pinners.Add(new RowPinner());
                while (!pinners[k].TryTake())
                    pinners[k] = new RowPinner();
            }
            busyPinners += shares;
            for (int k = 0; k < shares; k++)
                pinners[first + k].Start(rows, rows->Count * k / shares, rows->Count * (k + 1) / shares);
            bool areArrays = true;
            for (int k = first; k < busyPinners; k++)
                areArrays &= pinners[k].Await();
            return areArrays ? HostResult.Ok : HostResult.OtherRows;
        }

        /// <summary>The static itself if it can be kept in place, and otherwise a copy.</summary>
        public HostResult PinStatic(IntPtr id, HostObject* value)
        {
            FieldInfo field = Handles.ToField(id);
            statics ??= new ConditionalWeakTable<FieldInfo, StaticField>();
            if (!statics.TryGetValue(field, out StaticField known))
            {
                if (field.IsDefined(typeof(ThreadStaticAttribute), inherit: false))
                    return HostResult.ThreadStatic;
                statics.Add(field, known = new StaticField(field));
            }
            if (known.TryPin(this, value))
                return HostResult.Ok;
            hasCopies = true;
            Pin(known, value);
            PinValue(known.Copy(), value);
            value->Length = 1;
            return HostResult.Ok;
        }

        /// <summary>A field that Hot Reload added lies outside its object, so the engine reads a copy.</summary>
        public void PinDetached(FieldInfo field, object owner, HostObject* value)
        {
            Array holder = NewHolder(field);
            object? held = field.GetValue(owner);
            holder.SetValue(field.FieldType.IsPointer ? (IntPtr)Pointer.Unbox(held!) : held, 0);
            PinValue(holder, value);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Release()
        {
            if (hasCopies || busyPinners > 0)
                ReleaseCopiesAndRows();
            while (used > 0)
                handles[--used].Target = null;
        }

        public void Dispose()
        {
            statics?.Clear();
            while (created > 0)
                handles[--created].Dispose();
        }

        public static Array NewHolder(FieldInfo field) =>
            Array.CreateInstance(field.FieldType.IsPointer || field.FieldType.IsFunctionPointer ? typeof(IntPtr) : field.FieldType, 1);

        private void PinValue(Array holder, HostObject* value)
        {
            Pin(holder, value);
            *value = new HostObject { Data = value->Data };
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private void ReleaseCopiesAndRows()
        {
            for (int i = 0; hasCopies && i < used; i++)
                if (handles[i].Target is StaticField copied)
                    copied.DropCopy();
            hasCopies = false;
            while (busyPinners > 0)
                pinners[--busyPinners].Release();
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private void AddHandle()
        {
            if (created == handles.Length)
                Array.Resize(ref handles, 2 * created);
            handles[created] = new PinnedGCHandle<object>(null);
            created++;
        }
    }
}
#endif
