namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Replaces each element with the fold of those up to it, itself included.</summary>
        public void InclusiveScan<T, TOperation>(T[] data, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            ScanArray(data, operation, true);
        }

        /// <summary>Replaces each element with the fold of those up to it, itself included.</summary>
        public void InclusiveScan<T, TOperation>(GpuBuffer<T> buffer, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            ScanBuffer(buffer, operation, true);
        }

        /// <summary>Replaces each element with the fold of those before it; the first gets the identity.</summary>
        public void ExclusiveScan<T, TOperation>(T[] data, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            ScanArray(data, operation, false);
        }

        /// <summary>Replaces each element with the fold of those before it; the first gets the identity.</summary>
        public void ExclusiveScan<T, TOperation>(GpuBuffer<T> buffer, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            ScanBuffer(buffer, operation, false);
        }

        private void ScanArray<T, TOperation>(T[] data, TOperation operation, bool inclusive) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            RequireArray(data, nameof(data));
            if (!IsGpu)
            {
                Scan<T, TOperation, ArrayStore<T>, SoloTeam>(new ArrayStore<T>(data), data.Length, operation, inclusive);
                return;
            }
            using (GpuBuffer<T> buffer = Upload(data))
            {
                ScanBuffer(buffer, operation, inclusive);
                buffer.CopyTo(data);
            }
        }

        private void ScanBuffer<T, TOperation>(GpuBuffer<T> buffer, TOperation operation, bool inclusive) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            var store = new ViewStore<T>(ViewOf(buffer));
            if (GroupTeam.SuitsScanOf<T>(Device))
                Scan<T, TOperation, ViewStore<T>, GroupTeam>(store, buffer.Length, operation, inclusive);
            else
                Scan<T, TOperation, ViewStore<T>, SoloTeam>(store, buffer.Length, operation, inclusive);
        }

        private void Scan<T, TOperation, TStore, TTeam>(TStore store, int count, TOperation operation, bool inclusive)
            where T : struct where TOperation : struct, IGpuReduction<T> where TStore : struct, IStore<T> where TTeam : struct, ITeam
        {
            if (count == 0)
                return;
            using (executor.BeginBatch())
            {
                if (inclusive)
                    Scanner<T, TOperation, TStore, TTeam>.Scan(this, store, count, operation, new InclusiveOutput<T, TStore>(store));
                else
                    Scanner<T, TOperation, TStore, TTeam>.Scan(this, store, count, operation, new ExclusiveOutput<T, TStore>(store));
            }
        }

        private void RequireArray<T>(T[] array, string name)
        {
            Require.NotNull(array, name);
            Element<T>.Require();
            executor.RequireOpen();
        }
    }
}
