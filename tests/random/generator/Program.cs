// Writes random C# kernels to a file. Kernel k comes from seed SEED + k alone, so a batch of one repeats it.
using System;
using System.IO;

namespace Generator
{
    static class Program
    {
        static int Main(string[] args)
        {
            uint seed, count;
            if (args.Length != 3 || !uint.TryParse(args[0], out seed) || !uint.TryParse(args[1], out count))
            {
                Console.Error.WriteLine("usage: generator SEED COUNT FILE");
                return 2;
            }
            using (var file = new StreamWriter(args[2]))
            {
                file.WriteLine("#pragma warning disable // random code has useless comparisons and unused labels");
                file.WriteLine("using System;\nusing System.Linq;\nusing System.Numerics;\nusing System.Threading;\n\nnamespace RandomKernels\n{");
                file.WriteLine(ScratchWriter.Declarations);
                for (uint k = 0; k < count; k++) WriteKernel(file, seed + k);
                file.WriteLine("}");
            }
            return 0;
        }

        const string Quote = "\"";

        static void WriteKernel(TextWriter file, uint seed)
        {
            string source = MethodWriter.Kernel(new Dice(seed));
            file.WriteLine($"sealed unsafe class Kernel{seed} : World\n{{\n{source}");
            file.WriteLine($"public override uint Seed => {seed};\npublic override string Source => @\"{source.Replace(Quote, Quote + Quote)}\";\n}}\n");
        }
    }
}
