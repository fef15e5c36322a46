#include "tests/bench/native/ceiling.h"

#include <immintrin.h>
#include <stdatomic.h>
#include <string.h>

enum { LANES = CEILING_LANES, BINS = 256 };

typedef float Floats __attribute__((ext_vector_type(LANES), aligned(4)));
typedef int Integers __attribute__((ext_vector_type(LANES), aligned(4)));
typedef struct Body {
    float x, y, z, w;
} Body;

#define FLOATS_AT(pointer) (*(Floats *)(pointer))
#define INTEGERS_AT(pointer) (*(Integers *)(pointer))

/* From glibc's libmvec, within 4 ulp. */
__m512 vector_exp(__m512) __asm__("_ZGVeN16v_expf");
__m512 vector_log(__m512) __asm__("_ZGVeN16v_logf");

/* Streaming stores: the output is not read into the cache first. */
static void saxpy(const Job *job, int from, int to)
{
    const float *x = job->arrays[0], *y = job->arrays[1];
    float *result = job->arrays[JOB_OUTPUT];
    for (int i = from; i < to; i += LANES)
        _mm512_stream_ps(result + i, 2.5f * FLOATS_AT(x + i) + FLOATS_AT(y + i));
    _mm_sfence();
}

static void rgba_invert(const Job *job, int from, int to)
{
    const int *image = job->arrays[0];
    int *result = job->arrays[JOB_OUTPUT];
    for (int i = from; i < to; i += LANES)
        _mm512_stream_si512(result + i, (__m512i)(INTEGERS_AT(image + i) ^ 0x00FFFFFF));
    _mm_sfence();
}

static void mandelbrot(const Job *job, int from, int to)
{
    const Integers lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    int side = job->side, limit = job->limit, *result = job->arrays[JOB_OUTPUT];
    for (int i = from; i < to; i += LANES) {
        int row = i / side;
        Floats cx = -2.f + 3.f * __builtin_convertvector(i % side + lane, Floats) / (float)side;
        Floats cy = -1.5f + 3.f * (float)row / (float)side, x = 0, y = 0;
        __m512i count = _mm512_setzero_si512();
        __mmask16 live = 0xFFFF;
        for (int step = 0; step < limit; step++) {
            live = _mm512_mask_cmp_ps_mask(live, x * x + y * y, (Floats)4.f, _CMP_LE_OQ);
            if (!live)
                break;
            Floats next = x * x - y * y + cx;
            y = 2.f * x * y + cy;
            x = next;
            count = _mm512_mask_add_epi32(count, live, count, _mm512_set1_epi32(1));
        }
        INTEGERS_AT(result + i) = (Integers)count;
    }
}

static inline Floats normal(Floats d)
{
    Floats k = 1.f / (1.f + 0.2316419f * __builtin_elementwise_abs(d));
    Floats series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    Floats tail = 0.39894228f * (Floats)vector_exp(-0.5f * d * d) * series;
    return d > 0 ? 1.f - tail : tail;
}

static void black_scholes(const Job *job, int from, int to)
{
    const float rate = 0.02f, volatility = 0.3f;
    const float *spots = job->arrays[0], *strikes = job->arrays[1], *terms = job->arrays[2];
    float *result = job->arrays[JOB_OUTPUT];
    for (int i = from; i < to; i += LANES) {
        Floats spot = FLOATS_AT(spots + i), strike = FLOATS_AT(strikes + i);
        Floats years = FLOATS_AT(terms + i);
        Floats spread = volatility * __builtin_elementwise_sqrt(years);
        Floats drift = (rate + 0.5f * volatility * volatility) * years;
        Floats d1 = ((Floats)vector_log(spot / strike) + drift) / spread;
        FLOATS_AT(result + i) =
            spot * normal(d1) - strike * (Floats)vector_exp(-rate * years) * normal(d1 - spread);
    }
}

static void nbody(const Job *job, int from, int to)
{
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
        for (int j = 0; j < count; j++) {
            Body q = position[j];
            Floats dx = q.x - px, dy = q.y - py, dz = q.z - pz;
            Floats inverse =
                1.f / __builtin_elementwise_sqrt(dx * dx + dy * dy + dz * dz + softening);
            Floats pull = q.w * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        for (int lane = 0; lane < LANES; lane++) {
            Body v = velocity[i + lane];
            result[i + lane] = (Body){v.x + ax[lane] * time_step, v.y + ay[lane] * time_step,
                                      v.z + az[lane] * time_step, 0};
        }
    }
}

/* Still the naive algorithm: neighbouring outputs together, and no tiling. */
static void matmul(const Job *job, int from, int to)
{
    const float *a = job->arrays[0], *b = job->arrays[1];
    float *result = job->arrays[JOB_OUTPUT];
    for (int i = from, side = job->side; i < to; i += LANES) {
        int row = i / side, column = i % side;
        Floats total = 0;
        for (int k = 0; k < side; k++)
            total += a[row * side + k] * FLOATS_AT(b + k * side + column);
        FLOATS_AT(result + i) = total;
    }
}

static inline int clamp(int value, int side)
{
    return value < 0 ? 0 : value < side ? value : side - 1;
}

static float blur_pixel(const float *image, const float *weights, int x, int y, int side)
{
    float total = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            total += weights[dy * 5 + dx] *
                     image[clamp(y + dy - 2, side) * side + clamp(x + dx - 2, side)];
    return total;
}

/* Contiguous loads wherever no lane is clamped sideways. */
static void blur5x5(const Job *job, int from, int to)
{
    const float *image = job->arrays[0], *weights = job->arrays[1];
    float *result = job->arrays[JOB_OUTPUT];
    for (int i = from, side = job->side; i < to; i += LANES) {
        int x = i % side, y = i / side;
        if (x < 2 || x + LANES + 2 > side) {
            for (int lane = 0; lane < LANES; lane++)
                result[i + lane] = blur_pixel(image, weights, x + lane, y, side);
            continue;
        }
        Floats total = 0;
        for (int dy = 0; dy < 5; dy++)
            for (int dx = 0; dx < 5; dx++)
                total += weights[dy * 5 + dx] *
                         FLOATS_AT(image + clamp(y + dy - 2, side) * side + x + dx - 2);
        FLOATS_AT(result + i) = total;
    }
}

static void sum(const Job *job, int from, int to)
{
    const float *values = job->arrays[0];
    Floats part = 0;
    for (int i = from; i < to; i += LANES)
        part += FLOATS_AT(values + i);
    *(_Atomic float *)job->arrays[JOB_OUTPUT] += _mm512_reduce_add_ps(part);
}

/* Private bins, merged at the end. */
static void histogram(const Job *job, int from, int to)
{
    const uint8_t *data = job->arrays[0];
    atomic_int *bins = job->arrays[JOB_OUTPUT];
    int own[BINS] = {0};
    for (int i = from; i < to; i++)
        own[data[i]]++;
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] += own[bin];
}

CeilingKernel *ceiling_find(const char *name)
{
#define ROW(kernel)     \
    {                   \
        #kernel, kernel \
    }
    static const struct {
        const char *name;
        CeilingKernel *kernel;
    } rows[] = {ROW(saxpy),  ROW(rgba_invert), ROW(mandelbrot), ROW(black_scholes), ROW(nbody),
                ROW(matmul), ROW(blur5x5),     ROW(sum),        ROW(histogram)};
    for (size_t index = 0; index < sizeof rows / sizeof *rows; index++)
        if (strcmp(rows[index].name, name) == 0)
            return rows[index].kernel;
    return NULL;
}
