// The limits of docs/language.md. Everything here compiles on a thread with a 256 KiB stack.
using System;
using static Conformance.Shapes;

namespace Conformance
{
    static class LimitTests
    {
        const long RefusalBytes = 1024 * Effort.MiB;
        const double RefusalSeconds = 10;

        // What docs/reliability.md promises, with half as much time again for a slow or busy processor.
        const long HugeBytes = 1536 * Effort.MiB;
        const double HugeSeconds = 15 * 1.5;

        // Ten times the size may cost this many times as much. Small costs count as these floors, which hide noise.
        const double Growth = 25, FloorSeconds = 0.05, FloorBytes = 8 * Effort.MiB;

        sealed class Cost
        {
            public Exception Error;
            public double Seconds, Bytes;
        }

        static Trial Build(Shape shape, int size)
        {
            var program = new Generated();
            return program.Finish(il => shape(program, il, size));
        }

        static Cost Run(Trial trial, string subject) => Measure(() => Device.For(trial.From, trial.To, trial.Body), subject);

        static Cost Measure(Action action, string subject)
        {
            double start = Effort.ProcessorSeconds;
            var cost = new Cost();
            cost.Bytes = Effort.PeakBytes(() => cost.Error = Effort.ThrownOnSmallStack(action));
            cost.Seconds = Effort.ProcessorSeconds - start;
            Program.Note($"{subject}: {cost.Seconds:F2} s, {cost.Bytes / Effort.MiB:F0} MiB");
            return cost;
        }

        static Cost Accepts(Shape shape, int size)
        {
            if (Device.Gpu.IsGpu && !Device.IsSimulated) Effort.RequireFull(); // drivers compile slowly
            Trial host = Build(shape, size), trial = Build(shape, size);
            string subject = $"{shape.Method.Name} {size}";
            Cost cost = Run(trial, subject);
            Check.True(cost.Error == null, $"{subject}: {cost.Error?.Message}");
            Oracle.For(host.From, host.To, host.Body);
            Check.About(subject, () => Check.Equal(host.Data, trial.Data));
            return cost;
        }

        static void Refuses(Shape shape, int size, string words)
        {
            string subject = $"{shape.Method.Name} {size}";
            Cost cost = Run(Build(shape, size), subject);
            Check.True(cost.Error is NotSupportedException, $"{subject} gave '{cost.Error}'");
            Check.Mentions(cost.Error, words);
            Check.True(cost.Seconds < RefusalSeconds && cost.Bytes < RefusalBytes, $"{subject} took {cost.Seconds} s and {cost.Bytes} bytes");
        }

        static void Limit(Shape shape, int accepted, int refused, string words)
        {
            Accepts(shape, accepted);
            Refuses(shape, refused, words);
            Refuses(shape, refused * 10, words);
        }

        public static void CallDepth() => Limit(CallChain, 127, 128, "128 deep");

        public static void GenericNesting() => Limit(NestedGeneric, 64, 66, "64 deep");

        public static void StructNesting() => Limit(NestedStruct, 64, 66, "64 deep");

        public static void StructSize() => Limit(WideStruct, 16380, 16390, "16384");

        public static void PrivateMemory()
        {
            Accepts(PrivateBytes, 65536);
            Accepts(PrivateBytes, 65537); // too large for a thread's stack
            Refuses(PrivateBytes, (1 << 30) + 1, "1024 MiB");
        }

        public static void CaptureCount() => Limit(Captures, 477, 478, "480");

        public static void ReferencesInARow() => Limit(References, 256, 258, "256");

        public static void TargetsInACollection() => Limit(DelegateTargets, 16, 17, "16");

        public static void TypesInGenericArguments()
        {
            Accepts(GenericTree, 8);
            Refuses(GenericTree, 9, "512");
            Refuses(GenericTree, 14, "512");
        }

        public static void MethodSize() => Refuses(Statements, 150000, "2000000 bytes");

        public static void OperationCount() => Refuses(StructCopies, 1000, "2000000 operations");

        public static void PhisCountAsOperations() => Refuses(LocalForEachCase, 1100, "1000000");

        public static void ATreeOfCallsIsNotInlinedWhole() => Accepts(CallTree, 16);

        static void Scales(Shape shape, int usual)
        {
            Effort.RequireFull();
            Accepts(shape, usual / 2);
            if (Device.Gpu.IsGpu)
            {
                // A driver's compiler grows as it likes: PoCL's takes minutes for 300 loops.
                Accepts(shape, 3 * usual);
                return;
            }
            Cost small = Accepts(shape, usual), large = Accepts(shape, 10 * usual);
            Check.True(large.Seconds <= Growth * Math.Max(small.Seconds, FloorSeconds), $"{small.Seconds} s became {large.Seconds} s");
            Check.True(large.Bytes <= Growth * Math.Max(small.Bytes, FloorBytes), $"{small.Bytes} bytes became {large.Bytes}");
        }

