#include "tests/bench/native/baseline.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096 };

static const BaselineKind *const kinds[] = {
    &simd_baseline,      &opencl_baseline,      &cuda_call_baseline,    &cuda_resident_baseline,
    &cuda_copy_baseline, &cuda_upload_baseline, &cuda_download_baseline};

static Diag failure;

bool baseline_copy_arrays(Baseline *baseline, Diag *diag)
{
    const Job *job = &baseline->job;
    baseline->copy = *job;
    memset((void *)baseline->copy.arrays, 0, sizeof job->arrays);
    for (int index = 0; index < JOB_ARRAYS; index++) {
        if (!job->arrays[index])
            continue;
        if (posix_memalign(&baseline->copy.arrays[index], PAGE_BYTES, job->sizes_bytes[index]) != 0)
            return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                             "out of memory for a copy of an array");
        memcpy(baseline->copy.arrays[index], job->arrays[index], job->sizes_bytes[index]);
    }
    return true;
}

bool baseline_fetch_copy(Baseline *baseline, Diag *diag)
{
    (void)diag;
    memcpy(baseline->job.arrays[JOB_OUTPUT], baseline->copy.arrays[JOB_OUTPUT],
           baseline->job.sizes_bytes[JOB_OUTPUT]);
    return true;
}

static Baseline *create(const char *name)
{
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++) {
        if (strcmp(kinds[index]->name, name) != 0)
            continue;
        Baseline *baseline = calloc(1, sizeof *baseline + kinds[index]->state_bytes);
        if (baseline)
            baseline->kind = kinds[index];
        else
            diag_fail(&failure, DIAG_OUT_OF_MEMORY, NULL, "out of memory for a baseline");
        return baseline;
    }
    diag_fail(&failure, DIAG_ARGUMENT, NULL, "there is no baseline named %s", name);
    return NULL;
}

Baseline *baseline_open(const char *kind, const char *kernel, const char *source, const Job *job)
{
    Baseline *baseline = create(kind);
    if (!baseline)
        return NULL;
    baseline->job = *job;
    if (baseline->kind->open(baseline, kernel, source, &failure))
        return baseline;
    baseline_close(baseline);
    return NULL;
}

bool baseline_run(Baseline *baseline)
{
    return baseline->kind->run(baseline, &failure);
}

bool baseline_fetch(Baseline *baseline)
{
    return baseline->kind->fetch(baseline, &failure);
}

void baseline_close(Baseline *baseline)
{
    baseline->kind->close(baseline);
    for (int index = 0; index < JOB_ARRAYS; index++)
        free(baseline->copy.arrays[index]);
    free(baseline);
}

const char *baseline_error(void)
{
    return failure.message;
}

bool baseline_was_absent(void)
{
    return failure.code == DIAG_NO_DEVICE;
}
