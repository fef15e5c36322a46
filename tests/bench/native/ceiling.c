/* The build compiles this file once for each instruction set. */
#include "tests/bench/native/ceiling.h"

#include <immintrin.h>
#include <stdatomic.h>
#include <string.h>

#ifdef __AVX512F__
#define KERNELS ceiling_avx512
#define LIBMVEC(name) __asm__("_ZGVeN16v_" name)
enum { LANES = 16 };
#else
#define KERNELS ceiling_avx2
#define LIBMVEC(name) __asm__("_ZGVdN8v_" name)
enum { LANES = 8 };
#endif

/* A strip is enough vectors to hide the latency of a chain of operations on each. */
enum { STRIP_VECTORS = 4, STRIP = STRIP_VECTORS * LANES };

typedef float Floats __attribute__((ext_vector_type(LANES)));
typedef int Integers __attribute__((ext_vector_type(LANES)));
typedef Floats UnalignedFloats __attribute__((aligned(4)));
typedef struct Body {
    float x, y, z, w;
} Body;

#define FLOATS_AT(pointer) (*(UnalignedFloats *)(pointer))
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("nounroll")

/* From glibc's libmvec, within 4 ulp. */
Floats vector_exp(Floats) LIBMVEC("expf");
Floats vector_log(Floats) LIBMVEC("logf");

/* An output too large for the cache is streamed, so that it is not read first. */
static void saxpy(const Job *job, int from, int to)
{
    const Floats *x = job->arrays[0], *y = job->arrays[1];
    Floats *result = job->arrays[JOB_OUTPUT];
    if (job->sizes_bytes[JOB_OUTPUT] > 8 << 20)
        for (int i = from / LANES; i < to / LANES; i++)
            __builtin_nontemporal_store(2.5f * x[i] + y[i], result + i);
    else
        for (int i = from / LANES; i < to / LANES; i++)
            result[i] = 2.5f * x[i] + y[i];
    _mm_sfence();
}

static void rgba_invert(const Job *job, int from, int to)
{
    const Integers *image = job->arrays[0];
    Integers *result = job->arrays[JOB_OUTPUT];
    for (int i = from / LANES; i < to / LANES; i++)
        __builtin_nontemporal_store(image[i] ^ 0x00FFFFFF, result + i);
    _mm_sfence();
}

/* A point that has escaped never returns, so its lane goes on computing, uncounted, and the
 * loop need only look for its end every few steps. Doubling is exact, so fusing it changes no bit.
 */
static void mandelbrot(const Job *job, int from, int to)
{
    int side = job->side, limit = job->limit, *result = job->arrays[JOB_OUTPUT];
    Floats lanes = 0;
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane;
    for (int i = from; i < to; i += STRIP) {
        int row = i / side, column = i % side;
        Floats cy = -1.5f + 3.f * (float)row / (float)side;
        Floats cx[STRIP_VECTORS], x[STRIP_VECTORS] = {0}, y[STRIP_VECTORS] = {0};
        Integers counts[STRIP_VECTORS] = {0}, any_inside = -1;
        for (int v = 0; v < STRIP_VECTORS; v++)
            cx[v] = -2.f + 3.f * ((float)(column + v * LANES) + lanes) / (float)side;
        for (int step = 0; step < limit && __builtin_reduce_or(any_inside < 0);
             step += CEILING_STEPS) {
            UNROLLED
            for (int k = 0; k < CEILING_STEPS; k++) {
                any_inside = 0;
                for (int v = 0; v < STRIP_VECTORS; v++) {
                    Floats xx = x[v] * x[v], yy = y[v] * y[v];
                    Integers inside = xx + yy <= 4.f;
                    counts[v] -= inside;
                    any_inside |= inside;
                    y[v] = __builtin_elementwise_fma(x[v] * y[v], (Floats)2.f, cy);
                    x[v] = xx - yy + cx[v];
                }
            }
        }
        memcpy(result + i, counts, sizeof counts);
    }
}

static inline Floats normal(Floats d, Floats density)
{
#pragma STDC FP_CONTRACT ON
    Floats k = 1.f / (1.f + 0.2316419f * __builtin_elementwise_abs(d));
    Floats series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    Floats tail = 0.39894228f * density * series;
    return d > 0 ? 1.f - tail : tail;
}

