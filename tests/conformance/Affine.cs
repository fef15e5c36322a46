// An operation for reductions and scans that shows any change of order.
using System.Linq;
using ParallelGpu;

namespace Conformance
{
    /// <summary>The map x -> Factor * x + Offset. Composing these is associative but does not commute.</summary>
    struct Affine
    {
        public long Factor;
        public int Offset;

        public static Affine Of(int seed) => new Affine { Factor = Inputs.Hash(seed, 1) | 1, Offset = (int)Inputs.Hash(seed, 2) };

        /// <summary>For long arrays, where a snapshot or ValueType.Equals would take seconds.</summary>
        public static bool AreEqual(Affine[] left, Affine[] right) =>
            left.Length == right.Length && left.Zip(right, (a, b) => a.Factor == b.Factor && a.Offset == b.Offset).All(same => same);

        public static Affine Then(Affine first, Affine second) =>
            new Affine { Factor = first.Factor * second.Factor, Offset = (int)(first.Offset * second.Factor) + second.Offset };
    }

    struct Compose : IGpuReduction<Affine>
    {
        public Affine Identity => new Affine { Factor = 1 };

        public Affine Combine(Affine left, Affine right) => Affine.Then(left, right);

        public static Affine Range(int first, int end) =>
            Enumerable.Range(first, end - first).Select(Affine.Of).Aggregate(new Compose().Identity, Affine.Then);
    }
}
