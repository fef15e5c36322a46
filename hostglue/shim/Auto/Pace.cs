using System;

namespace ParallelGpu
{
    /// <summary>
    /// Cuts a long call into pieces of about the same time. Each is a launch, which reads the captures
    /// anew and delivers its results. So other threads see progress, and can stop the loop.
    /// </summary>
    internal sealed class Pace
    {
        private const double PieceMilliseconds = 50;

        // The kernel's time in a piece is at least this many times the rest of the launch's.
        private const int OverheadFactor = 8;

        private const int MostGrowth = 256, IterationsPerCore = 8, FewIterationsPerCore = 256, IterationsPerGpuUnit = 2048;

        // A launch that is this short says nothing but that pieces may be longer.
        private static readonly long Brief = Tuner.Ticks(PieceMilliseconds / MostGrowth);

        private long piece;
        private int lanes = 1, perCore = IterationsPerCore;

        /// <summary>A call may be far slower than the last, so one that can be stopped starts small, even if that idles lanes.</summary>
        public void Begin(long count, bool canBeStopped)
        {
            piece = canBeStopped ? 0 : piece;
            perCore = canBeStopped && count < FewIterationsPerCore * AutoCall.Cores ? 1 : IterationsPerCore;
        }

        public long NextPiece(Executor executor, long left)
        {
            long perUnit = executor.Backend != GpuBackend.Cpu ? IterationsPerGpuUnit : Math.Max(lanes, perCore);
            long wanted = Math.Max(piece, perUnit * executor.ComputeUnits);
            return left - wanted < wanted / 2 ? left : wanted;
        }

        public void Learn(Executor executor, long count, long ticks)
        {
            double growth = MostGrowth;
            if (ticks > Brief)
            {
                double kernel = executor.KernelMilliseconds(out lanes), rest = (double)ticks / Tuner.Ticks(1) - kernel;
                growth = Math.Min(Math.Max(PieceMilliseconds, OverheadFactor * rest) / kernel, MostGrowth);
            }
            long fitting = (long)Math.Min(count * growth, long.MaxValue / 4);
            piece = growth < MostGrowth ? fitting : Math.Max(piece, fitting);
        }
    }
}
