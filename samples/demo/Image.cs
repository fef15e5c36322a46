using System;
using System.IO;
using System.Runtime.InteropServices;

struct Pixel : IEquatable<Pixel>
{
    public byte Red, Green, Blue, Alpha;

    public bool Equals(Pixel other) =>
        Red == other.Red && Green == other.Green && Blue == other.Blue && Alpha == other.Alpha;
}

/// <summary>Pixels row by row, read and written by the stb library.</summary>
sealed unsafe class Image
{
    const string Stb = "libstb.so.0";
    const int Channels = 4;

    public readonly int Width, Height;
    public readonly Pixel[] Pixels;

    public Image(int width, int height)
    {
        Width = width;
        Height = height;
        Pixels = new Pixel[width * height];
    }

    public static Image Load(string path)
    {
        byte[] file = File.ReadAllBytes(path);
        int width, height, channelsInFile;
        Pixel* decoded = stbi_load_from_memory(file, file.Length, out width, out height, out channelsInFile, Channels);
        if (decoded == null)
            throw new IOException($"{path} is not a readable PNG or JPEG: {Marshal.PtrToStringAnsi(stbi_failure_reason())}");

        var image = new Image(width, height);
        long sizeBytes = image.Pixels.LongLength * Channels;
        fixed (Pixel* pixels = image.Pixels) Buffer.MemoryCopy(decoded, pixels, sizeBytes, sizeBytes);
        stbi_image_free(decoded);
        return image;
    }

    public void SavePng(string path)
    {
        int sizeBytes;
        byte* encoded;
        fixed (Pixel* pixels = Pixels)
            encoded = stbi_write_png_to_mem(pixels, Width * Channels, Width, Height, Channels, out sizeBytes);
        if (encoded == null) throw new IOException($"there is not enough memory to encode {path}");

        var file = new byte[sizeBytes];
        Marshal.Copy((IntPtr)encoded, file, 0, sizeBytes);
        stbi_image_free(encoded);
        File.WriteAllBytes(path, file);
    }

    [DllImport(Stb)]
    static extern Pixel* stbi_load_from_memory(byte[] file, int length, out int width, out int height, out int channelsInFile, int channels);

    [DllImport(Stb)]
    static extern byte* stbi_write_png_to_mem(Pixel* pixels, int rowBytes, int width, int height, int channels, out int length);

    [DllImport(Stb)]
    static extern IntPtr stbi_failure_reason();

    [DllImport(Stb)]
    static extern void stbi_image_free(void* memory);
}
