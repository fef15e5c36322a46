/* The twins of Everyday/Images.cs. */
#include "twins.h"

void sepia(int width, int height, int stride, const uint8_t *source, uint8_t *result)
{
    PARALLEL_FOR
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int at = y * stride + x * 3, r = source[at], g = source[at + 1], b = source[at + 2];
            result[at] = min(255, (int)(0.393f * r + 0.769f * g + 0.189f * b));
            result[at + 1] = min(255, (int)(0.349f * r + 0.686f * g + 0.168f * b));
            result[at + 2] = min(255, (int)(0.272f * r + 0.534f * g + 0.131f * b));
        }
}

void bilinear_resize(int width, int height, int new_width, int new_height, const uint8_t *source,
                     uint8_t *result)
{
    PARALLEL_FOR
    for (int y = 0; y < new_height; y++) {
        float source_y = y * (float)height / new_height;
        int top = (int)source_y, bottom = min(top + 1, height - 1);
        for (int x = 0; x < new_width; x++) {
            float source_x = x * (float)width / new_width;
            int left = (int)source_x, right = min(left + 1, width - 1);
            float across = source_x - left, down = source_y - top;
            for (int c = 0; c < 3; c++) {
                float upper = source[(top * width + left) * 3 + c] * (1 - across) +
                              source[(top * width + right) * 3 + c] * across;
                float lower = source[(bottom * width + left) * 3 + c] * (1 - across) +
                              source[(bottom * width + right) * 3 + c] * across;
                float rounded = upper * (1 - down) + lower * down + 0.5f;
                result[(y * new_width + x) * 3 + c] = (uint8_t)rounded;
            }
        }
    }
}

void sobel(int width, int height, const uint8_t *grey, uint8_t *edges)
{
    PARALLEL_FOR
    for (int y = 1; y < height - 1; y++) {
        const uint8_t *row = grey + y * width, *above = row - width, *below = row + width;
        for (int x = 1; x < width - 1; x++) {
            int gx = above[x + 1] + 2 * row[x + 1] + below[x + 1] - above[x - 1] - 2 * row[x - 1] -
                     below[x - 1];
            int gy = below[x - 1] + 2 * below[x] + below[x + 1] - above[x - 1] - 2 * above[x] -
                     above[x + 1];
            edges[y * width + x] = (uint8_t)fmin(255, sqrt(gx * gx + gy * gy));
        }
    }
}

void gaussian_rows(int width, int height, int radius, const float *weights, const float *source,
                   float *result)
{
    PARALLEL_FOR
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0;
            for (int k = -radius; k <= radius; k++)
                sum += weights[k + radius] * source[y * width + min(max(x + k, 0), width - 1)];
            result[y * width + x] = sum;
        }
}

void julia_set(int width, int height, int limit, int *counts)
{
    PARALLEL_FOR_UNEVEN
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            double real = 3.2 * x / width - 1.6, imaginary = 2.0 * y / height - 1;
            int count = 0;
            for (; count < limit && real * real + imaginary * imaginary < 4; count++) {
                double next = real * real - imaginary * imaginary - 0.8;
                imaginary = 2 * real * imaginary + 0.156;
                real = next;
            }
            counts[y * width + x] = count;
        }
}
