// Kernels with known answers, which compiled.c runs.
#include "tests/unit/ptxsim/operations.h"

extern "C" __global__ void operate(const uint64_t *operands, uint64_t *results)
{
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    all_operations(operands[index], operands[index + 1], results + index * RESULTS);
}

// A square matrix by itself, in tiles of 16 by 16.
extern "C" __global__ void square(const float *matrix, float *product)
{
    __shared__ float left[16][16], right[16][16];
    unsigned side = gridDim.x * 16;
    unsigned column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (unsigned tile = 0; tile < side; tile += 16) {
        left[threadIdx.y][threadIdx.x] = matrix[row * side + tile + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = matrix[(tile + threadIdx.y) * side + column];
        __syncthreads();
        for (int step = 0; step < 16; step++)
            sum += left[threadIdx.y][step] * right[step][threadIdx.x];
        __syncthreads();
    }
    product[row * side + column] = sum;
}

// Replaces the values by their running sums within each warp, and counts their low three bits.
extern "C" __global__ void scan_and_count(int *values, int *counts)
{
    extern __shared__ int bins[];
    int index = blockIdx.x * blockDim.x + threadIdx.x, lane = index % 32;
    int value = values[index], sum = value;
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0;
    __syncthreads();
    for (int distance = 1; distance < 32; distance *= 2) {
        int before = __shfl_up_sync(~0U, sum, distance);
        if (lane >= distance)
            sum += before;
    }
    values[index] = sum;
    unsigned same = __match_any_sync(~0U, value & 7);
    if (lane == __ffs(same) - 1)
        atomicAdd(&bins[value & 7], __popc(same));
    __syncthreads();
    if (threadIdx.x < 8)
        atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}
