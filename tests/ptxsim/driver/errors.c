/* The names and meanings of results. */
#include "tests/ptxsim/driver/driver.h"

typedef struct ResultInfo {
    Result result;
    bool ruins_context;
    const char *name, *text;
} ResultInfo;

/* All zeros for an unknown result. */
static ResultInfo look_up(Result result)
{
#define AS_ROW(name, code, ruins, text) {ERROR_##name, ruins, "CUDA_ERROR_" #name, text},
    static const ResultInfo rows[] = {{SUCCESS, false, "CUDA_SUCCESS", "no error"}, ERRORS(AS_ROW)};
    for (size_t index = 0; index < COUNT_OF(rows); index++)
        if (rows[index].result == result)
            return rows[index];
    return (ResultInfo){0};
}

bool ruins_context(Result result)
{
    return look_up(result).ruins_context;
}

Result cuGetErrorName(Result result, const char **name)
{
    *name = NULL;
    BEGIN_CALL(NEEDS_NOTHING);
    *name = look_up(result).name;
    return *name ? SUCCESS : ERROR_INVALID_VALUE;
}

Result cuGetErrorString(Result result, const char **text)
{
    *text = NULL;
    BEGIN_CALL(NEEDS_NOTHING);
    *text = look_up(result).text;
    return *text ? SUCCESS : ERROR_INVALID_VALUE;
}
