// The kernels of KernelRows.cs in CUDA C. Each takes the fields of a Job, with `count` threads.
// -DEXPERT adds what a CUDA programmer would: __restrict__ arrays and aligned structs.
#ifdef EXPERT
#define RESTRICT __restrict__
#define ALIGNED(bytes) __align__(bytes)
#else
#define RESTRICT
#define ALIGNED(bytes)
#endif

#define KERNEL(name, In, Out)                                                                     \
    extern "C" __global__ void name(const In *RESTRICT a, const In *RESTRICT b,                   \
                                    const In *RESTRICT c, Out *RESTRICT out, int count, int side, \
                                    int limit)
#define INDEX_BELOW(count)                         \
    int i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i >= count) return

struct ALIGNED(4) Rgba { unsigned char r, g, b, a; };
struct ALIGNED(16) Vec4 { float x, y, z, w; };

constexpr float Rate = 0.02f, Volatility = 0.3f, TimeStep = 0.01f, Softening = 0.01f;

KERNEL(saxpy, float, float) {
    INDEX_BELOW(count);
    out[i] = 2.5f * a[i] + b[i];
}

KERNEL(rgba_invert, Rgba, Rgba) {
    INDEX_BELOW(count);
    Rgba p = a[i];
    p.r = 255 - p.r, p.g = 255 - p.g, p.b = 255 - p.b;
    out[i] = p;
}

KERNEL(mandelbrot, int, int) {
    INDEX_BELOW(count);
    float cx = -2.f + 3.f * (i % side) / side, cy = -1.5f + 3.f * (i / side) / side, x = 0, y = 0;
    int steps = 0;
    for (; steps < limit && x * x + y * y <= 4.f; steps++) {
        float next = x * x - y * y + cx;
        y = 2.f * x * y + cy;
        x = next;
    }
    out[i] = steps;
}

static __device__ float normal_below(float d) {
    float k = 1.f / (1.f + 0.2316419f * fabsf(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1.f - tail : tail;
}

KERNEL(black_scholes, float, float) {
    INDEX_BELOW(count);
    float spot = a[i], strike = b[i], years = c[i];
    float spread = Volatility * sqrtf(years);
    float d1 = (logf(spot / strike) + (Rate + 0.5f * Volatility * Volatility) * years) / spread;
    out[i] = spot * normal_below(d1) - strike * expf(-Rate * years) * normal_below(d1 - spread);
}

KERNEL(nbody, Vec4, Vec4) {
    INDEX_BELOW(count);
    Vec4 p = a[i], v = b[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < count; j++) {
        Vec4 q = a[j];
        float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
        float inverse = 1.f / sqrtf(dx * dx + dy * dy + dz * dz + Softening);
        float pull = q.w * inverse * inverse * inverse;
        ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    out[i] = {v.x + ax * TimeStep, v.y + ay * TimeStep, v.z + az * TimeStep, 0};
}

KERNEL(matmul, float, float) {
    INDEX_BELOW(count);
    int row = i / side, column = i % side;
    float total = 0;
    for (int k = 0; k < side; k++) total += a[row * side + k] * b[k * side + column];
    out[i] = total;
}

KERNEL(blur5x5, float, float) {
    INDEX_BELOW(count);
    int x = i % side, y = i / side;
    float total = 0;
    for (int dy = 0; dy < 5; dy++) {
        int row = min(max(y + dy - 2, 0), side - 1);
        for (int dx = 0; dx < 5; dx++)
            total += b[dy * 5 + dx] * a[row * side + min(max(x + dx - 2, 0), side - 1)];
    }
    out[i] = total;
}

// A thread adds `limit` neighbouring values. A tuned reduction would read with a grid stride.
KERNEL(sum, float, float) {
    INDEX_BELOW(count);
    float part = 0;
    for (int k = 0; k < limit; k++) part += a[i * limit + k];
    atomicAdd(out, part);
}

KERNEL(histogram, unsigned char, int) {
    INDEX_BELOW(count);
    atomicAdd(&out[a[i]], 1);
}

// For the cost of a launch.
KERNEL(set_one, int, int) {
    INDEX_BELOW(count);
    out[i] = 1;
}
