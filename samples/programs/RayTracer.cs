using System;
using System.Numerics;
using ParallelGpu;

/// <summary>Shiny spheres on a chequered floor, with shadows and reflections.</summary>
static class RayTracer
{
    const int Width = 432, Height = 243, RaysPerSide = 2, Bounces = 4;
    const float Near = 0.001f, Far = 1000;

    struct Sphere
    {
        public Vector3 Center, Color;
        public float Radius, Shine;

        public float Distance(Vector3 origin, Vector3 direction)
        {
            Vector3 toCenter = Center - origin;
            float along = Vector3.Dot(toCenter, direction);
            float inside = along * along - toCenter.LengthSquared() + Radius * Radius;
            return inside < 0 ? Far : along - MathF.Sqrt(inside);
        }
    }

    struct Hit
    {
        public Vector3 Normal, Color;
        public float Distance, Shine;
    }

    static readonly Vector3 Eye = new Vector3(0, 1.6f, -5), Sun = Vector3.Normalize(new Vector3(-2, 3, -1.5f));
    static readonly Sphere[] Spheres =
    {
        new Sphere { Center = new Vector3(0, 1, 0.8f), Radius = 1, Color = new Vector3(0.6f, 0.6f, 0.6f), Shine = 0.8f },
        new Sphere { Center = new Vector3(-1.9f, 0.7f, 0), Radius = 0.7f, Color = new Vector3(0.9f, 0.05f, 0.03f), Shine = 0.15f },
        new Sphere { Center = new Vector3(1.8f, 0.6f, -0.2f), Radius = 0.6f, Color = new Vector3(0.03f, 0.2f, 0.9f), Shine = 0.15f },
        new Sphere { Center = new Vector3(0.6f, 0.3f, -1), Radius = 0.3f, Color = new Vector3(1, 0.6f, 0.02f), Shine = 0.1f },
    };

    public static void Run(Gpu gpu) => Picture.Save("ray-tracer.png", Width, Compare.Loops(gpu, Render));

    static Pixel[] Render(Loop loop)
    {
        var pixels = new Pixel[Width * Height];
        loop(0, pixels.Length, i =>
        {
            Vector3 light = Vector3.Zero;
            for (int ray = 0; ray < RaysPerSide * RaysPerSide; ray++)
            {
                float x = i % Width + (ray % RaysPerSide + 0.5f) / RaysPerSide, y = i / Width + (ray / RaysPerSide + 0.5f) / RaysPerSide;
                light += Trace(Eye, Vector3.Normalize(new Vector3(x - Width / 2, Height / 4 - y, 1.5f * Height)));
            }
            light = Vector3.SquareRoot(light / (RaysPerSide * RaysPerSide));
            pixels[i] = Picture.Color(light.X, light.Y, light.Z);
        });
        return pixels;
    }

    static Vector3 Trace(Vector3 origin, Vector3 direction)
    {
        Vector3 light = Vector3.Zero;
        float share = 1;
        for (int bounce = 0; bounce < Bounces; bounce++)
        {
            Hit hit = Nearest(origin, direction);
            if (hit.Distance == Far)
                return light + share * (new Vector3(0.7f, 0.8f, 0.95f) - Math.Abs(direction.Y) * new Vector3(0.7f, 0.6f, 0.3f));
            origin += hit.Distance * direction;
            float sunlight = Nearest(origin, Sun).Distance == Far ? Math.Max(Vector3.Dot(hit.Normal, Sun), 0) : 0;
            light += share * (1 - hit.Shine) * (0.15f + 0.85f * sunlight) * hit.Color;
            share *= hit.Shine;
            direction -= 2 * Vector3.Dot(direction, hit.Normal) * hit.Normal;
        }
        return light;
    }

    static Hit Nearest(Vector3 origin, Vector3 direction)
    {
        var hit = new Hit { Distance = Far };
        float toFloor = -origin.Y / direction.Y;
        if (direction.Y < 0 && toFloor > Near && toFloor < Far)
        {
            Vector3 point = origin + toFloor * direction;
            bool isDark = (((int)MathF.Floor(point.X) + (int)MathF.Floor(point.Z)) & 1) == 0;
            hit = new Hit { Distance = toFloor, Normal = Vector3.UnitY, Color = new Vector3(isDark ? 0.2f : 0.9f), Shine = 0.2f };
        }
        foreach (Sphere sphere in Spheres)
        {
            float distance = sphere.Distance(origin, direction);
            if (distance > Near && distance < hit.Distance)
            {
                Vector3 normal = Vector3.Normalize(origin + distance * direction - sphere.Center);
                hit = new Hit { Distance = distance, Normal = normal, Color = sphere.Color, Shine = sphere.Shine };
            }
        }
        return hit;
    }
}
