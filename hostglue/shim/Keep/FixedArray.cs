using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>An array that the collector may not move; of a jagged one, the rows that it had at first.</summary>
    internal sealed class FixedArray : IDisposable
    {
        // Weak, so that an element's load context can unload.
        private static readonly ConditionalWeakTable<Type, Action> requirements = new ConditionalWeakTable<Type, Action>();

        private readonly List<GCHandle> pins = new List<GCHandle>();

        /// <summary>Those that are not empty.</summary>
        public RuntimeStorage[] Storages { get; private set; }

        /// <summary>Fixes the array and hands it to the engine. If that throws, it is free again.</summary>
        public static FixedArray Register(Array array, Action<RuntimeStorage[]> register)
        {
            var made = new FixedArray();
            var storages = new List<RuntimeStorage>();
            try
            {
                made.Add(array, storages);
                register(made.Storages = storages.ToArray());
                return made;
            }
            catch
            {
                made.Dispose();
                throw;
            }
        }

        public static bool IsJagged(Array array) => array.GetType().GetElementType().IsArray;

        /// <summary>Throws unless a device can store the innermost elements.</summary>
        public static void RequireStorable(Array array)
        {
            Type element = array.GetType();
            while (element.IsArray)
                element = element.GetElementType();
            requirements.GetValue(element, type =>
                (Action)Delegate.CreateDelegate(typeof(Action), typeof(Element<>).MakeGenericType(type), nameof(Element<int>.Require)))();
        }

        /// <summary>Of an array that is fixed, and not jagged.</summary>
        public static RuntimeStorage Locate(Array array, long offset, long count)
        {
            long first = (long)Marshal.UnsafeAddrOfPinnedArrayElement(array, 0);
            long elementBytes = (long)Marshal.UnsafeAddrOfPinnedArrayElement(array, 1) - first;
            return new RuntimeStorage { Address = (IntPtr)(first + offset * elementBytes), SizeBytes = count * elementBytes };
        }

        public bool Includes(Array row) => pins.Exists(pin => pin.Target == row);

        public void Dispose()
        {
            pins.ForEach(pin => pin.Free());
            pins.Clear();
        }

        private void Add(Array array, List<RuntimeStorage> storages)
        {
            if (array == null || array.LongLength == 0)
                return;
            if (IsJagged(array))
            {
                foreach (Array row in array)
                    Add(row, storages);
                return;
            }
            pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            storages.Add(Locate(array, 0, array.LongLength));
        }
    }
}