/* In stages over a block, since one option's chain is too long for the processor to overlap with
 * the next. The result need only be near, so operations are fused. */
static void black_scholes(const Job *job, int from, int to)
{
#pragma STDC FP_CONTRACT ON
    enum { VECTORS = CEILING_BLOCK / LANES };
    const float rate = 0.02f, volatility = 0.3f;
    for (int i = from / LANES; i < to / LANES; i += VECTORS) {
        const Floats *spot = (Floats *)job->arrays[0] + i, *strike = (Floats *)job->arrays[1] + i;
        const Floats *years = (Floats *)job->arrays[2] + i;
        Floats *result = (Floats *)job->arrays[JOB_OUTPUT] + i;
        Floats d1[VECTORS], d2[VECTORS], density1[VECTORS], density2[VECTORS], discount[VECTORS];
        for (int v = 0; v < VECTORS; v++) {
            d1[v] = vector_log(spot[v] / strike[v]);
            discount[v] = vector_exp(-rate * years[v]);
        }
        for (int v = 0; v < VECTORS; v++) {
            Floats spread = volatility * __builtin_elementwise_sqrt(years[v]);
            d1[v] = (d1[v] + (rate + 0.5f * volatility * volatility) * years[v]) / spread;
            d2[v] = d1[v] - spread;
        }
        /* libmvec takes a slow path for results that underflow. */
        const Floats least = -80.f;
        for (int v = 0; v < VECTORS; v++) {
            density1[v] = vector_exp(__builtin_elementwise_max(-0.5f * d1[v] * d1[v], least));
            density2[v] = vector_exp(__builtin_elementwise_max(-0.5f * d2[v] * d2[v], least));
        }
        for (int v = 0; v < VECTORS; v++)
            result[v] = spot[v] * normal(d1[v], density1[v]) -
                        strike[v] * discount[v] * normal(d2[v], density2[v]);
    }
}

/* In stages over a few bodies, which keeps the divider busy. */
static void nbody(const Job *job, int from, int to)
{
    enum { BODIES = 32 };
    const float time_step = 0.01f, softening = 0.01f;
    const Body *position = job->arrays[0], *velocity = job->arrays[1];
    Body *result = job->arrays[JOB_OUTPUT];
    for (int i = from, count = job->count; i < to; i += LANES) {
        Floats px = 0, py = 0, pz = 0, ax = 0, ay = 0, az = 0;
        for (int lane = 0; lane < LANES; lane++) {
            px[lane] = position[i + lane].x;
            py[lane] = position[i + lane].y;
            pz[lane] = position[i + lane].z;
        }
        for (const Body *q = position; q < position + count; q += BODIES) {
            Floats distances[BODIES];
            for (int j = 0; j < BODIES; j++) {
                Floats dx = q[j].x - px, dy = q[j].y - py, dz = q[j].z - pz;
                distances[j] = __builtin_elementwise_sqrt(dx * dx + dy * dy + dz * dz + softening);
            }
            for (int j = 0; j < BODIES; j++) {
                Floats inverse = 1.f / distances[j], pull = q[j].w * inverse * inverse * inverse;
                ax += (q[j].x - px) * pull;
                ay += (q[j].y - py) * pull;
                az += (q[j].z - pz) * pull;
            }
        }
        for (int lane = 0; lane < LANES; lane++) {
            Body v = velocity[i + lane];
            result[i + lane] = (Body){v.x + ax[lane] * time_step, v.y + ay[lane] * time_step,
                                      v.z + az[lane] * time_step, 0};
        }
    }
}

/* A tile of sums fills half the registers. Tiles go down a panel of B's columns, which is packed
 * first. Nothing is fused, so that the bits are the host's. */
static void matmul(const Job *job, int from, int to)
{
    enum { ROWS = 4, VECTORS = LANES / 4, COLUMNS = VECTORS * LANES };
    const float *a = job->arrays[0], *b = job->arrays[1];
    float *result = job->arrays[JOB_OUTPUT];
    Floats panel[CEILING_LONGEST_SIDE][VECTORS];
    for (int i = from, side = job->side; i < to; i += ROWS * COLUMNS) {
        int row = i / COLUMNS % side, column = i / COLUMNS / side * COLUMNS;
        if (i == from || row == 0)
            for (int k = 0; k < side; k++)
                memcpy(panel[k], b + k * side + column, sizeof *panel);
        Floats sums[ROWS][VECTORS] = {0};
        for (int k = 0; k < side; k++) {
            UNROLLED
            for (int r = 0; r < ROWS; r++)
                for (int v = 0; v < VECTORS; v++)
                    sums[r][v] += a[(row + r) * side + k] * panel[k][v];
        }
        for (int r = 0; r < ROWS; r++)
            memcpy(result + (row + r) * side + column, sums[r], sizeof *sums);
    }
}

