using System;

static class Picture
{
    /// <summary>An opaque pixel from channels between 0 and 1.</summary>
    public static Pixel Color(float red, float green, float blue) =>
        new Pixel { Red = Level(red), Green = Level(green), Blue = Level(blue), Alpha = 255 };

    public static void Save(string path, int width, Pixel[] pixels)
    {
        var image = new Image(width, pixels.Length / width);
        pixels.CopyTo(image.Pixels, 0);
        image.SavePng(path);
        Console.WriteLine($"  wrote {path}");
    }

    static byte Level(float channel) => (byte)(255 * Math.Min(Math.Max(channel, 0), 1));
}
