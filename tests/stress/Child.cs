using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace Conformance
{
    /// <summary>A test that needs a process of its own runs itself again, with a role to play.</summary>
    static class Child
    {
        const string RoleVariable = "STRESS_CHILD_ROLE";

        /// <summary>Null in the parent.</summary>
        public static readonly string Role = Environment.GetEnvironmentVariable(RoleVariable);

        /// <summary>Returns what it printed, unless it failed. The settings, each NAME=VALUE, replace any cache or dump.</summary>
        public static string Run(string role, string[] settings, [CallerMemberName] string test = null)
        {
            string runtime = $"/proc/{Process.GetCurrentProcess().Id}/exe", program = typeof(Child).Assembly.Location;
            var start = new ProcessStartInfo(runtime, $"\"{program}\" {Device.Gpu.Backend} Tests.{test}")
            {
                UseShellExecute = false,
                RedirectStandardOutput = true,
                RedirectStandardError = true,
            };
            start.EnvironmentVariables[RoleVariable] = role;
            start.EnvironmentVariables["CILGPU_CACHE_DIR"] = start.EnvironmentVariables["CILGPU_DUMP"] = "";
            foreach (string[] setting in Array.ConvertAll(settings, text => text.Split(new[] { '=' }, 2)))
                start.EnvironmentVariables[setting[0]] = setting[1];
            using (Process child = Process.Start(start))
            {
                Task<string> output = child.StandardOutput.ReadToEndAsync(), errors = child.StandardError.ReadToEndAsync();
                if (!child.WaitForExit(60000))
                {
                    child.Kill();
                    throw new CheckException(role + ": the process did not end");
                }
                Check.True(child.ExitCode == 0 && errors.Result.Length == 0, $"{role}: status {child.ExitCode}: {output.Result}{errors.Result}");
                return output.Result;
            }
        }
    }
}
