/* Hand-written contenders, which the benchmark times in turn with the C# ones. Each does a job of
 * KernelRows.cs without checks. One thread calls these. */
#ifndef CILGPU_TESTS_BENCH_NATIVE_BASELINE_H
#define CILGPU_TESTS_BENCH_NATIVE_BASELINE_H

#include "ir/support/diag.h"

#include <stddef.h>

enum { JOB_OUTPUT = 3, JOB_ARRAYS };

/* Up to three inputs, then the output; an unused one is NULL. NativeJob.cs has the same layout. */
typedef struct Job {
    void *arrays[JOB_ARRAYS];
    size_t sizes_bytes[JOB_ARRAYS];
    int32_t count, side, limit;
} Job;

typedef struct Baseline Baseline;

/* `close` also undoes an `open` that failed. */
typedef struct BaselineKind {
    const char *name;
    size_t state_bytes;
    bool (*open)(Baseline *baseline, const char *kernel, const char *source, Diag *diag);
    bool (*run)(Baseline *baseline, Diag *diag);
    bool (*fetch)(Baseline *baseline, Diag *diag);
    void (*close)(Baseline *baseline);
} BaselineKind;

struct Baseline {
    const BaselineKind *kind;
    Job job;
    Job copy; /* after baseline_copy_arrays */
    max_align_t state[];
};

extern const BaselineKind simd_baseline, opencl_baseline, cuda_call_baseline,
    cuda_resident_baseline, cuda_copy_baseline, cuda_upload_baseline, cuda_download_baseline;

/* Gives the baseline arrays of its own, each at the start of a page. */
bool baseline_copy_arrays(Baseline *baseline, Diag *diag);
bool baseline_fetch_copy(Baseline *baseline, Diag *diag);

#define BASELINE_EXPORT __attribute__((visibility("default")))

/* The job's arrays stay in place until it is closed. `source` is OpenCL C or PTX. */
BASELINE_EXPORT Baseline *baseline_open(const char *kind, const char *kernel, const char *source,
                                        const Job *job);
BASELINE_EXPORT bool baseline_run(Baseline *baseline);
BASELINE_EXPORT bool baseline_fetch(Baseline *baseline); /* the result, into the job's output */
BASELINE_EXPORT void baseline_close(Baseline *baseline);

/* Of the last failure. A contender is absent if this machine lacks what it needs. */
BASELINE_EXPORT const char *baseline_error(void);
BASELINE_EXPORT bool baseline_was_absent(void);

#endif
