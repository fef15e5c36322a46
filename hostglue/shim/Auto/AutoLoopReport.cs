using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace ParallelGpu
{
    /// <summary>Where <see cref="AutoParallel"/> runs a loop.</summary>
    public enum AutoPlace
    {
        /// <summary>Whichever of the others is measured to be fastest.</summary>
        Fastest,

        /// <summary><see cref="System.Threading.Tasks.Parallel"/> itself.</summary>
        Parallel,

        /// <summary>Compiled, on the processor's cores and vector lanes.</summary>
        Cpu,

        /// <summary>Compiled, on the first GPU that starts.</summary>
        Gpu,
    }

    /// <summary>What <see cref="AutoParallel"/> has done with one loop of the program.</summary>
    public sealed class AutoLoopReport
    {
        private AutoLoopReport(LoopSite site, string source)
        {
            Method = site.Method.DeclaringType?.FullName + "." + site.Method.Name;
            Source = source ?? Method;
            Calls = site.Calls;
            CompiledCalls = site.CompiledCalls;
            Tuner tuner = site.Tuner;
            Gain = tuner?.Gain ?? 0;
            Place = Gain > 0 ? tuner.Winner : site.Place;
            GpuRun run = Place == AutoPlace.Cpu ? site.Run : null;
            Lanes = run?.Lanes ?? 0;
            Reason = site.Obstacle ?? site.OnCpu.Reason ?? Explain(site, run) ?? "";
        }

        /// <summary>The file and line of the body, or <see cref="Method"/> where there are no symbols.</summary>
        public string Source { get; }

        /// <summary>The name of the body's method.</summary>
        public string Method { get; }

        /// <summary>How often it was called with at least one iteration.</summary>
        public long Calls { get; }

        /// <summary>How many of those calls ran compiled, in whole or in part.</summary>
        public long CompiledCalls { get; }

        /// <summary>Where calls like the latest run.</summary>
        public AutoPlace Place { get; }

        /// <summary>Parallel's time for such a call divided by the time there; zero until both have been measured.</summary>
        public double Gain { get; }

        /// <summary>The iterations that a core runs side by side; zero unless <see cref="Place"/> is the CPU.</summary>
        public int Lanes { get; }

        /// <summary>Why it was not compiled, did not stay compiled, or was not vectorised; otherwise empty.</summary>
        public string Reason { get; }

        /// <summary>A line for the loop, and the reason indented below it.</summary>
        public override string ToString() =>
            Source + ": " + Place + (Lanes > 1 ? ", " + Lanes + " lanes" : "") +
            (Gain > 0 && Place != AutoPlace.Parallel ? FormattableString.Invariant($", {Gain:F1}x") : "") + $", {CompiledCalls} of {Calls} calls compiled" +
            (Reason.Length > 0 ? "\n    " + Reason.Replace("\n", "\n    ") : "");

        internal static List<AutoLoopReport> OfAll()
        {
            List<LoopSite> sites = LoopSite.AllCalled();
            Executor executor = sites.Count == 0 ? null : StrictPool.Cpu.TakeOrOpen() ?? StrictPool.InOrder.TakeOrOpen();
            try
            {
                return sites.ConvertAll(site => new AutoLoopReport(site, executor?.FindLine(site.Method)));
            }
            finally
            {
                executor?.GiveBack();
            }
        }

        /// <summary>To the standard error for "1"; anything else names a file, which it adds to.</summary>
        internal static void Write(string destination)
        {
            string text = string.Concat(OfAll().Select(loop => loop + "\n"));
            try
            {
                if (destination == "1")
                    Console.Error.Write(text);
                else
                    File.AppendAllText(destination, text);
            }
            catch (Exception error) when (error is IOException || error is UnauthorizedAccessException)
            {
                Console.Error.WriteLine("CILGPU_AUTO_REPORT: " + error.Message);
            }
        }

        private string Explain(LoopSite site, GpuRun run)
        {
            if (Place != AutoPlace.Parallel)
                return Lanes == 1 ? "Not vectorised: " + run.ScalarReason + "." : null;
            return Gain > 0 ? "Parallel was faster." : site.OnGpu.Reason ?? "Its calls ended before it was compiled.";
        }
    }
}
