#if NET
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

#pragma warning disable 649 // the engine assigns these fields

namespace ParallelGpu.Clr
{
    internal unsafe struct HostRows
    {
        public byte* References;
        public nint Count;
        public uint StrideBytes, ElementBytes;
        public IntPtr* Addresses;
        public int* Lengths;
    }

    /// <summary>
    /// Pins a share of a jagged array's rows. A pinned local costs one store where a handle costs tens
    /// of nanoseconds, so a thread calls down through frames full of them and waits at the bottom.
    /// </summary>
    internal sealed unsafe class RowPinner
    {
        public const int Capacity = 1 << 20;

        // Twice what the locals take. Only the part in use is backed by memory.
        private const int StackBytes = 2 * Capacity * sizeof(long);
        private const int FrameRows = 256, IdleMilliseconds = 2000;
        private const int Taken = 0, Idle = 1, Retired = 2;

        private static readonly Action<RowPinner, IntPtr> pinFrame = EmitFrame();

        private readonly AutoResetEvent started = new(false), pinned = new(false), released = new(false);
        private readonly IntPtr[] frame = GC.AllocateArray<IntPtr>(FrameRows + 1, pinned: true);
        private HostRows rows;
        private nint next;
        private int state = Taken;
        private bool areArrays;

        public RowPinner() => new Thread(Serve, StackBytes) { IsBackground = true, Name = "cilgpu pins" }.UnsafeStart();

        /// <summary>False once its thread has ended for want of work.</summary>
        public bool TryTake() => Interlocked.CompareExchange(ref state, Taken, Idle) != Retired;

        public void Start(HostRows* all, nint first, nint end)
        {
            rows = *all;
            rows.Count = end;
            next = first;
            areArrays = true;
            started.Set();
        }

        /// <summary>False if a row is not such an array.</summary>
        public bool Await()
        {
            try
            {
                pinned.WaitOne();
            }
            catch (ThreadInterruptedException)
            {
                // The tables are still being written, so the interrupt is left for the next wait.
                bool result = Await();
                Thread.CurrentThread.Interrupt();
                return result;
            }
            return areArrays;
        }

        public void Release()
        {
            released.Set();
            Volatile.Write(ref state, Idle);
        }

        // Replaces each place of a reference by its object's address, then calls DescribeAndGoOn.
        private static Action<RowPinner, IntPtr> EmitFrame()
        {
            var method = new DynamicMethod("PinFrame", null, [typeof(RowPinner), typeof(IntPtr)], typeof(RowPinner));
            ILGenerator code = method.GetILGenerator();
            for (int k = 0; k < FrameRows; k++)
            {
                LocalBuilder row = code.DeclareLocal(typeof(object), pinned: true);
                code.Emit(OpCodes.Ldarg_1);
                code.Emit(OpCodes.Ldc_I4, k * sizeof(IntPtr));
                code.Emit(OpCodes.Add);
                code.Emit(OpCodes.Dup);
                code.Emit(OpCodes.Ldind_I);
                code.Emit(OpCodes.Ldind_Ref);
                code.Emit(OpCodes.Stloc, row);
                code.Emit(OpCodes.Ldloc, row);
                code.Emit(OpCodes.Conv_I);
                code.Emit(OpCodes.Stind_I);
            }
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Call, typeof(RowPinner).GetMethod(nameof(DescribeAndGoOn), BindingFlags.NonPublic | BindingFlags.Instance));
            code.Emit(OpCodes.Ret);
            return method.CreateDelegate<Action<RowPinner, IntPtr>>();
        }

        private IntPtr* Frame => (IntPtr*)Unsafe.AsPointer(ref frame[0]);

        private void Serve()
        {
            while (true)
            {
                if (started.WaitOne(IdleMilliseconds))
                    PinRest();
                else if (Interlocked.CompareExchange(ref state, Retired, Idle) == Idle)
                    return;
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
        private void PinRest()
        {
            if (next >= rows.Count || !areArrays)
            {
                pinned.Set();
                released.WaitOne();
                return;
            }
            IntPtr* places = Frame;
            nint count = Math.Min(FrameRows, rows.Count - next), stride = (nint)rows.StrideBytes;
            byte* reference = rows.References + next * stride;
            for (nint k = 0; k < count; k++, reference += stride)
                places[k] = (IntPtr)reference;
            // The entry past the frame stays zero, and so serves as a null reference.
            for (nint k = count; k < FrameRows; k++)
                places[k] = (IntPtr)(places + FrameRows);
            pinFrame(this, (IntPtr)places);
        }

        [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
        private void DescribeAndGoOn()
        {
            nint count = Math.Min(FrameRows, rows.Count - next);
            Describe(count);
            next += count;
            PinRest();
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Describe(nint count)
        {
            IntPtr* objects = Frame, addresses = rows.Addresses + next;
            int* lengths = rows.Lengths + next;
            int lengthBits = 0;
            nint type = 0, dataOffset = 0;
            for (nint k = 0; k < count; k++)
            {
                IntPtr address = objects[k];
                int length = 0;
                if (address != 0)
                {
                    if (Layout.TypeOf(address) != type && !StudyType(address, out type, out dataOffset))
                        break;
                    length = Layout.LengthOf(address);
                    address += dataOffset;
                }
                addresses[k] = address;
                lengths[k] = length;
                lengthBits |= length;
            }
            areArrays &= lengthBits >= 0;
        }

        private bool StudyType(IntPtr address, out nint type, out nint dataOffset)
        {
            var array = Ids.ToObject(address) as Array;
            type = Layout.TypeOf(address);
            dataOffset = array == null ? 0 : (nint)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(array)) - address;
            return areArrays = array != null && Layout.StrideOf(type) == rows.ElementBytes;
        }
    }
}
#endif
