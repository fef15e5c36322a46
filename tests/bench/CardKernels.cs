// The nine kernels sized to fill a large card: over host arrays, and over data that is already on it.
using System;
using System.Threading;
using ParallelGpu;
using static Bench.KernelRows;
using static Bench.Workload;

namespace Bench
{
    sealed class CardKernels
    {
        public const string Plain = "plain CUDA C", Expert = "expert CUDA C";
        const int Elements = 1 << 26, Options = 1 << 24, Bodies = 1 << 17, MandelbrotSide = 4096, MatrixSide = 2048, ImageSide = 8192;
        readonly Table table;
        readonly Gpu gpu;

        CardKernels(Table table, Gpu gpu)
        {
            this.table = table;
            this.gpu = gpu;
        }

        public static void AddWholeCalls(Table table)
        {
            AddSaxpy(table, Elements);
            AddRgbaInvert(table, Elements);
            AddMandelbrot(table, MandelbrotSide);
            AddBlackScholes(table, Options);
            AddNBody(table, Bodies);
            AddMatmul(table, MatrixSide);
            AddBlur5x5(table, ImageSide);
            AddSum(table, Elements);
            AddHistogram(table, Elements);
        }

        public static void AddResident(Table table, Gpu gpu)
        {
            var kernels = new CardKernels(table, gpu);
            kernels.Saxpy();
            kernels.RgbaInvert();
            kernels.Mandelbrot();
            kernels.BlackScholes();
            kernels.NBody();
            kernels.Matmul();
            kernels.Blur5x5();
            kernels.Sum();
            kernels.Histogram();
        }

        public static void AddLaunch(Table table, Gpu gpu) =>
            new CardKernels(table, gpu).Add<int, int>(new NativeJob("set_one", 1, new int[1]), (inputs, result) => i => result[i] = 1);

        /// <summary>Saxpy, beside a copy that reads and writes as many bytes.</summary>
        public static void AddBandwidth(Table table, Gpu gpu, string copyName)
        {
            float[] x = new float[Elements], zeros = new float[Elements / 2 * 3], result = new float[zeros.Length];
            table.Add("saxpy " + Size(Elements), Output.Of(result), row =>
            {
                GpuBuffer<float> output = row.Own(gpu.Allocate<float>(Elements));
                Action<int> body = Saxpy(new[] { row.Own(gpu.Upload(x)).View, row.Own(gpu.Upload(x)).View }, output.View);
                return row.OnDevices(card => card.For(0, Elements, body))
                    .Native(copyName, "cuda copy", null, new NativeJob("", 0, result, zeros), gpu);
            });
        }

        /// <summary>Two rows: to the card and back, between an ordinary array and a buffer.</summary>
        public static void AddTransfers(Table table, Gpu gpu, string pinnedName)
        {
            float[] data = Floats(Elements, 1), result = new float[Elements];
            var job = new NativeJob("", 0, result, data);
            using (GpuBuffer<float> buffer = gpu.Allocate<float>(Elements))
            {
                table.Add($"upload {Size(Elements)} floats", Output.Of(result), row => row
                    .OnDevice(gpu, () => buffer.CopyFrom(data), () => buffer.CopyTo(result))
                    .Native(pinnedName, "cuda upload", null, job, gpu));
                table.Add($"download {Size(Elements)} floats", Output.Of(result), row => row
                    .OnDevice(gpu, () => buffer.CopyTo(result), null)
                    .Native(pinnedName, "cuda download", null, job, gpu));
            }
        }

        Row BesideCuda(Row row, NativeJob job) =>
            row.Native(Plain, "cuda resident", "plain.ptx", job, gpu).Native(Expert, "cuda resident", "expert.ptx", job, gpu);

        void Add<TIn, TOut>(NativeJob job, Func<GpuView<TIn>[], GpuView<TOut>, Action<int>> makeBody, Output output = null)
            where TIn : struct where TOut : struct
        {
            var result = (TOut[])job.Output;
            table.Add($"{job.Kernel} {Size(job.Count)}", output ?? Output.Of(result), row =>
            {
                GpuView<TIn>[] inputs = Array.ConvertAll(job.Inputs, input => row.Own(gpu.Upload((TIn[])input)).View);
                GpuBuffer<TOut> buffer = row.Own(gpu.Allocate<TOut>(result.Length));
                Action<int> body = makeBody(inputs, buffer.View);
                return BesideCuda(row.OnDevice(gpu, () => gpu.For(0, job.Count, body), () => buffer.CopyTo(result)), job);
            });
        }

