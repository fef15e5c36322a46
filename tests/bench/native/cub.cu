// CUB's reduce, scan and sort of ints, on cilgpu's own buffers and stream. Each call waits for its
// result, as cilgpu's do, and returns a cudaError_t. Temporary storage is kept between calls.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

static void *storage;
static size_t storage_bytes;

template <typename Algorithm> static cudaError_t run(cudaStream_t stream, Algorithm algorithm)
{
    size_t needed_bytes = 0;
    cudaError_t error = algorithm(nullptr, needed_bytes);
    if (!error && needed_bytes > storage_bytes) {
        cudaFree(storage);
        storage = nullptr;
        error = cudaMalloc(&storage, needed_bytes);
        storage_bytes = error ? 0 : needed_bytes;
    }
    if (!error)
        error = algorithm(storage, needed_bytes);
    return error ? error : cudaStreamSynchronize(stream);
}

extern "C" int cub_sum(const int *input, int *output, int count, cudaStream_t stream)
{
    return run(stream, [&](void *space, size_t &bytes) {
        return cub::DeviceReduce::Sum(space, bytes, input, output, count, stream);
    });
}

extern "C" int cub_scan(const int *input, int *output, int count, cudaStream_t stream)
{
    return run(stream, [&](void *space, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(space, bytes, input, output, count, stream);
    });
}

extern "C" int cub_sort(const int *input, int *output, int count, cudaStream_t stream)
{
    return run(stream, [&](void *space, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(space, bytes, input, output, count, 0, 32, stream);
    });
}
