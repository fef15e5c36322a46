// The nine kernels over host arrays, and over data that is already on the device.
using System;
using System.Threading;
using ParallelGpu;
using static Bench.KernelRows;
using static Bench.Workload;

namespace Bench
{
    sealed class DeviceKernels
    {
        public const string Plain = "plain CUDA C", Expert = "expert CUDA C";
        readonly int elements, options, bodies, mandelbrotSide, matrixSide, imageSide;
        readonly Table table;
        readonly Gpu gpu;

        /// <summary>On CUDA the sizes fill a large card. Otherwise they are those of KernelRows.</summary>
        public DeviceKernels(Table table, Gpu gpu)
        {
            this.table = table;
            this.gpu = gpu;
            elements = OnCuda ? 1 << 26 : Large;
            options = OnCuda ? 1 << 24 : 1 << 21;
            bodies = OnCuda ? 1 << 17 : 4096;
            mandelbrotSide = OnCuda ? 4096 : 1024;
            matrixSide = OnCuda ? 2048 : 512;
            imageSide = OnCuda ? 8192 : 2048;
        }

        bool OnCuda => gpu.Backend == GpuBackend.Cuda;

        public void AddWholeCalls()
        {
            AddSaxpy(table, elements);
            AddRgbaInvert(table, elements);
            AddMandelbrot(table, mandelbrotSide);
            AddBlackScholes(table, options);
            AddNBody(table, bodies);
            AddMatmul(table, matrixSide);
            AddBlur5x5(table, imageSide);
            AddSum(table, elements);
            AddHistogram(table, elements);
        }

        public void AddResident()
        {
            Saxpy();
            RgbaInvert();
            Mandelbrot();
            BlackScholes();
            NBody();
            Matmul();
            Blur5x5();
            if (!OnCuda) return;
            Sum();
            Histogram();
        }

        public void AddLaunch() => Add<int, int>(new NativeJob("set_one", 1, new int[1]), (inputs, result) => i => result[i] = 1);

        /// <summary>Saxpy, beside a copy that reads and writes as many bytes.</summary>
        public void AddBandwidth(string copyName)
        {
            float[] x = new float[elements], zeros = new float[elements / 2 * 3], result = new float[zeros.Length];
            table.Add("saxpy " + Size(elements), Output.Of(result), row =>
            {
                GpuBuffer<float> output = row.Own(gpu.Allocate<float>(elements));
                Action<int> body = Saxpy(new[] { row.Own(gpu.Upload(x)).View, row.Own(gpu.Upload(x)).View }, output.View);
                return row.OnDevices(card => card.For(0, elements, body))
                    .Native(copyName, "cuda copy", null, new NativeJob("", 0, result, zeros), gpu);
            });
        }

        /// <summary>Two rows: to the card and back, between an ordinary array and a buffer.</summary>
        public void AddTransfers(string pinnedName)
        {
            float[] data = Floats(elements, 1), result = new float[elements];
            var job = new NativeJob("", 0, result, data);
            using (GpuBuffer<float> buffer = gpu.Allocate<float>(elements))
            {
                table.Add($"upload {Size(elements)} floats", Output.Of(result), row => row
                    .OnDevice(gpu, () => buffer.CopyFrom(data), () => buffer.CopyTo(result))
                    .Native(pinnedName, "cuda upload", null, job, gpu));
                table.Add($"download {Size(elements)} floats", Output.Of(result), row => row
                    .OnDevice(gpu, () => buffer.CopyTo(result), null)
                    .Native(pinnedName, "cuda download", null, job, gpu));
            }
        }

        Row BesideC(Row row, NativeJob job) => OnCuda
            ? row.Native(Plain, "cuda resident", "plain.ptx", job, gpu).Native(Expert, "cuda resident", "expert.ptx", job, gpu)
            : row.Native(Row.OpenCLC, "opencl", "kernels.cl", job, gpu);

        void Add<TIn, TOut>(NativeJob job, Func<GpuView<TIn>[], GpuView<TOut>, Action<int>> makeBody, Output output = null)
            where TIn : struct where TOut : struct
        {
            var result = (TOut[])job.Output;
            table.Add($"{job.Kernel} {Size(job.Count)}", output ?? Output.Of(result), row =>
            {
                GpuView<TIn>[] inputs = Array.ConvertAll(job.Inputs, input => row.Own(gpu.Upload((TIn[])input)).View);
                GpuBuffer<TOut> buffer = row.Own(gpu.Allocate<TOut>(result.Length));
                Action<int> body = makeBody(inputs, buffer.View);
                return BesideC(row.OnDevice(gpu, () => gpu.For(0, job.Count, body), () => buffer.CopyTo(result)), job);
            });
        }

        static Action<int> Saxpy(GpuView<float>[] inputs, GpuView<float> result)
        {
            GpuView<float> x = inputs[0], y = inputs[1];
            float a = 2.5f;
            return i => result[i] = a * x[i] + y[i];
        }

        void Saxpy() => Add<float, float>(new NativeJob("saxpy", elements, new float[elements], Floats(elements, 1), Floats(elements, 2)), Saxpy);

        void RgbaInvert() => Add<Rgba, Rgba>(new NativeJob("rgba_invert", elements, new Rgba[elements], Pixels(elements, 3)), (inputs, result) =>
        {
            GpuView<Rgba> image = inputs[0];
            return i => result[i] = Invert(image[i]);
        });

        void Mandelbrot()
        {
            int side = mandelbrotSide, limit = 256;
            var job = new NativeJob("mandelbrot", side * side, new int[side * side]) { Side = side, Limit = limit };
            Add<int, int>(job, (inputs, result) => i => result[i] = Escape(i, side, limit));
        }

        void BlackScholes()
        {
            var prices = new float[options];
            var job = new NativeJob("black_scholes", options, prices, Floats(options, 4, 5, 30), Floats(options, 5, 1, 100), Floats(options, 6, 0.25, 10));
            Add<float, float>(job, (inputs, result) =>
            {
                GpuView<float> spot = inputs[0], strike = inputs[1], years = inputs[2];
                return i => result[i] = CallPrice(spot[i], strike[i], years[i]);
            }, Output.Near(prices, 1e-4f));
        }

        void NBody() => Add<Vec4, Vec4>(new NativeJob("nbody", bodies, new Vec4[bodies], Vectors(bodies, 7), Vectors(bodies, 8)), (inputs, result) =>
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
            int n = matrixSide;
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
            int side = imageSide, count = side * side;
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
            float[] values = Bits(elements, 12), total = new float[1];
            table.Add("sum " + Size(elements), Output.Of(total), row =>
            {
                GpuBuffer<float> buffer = row.Own(gpu.Upload(values));
                row.OnDevices(card => total[0] = card.Reduce(buffer, new Float32Sum()));
                return BesideC(row, new NativeJob("sum", elements, total, values) { Limit = SumRun });
            });
        }

        void Histogram() => Add<byte, int>(new NativeJob("histogram", elements, new int[256], Bytes(elements, 13)), (inputs, bins) =>
        {
            GpuView<byte> data = inputs[0];
            return i => Interlocked.Increment(ref bins[data[i]]);
        });
    }
}
