// Loops with a row to an iteration, on data that is already on a card, beside native/nests.cu and cuBLAS.
using System;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    sealed class DeviceNests
    {
        public const string ByRows = "CUDA C by rows", Flattened = "flattened CUDA C";
        const int WarpLanes = 32;
        readonly Table table;
        readonly Gpu gpu;
        readonly int side, matrixSide;

        /// <summary>The small sizes are for the simulator.</summary>
        public DeviceNests(Table table, Gpu gpu, bool isSmall = false)
        {
            this.table = table;
            this.gpu = gpu;
            side = isSmall ? 96 : 4096;
            matrixSide = isSmall ? 48 : 2048;
        }

        public void AddAll()
        {
            Grey();
            Stencil();
            Blur();
            Julia();
            AddBesideC<float>(ProductJob(), matrixSide * matrixSide, Product);
            RowSums();
        }

        /// <summary>cuBLAS fuses and regroups, so its result is only near ours.</summary>
        public void AddBesideCublas()
        {
            NativeJob job = ProductJob();
            var result = (float[])job.Output;
            table.Add($"product {matrixSide}", Output.Near(result, 1e-4f * matrixSide), row =>
            {
                GpuBuffer<float> a = row.Own(gpu.Upload((float[])job.Inputs[0])), b = row.Own(gpu.Upload((float[])job.Inputs[1]));
                GpuBuffer<float> ours = row.Own(gpu.Allocate<float>(result.Length)), theirs = row.Own(gpu.Allocate<float>(result.Length));
                Action<int> body = Product(new[] { a.View, b.View }, ours.View);
                row.OnDevice(gpu, () => gpu.For(0, matrixSide, body), () => ours.CopyTo(result));
                Cublas cublas = Cublas.Open(gpu);
                if (cublas == null) return row;
                row.Own(cublas).Multiply(a, b, theirs, matrixSide);
                row.Contenders.Add(new Contender
                {
                    Name = Cublas.Name, Device = gpu, Run = () => cublas.Multiply(a, b, theirs, matrixSide), Fetch = () => theirs.CopyTo(result),
                });
                return row;
            });
        }

        // The job has a thread for each row.
        void AddBesideC<T>(NativeJob job, int flatThreads, Func<GpuView<T>[], GpuView<T>, Action<int>> makeBody) where T : struct
        {
            var result = (T[])job.Output;
            Func<string, int, NativeJob> form = (suffix, threads) =>
                new NativeJob(job.Kernel + suffix, threads, result, job.Inputs) { Side = job.Side, Limit = job.Limit };
            table.Add($"{job.Kernel} {job.Count} x {job.Side}", Output.Of(result), row =>
            {
                GpuBuffer<T> buffer = row.Own(gpu.Allocate<T>(result.Length));
                Action<int> body = makeBody(Array.ConvertAll(job.Inputs, input => row.Own(gpu.Upload((T[])input)).View), buffer.View);
                return row.OnDevice(gpu, () => gpu.For(0, job.Count, body), () => buffer.CopyTo(result))
                    .Native(ByRows, "cuda resident", "nests.ptx", form("_rows", job.Count), gpu)
                    .Native(Flattened, "cuda resident", "nests.ptx", form("_flat", flatThreads), gpu);
            });
        }

        void AddSquare<T>(string name, int limit, T[][] inputs, Func<GpuView<T>[], GpuView<T>, Action<int>> makeBody) where T : struct =>
            AddBesideC(new NativeJob(name, side, new T[side * side], inputs) { Side = side, Limit = limit }, side * side, makeBody);

        void Grey() => AddSquare("grey", 0, new[] { Bytes(3 * side * side, 1) }, (inputs, result) =>
        {
            GpuView<byte> image = inputs[0];
            int width = side;
            return y =>
            {
                for (int x = 0; x < width; x++)
                {
                    int at = (y * width + x) * 3;
                    result[y * width + x] = (byte)((77 * image[at] + 150 * image[at + 1] + 29 * image[at + 2]) >> 8);
                }
            };
        });

        void Stencil() => AddSquare("stencil", 0, new[] { Floats((side + 2) * (side + 2), 2) }, (inputs, result) =>
        {
            GpuView<float> grid = inputs[0];
            int width = side;
            return y =>
            {
                for (int x = 0; x < width; x++)
                {
                    int centre = (y + 1) * (width + 2) + x + 1;
                    result[y * width + x] = 0.25f * (grid[centre - 1] + grid[centre + 1] + grid[centre - width - 2] + grid[centre + width + 2]);
                }
            };
        });

        void Blur()
        {
            int width = side, taps = 11;
            AddSquare("blur", taps, new[] { Floats(side * side, 3), Floats(taps, 4) }, (inputs, result) =>
            {
                GpuView<float> image = inputs[0], weights = inputs[1];
                return y =>
                {
                    for (int x = 0; x < width; x++)
                    {
                        float sum = 0;
                        for (int k = 0; k < taps; k++) sum += weights[k] * image[y * width + Math.Min(Math.Max(x + k - taps / 2, 0), width - 1)];
                        result[y * width + x] = sum;
                    }
                };
            });
        }

        void Julia()
        {
            int width = side, limit = 200;
            AddSquare("julia", limit, new int[0][], (inputs, result) => y =>
            {
                for (int x = 0; x < width; x++)
                {
                    float real = 3f * x / width - 1.5f, imaginary = 3f * y / width - 1.5f;
                    int steps = 0;
                    for (; steps < limit && real * real + imaginary * imaginary < 4; steps++)
                    {
                        float next = real * real - imaginary * imaginary - 0.8f;
                        imaginary = 2 * real * imaginary + 0.156f;
                        real = next;
                    }
                    result[y * width + x] = steps;
                }
            });
        }

        NativeJob ProductJob()
        {
            int count = matrixSide * matrixSide;
            return new NativeJob("product", matrixSide, new float[count], Floats(count, 5), Floats(count, 6)) { Side = matrixSide };
        }

        Action<int> Product(GpuView<float>[] inputs, GpuView<float> result)
        {
            GpuView<float> a = inputs[0], b = inputs[1];
            int n = matrixSide;
            return i =>
            {
                for (int j = 0; j < n; j++)
                {
                    float sum = 0;
                    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
                    result[i * n + j] = sum;
                }
            };
        }

        void RowSums()
        {
            int rows = 16 * side, width = side / 4;
            AddBesideC<int>(new NativeJob("row_sums", rows, new int[rows], Ints(rows * width, 7, 1000)) { Side = width }, rows * WarpLanes, (inputs, result) =>
            {
                GpuView<int> values = inputs[0];
                return y =>
                {
                    int sum = 0;
                    for (int x = 0; x < width; x++) sum += values[y * width + x];
                    result[y] = sum;
                };
            });
        }
    }
}
