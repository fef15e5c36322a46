// The runner validates the PTX and SPIR-V that these kernels leave in CILGPU_DUMP, which it sets for a GPU.
using System;
using System.IO;
using System.Reflection.Emit;

namespace Conformance
{
    static class NameTests
    {
        static readonly string[] Names =
        {
            "Größe_名前_\U0001F600", "<a>b__\"quoted\"'", "line\nbreak\r.entry {", "*/ // ; $(true) `true` %s%n", "../../escape", "-", new string('é', 400),
        };

        // Always faults, so that the names reach the message too.
        static Trial Build(string name)
        {
            var program = new Generated(name);
            return program.Finish(il =>
            {
                il.Emit(OpCodes.Ldsfld, program.Data);
                il.All(OpCodes.Ldarg_0, OpCodes.Ldc_I4_M1, OpCodes.Or, OpCodes.Ldelem_I4);
            });
        }

        public static void OddNamesStayText()
        {
            string dump = Environment.GetEnvironmentVariable("CILGPU_DUMP");
            bool dumps = !string.IsNullOrEmpty(dump);
            if (Device.Gpu.IsGpu && !dumps) throw new SkipException("CILGPU_DUMP is not set");
            foreach (string name in Names)
            {
                int before = dumps ? Directory.GetFiles(dump, "*.ptx").Length : 0;
                Trial trial = Build(name);
                Check.Mentions(Check.Throws<IndexOutOfRangeException>(() => Device.For(trial.From, trial.To, trial.Body)), name);
                if (dumps) Check.True(Directory.GetFiles(dump, "*.ptx").Length == before + 1, $"no file was written for {name}");
            }
        }
    }
}
