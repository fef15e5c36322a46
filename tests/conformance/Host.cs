using System;
using System.Runtime.InteropServices;

namespace Conformance
{
    /// <summary>The runtime and the system that the tests run on.</summary>
    static class Host
    {
        public static readonly bool IsMono = Type.GetType("Mono.Runtime") != null;
        public static readonly bool IsWindows = Environment.OSVersion.Platform == PlatformID.Win32NT;
        public static readonly bool IsWine = IsWindows && GetProcAddress(GetModuleHandleA("ntdll"), "wine_get_version") != IntPtr.Zero;

        [DllImport("kernel32")] static extern IntPtr GetModuleHandleA(string name);
        [DllImport("kernel32")] static extern IntPtr GetProcAddress(IntPtr module, string name);

        [DllImport("libc.so.6")]
        static extern int setenv(string name, string value, int overwrite);

        /// <summary>Makes something while the engine sees that value in an environment variable.</summary>
        public static T WithVariable<T>(string name, string value, Func<T> make)
        {
            string usual = Environment.GetEnvironmentVariable(name) ?? "";
            SetVariable(name, value);
            try
            {
                return make();
            }
            finally
            {
                SetVariable(name, usual);
            }
        }

        // On Linux, .NET keeps a copy of the environment, which native code does not see.
        static void SetVariable(string name, string value)
        {
            if (IsWindows) Environment.SetEnvironmentVariable(name, value);
            else setenv(name, value, 1);
        }
    }
}
