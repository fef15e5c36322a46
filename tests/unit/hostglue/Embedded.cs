// What embedding.c runs through the C API.
using System;
using System.Linq;
using System.Threading;

public class Embedded
{
    static readonly int[] data = new int[100];
    static volatile bool churning;

    protected int step = 2;

    public virtual void Add(int i) => data[i] += step * i;

    static void AddLong(long i) => data[i - (1L << 40)] += 1;

    static void Divide(int i) => data[i] = i / data.Length;

    static void Box(int i) => data[i] = ((object)i).ToString().Length;

    static void UseBroken(int i) => data[i] = Broken.Table[i];

    static object Total() => data.Sum();

    static object Data() => data;

    static object NewPairs() => new System.Collections.Generic.KeyValuePair<int, string>[1];

    static void Clear() => Array.Clear(data, 0, data.Length);

    static object NewTripler() => new Tripler();

    static object NewMulticast() => (Action<int>)Box + Box;

    // Young rows, which every collection would move.
    static object NewLambda()
    {
        int[][] rows = Enumerable.Range(0, data.Length).Select(k => new[] { k }).ToArray();
        return new Action<int>(i => data[i] += rows[i][0]);
    }

    static void StartChurning()
    {
        churning = true;
        new Thread(() =>
        {
            while (churning)
            {
                GC.KeepAlive(new byte[1000]);
                GC.Collect(0);
                Thread.Sleep(1);
            }
        }) { IsBackground = true }.Start();
    }

    static void StopChurning() => churning = false;

    sealed class Tripler : Embedded
    {
        public override void Add(int i) => data[i] += (step + 1) * i;
    }

    static class Broken
    {
        public static readonly int[] Table = new int[int.Parse("no number")];
    }
}
