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

        /// <summary>The borders of the second array must go to the device, and its rows go with them.</summary>
        public static void StepsThatSkipBorders(CountTable table)
        {
            int height = table.IsTest ? 24 : 384, width = 640;
            float[] start = Workload.Floats(height * width, 1), a = new float[start.Length], b = new float[start.Length];
            Action<Loop> run = loop =>
            {
                for (int step = 0; step < 20; step++)
                {
                    float[] from = step % 2 == 0 ? a : b, to = step % 2 == 0 ? b : a;
                    loop(1, height - 1, y =>
                    {
                        for (int x = 1; x < width - 1; x++)
                        {
                            int at = y * width + x;
                            to[at] = 0.25f * (from[at - 1] + from[at + 1] + from[at - width] + from[at + width]);
                        }
                    });
                }
            };
            table.Add("20 kept steps that skip borders", 0, Output.Of(() => start.CopyTo(a, 0), () => a),
                () => run((from, to, body) => { for (int i = from; i < to; i++) body(i); }),
                () => { using (table.Gpu.Keep(a, b)) run(table.Gpu.For); }).MovedBytes(4 * 4L * a.Length).Launches(20).Waits(1);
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
