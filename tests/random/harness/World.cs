// The data and helpers that every random kernel works with. The generator relies on these names and sizes.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Conformance;
using static Conformance.Inputs;

namespace RandomKernels
{
    struct Pair
    {
        public sbyte Tiny;
        public float Single;
        public ushort Word;

        public int Mix(int amount)
        {
            Word += (ushort)amount;
            return Tiny-- ^ Word;
        }
    }

    struct Cell
    {
        public byte Octet;
        public long Wide;
        public bool Flag;
        public Pair Inner;
        public int Whole;
        public double Real;
        public short Half;

        public Cell(int whole, float single) : this()
        {
            Whole = whole;
            Wide = whole * 1000003L;
            Octet = (byte)(whole >> 3);
            Flag = whole % 3 == 0;
            Real = single * 0.3;
            Inner = new Pair { Tiny = (sbyte)whole, Single = single };
        }
    }

    sealed class Particle
    {
        public int Age, Hits;
        public double Speed;
        public Cell State;

        public float Mass { get; set; }
    }

    abstract unsafe class World : RandomKernel
    {
        const int MostIterations = 96, SharedLength = 256;
        static readonly List<GCHandle> pins = new List<GCHandle>();

        // Any iteration may read these, and none writes them.
        public int[] Wholes, Few;
        public byte[] Octets;
        public float[] Singles;
        public Cell[] Cells;
        public List<long> Wides;
        public short[,] Grid;
        public int[][] Rows;
        public IEnumerable<int> Sequence;
        public Dictionary<int, int> Table;
        public Dictionary<DayOfWeek, List<int>> Groups;
        public int Width, Offset;
        public uint Unsigned;
        public double Real;
        public bool Flag;
        public Cell Template;
        public float* FirstSingle;

        // Iteration i owns element i, or four from 4 * i. An alias is its namesake in half the kernels.
        public int[] OwnWholes, OwnWholesAlias;
        public float[] OwnSingles, OwnSinglesAlias;
        public byte[] OwnOctets;
        public Cell[] OwnCells;
        public Particle[] OwnBodies;
        public int[][] OwnRows;
        public long[] Integers;
        public double[] Reals;

        // A picture that is stored bottom up, with a row of four bytes for each iteration.
        public byte[] OwnPixels;
        public byte* TopRow;
        public int Stride = -4;

        // Changed only by atomic additions, as is every particle's Hits.
        public int[] Counters;
        public long Total;
        public Particle SharedBody = new Particle();

        protected abstract Action<int> Body(long tally);

        public override Trial Prepare(uint variant)
        {
            uint seed = Hash((int)variant, Seed);
            FillShared(seed);
            FillOwned(seed + 20);
            int from = (int)(Hash(1, seed) % 3 * variant), to = MostIterations - (int)(Hash(2, seed) % 60);
            Action<int> body = Body(seed);
            return new Trial(from, Seed % 16 == 0 && variant == 2 ? MostIterations + 1 : to, body, this, body.Target);
        }

        public static void UnpinAll()
        {
            pins.ForEach(pin => pin.Free());
            pins.Clear();
        }

        static void* Pin(Array array)
        {
            pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            return (void*)pins[pins.Count - 1].AddrOfPinnedObject();
        }

        static int Awkward(uint bits) => bits % 4 == 0 ? Edges.Int32[bits / 4 % Edges.Int32.Length] : (int)bits >> (int)(bits % 29);

        static float AwkwardSingle(uint bits) => bits % 16 == 0 ? Edges.Single[bits / 16 % Edges.Single.Length] : (int)bits / 3e7f;

        static Cell AwkwardCell(uint bits) => new Cell(Awkward(bits), AwkwardSingle(bits >> 2));

        static Particle AwkwardParticle(uint bits) =>
            new Particle { Age = Awkward(bits), Hits = (int)bits, Speed = bits * 0.1, State = AwkwardCell(bits), Mass = AwkwardSingle(bits) };

        void FillShared(uint seed)
        {
            Wholes = Noise(seed, Awkward, SharedLength);
            Few = Noise(seed + 1, Awkward, (int)(seed % 5));
            Octets = Noise(seed + 2, bits => (byte)bits, SharedLength);
            Singles = Noise(seed + 3, AwkwardSingle, SharedLength);
            FirstSingle = (float*)Pin(Singles);
            Cells = Noise(seed + 4, AwkwardCell, 16);
            Wides = new List<long>(Noise(seed + 5, bits => (long)Awkward(bits) << (int)(bits >> 27), SharedLength));
            Grid = new short[4, 8];
            for (int k = 0; k < Grid.Length; k++) Grid[k / 8, k % 8] = (short)Hash(k, seed + 6);
            Rows = Fill(4, row => Noise(seed + 7, Awkward, 4 + row));
            Sequence = new IEnumerable<int>[] { Few, new List<int>(Few), new Queue<int>(Few), new HashSet<int>(Few) }[Seed % 4];
            Table = Enumerable.Range(0, 8).ToDictionary(k => k * 5, k => Wholes[k]);
            Groups = Enumerable.Range(0, 4).ToDictionary(k => (DayOfWeek)k, k => Wholes.Skip(k).Take(k).ToList());
            Width = 1 + (int)(Hash(8, seed) % 19);
            Offset = (int)(Hash(9, seed) % 220) - 10;
            Unsigned = Hash(10, seed);
            Real = AwkwardSingle(Hash(11, seed)) * 1.1;
            Flag = Hash(12, seed) % 2 == 0;
            Template = AwkwardCell(Hash(13, seed));
        }

        void FillOwned(uint seed)
        {
            OwnWholes = Noise(seed, Awkward, MostIterations * 4);
            OwnWholesAlias = Seed % 2 == 0 ? OwnWholes : Ints(seed + 1, MostIterations * 4);
            OwnSingles = Noise(seed + 2, AwkwardSingle, MostIterations);
            OwnSinglesAlias = Seed % 4 < 2 ? OwnSingles : Floats(seed + 3, MostIterations);
            OwnOctets = Noise(seed + 4, bits => (byte)bits, MostIterations);
            OwnCells = Noise(seed + 5, AwkwardCell, MostIterations);
            OwnBodies = Noise(seed + 6, AwkwardParticle, MostIterations);
            OwnRows = Fill(MostIterations, row => Ints(seed + 8, 1 + row % 3));

            // A pointer has no check to stop the iteration that is one too many.
            OwnPixels = Noise(seed + 7, bits => (byte)bits, (MostIterations + 1) * 4);
            TopRow = (byte*)Pin(OwnPixels) + MostIterations * 4;
            Integers = new long[MostIterations];
            Reals = new double[MostIterations * 4];
            Counters = new int[8];
            Total = seed;
        }

        protected static void Swap<T>(ref T a, ref T b)
        {
            T held = a;
            a = b;
            b = held;
        }

        protected static ref T Either<T>(bool first, ref T a, ref T b)
        {
            if (first) return ref a;
            return ref b;
        }

        protected static int Find(Dictionary<int, int> table, int key)
        {
            int value;
            return table.TryGetValue(key, out value) ? value : -key;
        }

        protected static IEnumerable<int> Steps(int first, int count)
        {
            for (int k = 0; k < count; k++) yield return first + k * k;
        }

        // Mono does not saturate, so it is no oracle outside the range.
        protected static int Truncated(double value) => value > -2e9 && value < 2e9 ? (int)value : 0;
    }
}
