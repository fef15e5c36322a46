// The conformance tests cover the signals behind NullReferenceException.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;
using ParallelGpu;

namespace Conformance
{
    static class SignalTests
    {
        const int Interrupt = 2;

        [DllImport("libc.so.6")]
        static extern int kill(int process, int signal);

        static void RepeatOnATerminal()
        {
            if (!System.IO.File.Exists("/usr/bin/script")) throw new SkipException("it needs the script command for a terminal");
            var start = new ProcessStartInfo("script", $"-qec \"mono \\\"$PROGRAM\\\" {Device.Gpu.Backend} CtrlC\" /dev/null")
            {
                UseShellExecute = false,
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
            };
            start.EnvironmentVariables["PROGRAM"] = typeof(SignalTests).Assembly.Location;
            start.EnvironmentVariables["TERM"] = "xterm";
            using (Process child = Process.Start(start))
            {
                string output = child.StandardOutput.ReadToEnd();
                child.WaitForExit();
                Check.True(child.ExitCode == 0 && output.Contains("1 passed"), $"status {child.ExitCode}: {output}");
            }
        }

        public static void CtrlCReachesTheHost()
        {
            // Mono handles it only on a terminal.
            if (Host.IsMono && (Console.IsInputRedirected || Console.IsOutputRedirected))
            {
                RepeatOnATerminal();
                return;
            }
            var pressed = new SemaphoreSlim(0);
            Console.CancelKeyPress += (sender, press) =>
            {
                press.Cancel = true;
                pressed.Release();
            };
            using (var gpu = new Gpu(Device.Options))
            {
                var values = new int[1 << 20];
                gpu.For(0, values.Length, i => values[i] = i ^ Interrupt);
                using (new Background(() => Smoke.Test(gpu.For)))
                    for (int press = 0; press < 3; press++)
                    {
                        kill(Process.GetCurrentProcess().Id, Interrupt);
                        Check.True(pressed.Wait(TimeSpan.FromSeconds(30)), "the handler did not run");
                    }
            }
        }
    }
}