enum { TAPS = 5, RADIUS = TAPS / 2, BLUR_ROWS = 2, BLUR_SOURCES = BLUR_ROWS + TAPS - 1 };

static inline int clamp(int value, int side)
{
    return value < 0 ? 0 : value < side ? value : side - 1;
}

/* The rows of the result share each load. A source starts RADIUS to the left of the strip. */
static void blur_strips(const float *const *sources, const float *weights, float *result, int side)
{
    Floats sums[BLUR_ROWS][STRIP_VECTORS] = {0};
    UNROLLED
    for (int source = 0; source < BLUR_SOURCES; source++) {
        NOT_UNROLLED
        for (int dx = 0; dx < TAPS; dx++)
            for (int v = 0; v < STRIP_VECTORS; v++)
                for (int r = 0; r < BLUR_ROWS; r++)
                    if (source - r >= 0 && source - r < TAPS)
                        sums[r][v] += weights[(source - r) * TAPS + dx] *
                                      FLOATS_AT(sources[source] + v * LANES + dx);
    }
    for (int r = 0; r < BLUR_ROWS; r++)
        memcpy(result + r * side, sums[r], sizeof *sums);
}

/* A strip at either edge reads a clamped copy of its sources. */
static void blur5x5(const Job *job, int from, int to)
{
    const float *image = job->arrays[0], *sources[BLUR_SOURCES];
    float *result = job->arrays[JOB_OUTPUT], edges[BLUR_SOURCES][STRIP + TAPS - 1];
    for (int i = from / BLUR_ROWS, side = job->side; i < to / BLUR_ROWS; i += STRIP) {
        int x = i % side, y = i / side * BLUR_ROWS;
        bool is_edge = x == 0 || x + STRIP == side;
        for (int source = 0; source < BLUR_SOURCES; source++) {
            const float *row = image + clamp(y + source - RADIUS, side) * side;
            for (int k = 0; is_edge && k < STRIP + TAPS - 1; k++)
                edges[source][k] = row[clamp(x + k - RADIUS, side)];
            sources[source] = is_edge ? edges[source] : row + x - RADIUS;
        }
        blur_strips(sources, job->arrays[1], result + y * side + x, side);
    }
}

static void sum(const Job *job, int from, int to)
{
    const Floats *values = job->arrays[0];
    Floats parts[STRIP_VECTORS] = {0};
    for (int i = from / LANES; i < to / LANES; i += STRIP_VECTORS)
        for (int v = 0; v < STRIP_VECTORS; v++)
            parts[v] += values[i + v];
    float total = 0;
    for (int k = 0; k < STRIP; k++)
        total += parts[k / LANES][k % LANES];
    *(_Atomic float *)job->arrays[JOB_OUTPUT] += total;
}

/* Several private sets of bins, so that a count seldom waits for the store of the last. */
static void histogram(const Job *job, int from, int to)
{
    enum { BINS = 256, SETS = sizeof(uint32_t) };
    const uint32_t *words = job->arrays[0];
    atomic_int *bins = job->arrays[JOB_OUTPUT];
    int own[SETS][BINS] = {0};
    for (int i = from / SETS; i < to / SETS; i++) {
        uint32_t word = words[i];
        for (int set = 0; set < SETS; set++)
            own[set][word >> 8 * set & 0xFF]++;
    }
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] += own[0][bin] + own[1][bin] + own[2][bin] + own[3][bin];
}

#define ROW(kernel) {#kernel, kernel}
const CeilingKernel KERNELS[] = {
    ROW(saxpy),  ROW(rgba_invert), ROW(mandelbrot), ROW(black_scholes), ROW(nbody),
    ROW(matmul), ROW(blur5x5),     ROW(sum),        ROW(histogram),     {NULL}};
