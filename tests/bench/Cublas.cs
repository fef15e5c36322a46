// NVIDIA's matrix product, on cilgpu's own buffers and stream. By default it takes floats without tensor cores.
using System;
using System.Runtime.InteropServices;
using ParallelGpu;

namespace Bench
{
    sealed class Cublas : IDisposable
    {
        public const string Name = "cuBLAS";
        const string Library = "libcublas.so";
        const int NotTransposed = 0;
        readonly float[] corner = new float[1];
        IntPtr handle;

        /// <summary>Null, after saying why, if this machine cannot run it.</summary>
        public static Cublas Open(Gpu gpu)
        {
            var cublas = new Cublas();
            try
            {
                Check(cublasCreate_v2(out cublas.handle));
            }
            catch (Exception error) when (error is DllNotFoundException || error is InvalidOperationException)
            {
                Console.WriteLine($"{Name} is skipped: " + (error is DllNotFoundException ? Library + " is not on the library path" : error.Message));
                return null;
            }
            Check(cublasSetStream_v2(cublas.handle, gpu.Stream));
            return cublas;
        }

        /// <summary>Its matrices lie by columns, so the factors swap. Reading one element waits for the product.</summary>
        public void Multiply(GpuBuffer<float> a, GpuBuffer<float> b, GpuBuffer<float> product, int n)
        {
            float one = 1, zero = 0;
            Check(cublasSgemm_v2(handle, NotTransposed, NotTransposed, n, n, n, ref one, b.DevicePointer, n, a.DevicePointer, n, ref zero, product.DevicePointer, n));
            product.CopyTo(0, corner, 0, 1);
        }

        public void Dispose() => Check(cublasDestroy_v2(handle));

        static void Check(int status)
        {
            if (status != 0) throw new InvalidOperationException($"{Name} failed with status {status}.");
        }

        [DllImport(Library)] static extern int cublasCreate_v2(out IntPtr handle);
        [DllImport(Library)] static extern int cublasDestroy_v2(IntPtr handle);
        [DllImport(Library)] static extern int cublasSetStream_v2(IntPtr handle, IntPtr stream);

        [DllImport(Library)]
        static extern int cublasSgemm_v2(IntPtr handle, int transposeA, int transposeB, int m, int n, int k,
            ref float alpha, IntPtr a, int strideA, IntPtr b, int strideB, ref float beta, IntPtr c, int strideC);
    }
}
