/* Runs kernels.cu, and times the card's own limits, through the Driver API: no toolkit is needed.
 */
#include "ir/os/library.h"
#include "runtime/cuda/cuda_driver.h"
#include "tests/bench/native/baseline.h"

#include <string.h>

enum { BLOCK_THREADS = 256 };

typedef struct CudaJob {
    CudaDevice device;
    CudaContext context;
    CudaStream stream;
    CudaModule module;
    CudaFunction function;
    CudaAddress arrays[JOB_ARRAYS];
    void *pinned;
    int32_t threads;
} CudaJob;

static CudaResult (*copy_within)(CudaAddress, CudaAddress, size_t, CudaStream);

static CudaJob *state_of(Baseline *baseline)
{
    return (CudaJob *)baseline->state;
}

/* The context stays current until the job is closed, as in a plain CUDA program. */
static bool start(CudaJob *state, Diag *diag)
{
    CudaContext context = NULL;
    if (!cuda_driver_start(diag) ||
        !cuda_check(cuda.device(&state->device, 0), "find the device", diag) ||
        !cuda_check(cuda.retain_context(&context, state->device), "open the device", diag))
        return false;
    if (!cuda_check(cuda.push_context(context), "enter its context", diag)) {
        cuda.release_context(state->device);
        return false;
    }
    state->context = context;
    return cuda_check(cuda.create_stream(&state->stream, CUDA_NON_BLOCKING), "create a stream",
                      diag);
}

static bool finish(const CudaJob *state, Diag *diag)
{
    return cuda_check(cuda.synchronise(state->stream), "finish its work", diag);
}

static bool upload(const CudaJob *state, int index, const void *from, size_t size_bytes, Diag *diag)
{
    return cuda_check(cuda.upload(state->arrays[index], from, size_bytes, state->stream),
                      "copy to the device", diag) &&
           finish(state, diag);
}

static bool download(Baseline *baseline, void *to, Diag *diag)
{
    const CudaJob *state = state_of(baseline);
    return cuda_check(cuda.download(to, state->arrays[JOB_OUTPUT],
                                    baseline->job.sizes_bytes[JOB_OUTPUT], state->stream),
                      "copy from the device", diag) &&
           finish(state, diag);
}

static bool fetch(Baseline *baseline, Diag *diag)
{
    return download(baseline, baseline->job.arrays[JOB_OUTPUT], diag);
}

static bool place_arrays(Baseline *baseline, Diag *diag)
{
    CudaJob *state = state_of(baseline);
    const Job *job = &baseline->job;
    for (int index = 0; index < JOB_ARRAYS; index++)
        if (job->arrays[index] &&
            (!cuda_check(cuda.allocate(&state->arrays[index], job->sizes_bytes[index]),
                         "allocate device memory", diag) ||
             !upload(state, index, job->arrays[index], job->sizes_bytes[index], diag)))
            return false;
    return true;
}

static void release_arrays(CudaJob *state)
{
    for (int index = 0; index < JOB_ARRAYS; index++) {
        if (state->arrays[index])
            cuda.release(state->arrays[index]);
        state->arrays[index] = 0;
    }
}

static void close_job(Baseline *baseline)
{
    CudaJob *state = state_of(baseline);
    if (!state->context)
        return;
    release_arrays(state);
    if (state->pinned)
        cuda.release_pinned(state->pinned);
    if (state->module)
        cuda.unload_module(state->module);
    if (state->stream)
        cuda.destroy_stream(state->stream);
    cuda.pop_context(&state->context);
    cuda.release_context(state->device);
}

static bool open_kernel(Baseline *baseline, const char *name, const char *ptx, Diag *diag)
{
    CudaJob *state = state_of(baseline);
    const Job *job = &baseline->job;
    state->threads = strcmp(name, "sum") == 0 ? job->count / job->limit : job->count;
    return start(state, diag) && cuda_load_ptx(&state->module, ptx, diag) &&
           cuda_check(cuda.function(&state->function, state->module, name), "find the kernel",
                      diag);
}

