// Stencils and pictures, for the held-out table.
using System;
using static Bench.Workload;

namespace Bench
{
    static unsafe partial class HeldOutRows
    {
        public static void ElectromagneticWaves(Table table)
        {
            int rows = 400, columns = 600;
            float[,] start = AsRectangular(Floats(rows * columns, 110), columns);
            float[,] ex = new float[rows, columns], ey = new float[rows, columns], hz = new float[rows, columns];
            table.Add("FDTD, 15 steps, float[,]", Output.OfGrid(hz), row => row.Loops(loop =>
            {
                Array.Copy(start, hz, start.Length);
                Array.Clear(ex, 0, ex.Length);
                Array.Clear(ey, 0, ey.Length);
                for (int step = 0; step < 15; step++)
                {
                    loop(0, rows, i =>
                    {
                        for (int j = 0; j < columns; j++)
                        {
                            if (i > 0) ey[i, j] -= 0.5f * (hz[i, j] - hz[i - 1, j]);
                            if (j > 0) ex[i, j] -= 0.5f * (hz[i, j] - hz[i, j - 1]);
                        }
                    });
                    loop(0, rows - 1, i =>
                    {
                        for (int j = 0; j < columns - 1; j++) hz[i, j] -= 0.7f * (ex[i, j + 1] - ex[i, j] + ey[i + 1, j] - ey[i, j]);
                    });
                }
            }).InC("electromagnetic_waves", rows, columns, start, ex, ey, hz).WithFastMath());
        }

        public static void ChipTemperature(Table table)
        {
            int size = 512;
            float[] start = Floats(size * size, 111, 320, 340), power = Floats(start.Length, 112), result = new float[start.Length], spare = new float[start.Length];
            float ambient = 300, across = 0.12f, down = 0.1f, cooling = 0.01f;
            table.Add("chip temperature, 16 steps", Output.Of(result), row => row.Loops(loop =>
            {
                start.CopyTo(result, 0);
                float[] current = result, next = spare;
                for (int step = 0; step < 16; step++)
                {
                    loop(0, size, y =>
                    {
                        for (int x = 0; x < size; x++)
                        {
                            int at = y * size + x;
                            float here = current[at];
                            float north = y > 0 ? current[at - size] : here, south = y < size - 1 ? current[at + size] : here;
                            float west = x > 0 ? current[at - 1] : here, east = x < size - 1 ? current[at + 1] : here;
                            next[at] = here + power[at] + down * (north + south - 2 * here) + across * (west + east - 2 * here) + cooling * (ambient - here);
                        }
                    });
                    float[] swapped = current;
                    current = next;
                    next = swapped;
                }
            }).InC("chip_temperature", size, start, power, result, spare).WithFastMath());
        }

        public static void AlphaBlend(Table table)
        {
            int width = 1920, height = 1080, stride = width * 4;
            byte[] overlay = Bytes(height * stride, 113), background = Bytes(overlay.Length, 114), result = new byte[overlay.Length];
            table.Add("alpha blend, byte*", Output.Of(result), row => row.Loops(loop =>
            {
                fixed (byte* pinnedOverlay = overlay, pinnedBackground = background, pinnedResult = result)
                {
                    IntPtr overlayStart = (IntPtr)pinnedOverlay, backgroundStart = (IntPtr)pinnedBackground, resultStart = (IntPtr)pinnedResult;
                    loop(0, height, y =>
                    {
                        byte* top = (byte*)overlayStart + y * stride, bottom = (byte*)backgroundStart + y * stride, target = (byte*)resultStart + y * stride;
                        for (int x = 0; x < width; x++, top += 4, bottom += 4, target += 4)
                        {
                            int alpha = top[3];
                            for (int c = 0; c < 3; c++) target[c] = (byte)((top[c] * alpha + bottom[c] * (255 - alpha)) / 255);
                            target[3] = 255;
                        }
                    });
                }
            }).InC("alpha_blend", width, height, stride, overlay, background, result));
        }

        static byte Saturate(int value) => (byte)(value < 0 ? 0 : value > 255 ? 255 : value);

        public static void VideoFrame(Table table)
        {
            int width = 1920, height = 1080;
            byte[] frame = Bytes(width * height * 3 / 2, 115), picture = new byte[width * height * 3];
            table.Add("NV12 to RGB24, byte*", Output.Of(picture), row => row.Loops(loop =>
            {
                fixed (byte* pinnedFrame = frame, pinnedPicture = picture)
                {
                    byte* lumaPlane = pinnedFrame, chromaPlane = pinnedFrame + width * height, pixels = pinnedPicture;
                    loop(0, height, y =>
                    {
                        byte* luma = lumaPlane + y * width, chroma = chromaPlane + y / 2 * width, target = pixels + y * width * 3;
                        for (int x = 0; x < width; x++)
                        {
                            int light = 298 * (luma[x] - 16) + 128, u = chroma[x & ~1] - 128, v = chroma[x | 1] - 128;
                            *target++ = Saturate((light + 409 * v) >> 8);
                            *target++ = Saturate((light - 100 * u - 208 * v) >> 8);
                            *target++ = Saturate((light + 516 * u) >> 8);
                        }
                    });
                }
            }).InC("video_frame", width, height, frame, picture));
        }

        public static void MedianFilter(Table table)
        {
            int width = 640, height = 480;
            byte[][] image = AsJagged(Bytes(width * height, 116), width), result = Fill(height, y => new byte[width]);
            table.Add("median filter, byte[][]", Output.OfRows(result), row => row.Loops(loop => loop(1, height - 1, y =>
            {
                var window = new byte[9];
                for (int x = 1; x < width - 1; x++)
                {
                    int count = 0;
                    for (int dy = -1; dy <= 1; dy++)
                        for (int dx = -1; dx <= 1; dx++)
                        {
                            byte value = image[y + dy][x + dx];
                            int at = count++;
                            for (; at > 0 && window[at - 1] > value; at--) window[at] = window[at - 1];
                            window[at] = value;
                        }
                    result[y][x] = window[4];
                }
            })).InC("median_filter", width, height, image, result));
        }
    }
}