        static Action<int> Saxpy(GpuView<float>[] inputs, GpuView<float> result)
        {
            GpuView<float> x = inputs[0], y = inputs[1];
            float a = 2.5f;
            return i => result[i] = a * x[i] + y[i];
        }

        void Saxpy() => Add<float, float>(new NativeJob("saxpy", Elements, new float[Elements], Floats(Elements, 1), Floats(Elements, 2)), Saxpy);

        void RgbaInvert() => Add<Rgba, Rgba>(new NativeJob("rgba_invert", Elements, new Rgba[Elements], Pixels(Elements, 3)), (inputs, result) =>
        {
            GpuView<Rgba> image = inputs[0];
            return i => result[i] = Invert(image[i]);
        });

        void Mandelbrot()
        {
            int side = MandelbrotSide, limit = 256;
            var job = new NativeJob("mandelbrot", side * side, new int[side * side]) { Side = side, Limit = limit };
            Add<int, int>(job, (inputs, result) => i => result[i] = Escape(i, side, limit));
        }

        void BlackScholes()
        {
            var prices = new float[Options];
            var job = new NativeJob("black_scholes", Options, prices, Floats(Options, 4, 5, 30), Floats(Options, 5, 1, 100), Floats(Options, 6, 0.25, 10));
            Add<float, float>(job, (inputs, result) =>
            {
                GpuView<float> spot = inputs[0], strike = inputs[1], years = inputs[2];
                return i => result[i] = CallPrice(spot[i], strike[i], years[i]);
            }, Output.Near(prices, 1e-4f));
        }

        void NBody() => Add<Vec4, Vec4>(new NativeJob("nbody", Bodies, new Vec4[Bodies], Vectors(Bodies, 7), Vectors(Bodies, 8)), (inputs, result) =>
        {
            GpuView<Vec4> position = inputs[0], velocity = inputs[1];
            return i =>
            {
                Vec4 p = position[i];
                float ax = 0, ay = 0, az = 0;
                for (int j = 0; j < position.Length; j++) Attract(p, position[j], ref ax, ref ay, ref az);
                result[i] = Advance(velocity[i], ax, ay, az);
            };
        });

        void Matmul()
        {
            int n = MatrixSide;
            Add<float, float>(new NativeJob("matmul", n * n, new float[n * n], Floats(n * n, 9), Floats(n * n, 10)) { Side = n }, (inputs, result) =>
            {
                GpuView<float> a = inputs[0], b = inputs[1];
                return i =>
                {
                    int row = i / n, column = i % n;
                    float sum = 0;
                    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
                    result[i] = sum;
                };
            });
        }

        void Blur5x5()
        {
            int side = ImageSide, count = side * side;
            Add<float, float>(new NativeJob("blur5x5", count, new float[count], Floats(count, 11), BlurWeights()) { Side = side }, (inputs, result) =>
            {
                GpuView<float> image = inputs[0], weights = inputs[1];
                return i =>
                {
                    int x = i % side, y = i / side;
                    float sum = 0;
                    for (int dy = 0; dy < 5; dy++)
                    {
                        int row = Math.Min(Math.Max(y + dy - 2, 0), side - 1);
                        for (int dx = 0; dx < 5; dx++)
                            sum += weights[dy * 5 + dx] * image[row * side + Math.Min(Math.Max(x + dx - 2, 0), side - 1)];
                    }
                    result[i] = sum;
                };
            });
        }

        void Sum()
        {
            float[] values = Bits(Elements, 12), total = new float[1];
            table.Add("sum " + Size(Elements), Output.Of(total), row =>
            {
                GpuBuffer<float> buffer = row.Own(gpu.Upload(values));
                row.OnDevices(card => total[0] = card.Reduce(buffer, new Float32Sum()));
                return BesideCuda(row, new NativeJob("sum", Elements, total, values) { Limit = SumRun });
            });
        }

        void Histogram() => Add<byte, int>(new NativeJob("histogram", Elements, new int[256], Bytes(Elements, 13)), (inputs, bins) =>
        {
            GpuView<byte> data = inputs[0];
            return i => Interlocked.Increment(ref bins[data[i]]);
        });
    }
}
