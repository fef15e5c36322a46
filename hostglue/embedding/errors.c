#include "hostglue/embedding/embedding.h"

#include <stdlib.h>

struct CilgpuError {
    Diag diag;
};

#define SAME_CODE(public, name) \
    _Static_assert((DiagCode)CILGPU_ERROR_##public == DIAG_##name, #public)
SAME_CODE(FAULT, FAULT);
SAME_CODE(ARGUMENT, ARGUMENT);
SAME_CODE(RANGE, ARGUMENT_RANGE);
SAME_CODE(HOST, HOST);
SAME_CODE(NO_DEVICE, NO_DEVICE);
SAME_CODE(DEVICE, DEVICE);
SAME_CODE(MEMORY, OUT_OF_MEMORY);

static CilgpuError out_of_memory = {{.code = DIAG_OUT_OF_MEMORY,
                                     .exception = "System.OutOfMemoryException",
                                     .message = "out of host memory"}};

CilgpuError *embedding_out_of_memory(void)
{
    return &out_of_memory;
}

CilgpuError *embedding_outcome(bool succeeded, const Diag *diag)
{
    if (succeeded)
        return NULL;
    CilgpuError *error = malloc(sizeof *error);
    if (!error)
        return &out_of_memory;
    error->diag = *diag;
    return error;
}

CilgpuError *embedding_bad_argument(const char *problem)
{
    Diag diag;
    return embedding_outcome(diag_fail(&diag, DIAG_ARGUMENT, NULL, "%s", problem), &diag);
}

int cilgpu_error_code(const CilgpuError *error)
{
    return error ? (int)error->diag.code : 0;
}

const char *cilgpu_error_message(const CilgpuError *error)
{
    return error ? error->diag.message : "";
}

const char *cilgpu_error_exception(const CilgpuError *error)
{
    return error ? error->diag.exception : "";
}

void cilgpu_error_free(CilgpuError *error)
{
    if (error != &out_of_memory)
        free(error);
}