static bool launch(Baseline *baseline, Diag *diag)
{
    CudaJob *state = state_of(baseline);
    Job *job = &baseline->job;
    void *arguments[] = {
        &state->arrays[0], &state->arrays[1], &state->arrays[2], &state->arrays[JOB_OUTPUT],
        &state->threads,   &job->side,        &job->limit};
    unsigned blocks = (state->threads + BLOCK_THREADS - 1) / BLOCK_THREADS;
    return cuda_check(cuda.launch(state->function, blocks, 1, 1, BLOCK_THREADS, 1, 1, 0,
                                  state->stream, arguments, NULL),
                      "launch the kernel", diag) &&
           finish(state, diag);
}

static bool call(Baseline *baseline, Diag *diag)
{
    bool done = place_arrays(baseline, diag) && launch(baseline, diag) && fetch(baseline, diag);
    release_arrays(state_of(baseline));
    return done;
}

static bool is_fetched(Baseline *baseline, Diag *diag)
{
    (void)baseline, (void)diag;
    return true;
}

static bool open_resident(Baseline *baseline, const char *name, const char *ptx, Diag *diag)
{
    return open_kernel(baseline, name, ptx, diag) && place_arrays(baseline, diag);
}

/* The others move the first input to the output, which has its size. */
static bool open_copy(Baseline *baseline, const char *name, const char *ptx, Diag *diag)
{
    (void)name, (void)ptx;
    static const LibrarySymbol symbol = {"cuMemcpyDtoDAsync_v2", (void *)&copy_within};
    return start(state_of(baseline), diag) &&
           library_load("libcuda.so.1", "the NVIDIA driver", &symbol, 1, diag) &&
           place_arrays(baseline, diag);
}

static bool copy(Baseline *baseline, Diag *diag)
{
    const CudaJob *state = state_of(baseline);
    return cuda_check(copy_within(state->arrays[JOB_OUTPUT], state->arrays[0],
                                  baseline->job.sizes_bytes[0], state->stream),
                      "copy within the device", diag) &&
           finish(state, diag);
}

static bool open_pinned(Baseline *baseline, const char *name, const char *ptx, Diag *diag)
{
    return open_copy(baseline, name, ptx, diag) &&
           cuda_check(
               cuda.allocate_pinned(&state_of(baseline)->pinned, baseline->job.sizes_bytes[0], 0),
               "allocate pinned memory", diag);
}

static bool open_upload(Baseline *baseline, const char *name, const char *ptx, Diag *diag)
{
    if (!open_pinned(baseline, name, ptx, diag))
        return false;
    memcpy(state_of(baseline)->pinned, baseline->job.arrays[0], baseline->job.sizes_bytes[0]);
    return true;
}

static bool upload_pinned(Baseline *baseline, Diag *diag)
{
    const CudaJob *state = state_of(baseline);
    return upload(state, JOB_OUTPUT, state->pinned, baseline->job.sizes_bytes[0], diag);
}

static bool open_download(Baseline *baseline, const char *name, const char *ptx, Diag *diag)
{
    return open_pinned(baseline, name, ptx, diag) && copy(baseline, diag);
}

static bool download_pinned(Baseline *baseline, Diag *diag)
{
    return download(baseline, state_of(baseline)->pinned, diag);
}

static bool fetch_pinned(Baseline *baseline, Diag *diag)
{
    (void)diag;
    memcpy(baseline->job.arrays[JOB_OUTPUT], state_of(baseline)->pinned,
           baseline->job.sizes_bytes[0]);
    return true;
}

#define KIND(name, open, run, fetch) {name, sizeof(CudaJob), open, run, fetch, close_job}
const BaselineKind cuda_call_baseline = KIND("cuda call", open_kernel, call, is_fetched);
const BaselineKind cuda_resident_baseline = KIND("cuda resident", open_resident, launch, fetch);
const BaselineKind cuda_copy_baseline = KIND("cuda copy", open_copy, copy, fetch);
const BaselineKind cuda_upload_baseline = KIND("cuda upload", open_upload, upload_pinned, fetch);
const BaselineKind cuda_download_baseline =
    KIND("cuda download", open_download, download_pinned, fetch_pinned);
