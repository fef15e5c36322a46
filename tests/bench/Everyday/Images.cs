// Pictures by rows, for the everyday table.
using System;
using static Bench.Workload;

namespace Bench
{
    static partial class EverydayRows
    {
        public static void Sepia(Table table)
        {
            int width = 1920, height = 1080, stride = width * 3;
            byte[] source = Bytes(height * stride, 30), result = new byte[source.Length];
            table.Add("sepia, RGB24 rows", Output.Of(result), row => row.Loops(loop => loop(0, height, y =>
            {
                for (int x = 0; x < width; x++)
                {
                    int at = y * stride + x * 3, r = source[at], g = source[at + 1], b = source[at + 2];
                    result[at] = (byte)Math.Min(255, (int)(0.393f * r + 0.769f * g + 0.189f * b));
                    result[at + 1] = (byte)Math.Min(255, (int)(0.349f * r + 0.686f * g + 0.168f * b));
                    result[at + 2] = (byte)Math.Min(255, (int)(0.272f * r + 0.534f * g + 0.131f * b));
                }
            })).InC("sepia", width, height, stride, source, result).WithFastMath());
        }

        public static void BilinearResize(Table table)
        {
            int width = 1920, height = 1080, newWidth = 1280, newHeight = 720;
            byte[] source = Bytes(width * height * 3, 31), result = new byte[newWidth * newHeight * 3];
            table.Add("bilinear resize, RGB24", Output.Of(result), row => row.Loops(loop => loop(0, newHeight, y =>
            {
                float sourceY = y * (float)height / newHeight;
                int top = (int)sourceY, bottom = Math.Min(top + 1, height - 1);
                for (int x = 0; x < newWidth; x++)
                {
                    float sourceX = x * (float)width / newWidth;
                    int left = (int)sourceX, right = Math.Min(left + 1, width - 1);
                    float across = sourceX - left, down = sourceY - top;
                    for (int c = 0; c < 3; c++)
                    {
                        float upper = source[(top * width + left) * 3 + c] * (1 - across) + source[(top * width + right) * 3 + c] * across;
                        float lower = source[(bottom * width + left) * 3 + c] * (1 - across) + source[(bottom * width + right) * 3 + c] * across;
                        result[(y * newWidth + x) * 3 + c] = (byte)(upper * (1 - down) + lower * down + 0.5f);
                    }
                }
            })).InC("bilinear_resize", width, height, newWidth, newHeight, source, result).WithFastMath());
        }

        public static void Sobel(Table table)
        {
            int width = 1600, height = 1000;
            byte[,] grey = new byte[height, width], edges = new byte[height, width];
            Buffer.BlockCopy(Bytes(grey.Length, 32), 0, grey, 0, grey.Length);
            table.Add("Sobel, byte[,]", Output.OfGrid(edges), row => row.Loops(loop => loop(1, height - 1, y =>
            {
                for (int x = 1; x < width - 1; x++)
                {
                    int gx = grey[y - 1, x + 1] + 2 * grey[y, x + 1] + grey[y + 1, x + 1] - grey[y - 1, x - 1] - 2 * grey[y, x - 1] - grey[y + 1, x - 1];
                    int gy = grey[y + 1, x - 1] + 2 * grey[y + 1, x] + grey[y + 1, x + 1] - grey[y - 1, x - 1] - 2 * grey[y - 1, x] - grey[y - 1, x + 1];
                    edges[y, x] = (byte)Math.Min(255, Math.Sqrt(gx * gx + gy * gy));
                }
            })).InC("sobel", width, height, grey, edges).WithFastMath());
        }

        public static void GaussianRows(Table table)
        {
            int width = 1280, height = 720, radius = 5;
            float[] source = Floats(width * height, 33), result = new float[source.Length];
            float[] weights = Fill(2 * radius + 1, k => (float)Math.Exp(-(k - radius) * (k - radius) / 8.0) / 5);
            table.Add("Gaussian pass, clamped", Output.Of(result), row => row.Loops(loop => loop(0, height, y =>
            {
                for (int x = 0; x < width; x++)
                {
                    float sum = 0;
                    for (int k = -radius; k <= radius; k++) sum += weights[k + radius] * source[y * width + Math.Min(Math.Max(x + k, 0), width - 1)];
                    result[y * width + x] = sum;
                }
            })).InC("gaussian_rows", width, height, radius, weights, source, result).WithFastMath());
        }

        public static void JuliaSet(Table table)
        {
            int width = 640, height = 400, limit = 200;
            var counts = new int[height, width];
            table.Add("Julia set, int[,]", Output.OfGrid(counts), row => row.Loops(loop => loop(0, height, y =>
            {
                for (int x = 0; x < width; x++)
                {
                    double real = 3.2 * x / width - 1.6, imaginary = 2.0 * y / height - 1;
                    int count = 0;
                    for (; count < limit && real * real + imaginary * imaginary < 4; count++)
                    {
                        double next = real * real - imaginary * imaginary - 0.8;
                        imaginary = 2 * real * imaginary + 0.156;
                        real = next;
                    }
                    counts[y, x] = count;
                }
            })).InC("julia_set", width, height, limit, counts).WithFastMath());
        }
    }
}
