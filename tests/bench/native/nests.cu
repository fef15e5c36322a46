// The jobs of DeviceNests.cs in CUDA C, twice: NAME_rows is the same source with a thread for each
// row, and NAME_flat is flattened by hand. Each takes the fields of a Job, with `count` threads.
#define KERNEL(name, In, Out)                                                                    \
    extern "C" __global__ void name(const In *a, const In *b, const In *c, Out *out, int count, \
                                    int width, int limit)
#define INDEX_BELOW(count)                         \
    int i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i >= count) return

// The block that follows computes the element at (y, x).
#define NEST(name, In, Out)                                                                      \
    __device__ Out name(const In *__restrict__ a, const In *__restrict__ b, int y, int x,       \
                        int width, int limit);                                                   \
    KERNEL(name##_rows, In, Out) {                                                               \
        INDEX_BELOW(count);                                                                      \
        for (int x = 0; x < width; x++) out[i * width + x] = name(a, b, i, x, width, limit);     \
    }                                                                                            \
    KERNEL(name##_flat, In, Out) {                                                               \
        INDEX_BELOW(count);                                                                      \
        out[i] = name(a, b, i / width, i % width, width, limit);                                 \
    }                                                                                            \
    __device__ __forceinline__ Out name(const In *__restrict__ a, const In *__restrict__ b,     \
                                        int y, int x, int width, int limit)

NEST(grey, unsigned char, unsigned char) {
    int at = (y * width + x) * 3;
    return (77 * a[at] + 150 * a[at + 1] + 29 * a[at + 2]) >> 8;
}

NEST(stencil, float, float) {
    int centre = (y + 1) * (width + 2) + x + 1;
    return 0.25f * (a[centre - 1] + a[centre + 1] + a[centre - width - 2] + a[centre + width + 2]);
}

NEST(blur, float, float) {
    float sum = 0;
    for (int k = 0; k < limit; k++) sum += b[k] * a[y * width + min(max(x + k - limit / 2, 0), width - 1)];
    return sum;
}

NEST(julia, int, int) {
    float real = 3.f * x / width - 1.5f, imaginary = 3.f * y / width - 1.5f;
    int steps = 0;
    for (; steps < limit && real * real + imaginary * imaginary < 4; steps++) {
        float next = real * real - imaginary * imaginary - 0.8f;
        imaginary = 2 * real * imaginary + 0.156f;
        real = next;
    }
    return steps;
}

NEST(product, float, float) {
    float sum = 0;
    for (int k = 0; k < width; k++) sum += a[y * width + k] * b[k * width + x];
    return sum;
}

KERNEL(row_sums_rows, int, int) {
    INDEX_BELOW(count);
    int sum = 0;
    for (int x = 0; x < width; x++) sum += a[i * width + x];
    out[i] = sum;
}

// A warp takes a row. Integers give the same sum in any order.
KERNEL(row_sums_flat, int, int) {
    INDEX_BELOW(count);
    int y = i / 32, sum = 0;
    for (int x = i % 32; x < width; x += 32) sum += a[y * width + x];
    for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (i % 32 == 0) out[y] = sum;
}
