/* The twins of HeldOut/Grids.cs. */
#include "twins.h"

void electromagnetic_waves(int rows, int columns, const float *start, float *ex, float *ey,
                           float *hz)
{
    size_t size_bytes = sizeof(float) * rows * columns;
    memcpy(hz, start, size_bytes);
    memset(ex, 0, size_bytes);
    memset(ey, 0, size_bytes);
    for (int step = 0; step < 15; step++) {
        PARALLEL_FOR
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++) {
                int at = i * columns + j;
                if (i > 0)
                    ey[at] -= 0.5f * (hz[at] - hz[at - columns]);
                if (j > 0)
                    ex[at] -= 0.5f * (hz[at] - hz[at - 1]);
            }
        PARALLEL_FOR
        for (int i = 0; i < rows - 1; i++)
            for (int j = 0; j < columns - 1; j++) {
                int at = i * columns + j;
                hz[at] -= 0.7f * (ex[at + 1] - ex[at] + ey[at + columns] - ey[at]);
            }
    }
}

void chip_temperature(int size, const float *start, const float *power, float *current, float *next)
{
    const float ambient = 300, across = 0.12f, down = 0.1f, cooling = 0.01f;
    memcpy(current, start, sizeof(float) * size * size);
    for (int step = 0; step < 16; step++) {
        PARALLEL_FOR
        for (int y = 0; y < size; y++)
            for (int x = 0; x < size; x++) {
                int at = y * size + x;
                float here = current[at];
                float north = y > 0 ? current[at - size] : here;
                float south = y < size - 1 ? current[at + size] : here;
                float west = x > 0 ? current[at - 1] : here;
                float east = x < size - 1 ? current[at + 1] : here;
                next[at] = here + power[at] + down * (north + south - 2 * here) +
                           across * (west + east - 2 * here) + cooling * (ambient - here);
            }
        float *swapped = current;
        current = next;
        next = swapped;
    }
}

void alpha_blend(int width, int height, int stride, const uint8_t *overlay,
                 const uint8_t *background, uint8_t *result)
{
    PARALLEL_FOR
    for (int y = 0; y < height; y++) {
        const uint8_t *top = overlay + y * stride, *bottom = background + y * stride;
        uint8_t *target = result + y * stride;
        for (int x = 0; x < width; x++, top += 4, bottom += 4, target += 4) {
            int alpha = top[3];
            for (int c = 0; c < 3; c++)
                target[c] = (top[c] * alpha + bottom[c] * (255 - alpha)) / 255;
            target[3] = 255;
        }
    }
}

static uint8_t saturate(int value)
{
    return value < 0 ? 0 : value > 255 ? 255 : value;
}

void video_frame(int width, int height, const uint8_t *luma_plane, uint8_t *pixels)
{
    const uint8_t *chroma_plane = luma_plane + width * height;
    PARALLEL_FOR
    for (int y = 0; y < height; y++) {
        const uint8_t *luma = luma_plane + y * width, *chroma = chroma_plane + y / 2 * width;
        uint8_t *target = pixels + y * width * 3;
        for (int x = 0; x < width; x++) {
            int light = 298 * (luma[x] - 16) + 128, u = chroma[x & ~1] - 128,
                v = chroma[x | 1] - 128;
            *target++ = saturate((light + 409 * v) >> 8);
            *target++ = saturate((light - 100 * u - 208 * v) >> 8);
            *target++ = saturate((light + 516 * u) >> 8);
        }
    }
}

void median_filter(int width, int height, uint8_t **image, uint8_t **result)
{
    PARALLEL_FOR
    for (int y = 1; y < height - 1; y++) {
        uint8_t window[9] = {0};
        for (int x = 1; x < width - 1; x++) {
            int count = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) {
                    uint8_t value = image[y + dy][x + dx];
                    int at = count++;
                    for (; at > 0 && window[at - 1] > value; at--)
                        window[at] = window[at - 1];
                    window[at] = value;
                }
            result[y][x] = window[4];
        }
    }
}
