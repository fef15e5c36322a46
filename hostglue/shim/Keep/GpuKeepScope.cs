using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;

namespace ParallelGpu
{
    /// <summary>
    /// Arrays that a device holds between loops; see <see cref="Gpu.Keep"/>. The host must fetch an array before it
    /// reads it, and send what it writes.
    /// </summary>
    public sealed unsafe class GpuKeepScope : IDisposable, IHold
    {
        private readonly Executor executor;
        private readonly List<Array> arrays = new List<Array>();
        private readonly List<DeviceMemory> buffers = new List<DeviceMemory>();

        // One for each array, on a GPU.
        private readonly List<FixedArray> kept = new List<FixedArray>();
        private bool ended;
        private ExceptionDispatchInfo unreported;

        internal GpuKeepScope(Executor executor, object[] data)
        {
            this.executor = executor;
            lock (executor)
            {
                executor.RequireOpen();
                foreach (object item in data)
                    Accept(item, nameof(data));
                executor.Holds.Add(this);
                buffers.ForEach(buffer => buffer.SetKept(true));
                try
                {
                    if (executor.Device.IsGpu)
                        arrays.ForEach(Keep);
                }
                catch
                {
                    End();
                    throw;
                }
            }
        }

        /// <summary>Waits for the queued loops, and brings what they wrote to all the scope's arrays.</summary>
        public void Fetch()
        {
            lock (executor)
            {
                RequireLive();
                Fetch(kept.SelectMany(array => array.Storages).ToArray());
                executor.Finish();
            }
        }

        /// <summary>Brings what loops wrote to one of the scope's arrays, or to a row of one.</summary>
        /// <exception cref="ArgumentException">The scope does not keep the array.</exception>
        public void Fetch(Array array)
        {
            lock (executor)
                Fetch(Locate(array));
        }

        /// <summary>The same for <paramref name="count"/> elements. Those of a rectangular array count row by row.</summary>
        public void Fetch(Array array, int offset, int count)
        {
            lock (executor)
                Fetch(Locate(array, offset, count));
        }

        /// <summary>
        /// Makes the host's values those that later loops see, for a whole array or a row of one. They replace any
        /// results there that were not fetched.
        /// </summary>
        /// <exception cref="ArgumentException">The scope does not keep the array.</exception>
        public void Send(Array array)
        {
            lock (executor)
                Send(Locate(array));
        }

        /// <summary>The same for <paramref name="count"/> elements. Those of a rectangular array count row by row.</summary>
        public void Send(Array array, int offset, int count)
        {
            lock (executor)
                Send(Locate(array, offset, count));
        }

        /// <summary>Fetches all the arrays, and ends the scope even if that fails.</summary>
        /// <exception cref="InvalidOperationException">The device failed, so an array has older values.</exception>
        public void Dispose()
        {
            lock (executor)
            {
                FetchAndEnd();
                ExceptionDispatchInfo failure = unreported;
                unreported = null;
                failure?.Throw();
            }
        }

        // A fetch at the collector's whim could overwrite what the host has stored since.
        void IHold.EndWithExecutor(bool isForgotten)
        {
            if (isForgotten)
                End();
            else
                FetchAndEnd();
        }

        private void Accept(object item, string name)
        {
            if (item is Array array)
            {
                FixedArray.RequireStorable(array);
                arrays.Add(array);
            }
            else if (item is IOnDevice buffer)
            {
                buffer.Memory.Open(executor, name);
                buffers.Add(buffer.Memory);
            }
            else
            {
                Require.NotNull(item, name);
                throw new ArgumentException($"Only an array or a GpuBuffer can be kept, not a {item.GetType()}.", name);
            }
        }

        private void Keep(Array array) =>
            kept.Add(FixedArray.Register(array, storages => Failure.Check(Native.Keep(executor.NativeDevice, storages, storages.Length))));

        private void Fetch(RuntimeStorage[] storages) => Failure.Check(Native.Fetch(executor.NativeDevice, storages, storages.Length));

        private void Send(RuntimeStorage[] storages) => Failure.Check(Native.Send(executor.NativeDevice, storages, storages.Length));

        private void RequireLive()
        {
            if (ended)
                throw new ObjectDisposedException(nameof(GpuKeepScope));
        }

        private RuntimeStorage[] Locate(Array array)
        {
            RequireLive();
            Require.NotNull(array, nameof(array));
            int index = arrays.IndexOf(array);
            if (index >= 0)
                return kept.Count == 0 ? new RuntimeStorage[0] : kept[index].Storages;
            if (kept.Exists(rows => rows.Includes(array)))
                return new[] { FixedArray.Locate(array, 0, array.LongLength) };
            // A row that was stored after the scope began has nothing to move.
            if (FixedArray.IsJagged(array) || !arrays.Exists(rows => HasRow(rows, array)))
                throw new ArgumentException("The scope does not keep this array.", nameof(array));
            return new RuntimeStorage[0];
        }

        private RuntimeStorage[] Locate(Array array, int offset, int count)
        {
            RuntimeStorage[] whole = Locate(array);
            if (FixedArray.IsJagged(array))
                throw new ArgumentException("For a part of a jagged array, pass its rows one by one.", nameof(array));
            Require.Within(offset, (int)Math.Min(array.LongLength, int.MaxValue), nameof(offset));
            Require.Within(count, (int)Math.Min(array.LongLength - offset, int.MaxValue), nameof(count));
            return whole.Length == 0 ? whole : new[] { FixedArray.Locate(array, offset, count) };
        }

        private static bool HasRow(Array array, Array row) =>
            array == row || array != null && FixedArray.IsJagged(array) && array.Cast<Array>().Any(inner => HasRow(inner, row));

        private void FetchAndEnd()
        {
            if (ended)
                return;
            try
            {
                Fetch();
            }
            catch (Exception error)
            {
                unreported = ExceptionDispatchInfo.Capture(error);
            }
            End();
        }

        private void End()
        {
            ended = true;
            executor.Holds.Remove(this);
            buffers.ForEach(buffer => buffer.SetKept(false));
            foreach (FixedArray array in kept)
            {
                Native.StopKeeping(executor.NativeDevice, array.Storages, array.Storages.Length);
                array.Dispose();
            }
            kept.Clear();
            arrays.Clear();
            buffers.Clear();
        }
    }
}
