// Writes random C# kernels to a file. Kernel k comes from seed SEED + k alone, so a batch of one repeats it.
using System;
using System.IO;
using System.Linq;

namespace Generator
{
    static class Program
    {
        static int Main(string[] args)
        {
            uint number;
            if (args.Length < 3 || args.Length % 2 == 0 || !args.Take(args.Length - 1).All(word => uint.TryParse(word, out number)))
            {
                Console.Error.WriteLine("usage: generator SEED COUNT [SEED COUNT]... FILE");
                return 2;
            }
            using (var file = new StreamWriter(args.Last()))
            {
                file.WriteLine("#pragma warning disable // random code has useless comparisons and unused labels");
                file.WriteLine("using System;\nusing System.Collections.Generic;\nusing System.Linq;\nusing System.Numerics;\nusing System.Threading;\n\nnamespace RandomKernels\n{");
                file.WriteLine(ScratchWriter.Declarations);
                for (int batch = 0; batch + 1 < args.Length; batch += 2)
                    for (uint k = 0; k < uint.Parse(args[batch + 1]); k++) WriteKernel(file, uint.Parse(args[batch]) + k);
                file.WriteLine("}");
            }
            return 0;
        }

        const uint FirstNestSeed = 1000000000;
        const string Quote = "\"";

        static void WriteKernel(TextWriter file, uint seed)
        {
            bool isNest = seed >= FirstNestSeed;
            string source = isNest ? NestWriter.Kernel(new Dice(seed)) : MethodWriter.Kernel(new Dice(seed));
            string world = isNest ? "NestWorld" : "World";
            file.WriteLine($"sealed unsafe class Kernel{seed} : {world}\n{{\n{source}");
            file.WriteLine($"public override uint Seed => {seed};\npublic override string Source => @\"{source.Replace(Quote, Quote + Quote)}\";\n}}\n");
        }
    }
}