        public static void StatementsScale() => Scales(Statements, 500);

        public static void BranchesScale() => Scales(Branches, 100);

        public static void NestedBranchesScale() => Scales(NestedBranches, 30);

        public static void LoopsScale() => Scales(Loops, 30);

        public static void NestedLoopsScale() => Scales(NestedLoops, 6);

        public static void CasesScale() => Scales(Cases, 100);

        public static void ArraysScale() => Scales(Arrays, 15);

        static void RequireTimeAndCpu()
        {
            if (Device.Gpu.IsGpu) throw new SkipException("a driver's own compiler would take minutes");
            Effort.RequireFull();
        }

        static void MustBeAffordable(Cost cost, string subject)
        {
            Check.True(cost.Error == null, $"{subject}: {cost.Error?.Message}");
            Check.True(cost.Seconds < HugeSeconds && cost.Bytes < HugeBytes, $"{subject} took {cost.Seconds} s and {cost.Bytes} bytes");
        }

        // Through each level of LLVM's effort, to near the limit. Mono's own JIT fails on the larger methods, so only .NET compares their results.
        static void ScalesFar(Shape shape, int huge)
        {
            RequireTimeAndCpu();
            foreach (int size in new[] { huge / 64, huge / 16, huge / 4, huge })
            {
                string subject = $"{shape.Method.Name} {size}";
                bool hostCanRun = size <= huge / 16 || !Host.IsMono;
                MustBeAffordable(hostCanRun ? Accepts(shape, size) : Run(Build(shape, size), subject), subject);
            }
        }

        public static void HugeStatements() => ScalesFar(Statements, 100000);

        public static void HugeBranches() => ScalesFar(Branches, 32000);

        public static void HugeNestedBranches() => ScalesFar(NestedBranches, 32000);

        public static void HugeLoops() => ScalesFar(Loops, 16000);

        public static void HugeNestedLoops() => ScalesFar(NestedLoops, 4000);

        public static void HugeNestedDoLoops() => ScalesFar(NestedDoLoops, 8000);

        public static void HugeEarlyExits() => ScalesFar(EarlyExits, 50000);

        public static void HugeCases() => ScalesFar(Cases, 50000);

        public static void HugeConstantCases() => ScalesFar(ConstantCases, 50000);

        public static void HugeSparseCases() => ScalesFar(SparseCases, 50000);

        public static void HugeLocals() => ScalesFar(Locals, 32000);

        public static void HugeLocalForEachCase() => ScalesFar(LocalForEachCase, 900);

        public static void HugeChecks() => ScalesFar(Checks, 64000);

        public static void HugeInlinedCalls() => ScalesFar(InlinedCalls, 32000);

        public static void ALongSwitchFindsEachCase()
        {
            Accepts(SparseCases, 100);
            Accepts(SparseCases, 1200);
        }

        static int[] Launch(Shape shape, int size)
        {
            Trial trial = Build(shape, size);
            Action<int> body = trial.Body;
            Device.Gpu.Launch(1, Generated.Length, () => body(ParallelGpu.Kernels.Group.Index));
            return (int[])trial.Data[0];
        }

        static void RefusesLaunch(Shape shape, int size, string words) => Check.Mentions(Check.Thrown(() => Launch(shape, size)), words);

        public static void BarrierCount() => RefusesLaunch(Barriers, 2001, "2000 barriers");

        public static void SizeWithBarriers() => RefusesLaunch(BarrierAfterStatements, 26000, "100000 operations");

        public static void SizeOfPhases()
        {
            if (Device.Gpu.IsGpu) throw new SkipException("only the CPU has phases");
            RefusesLaunch(OptionalBarriers, 500, "250000 operations");
        }

        public static void HugeBarriers()
        {
            RequireTimeAndCpu();
            Trial host = Build(Statements, 2000);
            Oracle.For(host.From, host.To, host.Body);
            MustBeAffordable(Measure(() => Check.Equal((int[])host.Data[0], Launch(Barriers, 2000)), "Barriers 2000"), "Barriers 2000");
        }

        public static void CallDepthScales() => Scales(CallChain, 12);

        public static void GenericNestingScales() => Scales(NestedGeneric, 6);

        public static void StructSizeScales() => Scales(WideStruct, 1600);

        public static void PrivateMemoryScales() => Scales(PrivateBytes, 6500);

        public static void CapturesScale() => Scales(Captures, 47);
    }
}
