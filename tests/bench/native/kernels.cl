// The kernels of KernelRows.cs in plain OpenCL C, but for the sum and the histogram.
// Each takes the fields of a Job.
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL(name, In, Out) \
    kernel void name(global const In *a, global const In *b, global const In *c, global Out *out, \
                     int count, int side, int limit)
#define INDEX_BELOW(count) \
    int i = get_global_id(0); \
    if (i >= count) return

#define RATE 0.02f
#define VOLATILITY 0.3f
#define TIME_STEP 0.01f
#define SOFTENING 0.01f

KERNEL(saxpy, float, float) {
    INDEX_BELOW(count);
    out[i] = 2.5f * a[i] + b[i];
}

KERNEL(rgba_invert, uint, uint) {
    INDEX_BELOW(count);
    out[i] = a[i] ^ 0x00FFFFFF;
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

static float normal(float d) {
    float k = 1.f / (1.f + 0.2316419f * fabs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0 ? 1.f - tail : tail;
}

KERNEL(black_scholes, float, float) {
    INDEX_BELOW(count);
    float spot = a[i], strike = b[i], years = c[i];
    float spread = VOLATILITY * sqrt(years);
    float d1 = (log(spot / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * years) / spread;
    out[i] = spot * normal(d1) - strike * exp(-RATE * years) * normal(d1 - spread);
}

typedef struct { float x, y, z, w; } Vec4;

KERNEL(nbody, Vec4, Vec4) {
    INDEX_BELOW(count);
    Vec4 p = a[i], v = b[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < count; j++) {
        Vec4 q = a[j];
        float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
        float inverse = 1.f / sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
        float pull = q.w * inverse * inverse * inverse;
        ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    out[i] = (Vec4){v.x + ax * TIME_STEP, v.y + ay * TIME_STEP, v.z + az * TIME_STEP, 0};
}

KERNEL(matmul, float, float) {
    INDEX_BELOW(count);
    int row = i / side, column = i % side;
    float sum = 0;
    for (int k = 0; k < side; k++) sum += a[row * side + k] * b[k * side + column];
    out[i] = sum;
}

KERNEL(blur5x5, float, float) {
    INDEX_BELOW(count);
    int x = i % side, y = i / side;
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            sum += b[dy * 5 + dx] * a[clamp(y + dy - 2, 0, side - 1) * side + clamp(x + dx - 2, 0, side - 1)];
    out[i] = sum;
}
