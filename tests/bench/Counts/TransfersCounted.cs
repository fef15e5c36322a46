// The bytes that move between the host and the device, and the waits for them.
using System;

namespace Bench
{
    static class TransfersCounted
    {
        public static void Steps(CountTable table)
        {
            const int Count = 384 * 640, Steps = 20;
            var job = new TimeSteps(Count, Steps);
            Action onHost = () => job.Run((from, to, body) => { for (int i = from; i < to; i++) body(i); });
            if (!table.IsTest) table.Add("20 steps over two arrays", Steps * 8L * Count, job.Output, onHost, () => job.Run(table.Gpu.For));
            table.Add("20 steps over two kept arrays", Steps * 8L * Count, job.Output, onHost, () => job.RunKept(table.Gpu))
                .MovedBytes(3 * 4L * Count).Launches(Steps).Waits(1);
        }

        public static void ScatteredWrites(CountTable table)
        {
            var cells = new int[4 << 20];
            foreach (int count in new[] { 100, 1000 })
            {
                int[] places = Workload.Fill(count, i => (int)(i * 2654435761L % cells.Length));
                table.AddLoop($"{count} scattered writes into 16 MiB", 0, Output.Of(cells), count, i => cells[places[i]] = i + 1)
                    .MovedBytes(250 * count).Launches(2);
            }
        }
    }
}
